"""Answers from Python, against exact ones."""

import halolab
import numpy as np
import pytest
import xarray
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.side_by_side

CHANNEL = {"bottom": {"type": "neumann"}, "top": {"type": "neumann"}}


def test_a_sine_mode_is_divided_by_its_eigenvalue():
    solver = halolab.Solver(cells=(48, 20), x=(0, 2), coefficient=3, reaction=5, method="multigrid")
    mode = np.outer(np.sin(2 * np.pi * solver.y), np.sin(np.pi * solver.x / 2))
    eigenvalue = 5 + 3 * ((48 * np.sin(np.pi / 96)) ** 2 + (40 * np.sin(np.pi / 20)) ** 2)
    result = solver.solve(eigenvalue * mode)
    assert result.status == "converged" and result.solved
    assert_allclose(result.u, mode, atol=1e-6)
    assert 0 < result.accuracy["u"] < 1e-6
    assert solver.solve(eigenvalue * mode, initial=result.u).iterations < result.iterations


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
    solver = halolab.Solver(cells=(16, 12), coefficient=k, boundary=CHANNEL)
    first = solver.solve(1).u
    assert_array_equal(np.isnan(first), k == 0)
    assert_allclose(solver.solve(1, initial=first).u, first)


def test_what_the_status_hides_is_a_warning():
    with pytest.warns(RuntimeWarning, match="not-converged after 2 iterations") as caught:
        assert not halolab.solve(np.ones((32, 32)), method="jacobi", max_iterations=2).solved
    assert caught[0].filename == __file__
    closed = {side: {"type": "neumann"} for side in ("left", "right", "bottom", "top")}
    with pytest.warns(RuntimeWarning, match="balance") as caught:
        result = halolab.solve(np.ones((8, 8)), boundary=closed)
    assert result.mean_removed == pytest.approx(1) and not result.spoilt_by_roundoff
    assert result.warnings == [str(warning.message) for warning in caught]
    with pytest.warns(RuntimeWarning, match="round-off"):
        assert halolab.solve(np.ones((32, 32)), boundary={
            side: {"value": 1e12} for side in closed}).spoilt_by_roundoff


def test_a_new_type_starts_from_its_defaults_and_the_same_type_does_not():
    def top(**keys):
        return {"boundary": {"top": keys}}

    def expect(**keys):
        assert_array_equal(solver.solve(1).u, halolab.solve(1, cells=(8, 6), **top(**keys)).u)

    inlet = {"where": "x < 0.5", "type": "robin", "alpha": 2, "value": np.arange(8)}
    solver = halolab.Solver(cells=(8, 6), **top(value=300, parts={"in.let": inlet}))
    solver.update(**top(type="Dirichlet", parts={"in.let": {"type": "robin"}}))
    expect(value=300, parts={"in.let": inlet})
    solver.update(**top(type="neumann"))
    expect(type="neumann", parts={"in.let": inlet})
    solver.update(**top(type="robin", alpha=3, value=4, parts={"in.let": {"type": "dirichlet"}}))
    expect(type="robin", alpha=3, value=4, parts={"in.let": {"where": "x < 0.5"}})


def test_expressions_serve_in_lists_and_as_source_and_guess():
    rock = np.arange(48).reshape(6, 8) % 3
    solver = halolab.Solver(cells=("2 * n", 6), x=(0, "2*pi"), constants={"n": 4},
                            data={"rock": rock}, coefficient="1 + rock",
                            points={"well": {"at": ("pi", 0.5), "strength": 1}})
    plain = halolab.Solver(cells=(8, 6), x=(0, 2 * np.pi), coefficient=1 + rock,
                           points={"well": {"at": (np.pi, 0.5), "strength": 1}})
    x, y = np.meshgrid(plain.x, plain.y)
    assert_array_equal(solver.solve("n * rock + x", initial="y").u, plain.solve(4 * rock + x, y).u)
    solver.update(data={"rock": 2 * rock})
    plain.update(coefficient=1 + 2 * rock)
    assert_array_equal(solver.solve("n").u, plain.solve(4).u)


def test_a_source_may_be_missing_where_it_is_never_used():
    k = np.ones((12, 16))
    k[6:] = 0
    solver = halolab.Solver(cells=(16, 12), coefficient=k, boundary=CHANNEL)
    first = solver.solve(1).u
    expected = solver.solve(np.nan_to_num(first)).u
    assert_array_equal(solver.solve(first).u, expected)
    assert_array_equal(solver.solve(np.ma.array(np.nan_to_num(first), mask=k == 0)).u, expected)


def test_a_pattern_of_ones_own_is_a_mode():
    f = np.ones((8, 8))
    steps = ["isend all", "recv all", "waitall"]
    result = halolab.solve(f, mode="mine", modes={"mine": {"steps": steps}})
    assert_array_equal(result.u, halolab.solve(f).u)
    with pytest.raises(ValueError, match='step 1, "isend all": its send to left is pending'):
        halolab.solve(f, modes={"mine": {"steps": steps[:2]}})


@pytest.mark.parametrize("packing", ["buffer", "datatype"])
def test_no_exchange_mode_needs_mpi_for_one_process(packing):
    """This process has no MPI, so a call of it would end the tests."""
    torus = {side: {"type": "periodic"} for side in ("left", "right", "bottom", "top")}
    f, k = np.random.default_rng(1).uniform(size=(2, 40, 56))
    for method, coefficient in ("multigrid", 1), ("direct", 1), ("cg", np.where(k < 0.2, 0, k)):
        keywords = {"boundary": torus, "reaction": 1, "coefficient": coefficient, "method": method}
        expected = halolab.solve(f, **keywords).u
        for mode in "blocking sendrecv overlap persistent neighbor rma shared".split():
            assert_array_equal(halolab.solve(f, mode=mode, packing=packing, **keywords).u, expected)


def test_masks_of_any_type_can_be_changed_one_at_a_time():
    speckles = np.random.default_rng(1).integers(0, 9, (12, 16))
    speckles[:, [0, -1]] = 0
    solver = halolab.Solver(cells=(16, 12), boundary=CHANNEL, regions={
        "a": {"where": speckles == 1, "value": 7},
        "b": {"where": -0.5 * (speckles == 2), "value": 7}})
    assert_array_equal(solver.solve(0).u == 7, np.isin(speckles, [1, 2]))
    solver.update(regions={"a": {"where": np.asfortranarray(speckles == 3)}})
    assert_array_equal(solver.solve(0).u == 7, np.isin(speckles, [2, 3]))


@pytest.mark.parametrize("wall, colour", [("region", (255, 0, 0)), ("hole", (255, 255, 255))])
@pytest.mark.parametrize("column", [1000, 1001, 1003])
def test_a_picture_keeps_a_wall_one_cell_thick(tmp_path, wall, colour, column):
    mask = np.broadcast_to(np.arange(3000) == column, (8, 3000))
    keywords = {"regions": {"w": {"where": mask}}} if wall == "region" else {"coefficient": ~mask}
    ax = halolab.solve(np.ones(mask.shape), x=(0, 3), **keywords).plot(tmp_path / "u.png")
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3].astype(int)
    left, row = ax.transData.transform((0.1, 0.5)).astype(int)
    there, right = ax.transData.transform([(column / 1000, 0), (2.9, 0)])[:, 0].astype(int)
    walls = left + np.flatnonzero(abs(pixels[row, left:right] - colour).max(axis=1) < 60)
    assert walls.size and abs(walls - there).max() <= 2
