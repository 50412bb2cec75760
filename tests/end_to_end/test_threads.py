"""Threads change no bits. These need a build with Kokkos's OpenMP back end."""

import pytest

# Large enough that the kernels of several levels are shared among threads.
CASE = """
[grid]
cells = [401, 390]
[equation]
source = "sin(7 * x) * exp(y)"
[boundary]
left = { type = "robin", alpha = 2, value = 1 }
[solver]
tolerance = 0
max_iterations = 20
[output]
file = ""
"""


def reports_on_threads(halolab, case, settings):
    if "OpenMP" not in halolab("--version").out:
        pytest.skip("this build has no threads; the preset 'openmp' has")
    for ranks, threads in [(1, 1), (1, 2), (1, 3), (2, 2)]:
        report = halolab.report(
            "run", case, ranks=ranks, settings=settings,
            env={"OMP_NUM_THREADS": str(threads), "OMP_PROC_BIND": "false",
                 "OMP_WAIT_POLICY": "passive"})
        assert len(report["placement"][0]["thread_cpus"]) == threads
        yield report


@pytest.mark.parametrize("method", ["jacobi", "sor", "multigrid", "cg"])
@pytest.mark.parametrize("coefficient", ["1", "1 + 9 * (x > y)"])
def test_the_same_bits_for_1_2_and_3_threads(halolab, method, coefficient):
    settings = {"solver.method": method, "equation.coefficient": coefficient}
    results = [(report["checksum"], report["iterations"], report["residual"]["max"])
               for report in reports_on_threads(halolab, halolab.write(CASE), settings)]
    assert results == [results[0]] * 4


@pytest.mark.parametrize("problem", [
    {"equation.coefficient": "1 + 9 * (x > 0.3)", "decomposition.tiles": "rows"},
    {"equation.coefficient": "1 + 9 * (y > 0.3)", "boundary.left": "{ value = 1 }"}])
def test_a_direct_solve_has_the_same_bits_along_either_direction(halolab, problem):
    settings = {"solver": '{ method = "direct" }', **problem}
    results = [(report["status"], report["checksum"])
               for report in reports_on_threads(halolab, halolab.write(CASE), settings)]
    assert results == [("converged", results[0][1])] * 4


def test_a_workload_has_the_same_bits_too(halolab):
    settings = {"workload.steps": 3, "workload.reduce_every": 1, "workload.seconds_per_cell": 1e-7}
    results = [(report["checksum"], report["largest"])
               for report in reports_on_threads(halolab, halolab.inputs / "ocean.toml", settings)]
    assert results == [results[0]] * 4
