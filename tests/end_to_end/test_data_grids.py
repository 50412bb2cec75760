"""Edges and face coefficients from datasets, and the bad input of graded grids and spheres."""

import h5py
import numpy as np
import pytest
import xarray
from data_files import stored
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.side_by_side

LAT, LON = np.linspace(90, -90, 7), np.arange(-180, 180, 30, dtype="f4")
GLOBE = f"""[grid]
cells = [12, 7]
geometry = "spherical"
x_edges = {stored("lon")}
y_edges = {stored("lat")}
[equation]
source = {stored("f")}
reaction = 1
"""
SMALL = "grid.cells = [3, 2]\n"


@pytest.fixture(autouse=True)
def globe(halolab, monkeypatch):
    monkeypatch.chdir(halolab.folder)
    halolab.write(GLOBE)
    f = xarray.DataArray(LAT[:, None] + 2.0 * LON, [("lat", LAT), ("lon", LON)], name="f")
    f.to_netcdf("data.nc")


def checksum(halolab, **options):
    return halolab.report("run", "case.toml", **options)["checksum"]


def test_a_globe_from_data_is_the_one_that_lists_give(halolab):
    from_data = checksum(halolab)
    assert checksum(halolab, ranks=2) == from_data
    with h5py.File("case.out.h5") as file:
        halolab.write(file.attrs["input"], "elsewhere/resolved.toml")
    assert halolab.report("run", "elsewhere/resolved.toml")["checksum"] == from_data
    halolab("plan", "case.toml", "--ranks", 4)
    # Cells at the poles have their centres at 82.5.
    assert from_data == checksum(halolab, settings={
        "grid.x_edges": "360*s - 195", "grid.y_edges": [-90, -75, -45, -15, 15, 45, 75, 90],
        "equation.source": "(abs(y) > 80 ? 90*sign(y) : y) + 2*rint(x)",
        "boundary.left.type": "periodic", "boundary.right.type": "periodic"})


def test_the_file_of_the_edges_is_never_overwritten(halolab):
    assert "data.nc" in halolab.refused(
        "run", "case.toml", settings={"equation.source": 1, "output.file": "data.nc"})


def test_a_field_without_coordinates_on_reversed_edges_is_refused(halolab):
    with h5py.File("bare.h5", "w") as file:
        file["f"] = LAT[::-1, None] + 2.0 * LON
    bare = {"equation.source": stored(file="bare.h5")}
    assert "no coordinates along y" in halolab.refused("run", "case.toml", settings=bare)
    confirmed = bare | {"equation.source.coordinates": "ignore"}
    assert checksum(halolab, settings=confirmed) == checksum(halolab)


def test_longitudes_from_another_meridian_are_refused(halolab):
    halolab.write(GLOBE.replace("x_edges", "# x_edges"))
    message = halolab.refused("run", "case.toml")
    assert "x = -180, not from 0 to 30" in message and "grid.x_edges" in message


def test_a_plan_checks_the_coordinates_of_active_cells(halolab):
    halolab.write(f"""grid = {{ cells = [12, 7], geometry = "spherical" }}
                      workload.active = {stored("f")}""")
    assert "lie elsewhere" in halolab.refused("plan", "case.toml", "--ranks", 4)


def test_packed_depths_put_the_deepest_row_at_the_bottom(halolab):
    depth = xarray.Variable("z", [0.5, 2, 6], {"positive": "down"},
                            {"dtype": "i2", "scale_factor": 0.25, "_FillValue": -1})
    xarray.Dataset({"f": (("z", "x"), [[1.0, 1], [2, 2], [3, 3]])}, {"z": depth}).to_netcdf("z.nc")
    halolab.write(f"""grid = {{ cells = [2, 3], y_edges = {stored("z", "z.nc")} }}
                      equation.source = {stored("f", "z.nc")}""")
    assert checksum(halolab) == checksum(halolab, settings={
        "grid.y_edges": [-8, -4, -1.25, 0.25], "equation.source": "y < -4 ? 3 : y < -1.25 ? 2 : 1"})


@pytest.mark.parametrize("values, fault", [
    (np.ones((7, 3)), "its shape is (7, 3)"),
    (np.arange(14).reshape(7, 2), "its cells do not meet"),
    (np.arange(5), "8 edges or 7 centres for 7 cells, not 5"),
    ([0, 1, 2, 4, 3, 5, 6], "element 3 is 4 and element 4 is 3"),
    ([0, 1, -999, 3, 4, 5, 6], "its element 2 is -999, its _FillValue"),
    (np.linspace(-60, 100, 7), "edge 7 lies beyond a pole"),
])
def test_a_dataset_that_gives_no_cells_is_refused(halolab, values, fault):
    with h5py.File("bad.h5", "w") as file:
        file.create_dataset("lat", data=values).attrs["_FillValue"] = -999
    message = halolab.refused("run", "case.toml", ranks=2 if "FillValue" in fault else 1,
                              settings={"grid.y_edges": stored("lat", "bad.h5")})
    assert "grid.y_edges: " in message and fault in message


@pytest.mark.parametrize("name, attributes, fault", [
    ("lat", {"units": "radians"}, 'the units of "lat" are "radians"'),
    ("lon", {}, "runs along x"), ("a", {"units": "degrees_east"}, "runs along x")])
def test_a_dataset_of_other_angles_is_refused(halolab, name, attributes, fault):
    xarray.Dataset(coords={name: (name, np.radians(LAT), attributes)}).to_netcdf("bad.nc")
    message = halolab.refused("run", "case.toml", ranks=2 if name == "a" else 1,
                              settings={"grid.y_edges": stored(name, "bad.nc")})
    assert "grid.y_edges: is the latitude" in message and fault in message


def test_centres_give_way_to_the_edges_beside_them(halolab):
    edges = np.array([0, 1, 4, 16.0])
    y, bounds = (edges[1:] + edges[:-1]) / 2, np.column_stack([edges[:-1], edges[1:]])
    halolab.write("grid.cells = [2, 3]\nequation.source = 'y'")
    listed = checksum(halolab, settings={"grid.y_edges": edges.tolist(), "output.file": "old.h5"})
    xarray.Dataset({"rising": (("z", "end"), bounds[::-1]), "y_width": ("y", np.diff(edges)),
                    "falling": (("z", "end"), bounds[::-1, ::-1])},
                   {"z": ("z", y[::-1], {"bounds": "rising"}), "y": y}).to_netcdf("cf.nc")
    for name, file in ("y", "old.h5"), ("z", "cf.nc"), ("falling", "cf.nc"), ("y", "cf.nc"):
        assert checksum(halolab, settings={"grid.y_edges": stored(name, file)}) == listed


def test_the_walls_of_a_nearly_whole_globe_must_be_stated(halolab):
    halolab.write("""grid = { cells = [12, 7], geometry = "spherical", y = [-90, 70] }
                     equation.source = 1""")
    assert "boundary.top: is left out" in halolab.refused("run", "case.toml")
    stated = checksum(halolab, settings={"boundary.top.type": "dirichlet"})
    with h5py.File("case.out.h5") as file:
        halolab.write(file.attrs["input"], "elsewhere/resolved.toml")
    assert halolab.report("run", "elsewhere/resolved.toml")["checksum"] == stated


def test_face_coefficients_are_oriented_by_their_labels(halolab):
    x, y = np.array([0, 1, 3, 7.0]), np.array([0.25, 0.75])
    k = xarray.DataArray(1 + x[:, None] + 4 * y, [("x", x), ("y", y)], name="k")[::-1, ::-1]
    k.where(k != 7).to_netcdf("k.nc", encoding={"k": {"_FillValue": -9}})
    halolab.write(SMALL + f"""grid.x_edges = [0, 1, 3, 7]
                  equation = {{ source = 1, face_coefficient_x = {stored("k", "k.nc")} }}""")
    message = halolab.refused("run", "case.toml")
    assert "no value for face i = 2, j = 1: its element [1, 0] is -9" in message
    checksum(halolab, ranks=2, settings={"equation.face_coefficient_x.missing": 7})
    u = halolab.dataset("case.out.h5", "u")
    checksum(halolab, settings={"equation.face_coefficient_x": "1 + x + 4*y"})
    assert_array_equal(halolab.dataset("case.out.h5", "u"), u)


@pytest.mark.parametrize("text, fault", [
    ("grid.x_edges = [0, 2, 1, 3]", "grid.x_edges: must ascend, but edge 1 is 2 and edge 2 is 1"),
    ("grid.x_edges = '1 - s'", "grid.x_edges: must ascend, but edge 0"),
    ("grid.x_edges = 'x^2'", "grid.x_edges: must be an expression in s"),
    ("grid.y_edges = 'log(s)'", "grid.y_edges: must be finite, but edge 0"),
    ("grid.y_edges = [0, 1]", "grid.y_edges: must have 3 edges for 2 cells, not 2"),
    ("grid.x_edges = 's'\ngrid.x = [0, 1]", "grid.x_edges: takes the place of grid.x"),
    ("grid.y = [0, 91]\ngrid.geometry = 'spherical'", "grid.y: is the latitude"),
    ("grid.y_edges = [-100, -50, 0]\ngrid.geometry = 'spherical'", "grid.y_edges: is the latitude"),
    ("grid.radius = 2", "grid.radius: only a grid with"),
    ("equation.face_coefficient_x = '1 + x'\nboundary.left.type = 'periodic'\n"
     "boundary.right.type = 'periodic'", "face_coefficient_x: is 2 on face i = 3, j = 0"),
    ("equation.face_coefficient_y = 'y - 1'", "face_coefficient_y: is -1 on face i = 0, j = 0"),
    ("equation = { coefficient = 2, face_coefficient_x = 1 }", "place of equation.coefficient,"),
    ("equation = { coefficient_y = 2, face_coefficient_y = 1 }", "place of equation.coefficient_y"),
])
def test_bad_input_names_the_line_the_key_and_the_place(halolab, text, fault):
    halolab.write(SMALL + text)
    message = halolab.refused("run", "case.toml")
    assert "case.toml:2: " in message and fault in message
    assert not (halolab.folder / "case.out.h5").exists()
