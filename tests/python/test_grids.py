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


@pytest.mark.parametrize("along, edges", [
    ("x", np.arange(-180, 180.05, 0.1)), ("x", np.float32(np.arange(101) * 3.6 + 0.7)),
    ("x", np.float32(np.arange(101) * 3.6 - 0.9).tolist()), ("x", np.cumsum([0] + 3600 * [0.1])),
    ("y", np.arange(-90, 90.05, 0.1)), ("y", np.arange(-90, 90.1, 0.2)),
    ("y", "180.00001*s - 90")])
def test_listed_edges_that_miss_by_rounding_make_the_globe(along, edges):
    count = 8 if isinstance(edges, str) else len(edges) - 1
    globe = {"geometry": "spherical", "cells": (count, 4) if along == "x" else (4, count)}
    result = halolab.solve("sin(y*pi/180)", **globe, **{f"{along}_edges": edges})
    assert_allclose(result.u, halolab.solve("sin(y*pi/180)", **globe).u, atol=1e-6)
    assert f"{along}_width" not in result.to_xarray().coords


def test_an_edge_is_not_moved_by_much_of_its_cell():
    edges = [-90, 0, 90 - 1e-3, 90 - 1e-4]
    solver = halolab.Solver(cells=(4, 3), geometry="spherical", y_edges=edges,
                            boundary={"top": {"value": 1}})
    assert_array_equal(solver.y_edges, edges)


@pytest.mark.parametrize("keywords, sides, way_out", [
    ({"y_edges": xarray.DataArray(np.arange(-80.0, 81, 10))}, ["bottom", "top"], "reach the pole"),
    ({"x": (0, 350)}, ["left", "right"], "span 360"),
    ({"boundary": {"left": {"value": 1}}}, ["right"], "leave out both")])
def test_the_walls_of_a_nearly_whole_globe_must_be_stated(keywords, sides, way_out):
    globe = {"cells": (36, 17), "geometry": "spherical", "boundary": {}} | keywords
    for side in sides:
        with pytest.raises(ValueError, match=f"boundary.{side}: is left out.*{way_out}.*its type"):
            halolab.Solver(**globe)
        globe["boundary"] = globe["boundary"] | {side: {"type": "dirichlet"}}
    solver = halolab.Solver(**globe)
    solver.update(radius=2)
    assert all(solver.solve(1).outflow[side] > 0 for side in sides)


def test_data_on_the_edges_of_equal_cells_is_refused():
    era = MAP.assign_coords(lon=np.arange(36) * 10.0)
    for edges, fault in ({"x_edges": era.lon}, "y = -90, not near"), ({}, "x = 0, not near 5"):
        with pytest.raises(ValueError, match=f'{fault}.*_edges from the data.*"ignore"'):
            halolab.solve(era, geometry="spherical", **edges)
    lat = np.degrees(np.arcsin(np.polynomial.legendre.leggauss(19)[0]))
    gaussian = era.assign_coords(lat=lat)
    assert halolab.solve(gaussian, geometry="spherical", x_edges=era.lon, y_edges=gaussian.lat,
                         reaction=1).solved


def test_the_centres_of_a_result_give_its_edges_back():
    x = halolab.solve(1, cells=(8, 6), x_edges=EDGES).to_xarray().x
    bounds = xarray.DataArray(np.column_stack([EDGES[:-1], EDGES[1:]]))
    for given, edges in (x, EDGES), (x[::-1], EDGES), (x[2:5], EDGES[2:6]), (bounds, EDGES):
        assert_array_equal(halolab.Solver(cells=(len(given), 2), x_edges=given).x_edges, edges)
    for given in x[::2], bounds[::2]:
        with pytest.raises(ValueError, match="grid.x_edges: .*cells do not meet"):
            halolab.Solver(cells=(4, 2), x_edges=given)


@pytest.mark.parametrize("edges, fault", [
    (xarray.DataArray(np.arange(8) / 8, attrs={"units": "radians"}), 'units of .* are "radians"'),
    (MAP.lat[:8], "runs along y"), (xarray.DataArray(EDGES, dims="lat"), "runs along y"),
    (xarray.DataArray(np.linspace(0, 360, 8)), "drop the repeated column")])
def test_a_sphere_refuses_what_are_not_its_longitudes(edges, fault):
    solver = halolab.Solver(cells=(8, 6), x_edges=edges)
    with pytest.raises(ValueError, match=f"grid.x_edges: .*{fault}"):
        solver.update(geometry="spherical")


def test_an_update_does_not_reverse_the_edges_under_a_bare_array():
    k = 2 + MAP
    solver = halolab.Solver(cells=(36, 19), coefficient_y=k.values,
                            boundary={"top": {"value": np.arange(36)}})
    with pytest.raises(ValueError, match="coefficient_y: the solver keeps it without coordinates"):
        solver.update(y_edges=MAP.lat)
    solver.update(y_edges=MAP.lat, face_coefficient_y=2)
    solver = halolab.Solver(cells=(36, 19), coefficient=k.values)
    solver.update(coefficient=k, **GLOBE)
    solver.update(radius=1)
    assert_array_equal(solver.solve(MAP).u, halolab.solve(MAP, coefficient=k, **GLOBE).u)


def test_the_radius_goes_with_the_sphere():
    solver = halolab.Solver(cells=(8, 6), geometry="spherical", radius=2)
    solver.update(geometry="planar")
    assert_array_equal(solver.solve("x + y").u, answer())


def test_a_points_longitude_counts_up_to_whole_turns():
    u = [answer(geometry="spherical", reaction=1, points={"a": {"at": (x, 20), "strength": 1}})
         for x in (290, -70, 650, 70)]
    assert [np.array_equal(each, u[0]) for each in u] == [True, True, True, False]


def test_the_manuals_contact_lies_on_one_face():
    closed = {"type": "neumann"}
    result = halolab.solve(0, cells=(10, 2),
                           face_coefficient_x="abs(x - 0.3) < 1e-9 ? 0.1/(0.1 + 4) : 1",
                           boundary={"left": {"value": 1}, "top": closed, "bottom": closed})
    assert result.outflow["right"] == pytest.approx(1 / (1 + 4))


def test_messages_name_closed_faces():
    with pytest.raises(ValueError, match="pocket that cells or faces with k = 0 cut off"):
        answer(face_coefficient_x="x > 0 && x < 1", face_coefficient_y="abs(y - 0.5) > 0.1",
               boundary={"top": {"type": "neumann"}})
    with pytest.raises(ValueError, match="none of it can enter.*closed faces"):
        answer(face_coefficient_x="x > 0", boundary={"left": {"type": "neumann", "value": 1}})
    with pytest.warns(RuntimeWarning, match="left: holds no u.*closed faces"):
        answer(face_coefficient_x="x > 0", boundary={"left": {"value": 1}})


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
    ({"x_edges": EDGES[1:]}, "grid.x_edges: must have 9 edges for 8 cells, not 8; .*xarray may"),
    ({"x_edges": []}, "grid.x_edges: must have 9 edges for 8 cells, not 0"),
    ({"x_edges": np.where(EDGES == 0.25, np.nan, EDGES)}, "grid.x_edges: must be finite.*edge 4"),
    ({"x_edges": EDGES[None]}, "grid.x_edges: must have one dimension"),
    ({"x_edges": EDGES, "x": (0, 1)}, "grid.x_edges: takes the place of grid.x"),
    ({"y_edges": np.arange(7) * 16, "geometry": "spherical"}, "grid.y_edges: .*edge 6 lies beyond"),
    ({"face_coefficient_x": np.ones((6, 8))}, "face_coefficient_x: .*6 rows .y. of 9 columns"),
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
