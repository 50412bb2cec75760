"""What the commands write and say of a graded grid, a sphere, and a k on the faces."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from test_output import read_with_vtk
from test_plot import picture_of

pytestmark = pytest.mark.side_by_side

CASE = 'grid.cells = [26, 18]\nequation.source = "sin(x/40 + 1) + y"\n'
OUTPUT = "case.out.h5"
CHECKPOINT = "case.out.checkpoint.h5"

GRADED = {"grid.x_edges": "s + 2*s^2", "grid.y_edges": "8^s"}
X_EDGES = np.polyval([2, 1, 0], np.linspace(0, 1, 27))
Y_EDGES = 8**np.linspace(0, 1, 19)
SPHERE = {"grid.geometry": "spherical", "grid.radius": 3}
FACES = {"equation.face_coefficient_x": "1 + x*y", "equation.face_coefficient_y": "2 + x - y"}

FEATURES = {"graded": GRADED, "sphere": SPHERE, "faces": FACES}
# The direct solve needs one direction along which nothing varies.
SEPARABLE = {"graded": {"grid.y_edges": "8^s"}, "sphere": SPHERE,
             "faces": {"equation.face_coefficient_y": "2 - y"}}


def centres(edges):
    return (edges[1:] + edges[:-1]) / 2


def run(halolab, settings, *flags, **options):
    return halolab.report("run", halolab.write(CASE), *flags, settings=settings, **options)


def stop_early(halolab, settings, iterations=2, **options):
    limit = {"solver.method": "cg", "solver.max_iterations": iterations}
    assert run(halolab, limit | settings, code=None, **options)["checkpoint"] == CHECKPOINT


@pytest.mark.parametrize("name", [OUTPUT, CHECKPOINT])
def test_a_file_has_the_true_cells(halolab, monkeypatch, name):
    stop_early(halolab, GRADED, ranks=2)
    with h5py.File(halolab.folder / name) as file:
        assert_allclose(file["x_edges"], X_EDGES)
        assert_allclose(file["y_edges"], Y_EDGES)
        assert_allclose(file["u"].dims[0][0], centres(Y_EDGES))
        assert_allclose(file["u"].dims[1][0], centres(X_EDGES))
        assert "radius" not in file.attrs and "units" not in file["x"].attrs
    field = picture_of(halolab, monkeypatch, name).axes[0]
    assert_allclose(field.images[0].get_extent(), [0, 3, 1, 8])


@pytest.mark.parametrize("name", [OUTPUT, CHECKPOINT])
def test_xarray_finds_a_map(halolab, name):
    xarray = pytest.importorskip("xarray")
    stop_early(halolab, SPHERE)
    with xarray.open_dataset(halolab.folder / name, engine="netcdf4") as data:
        assert (data.geometry, data.radius, data.u.dims) == ("spherical", 3, ("y", "x"))
        assert (data.x.units, data.y_edges.units) == ("degrees_east", "degrees_north")
        assert_allclose(data.y, np.arange(-85, 90, 10))


def test_vtk_finds_the_true_cells(halolab):
    run(halolab, {**GRADED, **FACES, "equation.face_coefficient_y": 2, "equation.source": "x*y",
                  "output.fields": '["source", "coefficient"]'}, ranks=2)
    found = read_with_vtk(halolab.folder / "case.out.xdmf")
    left, right, bottom, top, _, _ = np.transpose(found["bounds"])
    assert_allclose(left[:26], X_EDGES[:-1])
    assert_allclose(top[::26], Y_EDGES[1:])
    assert_allclose(np.ravel(found["fields"]["source"]), (left + right) * (bottom + top) / 4)


@pytest.mark.parametrize("grid", [GRADED, SPHERE], ids=["graded", "sphere"])
def test_an_output_can_be_fed_back(halolab, grid):
    first = {**grid, "equation.face_coefficient_x": "2 + y^2", "equation.face_coefficient_y": 3,
             "equation.remove_mean": "true", "output.file": "first.h5",
             "output.fields": '["source", "coefficient"]'}
    expected = run(halolab, first)["checksum"]
    stored = {f"equation.{name}": f'{{ file = "first.h5", dataset = "{name}" }}'
              for name in ("source", "face_coefficient_x", "face_coefficient_y")}
    again = run(halolab, {**first, **stored, "output.file": OUTPUT}, ranks=2)
    assert (again["checksum"], again["warnings"], again["errors"]) == (expected, [], [])
    guess = {"solver.initial": '{ file = "first.h5", dataset = "u" }', "solver.method": "jacobi",
             "solver.tolerance": 0, "solver.max_iterations": 0}
    run(halolab, {**grid, **guess})
    assert_allclose(halolab.dataset(OUTPUT, "u"), halolab.dataset("first.h5", "u"), atol=1e-9)


@pytest.mark.parametrize("write", ["parallel", "gather"])
def test_the_coefficient_is_written_where_it_was_given(halolab, write):
    common = {**GRADED, "output.fields": '["coefficient"]', "output.write": write}
    run(halolab, {**common, **FACES, "equation.face_coefficient_y": 2}, ranks=4)
    with h5py.File(halolab.folder / OUTPUT) as file:
        assert "coefficient" not in file
        assert_allclose(file["face_coefficient_x"], 1 + np.outer(centres(Y_EDGES), X_EDGES))
        assert_allclose(file["face_coefficient_x"].dims[1][0], X_EDGES)
        assert_array_equal(file["face_coefficient_y"], np.full((19, 26), 2))
    run(halolab, {**common, "equation.face_coefficient_y": 2})
    assert_array_equal(halolab.dataset(OUTPUT, "coefficient"), 1)


@pytest.mark.parametrize("grid", [GRADED, SPHERE], ids=["graded", "sphere"])
def test_the_rms_error_counts_cells_by_their_areas(halolab, grid):
    report = run(halolab, {**grid, "equation.exact": "y", "output.fields": '["error"]'}, ranks=2)
    xs, ys, error = (halolab.dataset(OUTPUT, name) for name in ("x_edges", "y_edges", "error"))
    areas = np.outer(np.diff(np.sin(np.radians(ys)) if grid is SPHERE else ys), np.diff(xs))
    assert report["error"]["rms"] == pytest.approx(np.average(error**2, weights=areas)**0.5)


@pytest.mark.parametrize("command", [
    ["run"], ["compare", "--modes=nonblocking", "--repeats=1", "--iterations=2"],
    ["plan", "--ranks=4"], ["plan", "--ranks=2,4"]], ids=" ".join)
def test_summaries_and_reports_describe_the_grid(halolab, command):
    case = halolab.write('grid = { cells = [8, 3], geometry = "spherical", radius = 3, '
                         'y_edges = [0, 1, 6, 26] }')
    assert "8x3 cells (on a sphere of radius 3, graded 20-fold in y)" in halolab(*command, case).out
    report = halolab.report(*command, case)
    assert [report[key] for key in ("cells", "geometry", "radius", "grading")] == [
        [8, 3], "spherical", 3, [1, 20]]


@pytest.mark.parametrize("feature", FEATURES)
@pytest.mark.parametrize("method", ["jacobi", "sor", "multigrid", "cg", "direct"])
def test_a_restart_on_other_tiles_has_the_same_bits(halolab, feature, method):
    problem = {**(SEPARABLE if method == "direct" else FEATURES)[feature], "solver.method": method}
    if method in ("jacobi", "sor"):
        problem |= {"solver.tolerance": 0.1, "solver.check_every": 1, "equation.reaction": 20}
    whole = run(halolab, problem)
    first = {"decomposition.tiles": "columns", "decomposition.halo": 3, "exchange.mode": "sendrecv"}
    stop = whole["iterations"] // 2
    stop_early(halolab, problem | first, stop, ranks=2)
    second = {"decomposition.y_cells": [1, 12, 5], "decomposition.halo": 1,
              "decomposition.distribute": "local", "exchange.mode": "overlap"}
    resumed = run(halolab, problem | second, "--restart", ranks=3)
    assert resumed["restarted_at"] == stop
    for key in "status", "iterations", "checksum", "outflow":
        assert resumed[key] == whole[key]


@pytest.mark.parametrize("before, key, value", [
    (GRADED, "grid.x_edges", "2*s + s^2"), ({}, "grid.y_edges", "s^2"), (SPHERE, "grid.radius", 4),
    ({}, "equation.face_coefficient_y", 2),
    (FACES, "equation.face_coefficient_x", "x == 0 ? 5 : 1 + x*y"),
    (FACES, "equation.face_coefficient_x", "x == 1 ? 5 : 1 + x*y")])
def test_a_restart_notices_a_change(halolab, before, key, value):
    common = {**before, "equation.source": 1, "equation.reaction": 1, "solver.method": "cg"}
    stop_early(halolab, common)
    report = run(halolab, {**common, key: value}, "--restart")
    assert report["restarted_at"] is None
    assert f"of a different problem: {key} was" in report["warnings"][0]


@pytest.mark.parametrize("feature", FEATURES)
def test_compare_finds_the_same_bits_on_all_tiles_and_halos(halolab, feature):
    settings = {**FEATURES[feature], "solver.method": "cg"}
    report = halolab.report("compare", halolab.write(CASE), "--modes=sendrecv,overlap",
                            "--tiles=all", "--halos=1,3", "--repeats=1", ranks=2, settings=settings)
    assert len(report["results"]) == 8
    assert {row["checksum"] for row in report["results"]} == {run(halolab, settings)["checksum"]}


@pytest.mark.parametrize("k, is_separable", [
    ("1 + y + 0*x", True), ("x == 1 ? 2 + y : 1 + y", False), ("1 + x*y", False)])
def test_plan_looks_at_the_faces_for_a_direct_solve(halolab, k, is_separable):
    settings = {"equation.face_coefficient_x": k, "solver.method": "direct"}
    halolab("plan", halolab.write(CASE), "--ranks=2", settings=settings,
            code=0 if is_separable else 2)


def test_plan_expects_stretched_cells_to_make_an_iteration_dearer(halolab):
    def seconds(settings):
        square = {"grid.cells": "[512, 512]", "solver.method": "cg", "equation.coefficient": "1+x"}
        plan = halolab.report("plan", halolab.write(CASE), "--ranks=1", settings=square | settings)
        return plan["best"]["iteration_seconds"]["compute"]

    assert seconds({"grid.y_edges": "(1000^s - 1) / 999"}) > 1.3 * seconds({})


def test_a_workload_finds_its_active_cells_at_their_true_centres(halolab):
    case = halolab.write('grid.cells = [26, 18]\nworkload = { steps = 2, active = "x + y < 4" }')
    one, two = (halolab.report("run", case, settings=GRADED, ranks=ranks) for ranks in (1, 2))
    assert one["active_cells"] == (np.add.outer(centres(X_EDGES), centres(Y_EDGES)) < 4).sum()
    assert one["checksum"] == two["checksum"]
