"""Answers from Python, against exact ones."""

import halolab
import numpy as np
import pytest
import xarray
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.side_by_side

CHANNEL = {"bottom": {"type": "neumann"}, "top": {"type": "neumann"}}


def test_a_sine_mode_is_divided_by_its_eigenvalue():
    solver = halolab.Solver(cells=(48, 20), x=(0, 2), coefficient=3, reaction=5)
    mode = np.outer(np.sin(2 * np.pi * solver.y), np.sin(np.pi * solver.x / 2))
    eigenvalue = 5 + 3 * ((48 * np.sin(np.pi / 96)) ** 2 + (40 * np.sin(np.pi / 20)) ** 2)
    result = solver.solve(eigenvalue * mode)
    assert result.status == "converged" and result.solved
    assert_allclose(result.u, mode, atol=1e-6)
    assert 0 < result.accuracy["u"] < 1e-6
    assert solver.solve(eigenvalue * mode, initial=result.u).iterations == 0


@pytest.mark.parametrize("convert", [
    lambda a: a.astype(np.int16), lambda a: a.astype(">f4"), np.asfortranarray, np.ndarray.tolist,
    lambda a: np.repeat(a[::-1], 2, axis=1)[::-1, ::2], np.ma.array,
    lambda a: xarray.DataArray(a.T, dims=("x", "y")),
    lambda a: np.frombuffer(b"?" + a.tobytes(), offset=1).reshape(a.shape)])
def test_any_real_type_and_any_strides_give_the_same_bits(convert):
    f, k = np.random.default_rng(1).integers(1, 99, (2, 12, 17)).astype(float)
    assert_array_equal(halolab.solve(convert(f), coefficient=convert(k)).u,
                       halolab.solve(f, coefficient=k).u)


def test_regions_and_parts_have_flows_by_any_name():
    wire, inlet = 'wire.1 = "hot"\né', "parts"
    solver = halolab.Solver(
        cells=(16, 12), coefficient=2,
        regions={wire: {"where": np.broadcast_to(np.arange(16) >= 12, (12, 16)), "value": 3}},
        boundary={**CHANNEL, "left": {"type": "robin", "alpha": 8, "parts": {
            inlet: {"where": np.arange(12) < 3, "type": "robin", "alpha": np.full(12, 8)}}}})
    result = solver.solve(0)
    flow = 3 / (0.75 / 2 + 1 / 8)
    assert result.flows == pytest.approx({wire: -flow, inlet: flow / 4})
    assert result.outflow == pytest.approx({"left": flow, "right": 0, "bottom": 0, "top": 0})
    along_x, along_y = solver.fluxes()
    assert_allclose(along_x[:, :13], -flow, rtol=1e-5)
    assert along_y.shape == (13, 16) and abs(along_y).max() < 1e-5


def test_an_update_keeps_the_other_keys_and_a_bad_one_changes_nothing():
    solver = halolab.Solver(cells=(16, 8), boundary={**CHANNEL, "left": {"value": 1}})
    solver.update(boundary={"left": {"value": np.full(8, 4.0)}})
    assert_allclose(solver.solve(0).u[3], 4 * (1 - solver.x), atol=1e-5)
    solver.update(coefficient="x < 0.5 ? 1 : 3", points={"well": {"at": (1, 1), "strength": 0}})
    with pytest.raises(ValueError, match="equation.reaction"):
        solver.update(coefficient=7, reaction=-1)
    solver.update(tolerance=1e-10)
    assert solver.solve(0).outflow["right"] == pytest.approx(4 / (0.5 + 0.5 / 3))
    solver.update(points={"well": {"at": (0.5, 0.5), "strength": 2.5}}, cells=(4, 8))
    assert solver.solve(0).source_total == pytest.approx(2.5) and solver.shape == (8, 4)


def test_an_update_of_values_alone_gives_the_bits_of_a_new_solver():
    def features(held, strength):
        return {"regions": {"disc": {"where": "(x - 0.3)^2 + (y - 0.5)^2 < 0.02", "value": held}},
                "points": {"well": {"at": (0.8, 0.4), "strength": strength}}}

    solver = halolab.Solver(cells=(24, 16), coefficient="1 + x", **features(1, 2))
    solver.update(regions={"disc": {"value": "5 * y"}})
    solver.update(points={"well": {"strength": -3}})
    with pytest.raises(ValueError, match="regions.disc.value"):
        solver.update(regions={"disc": {"value": "sqrt(-x)"}}, points={"well": {"strength": 7}})
    fresh = halolab.Solver(cells=(24, 16), coefficient="1 + x", **features("5 * y", -3))
    assert_array_equal(solver.solve(1).u, fresh.solve(1).u)


def test_a_constant_reaches_the_operator_whatever_its_name():
    solver = halolab.Solver(cells=(16, 16), constants={"value": 1}, coefficient="value")
    before = solver.solve(1).u
    solver.update(constants={"value": 10})
    assert_allclose(solver.solve(1).u, before / 10, rtol=1e-5)


def test_holes_are_nan_and_may_be_in_the_next_guess():
    k = np.ones((12, 16))
    k[6:] = 0
    solver = halolab.Solver(cells=(16, 12), coefficient=k)
    first = solver.solve(1).u
    assert_array_equal(np.isnan(first), k == 0)
    assert_allclose(solver.solve(1, initial=first).u, first)


def test_what_the_status_hides_is_a_warning():
    with pytest.warns(RuntimeWarning, match="not-converged after 2 iterations") as caught:
        assert not halolab.solve(np.ones((32, 32)), method="jacobi", max_iterations=2).solved
    assert caught[0].filename == __file__
    closed = {side: {"type": "neumann"} for side in ("left", "right", "bottom", "top")}
    with pytest.warns(RuntimeWarning, match="does not balance"):
        assert halolab.solve(np.ones((8, 8)), boundary=closed).mean_removed == pytest.approx(1)
