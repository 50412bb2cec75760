"""Mistakes give clear errors. CI also runs these under the sanitizers."""

import copy
import gc

import halolab
import numpy as np
import pytest

pytestmark = pytest.mark.side_by_side

ONES = np.ones((6, 8))
ONE_NAN = np.where(np.arange(48).reshape(6, 8) == 19, np.nan, 1)


@pytest.mark.parametrize("keywords, words", [
    ({"coefficient": ONES.T}, "equation.coefficient: has the wrong shape.*6 rows .y. of 8 columns"),
    ({"coefficient": np.ones(8)}, r"equation.coefficient: must be .* an array of shape \(ny, nx\)"),
    ({"coefficient": np.ones((0, 8))}, "equation.coefficient: has the wrong shape"),
    ({"coefficient": ONE_NAN}, "equation.coefficient: is NaN in cell i = 3, j = 2"),
    ({"coefficient": np.ma.masked_invalid(ONE_NAN).astype(np.float32)}, "is NaN in cell i = 3"),
    ({"coefficient": {"file": "k.h5", "dataset": "k"}}, "give the array itself"),
    ({"reaction": 1j}, "equation.reaction: must be real numbers"),
    ({"reaction": np.sin}, "equation.reaction: must be real numbers"),
    ({"tolerance": float("nan")}, "solver.tolerance: must be a number"),
    ({"tolerence": 1}, "tolerence: unknown keyword"),
    ({"method": "gauss"}, "solver.method: cannot be"),
    ({"cells": (8.5, 6)}, "grid.cells: must be a whole number"),
    ({"cells": (10**9, 10**9)}, "the grid needs about"),
    ({"boundary": {"lft": {"value": 1}}}, 'did you mean "left"'),
    ({"boundary": {"left": ONES[0]}}, "boundary.left: must be a dict"),
    ({"boundary": {"left": {"type": "periodic"}}}, "boundary.right must be periodic too"),
    ({"boundary": {"left": {"value": np.ones(8)}}}, "must be a list of 6 numbers"),
    ({"boundary": {"left": {"value": []}}}, "must be a list of 6 numbers"),
    ({"regions": {"a": {"where": ONES}, "b": {"where": ONES}}}, 'overlaps the region "a"'),
    ({"regions": {"a": {"where": ONES > 0}, "b": {"where": "x > 0.9"}}}, 'overlaps the region "a"'),
    ({"regions": {"a": {"where": ONE_NAN}}}, "regions.a.where: is NaN in cell i = 3, j = 2"),
    ({"regions": {"a": {"where": ONES.T > 0}}}, "regions.a.where: has the wrong shape"),
    ({"x": (0, "2 * pie")}, "grid.x: .*pie"),
    ({"x": (None, "1")}, "grid.x: "),
    ({"tile_offset": (1, 0)}, "tile_offset: .* the least must be 0"),
    ({"reaction": halolab.Array(ONES, axes="ij")}, 'equation.reaction: axes must be "yx" or "xy"'),
    ({"reaction": halolab.Array(ONES, coordinates=False)}, 'coordinates must be "check" or'),
    ({"reaction": halolab.Array(ONES, missing=np.nan)}, "missing must be a finite number"),
    ({"reaction": halolab.Array(ONES, select=0)}, "select must be a dict of indices"),
    ({"reaction": halolab.Array(ONES * 1j)}, "equation.reaction: must be real numbers"),
    ({"comm": "world"}, "comm: must be a communicator")])
def test_a_bad_keyword_is_named(keywords, words):
    with pytest.raises(ValueError, match=words):
        halolab.Solver(**{"cells": (8, 6), **keywords})


@pytest.mark.parametrize("f, words", [
    (ONES.T, "has the wrong shape"), (np.ones((8, 10)), "has the wrong shape"),
    (np.ones(48), "has the wrong shape"), (np.ones((1, 6, 8)), "must be real numbers in at most"),
    (ONE_NAN, "is NaN in cell i = 3, j = 2"), (np.inf, "is inf"), ("1 +", ""),
    ("1 / (x - x)", "is inf"), ([[1, 2], [3]], "")])
def test_a_bad_source_or_guess_leaves_the_solver_and_its_fluxes(f, words):
    solver = halolab.Solver(cells=(8, 6))
    solver.solve("x")
    before = solver.fluxes()
    with pytest.raises(ValueError, match=f"^f: {words}"):
        solver.solve(f)
    with pytest.raises(ValueError, match=f"^(initial|the guess): {words}"):
        solver.solve(ONES, initial=f)
    np.testing.assert_equal(solver.fluxes(), before)
    assert solver.solve(ONES).solved


def test_arrays_and_solvers_can_go_in_any_order():
    k = 2 * ONES
    solver = halolab.Solver(cells=(8, 6), coefficient=k)
    k[:] = np.nan
    del k
    solver.update(tolerance=1e-10)  # which reads k again
    u = solver.solve(ONES).u[1:]
    del solver
    gc.collect()
    np.testing.assert_allclose(u, halolab.solve(ONES / 2).u[1:], rtol=1e-6)


def test_a_closed_solver_says_so():
    with halolab.Solver(cells=(8, 6)) as solver:
        with pytest.raises(ValueError, match="no solve"):
            solver.fluxes()
        with pytest.raises(TypeError, match="cannot be copied"):
            copy.copy(solver)
    solver.close()
    for use in lambda: solver.solve(ONES), solver.fluxes, solver.update:
        with pytest.raises(ValueError, match="the solver is closed"):
            use()
