"""The package as a part of a process: signals, threads, forks, exits and launchers."""

import os
import platform
import re
import signal
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
ENDLESS = """
    import os, signal, threading, time
    endless = halolab.Solver(cells=(200, 200), method="jacobi", tolerance=0, max_iterations=10**12)
"""


def test_another_thread_runs_during_a_solve_and_ctrl_c_ends_it(python):
    done = python(ENDLESS + """
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job would ignore it
    threading.Timer(0.3, os.kill, [os.getpid(), signal.SIGINT]).start()
    try:
        endless.solve(1)
    except KeyboardInterrupt:
        endless.update(max_iterations=3)
        print(endless.solve(1).status)
    """)
    assert (done.stdout, done.stderr) == ("completed\n", "")


def test_a_signal_handler_cannot_pull_a_solver_from_under_its_solve(python):
    assert python(ENDLESS + """
    def meddle(*_):
        try:
            endless.solve(2)
        finally:
            endless.close()
    signal.signal(signal.SIGALRM, meddle)
    signal.setitimer(signal.ITIMER_REAL, 0.3)
    endless.solve(1)
    """, code=1).stderr.endswith("ValueError: the solver is in the middle of a solve\n")


def test_it_exits_cleanly_with_solvers_alive_and_one_at_work(python):
    done = python(ENDLESS + """
    cycle = [halolab.Solver(cells=(8, 8), coefficient=np.ones((8, 8)))]
    cycle += [cycle, cycle[0].solve(1)]
    threading.Thread(target=endless.solve, args=[1], daemon=True).start()
    time.sleep(0.2)
    raise SystemExit(7)
    """, code=7)
    assert done.stdout + done.stderr == ""


def test_a_closed_terminal_still_ends_a_script(python, tmp_path):
    # The tests themselves may run under nohup.
    (tmp_path / "hang_up.py").write_text(
        "import signal; signal.signal(signal.SIGHUP, signal.SIG_DFL)\n"
        "import halolab; halolab.solve([[1]]); signal.raise_signal(signal.SIGHUP)")
    python.file("hang_up.py", code=-signal.SIGHUP)


@pytest.mark.parametrize("method", ["multigrid", "direct"])
def test_threads_take_turns(python, method):
    python(f"""
    from concurrent.futures import ThreadPoolExecutor
    solve = lambda f: halolab.solve(f, method="{method}")
    sources = np.random.default_rng(1).normal(size=(12, 40, 50))
    answers = list(ThreadPoolExecutor(4).map(solve, sources))
    assert all((result.u == solve(f).u).all() for f, result in zip(sources, answers))
    """)


def test_a_forked_child_can_solve_and_exit(python):
    done = python("""
    import os, sys
    solver = halolab.Solver(cells=(120, 120))
    expected = solver.solve(1).u
    for solves in False, True:
        if os.fork() == 0:
            sys.exit(3 + (solves and (solver.solve(1).u == expected).all().item()))
        print(os.waitstatus_to_exitcode(os.wait()[1]), flush=True)
    assert (solver.solve(1).u == expected).all()
    """)
    assert (done.stdout, done.stderr) == ("3\n4\n", "")


def test_a_fork_during_another_threads_solve_leaves_the_child_every_solver(python):
    python(ENDLESS + """
    import sys
    expected = halolab.solve(1, cells=(200, 200)).u
    threading.Thread(target=endless.solve, args=[1], daemon=True).start()
    for _ in range(5):
        time.sleep(0.02)
        if os.fork() == 0:
            endless.update(method="auto", tolerance=1e-8)
            sys.exit(int((endless.solve(1).u != expected).any()))
        assert os.wait()[1] == 0
    """)


@pytest.mark.parametrize("start", ["fork", "spawn"])
def test_one_rank_of_a_launcher_can_solve_alone_and_in_a_pool(python, start):
    done = python(f"""
    import multiprocessing, os
    rank = os.environ.get("PMI_RANK") or os.environ["PMIX_RANK"]
    if __name__ == "__main__" and rank == "0":
        sources = np.random.default_rng(1).normal(size=(3, 10, 12))
        expected = [halolab.solve(f).u for f in sources]
        with multiprocessing.get_context("{start}").Pool(2) as pool:
            print(np.array_equal([each.u for each in pool.map(halolab.solve, sources)], expected))
    """, ranks=2)
    assert (done.stdout, done.stderr) == ("True\n", "")


def test_solvers_without_a_communicator_are_not_limited_by_mpi(python):
    python("""
    solvers = [halolab.Solver(cells=(2, 2), memory_limit="none") for _ in range(2100)]
    assert solvers[-1].solve(1).solved
    """)


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the modes have other numbers")
@pytest.mark.parametrize("method", ["cg", "direct"])
def test_the_rounding_mode_changes_no_bit_and_holds_in_a_signal_handler(python, method):
    python(ENDLESS + f"""
    import ctypes
    libm, upward = ctypes.CDLL("libm.so.6"), 0x800
    f = np.random.default_rng(1).integers(2**60, size=(20, 30))
    keywords = dict(x=(0, 0.7), coefficient="1.1 + x / 3", method="{method}")
    usual = halolab.solve(f, **keywords)
    libm.fesetround(upward)
    odd = halolab.solve(f, **keywords)
    assert (odd.u == usual.u).all() and (odd.x == usual.x).all() and odd.extent == usual.extent
    assert libm.fegetround() == upward

    def leave(*_):
        raise SystemExit(0 if libm.fegetround() == upward else 1)
    signal.signal(signal.SIGALRM, leave)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    endless.solve(1)
    """)


def test_a_thousand_masks_take_about_the_memory_of_one(python):
    done = python("""
    import resource
    stripe = np.arange(200 * 200).reshape(200, 200) % 2000 == 0
    halolab.Solver(cells=(200, 200), regions={"one": {"where": stripe}}).close()
    regions = {f"r{n}": {"where": np.roll(stripe, n)} for n in range(1000)}
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    solver = halolab.Solver(cells=(200, 200), regions=regions)
    print((resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024)
    """)
    # As doubles they would take 305 MiB. The sanitizers keep what is freed.
    assert float(done.stdout) < 30 or "asan" in os.environ.get("LD_PRELOAD", "")


def test_the_heat_example_keeps_its_heat_and_spreads_it(python, tmp_path):
    printed = python.file(ROOT / "docs/examples/heat.py").stdout
    means, peaks = (list(map(float, re.findall(rf"{word} ([\d.]+)", printed)))
                    for word in ("mean", "peak"))
    assert means == pytest.approx(4 * [3.14159265 / 200 / 2], rel=1e-5)
    assert peaks == sorted(set(peaks), reverse=True)
    assert (tmp_path / "heat.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_first_python_on_a_page_draws_a_picture(python, tmp_path, page):
    python(re.search("```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)[1])
    assert (tmp_path / "u.png").read_bytes().startswith(b"\x89PNG")
