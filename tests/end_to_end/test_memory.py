"""The estimate of memory, against what the system says that a run took."""

import os
import re
import subprocess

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


@pytest.mark.parametrize("cells", ["[2048, 2048]", "[4096, 512]", "[1000000, 1]", "[1, 200000]"])
@pytest.mark.parametrize("method, k", [("multigrid", 1), ("cg", "1 + x"), ("direct", "1 + x")])
def test_plan_foresees_the_peak_resident_memory(halolab, cells, method, k):
    def peak(*settings):
        assert run_under(halolab, ["time", "-o", "peak", "-f", "%M"], *settings).returncode == 0
        return 1024 * int((halolab.folder / "peak").read_text())

    def estimate(*settings):
        flags = [f"--set={setting}" for setting in settings]
        plan = halolab.report("plan", "case.toml", "--ranks", 1, *flags)
        return plan["memory"]["resident_rank_0"]

    # What the program itself takes depends on the MPI, which a run measures and a plan cannot.
    large = f"grid.cells={cells}", f"solver.method={method}", f"equation.coefficient={k}"
    tiny = "grid.cells=[8, 8]", f"solver.method={method}"
    taken = peak(*large) - peak(*tiny)
    assert estimate(*large) - estimate(*tiny) == pytest.approx(taken, rel=0.15)


def test_under_ulimit_the_guard_refuses_only_what_would_fail(halolab):
    def limited(limit, *settings):
        return run_under(halolab, ["prlimit", f"--as={int(limit)}"], "grid.cells=[4096, 4096]",
                         "solver.method=cg", 'output.file=""', *settings)

    def figures(result):
        assert result.returncode == 2, result.stderr
        return [float(size) * GIBIBYTE for size in re.findall(r"(\S+) GiB", result.stderr)]

    needed, _ = figures(limited(0.75 * GIBIBYTE))
    assert limited(1.1 * needed).returncode == 0
    close = figures(limited(0.98 * needed))
    assert close[0] > close[1]
    forced = limited(0.9 * needed, "decomposition.memory_limit=none")
    assert forced.returncode == 1 and forced.stderr.count("halolab: error:") == 1


def test_a_direct_solve_restarts_within_the_memory_that_it_ran_in(halolab):
    def limited(*arguments):
        return halolab_under(halolab, ["prlimit", f"--as={int(0.85 * GIBIBYTE)}"], *arguments)

    halolab.write('grid.cells = [3000, 3000]\nequation = { source = 1, coefficient = "1 + y" }\n'
                  'output.file = ""\ncheckpoint.file = "saved.h5"\n')
    assert limited("--set=solver.method=cg").returncode == 2
    assert "--restart continues" in limited("--set=solver.max_iterations=0").stderr
    restarted = limited("--restart")
    assert restarted.returncode == 0 and "iteration of direct" in restarted.stdout
