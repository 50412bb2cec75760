"""The package as a part of a process: signals, threads, exits and MPI."""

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


def test_threads_take_turns(python):
    python("""
    from concurrent.futures import ThreadPoolExecutor
    sources = np.random.default_rng(1).normal(size=(12, 40, 50))
    answers = list(ThreadPoolExecutor(4).map(halolab.solve, sources))
    assert all((result.u == halolab.solve(f).u).all() for f, result in zip(sources, answers))
    """)


def test_three_ranks_have_the_bits_of_one_and_fail_together(python, extra_python):
    done = python("""
    import os
    from mpi4py import MPI
    comm = MPI.COMM_WORLD
    f, k = 10 ** np.random.default_rng(1).uniform(-1, 1, (2, 30, 45))
    whole = halolab.solve(f, coefficient=k, boundary={"top": {"value": f[0]}})

    tile = halolab.tile(cells=(45, 30), comm=comm)
    solver = halolab.Solver(cells=(45, 30), coefficient=k[tile], comm=comm, mode="shared",
                            boundary={"top": {"value": f[0][tile[1]]}})
    result = solver.solve(f[solver.tile])
    assert comm.allreduce(result.u.size) == f.size
    assert (result.u == whole.u[tile]).all() and result.outflow == whole.outflow
    try:
        solver.solve(f if comm.rank == 1 else f[tile])
    except ValueError as error:
        os.write(1, f"{error}\\n".encode())
    """, python=extra_python, ranks=3)
    assert done.stdout.count("f: has the wrong shape") == 3 and done.stderr == ""


def test_a_solver_ends_with_mpi(python, extra_python):
    done = python("""
    from mpi4py import MPI
    solver = halolab.Solver(cells=(8, 8), comm=MPI.COMM_WORLD)
    MPI.Finalize()
    solver.solve(1)
    """, code=1, python=extra_python)
    assert done.stderr.endswith("has been finalised, and halolab with it\n")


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
