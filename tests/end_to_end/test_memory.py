"""The estimate of memory, against what the system says that a run took."""

import os
import re
import subprocess

import h5py
import numpy as np
import pytest

pytestmark = pytest.mark.side_by_side

CASE = """grid.cells = [8, 8]
equation.source = "x"
solver = { tolerance = 0, max_iterations = 2 }
"""
GIBIBYTE = 2**30


def halolab_under(halolab, wrapper, *flags):
    return subprocess.run([*wrapper, halolab.program, "run", "case.toml", *flags],
                          cwd=halolab.folder, env={**os.environ, "UCX_TLS": "self,sm"},
                          capture_output=True, text=True, timeout=60)


def run_under(halolab, wrapper, *settings):
    halolab.write(CASE)
    return halolab_under(halolab, wrapper, *(f"--set={setting}" for setting in settings))


def estimated_over_taken(halolab, method, *problem):
    def peak(*settings):
        assert run_under(halolab, ["time", "-o", "peak", "-f", "%M"], *settings).returncode == 0
        return 1024 * int((halolab.folder / "peak").read_text())

    def estimate(*settings):
        flags = [f"--set={setting}" for setting in settings]
        plan = halolab.report("plan", "case.toml", "--ranks", 1, *flags)
        return plan["memory"]["resident_rank_0"]

    # What the program itself takes depends on the MPI, which a run measures and a plan cannot.
    large = f"solver.method={method}", *problem
    tiny = "grid.cells=[8, 8]", f"solver.method={method}"
    taken = peak(*large) - peak(*tiny)
    return (estimate(*large) - estimate(*tiny)) / taken


@pytest.mark.parametrize("cells", ["[2048, 2048]", "[4096, 512]", "[1000000, 1]", "[1, 200000]"])
@pytest.mark.parametrize("method, k", [("multigrid", 1), ("cg", "1 + x"), ("direct", "1 + x")])
def test_plan_foresees_the_peak_resident_memory(halolab, cells, method, k):
    ratio = estimated_over_taken(halolab, method, f"grid.cells={cells}",
                                 f"equation.coefficient={k}")
    assert ratio == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("method, problem", [
    ("cg", ["grid.x_edges=1000^s", "grid.y_edges=1000^s"]),
    ("cg", ["grid.geometry=spherical", "regions.land.where=(x - 100)^2 + y^2 < 900"]),
    ("cg", ["equation.face_coefficient_x=1 + x", "equation.face_coefficient_y=1 + x*y"]),
    ("direct", ["grid.y_edges=1000^s", "equation.face_coefficient_y=1 + y"])])
def test_the_estimate_follows_the_metric_and_counts_faces(halolab, method, problem):
    ratio = estimated_over_taken(halolab, method, "grid.cells=[1200, 600]", *problem)
    assert ratio == pytest.approx(1, abs=0.2)


FROM_DATA = 'equation.coefficient={file = "k.h5", dataset = "k"}'
MEDIA = {
    "smooth": lambda uniform: 10 ** (0.1 * uniform),
    "rough": lambda uniform: 10 ** (6 * uniform),
    "porous": lambda uniform: np.where(uniform < 0.8, 1.0, 0.0),
}


def save_medium(halolab, medium, cells):
    with h5py.File(halolab.folder / "k.h5", "w") as file:
        file["k"] = MEDIA[medium](np.random.default_rng(1).random((cells, cells)))


@pytest.mark.parametrize("medium, reaction", [
    ("smooth", 0), ("rough", 0), ("smooth", 1), ("rough", 1), ("porous", 1)])
def test_the_estimate_follows_the_texture_of_data(halolab, medium, reaction):
    save_medium(halolab, medium, 1536)
    ratio = estimated_over_taken(halolab, "cg", "grid.cells=[1536, 1536]", FROM_DATA,
                                 f"equation.reaction={reaction}")
    assert ratio == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("k", ["coefficient=10^(3*sin(1e7*x*y))", "coefficient_y=1e-4",
                               "coefficient_y=0*x", "face_coefficient_x=10 + x"])
def test_the_estimate_follows_a_rough_or_anisotropic_formula(halolab, k):
    ratio = estimated_over_taken(halolab, "cg", "grid.cells=[1536, 1536]", f"equation.{k}")
    assert ratio == pytest.approx(1, abs=0.2)


@pytest.mark.parametrize("sink", [1, 5, 1000])
def test_the_estimate_follows_a_reaction(halolab, sink):
    ratio = estimated_over_taken(halolab, "cg", "grid.cells=[1536, 1536]", "grid.x=[0, 1.5]",
                                 "equation.coefficient=1 + x*y/100",
                                 f"equation.reaction={sink * 1536**2}")
    assert ratio == pytest.approx(1, abs=0.3)


def test_a_plan_without_its_data_says_what_it_assumes(halolab):
    def plan():
        return halolab.report("plan", halolab.write(CASE), "--ranks=1", "--set=solver.method=cg",
                              f"--set={FROM_DATA}")

    assert re.search("assumes a smooth k.*k.h5: No such file", plan()["assumption"], re.DOTALL)
    save_medium(halolab, "rough", 8)
    assert plan()["assumption"] is None


def needed_and_available(refused):
    assert refused.returncode == 2, refused.stderr
    return [float(size) * GIBIBYTE for size in re.findall(r"(\S+) GiB", refused.stderr)]


@pytest.mark.parametrize("k", [FROM_DATA, "equation.coefficient_y=1e-4"])
def test_the_guard_refuses_a_medium_where_only_a_smooth_one_fits(halolab, k):
    def limited(limit, coefficient):
        return run_under(halolab, ["prlimit", f"--as={int(limit)}"], coefficient,
                         "grid.cells=[3000, 3000]", "solver.method=cg", 'output.file=""')

    save_medium(halolab, "rough", 3000)
    if_smooth, _ = needed_and_available(limited(0.75 * GIBIBYTE, "equation.coefficient=1 + x"))
    assert limited(1.1 * if_smooth, "equation.coefficient=1 + x").returncode == 0
    needed, _ = needed_and_available(limited(1.1 * if_smooth, k))
    assert limited(1.1 * needed, k).returncode == 0


@pytest.mark.parametrize("remedy", ["equation.reaction=1e10", "grid.x=[0, 100]",
                                    "regions.held.where=x < 0.97"])
def test_the_guard_admits_an_anisotropy_that_costs_nothing(halolab, remedy):
    def limited(limit, *settings):
        return run_under(halolab, ["prlimit", f"--as={int(limit)}"], "grid.cells=[3000, 3000]",
                         "solver.method=cg", 'output.file=""', *settings)

    if_smooth, _ = needed_and_available(limited(0.75 * GIBIBYTE, "equation.coefficient=1 + x"))
    assert limited(1.6 * if_smooth, "equation.coefficient_y=1e-4", remedy).returncode == 0


def test_under_ulimit_the_guard_refuses_only_what_would_fail(halolab):
    def limited(limit, *settings):
        return run_under(halolab, ["prlimit", f"--as={int(limit)}"], "grid.cells=[4096, 4096]",
                         "solver.method=cg", 'output.file=""', *settings)

    needed, _ = needed_and_available(limited(0.75 * GIBIBYTE))
    assert limited(1.1 * needed).returncode == 0
    close = needed_and_available(limited(0.98 * needed))
    assert close[0] > close[1]
    forced = limited(0.9 * needed, "decomposition.memory_limit=none")
    assert forced.returncode == 1 and forced.stderr.count("halolab: error:") == 1


@pytest.mark.parametrize("ranks", [1, 3])
def test_memory_that_runs_out_ends_all_ranks_with_one_message(halolab, ranks):
    halolab.write(CASE)
    wrapper = ["prlimit", f"--as={GIBIBYTE}", *halolab.launcher, "-n", str(ranks)]
    result = halolab_under(halolab, wrapper, f"--set=grid.cells=[6000, {6000 * ranks}]",
                           "--set=solver.method=cg", "--set=decomposition.memory_limit=none")
    assert result.returncode == 1
    (error,) = re.findall("halolab: error: .*", result.stderr)
    assert re.search(r"out of memory: no room for \S+ MiB more .*; spread the grid", error)
    assert "Kokkos" not in result.stderr


def test_a_direct_solve_restarts_within_the_memory_that_it_ran_in(halolab):
    def limited(*arguments):
        return halolab_under(halolab, ["prlimit", f"--as={int(0.85 * GIBIBYTE)}"], *arguments)

    halolab.write('grid.cells = [3000, 3000]\nequation = { source = 1, coefficient = "1 + y" }\n'
                  'output.file = ""\ncheckpoint.file = "saved.h5"\n')
    assert limited("--set=solver.method=cg").returncode == 2
    assert "--restart continues" in limited("--set=solver.max_iterations=0").stderr
    restarted = limited("--restart")
    assert restarted.returncode == 0 and "iteration of direct" in restarted.stdout
