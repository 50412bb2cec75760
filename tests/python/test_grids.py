"""Graded grids, the sphere and k on the faces, from Python."""

import pickle

import halolab
import numpy as np
import pytest
import xarray
from matplotlib.backends.backend_agg import FigureCanvasAgg
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = [pytest.mark.side_by_side, pytest.mark.filterwarnings("error::RuntimeWarning")]

EDGES = np.linspace(0, 1, 9) ** 2
LAT, LON = np.linspace(90, -90, 19), np.float32(np.arange(36) * 10 - 179.9)
MAP = xarray.DataArray(np.sin(np.radians(LAT))[:, None] + 0 * LON, [("lat", LAT), ("lon", LON)])
GLOBE = {"geometry": "spherical", "x_edges": MAP.lon, "y_edges": MAP.lat}
RING = {"left": {"type": "periodic"}, "right": {"type": "periodic"}}


def answer(**keywords):
    return halolab.solve("x + y", cells=(8, 6), **keywords).u


@pytest.mark.parametrize("edges", [
    "s^2", EDGES, EDGES.tolist(), [f"{n}^2/64" for n in range(9)], xarray.DataArray(EDGES[::-1])])
def test_results_have_the_true_cells(edges):
    solver = halolab.Solver(cells=(8, 6), x_edges=edges, y=(1, 4))
    result = pickle.loads(pickle.dumps(solver.solve("x + y")))
    assert_array_equal(result.u, answer(x_edges="s*s", y=(1, 4)))
    for each in solver, result:
        assert_array_equal(each.x_edges, EDGES)
        assert_array_equal(each.y_edges, np.linspace(1, 4, 7))
        assert_array_equal(each.x, (EDGES[1:] + EDGES[:-1]) / 2)
    assert result.extent == (0, 1, 1, 4)
    assert_array_equal(result.to_xarray().x_width, np.diff(EDGES))
    assert solver.solve(result.to_xarray()).solved


def test_a_long_list_of_edges_is_not_bound_by_the_size_of_an_input():
    edges = np.linspace(1, 2, 100_001) ** 2
    assert_array_equal(halolab.Solver(cells=(1, 100_000), y_edges=edges).y_edges, edges)


def test_even_edges_in_single_precision_are_equal_cells():
    result = halolab.solve(1, cells=(10, 3), x_edges=np.linspace(0, 1, 11, dtype="f4"))
    assert_array_equal(result.u, halolab.solve(1, cells=(10, 3)).u)


def test_a_globe_takes_its_cells_from_coordinates():
    result = halolab.solve(MAP, radius=3, **GLOBE)
    assert_allclose(result.extent, (-184.9, 175.1, -90, 90), atol=1e-4)
    assert_allclose(result.to_xarray(like=MAP), MAP * 3 ** 2 / 2, atol=0.05)
    assert result.outflow["top"] == 0 and "x_width" not in result.to_xarray().coords


def test_a_bare_array_on_reversed_edges_is_refused():
    solver = halolab.Solver(cells=(36, 19), **GLOBE)
    k = 2 + MAP.values
    for call in [lambda: solver.solve(MAP.values), lambda: solver.update(coefficient=k),
                 lambda: halolab.solve(MAP, coefficient=k, **GLOBE)]:
        with pytest.raises(ValueError, match="no coordinates along y.*halolab.Array"):
            call()
    confirmed = halolab.Array(MAP.values[::-1], coordinates="ignore")
    assert_array_equal(solver.solve(confirmed).u, solver.solve(MAP).u)


def test_face_coefficients_are_arrays_or_xarrays():
    y = np.linspace(0, 1, 5)
    on_x, on_y = 1 + EDGES + np.zeros((4, 1)), 1 + y[:, None] + np.zeros(8)
    labelled = xarray.DataArray(on_y, {"y": y}, ("y", "x"))[::-1].T
    u = [halolab.solve(1, cells=(8, 4), x_edges=EDGES, face_coefficient_x=along_x,
                       face_coefficient_y=along_y).u
         for along_x, along_y in [("1 + x", "1 + y"), (on_x, on_y), (on_x, labelled)]]
    assert_array_equal(u[1], u[0])
    assert_array_equal(u[2], u[0])


def test_an_update_removes_the_key_whose_place_it_takes():
    solver = halolab.Solver(cells=(8, 6), x=(0, 2), coefficient="1 + x")
    faces = {"face_coefficient_x": "2 + y", "face_coefficient_y": 3}
    with pytest.raises(ValueError, match="coefficient_y"):
        solver.update(face_coefficient_x=2)
    for changes, state in [
            ({"x_edges": EDGES}, {"x_edges": EDGES, "coefficient": "1 + x"}),
            (faces, {"x_edges": EDGES, **faces}),
            ({"x": (0, 3)}, {"x": (0, 3), **faces}),
            ({"coefficient_y": 5},
             {"x": (0, 3), "face_coefficient_x": "2 + y", "coefficient_y": 5}),
            (faces, {"x": (0, 3), **faces}),
            ({"coefficient": 7}, {"x": (0, 3), "coefficient": 7})]:
        solver.update(**changes)
        assert_array_equal(solver.solve("x + y").u, answer(**state))


@pytest.mark.parametrize("keywords, fault", [
    ({"x_edges": EDGES[::-1]}, "grid.x_edges: must ascend, but edge 0"),
    ({"x_edges": EDGES[1:]}, "grid.x_edges: must have 9 edges for 8 cells, not 8"),
    ({"x_edges": []}, "grid.x_edges: must have 9 edges for 8 cells, not 0"),
    ({"x_edges": np.where(EDGES == 0.25, np.nan, EDGES)}, "grid.x_edges: must be finite.*edge 4"),
    ({"x_edges": EDGES[None]}, "grid.x_edges: must have one dimension"),
    ({"x_edges": EDGES, "x": (0, 1)}, "grid.x_edges: takes the place of grid.x"),
    ({"y_edges": np.arange(7) * 16, "geometry": "spherical"}, "grid.y_edges: .*edge 6 lies beyond"),
    ({"face_coefficient_x": np.ones((6, 8))}, "equation.face_coefficient_x: has the wrong shape"),
    ({"face_coefficient_x": np.ones((6, 9)) + EDGES, "boundary": RING}, "face i = 8, j = 0"),
    ({"face_coefficient_y": np.full((7, 8), np.nan)}, "face_coefficient_y: .*face i = 0, j = 0"),
    ({"face_coefficient_y": 1, "coefficient_y": 2}, "place of equation.coefficient_y"),
])
def test_bad_input_names_the_key_and_the_place(keywords, fault):
    with pytest.raises(ValueError, match=fault):
        answer(**keywords)


def test_a_picture_has_the_true_cells_and_outlines(tmp_path):
    result = halolab.solve(0, cells=(8, 6), x_edges=EDGES,
                           regions={"bar": {"where": "abs(x - 0.3) < 0.05 && abs(y - 0.5) < 0.2",
                                            "value": 1}})
    ax = result.plot(tmp_path / "u.png")
    x = ax.lines[0].get_xdata()
    assert set(x[~np.isnan(x)]) == {EDGES[4], EDGES[5]}
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    column, row = ax.transData.transform((0.3, 0.5)).astype(int)
    highest = 255 * np.array(ax.collections[0].cmap(1.0))
    assert_allclose(np.asarray(canvas.buffer_rgba())[::-1][row, column], highest, atol=1)


def test_ranks_have_the_bits_of_one(python, extra_python):
    python("""
    from mpi4py import MPI
    comm = MPI.COMM_WORLD
    random = np.random.default_rng(1)
    f, k = random.normal(size=(12, 18)), random.uniform(1, 9, (12, 19))
    grid = {"cells": (18, 12), "geometry": "spherical", "radius": 2,
            "x_edges": np.cumsum(random.uniform(1, 9, 19)), "y_edges": "90*s^2"}
    whole = halolab.solve(f, face_coefficient_x=k, **grid)

    rows, columns = halolab.tile(comm=comm, **grid)
    faces = slice(columns.start, columns.stop + 1)
    for given in k[rows, faces], halolab.Array(k[rows, faces]), halolab.Array(k):
        mine = halolab.solve(f[rows, columns], face_coefficient_x=given, comm=comm, **grid)
        assert (mine.u == whole.u[rows, columns]).all() and mine.outflow == whole.outflow
    assert (mine.x_edges == grid["x_edges"][faces]).all() and (mine.y == whole.y[rows]).all()
    """, python=extra_python, ranks=3)
