"""The package on the ranks of one of mpi4py's communicators."""

import subprocess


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


def test_any_bad_argument_on_one_rank_raises_on_all(python, extra_python):
    python("""
    from mpi4py import MPI
    comm = MPI.COMM_WORLD
    solver = halolab.Solver(cells=(8, 6), comm=comm)
    good = np.ones(solver.shape)

    class Unreadable:
        def __array__(self, *_, **__):
            raise OSError("gone")

    def message(call, bad, usual=good):
        try:
            call(bad if comm.rank == 1 else usual)
        except (ValueError, OSError) as error:
            return str(error)

    calls = [solver.solve, lambda k: solver.update(coefficient=k),
             lambda k: halolab.solve(1, cells=(8, 6), comm=comm, coefficient=k)]
    for bad in good * 1j, good[None], None, "x +", halolab.Array(good, axes="z"), [[1], []]:
        for call in calls:
            mine = message(call, bad)
            assert mine and comm.allgather(mine) == [mine, mine], (bad, mine)
    assert "must be real" in message(lambda guess: solver.solve(1, guess), good * 1j)
    assert "gone" in message(solver.solve, Unreadable())
    assert "unknown keyword" in message(lambda keys: solver.update(**keys), {"tol": 1}, {})
    assert solver.solve(good).solved
    """, python=extra_python, ranks=2)


def test_a_cartesian_communicator_and_tile_offsets_place_the_tiles(python, extra_python):
    python("""
    from mpi4py import MPI
    f = np.random.default_rng(1).normal(size=(8, 15))
    whole = halolab.solve(f, coefficient="1 + x").u
    comm = MPI.COMM_WORLD.Create_cart([3, 2])
    column, row = comm.coords
    for i, keys in [(5 * column, {"x_cells": [5, 5, 5], "y_cells": [4, 4]}),
                    (5 * column, {"tiles": (3, 2)}),
                    (10 - 5 * column, {"tile_offset": (10 - 5 * column, 4 * row)})]:
        mine = np.s_[4 * row:4 * row + 4, i:i + 5]
        assert halolab.tile(cells=(15, 8), comm=comm, **keys) == mine
        solver = halolab.Solver(cells=(15, 8), comm=comm, **keys)
        solver.update(coefficient="1 + x")
        assert (solver.solve(f[mine]).u == whole[mine]).all()
    """, python=extra_python, ranks=6)


def test_an_update_of_the_periodic_sides_leaves_each_rank_its_tile(python, extra_python):
    python("""
    from mpi4py import MPI
    comm = MPI.COMM_WORLD.Create_cart([2, 2], periods=[True, False])
    column, row = comm.coords
    mine = np.s_[4 * row:4 * row + 4, 4 * column:4 * column + 4]
    ring, wall = {"type": "periodic"}, {"type": "dirichlet"}
    f = np.random.default_rng(1).normal(size=(8, 8))
    solver = halolab.Solver(cells=(8, 8), comm=comm, tiles=(2, 2),
                            boundary={"left": ring, "right": ring})
    for ends in ring, wall:
        sides = {"left": wall, "right": wall, "bottom": ends, "top": ends}
        solver.update(boundary=sides)
        assert solver.tile == mine
        assert (solver.solve(f[mine]).u == halolab.solve(f, boundary=sides).u[mine]).all()
    """, python=extra_python, ranks=4)


def test_an_xarray_is_the_whole_or_the_right_tile(python, extra_python, tmp_path):
    # This Python has xarray, and borrows the other one's mpi4py.
    (tmp_path / "mpi4py").symlink_to(subprocess.check_output(
        [extra_python, "-c", "import mpi4py; print(*mpi4py.__path__, end='')"], text=True))
    python("""
    import pytest, xarray
    from mpi4py import MPI
    f = np.random.default_rng(1).normal(size=(9, 6))
    grid = {"cells": (6, 9), "x": (0, 6), "y": (0, 9)}
    expected = halolab.solve(f, coefficient=f * f, **grid).u
    centres = {"lat": np.arange(9) + 0.5, "lon": np.arange(6) + 0.5}
    upright = xarray.DataArray(f, centres, ("lat", "lon"))
    north_first = upright[::-1]
    solver = halolab.Solver(comm=MPI.COMM_WORLD, tiles="rows", coefficient=north_first.T**2, **grid)
    for source in north_first, upright[solver.tile], upright[solver.tile][::-1]:
        result = solver.solve(source)
        assert (result.u == expected[solver.tile]).all()
    labelled = result.to_xarray(like=north_first)
    assert (labelled.values == expected[solver.tile][::-1]).all()
    assert (labelled.lat.values == solver.y[::-1]).all()
    assert (solver.solve(labelled).u == solver.solve(result.u).u).all()
    with pytest.raises(ValueError, match="^f: it runs backward .* give the whole array"):
        solver.solve(north_first[solver.tile])
    """, ranks=3)


def test_mpi_may_start_after_a_solve_and_end_before_one(python, extra_python):
    python("""
    alone = halolab.Solver(cells=(8, 8))
    expected = alone.solve(1).u
    from mpi4py import MPI
    solver = halolab.Solver(cells=(8, 8), comm=MPI.COMM_WORLD)
    assert (solver.solve(1).u == expected[solver.tile]).all() and solver.shape != (8, 8)
    MPI.Finalize()
    assert (alone.solve(1).u == expected).all() and halolab.solve(expected).solved
    try:
        solver.solve(1)
    except ValueError as error:
        assert "MPI has been finalised" in str(error)
    else:
        raise AssertionError("it solved without MPI")
    """, python=extra_python, ranks=2)


def test_a_ranks_forked_child_solves_alone_and_leaves_the_communicator_be(python, extra_python):
    python("""
    import os
    from mpi4py import MPI
    solver = halolab.Solver(cells=(8, 8), comm=MPI.COMM_WORLD, mode="rma")
    if os.fork() == 0:
        try:
            solver.solve(1)
        except ValueError as error:
            solver.close()
            os._exit(3 if "forked child" in str(error) and halolab.solve([[1]]).solved else 4)
    assert os.waitstatus_to_exitcode(os.wait()[1]) == 3 and solver.solve(1).solved
    """, python=extra_python, ranks=2)
