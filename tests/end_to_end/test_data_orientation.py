"""Which way a dataset lies on the grid, as h5py, netCDF4, xarray and openPMD label it."""

import h5py
import numpy as np
import pytest
import xarray
from data_files import F, N, assert_read_rightly, centres, formula, read, save, stored
from data_files import in_the_folder  # noqa: F401
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.side_by_side


def renamed(y_attributes, x_attributes):
    data = formula().rename(y="b", x="a")
    data.b.attrs, data.a.attrs = y_attributes, x_attributes
    return data


def labelled():
    save(F.T)
    with h5py.File("data.nc", "a") as data:
        data["f"].dims[0].label, data["f"].dims[1].label = "X", "Y"


def copied_without_its_scales():
    formula().to_netcdf("whole.nc")
    with h5py.File("whole.nc") as whole, h5py.File("data.nc", "w") as data:
        whole.copy("f", data)


def with_auxiliary_coordinates():
    coordinates = {"lat": ("j", centres(N)), "lon": ("i", centres(N)), "area": ("j", F[:, 0])}
    xarray.DataArray(F, coordinates, ("j", "i"), name="f")[::-1].T.to_netcdf("data.nc")


def misnamed_but_with_axis():
    data = renamed({"axis": "Y"}, {"axis": "X"}).rename(b="column", a="row")
    data.to_netcdf("data.nc")


HONOURED = {
    "x first": (lambda: formula().T.to_netcdf("data.nc"), "transposed"),
    "x first, by h5netcdf": (lambda: formula().T.to_netcdf("data.nc", engine="h5netcdf"), "transp"),
    "no coordinates": (lambda: xarray.DataArray(F.T, dims=("lon", "lat"), name="f")
                       .to_netcdf("data.nc"), 'dimensions are ("lon", "lat")'),
    "axis": (lambda: renamed({"axis": "Y"}, {"axis": "X"}).T.to_netcdf("data.nc"), "transposed"),
    "units": (lambda: renamed({}, {"units": "degrees_east"}).T.to_netcdf("data.nc"), "transposed"),
    "labels": (labelled, "transposed"),
    "descending": (lambda: formula()[::-1].to_netcdf("data.nc"), 'reversed along "y"'),
    "time and level": (lambda: formula().expand_dims(time=[0.5], level=[850])
                       .to_netcdf("data.nc", unlimited_dims=["time"]), "(1, 1, 8, 8)"),
    "auxiliary coordinates": (with_auxiliary_coordinates, 'reversed along "j"'),
    "axis before name": (misnamed_but_with_axis, None),
    "plain": (lambda: formula().to_netcdf("data.nc"), None),
    "copied": (copied_without_its_scales, None),
}


@pytest.mark.parametrize("make, note", HONOURED.values(), ids=HONOURED)
def test_what_a_file_says_is_honoured_with_one_note_at_most(halolab, make, note):
    make()
    assert_read_rightly(halolab, note)


@pytest.mark.parametrize("attributes", [
    {"positive": "down"}, {"units": "decibars"}, {"standard_name": "depth"}])
@pytest.mark.parametrize("rows", [slice(None), slice(None, None, -1)])
@pytest.mark.parametrize("order", [("s", "lat"), ("lat", "s")])
def test_the_deepest_row_of_a_section_is_the_bottom_one(halolab, attributes, rows, order):
    section = formula().rename(y="s", x="lat").assign_coords(s=("s", 1 - centres(N), attributes))
    section[rows].transpose(*order).to_netcdf("data.nc")
    values, said = read(halolab)
    assert_array_equal(values, F)
    assert not any("warning" in line for line in said)


@pytest.mark.parametrize("x, y", [("XDim", "YDim"), ("xi_rho", "eta_rho"), ("r", "z"), ("y", "z")])
def test_other_names_for_the_directions_are_known(halolab, x, y):
    xarray.DataArray(F.T, dims=[x, y], name="f").to_netcdf("data.nc")
    assert_array_equal(read(halolab)[0], F)


def test_an_output_is_read_without_a_word(halolab):
    halolab("run", "case.toml", settings={"equation.source": "x", "output.file": "first.h5"})
    values, said = read(halolab, settings={"equation.source": stored("/u", "first.h5")})
    assert_array_equal(values, halolab.dataset("first.h5", "u"))
    assert said == []


@pytest.mark.parametrize("distribute", ["scatter", "local"])
def test_fields_and_walls_have_the_bits_of_their_expressions(halolab, distribute):
    # Powers of two keep every value exact, and this many cells take several strips to read.
    nx, ny = 1024, 512
    field = formula(nx, ny)
    data = xarray.Dataset({
        "f": field.expand_dims("time").transpose("x", "time", "y"),
        "left": (2 * field.y).expand_dims("time", 1), "top": field.x - 1,
    }).isel(x=slice(None, None, -1), y=slice(None, None, -1))
    data.to_netcdf("data.nc", encoding={
        "f": {"zlib": True, "chunksizes": (100, 1, 90)},
        "top": {"dtype": "i2", "scale_factor": 1 / 2048, "_FillValue": 1}})
    settings = {"grid.cells": [nx, ny], "output.file": '""', "decomposition.distribute": distribute}
    expected = halolab.report("run", "case.toml", settings={
        **settings, "equation.source": "1 + 3*x + 10*y^2",
        "boundary.left.value": "2*y", "boundary.top.value": "x - 1"})
    result = halolab("run", "case.toml", "--json", "-", ranks=4, settings={
        **settings, "decomposition.x_cells": [700, 324],
        "boundary.left.value": stored("left"), "boundary.top.value": stored("top")})
    assert result.report["checksum"] == expected["checksum"]
    assert result.err.count("the dataset") == 3


@pytest.mark.parametrize("cells, shape", [([8, 1], (8,)), ([1, 8], (1, 8, 1)), ([1, 1], (1, 1))])
def test_a_grid_of_one_row_or_column(halolab, cells, shape):
    values = F[0, :max(cells)]
    save(values.reshape(shape))
    assert_array_equal(read(halolab, settings={"grid.cells": cells})[0].ravel(), values)


def test_compare_speaks_once_and_quiet_keeps_only_warnings(halolab):
    formula().assign_coords(x=centres(N) * 2)[::-1].to_netcdf("data.nc")
    said = halolab("compare", "case.toml", "--tiles", "all", "--modes", "sendrecv", "--repeats", 1,
                   "--iterations", 1, ranks=2).err
    assert (said.count("reversed"), said.count("another extent")) == (1, 1)
    said = halolab("run", "case.toml", "--quiet").err
    assert (said.count("reversed"), said.count("another extent")) == (0, 1)


@pytest.mark.parametrize("make, doubt", [
    (lambda: save(F, {"MATLAB_class": np.bytes_("double")}), "square MATLAB array"),
    (lambda: formula().rename(y="station", x="lat").to_netcdf("data.nc"), '("station", "lat")'),
    (lambda: formula().rename(y="i", x="j").to_netcdf("data.nc"), '("i", "j")'),
])
def test_a_doubt_gets_a_warning_that_axes_settles(halolab, make, doubt):
    make()
    values, (warning,) = read(halolab)
    assert_array_equal(values, F)
    assert "halolab: warning:" in warning and doubt in warning and "axes" in warning
    values, said = read(halolab, settings={"equation.source.axes": "xy"})
    assert_array_equal(values, F.T)
    assert "warning" not in "".join(said)


@pytest.mark.parametrize("name, values, attributes", [
    ("depth", centres(N), {"standard_name": "sea_floor_depth_below_sea_surface"}),
    ("depth", centres(N) ** 2, {}), ("ps", centres(N) % 0.3, {"units": "hPa"})])
def test_a_variable_beside_a_section_is_not_its_vertical(halolab, name, values, attributes):
    beside = {name: ("station", values, attributes)}
    xarray.DataArray(F, beside, ("z", "station"), name="f").to_netcdf("data.nc")
    assert_read_rightly(halolab)


@pytest.mark.parametrize("beside", [
    {"lat": (("y", "x"), -F)}, {"lat": ("y", -centres(N)), "northing": ("y", -centres(N))}])
def test_positions_that_descend_but_do_not_count_get_a_warning(halolab, beside):
    xarray.DataArray(F, beside, ("y", "x"), name="f").to_netcdf("data.nc")
    values, (warning,) = read(halolab)
    assert_array_equal(values, F)
    assert "warning" in warning and "descends" in warning
    assert_read_rightly(halolab, settings={"equation.source.coordinates": "ignore"})


def test_an_order_that_does_not_fit_the_grid_is_refused_until_axes_says(halolab):
    oblong = formula(N, 4).values
    settings = {"grid.cells": [N, 4]}
    misnamed = xarray.DataArray(oblong, dims=("x", "y"), name="f")
    for make, axes in (lambda: save(oblong.T), "xy"), (lambda: misnamed.to_netcdf("data.nc"), "yx"):
        make()
        assert f'give axes = "{axes}"' in halolab.refused("run", "case.toml", settings=settings)
        values, _ = read(halolab, settings={**settings, "equation.source.axes": axes})
        assert_array_equal(values, oblong)


@pytest.mark.parametrize("x", [centres(N) ** 2, np.roll(centres(N), 4)])
def test_uneven_coordinates_are_refused_unless_they_are_ignored(halolab, x):
    formula().assign_coords(x=x)[::-1].to_netcdf("data.nc")
    for settings in {}, {"equation.source.axes": "yx"}:
        assert 'coordinates = "ignore"' in halolab.refused("run", "case.toml", settings=settings)
    assert_read_rightly(halolab, "reversed", settings={"equation.source.coordinates": "ignore"})


def test_coordinates_that_were_rounded_to_floats_are_even(halolab):
    formula().assign_coords(x=np.float32(1000 + centres(N) / 100)).to_netcdf("data.nc")
    assert_read_rightly(halolab, settings={"grid.x": [1000, 1000.01]})


def test_an_extent_that_the_input_leaves_out_gets_a_warning(halolab):
    formula().assign_coords(x=4000 * centres(N), y=1000 * centres(N)).to_netcdf("data.nc")
    (warning,) = read(halolab)[1]
    assert "warning" in warning and "grid.x = [0, 4000] and grid.y = [0, 1000]" in warning
    assert_read_rightly(halolab, settings={"grid.x": [0, 4000], "grid.y": [0, 1000]})
    assert_read_rightly(halolab, "is laid on", settings={"grid.x": [0, 4], "grid.y": [0, 1]})
    assert_read_rightly(halolab, settings={"equation.source.coordinates": "ignore"})


def test_the_select_that_a_refusal_shows_picks_a_record(halolab):
    zero = 0 * formula()
    records = xarray.concat([xarray.concat([formula(), zero, zero], "level"),
                             xarray.concat([zero, zero, formula()], "level")], "time")
    records[..., ::-1, :].transpose("x", "time", "y", "level").to_netcdf("data.nc")
    shown = halolab.refused("run", "case.toml").split("select = ")[1].strip()
    for select in shown, "{ time = -1, level = 2 }", "{ 1 = 1, 3 = -1 }":
        assert_read_rightly(halolab, "taken at", settings={"equation.source.select": select})


@pytest.mark.parametrize("dataset", ["meshes/rho", "meshes/E/x"])
@pytest.mark.parametrize("order, labels, values", [
    ("C", "xy", F.T), ("C", "yx", F), ("F", "xy", F), ("F", "zx", F.T), ("C", "rz", F.T[None])])
def test_an_openpmd_mesh_has_its_labels_and_units(halolab, dataset, order, labels, values):
    with h5py.File("data.nc", "w") as data:
        data[dataset] = values / 1024
        data[dataset].attrs.update(unitSI=1024.0, position=[0.5, 0.5])
        data[dataset.removesuffix("/x")].attrs.update(
            axisLabels=np.array(list(labels), "S"), dataOrder=np.bytes_(order),
            geometry=np.bytes_("thetaMode" if "r" in labels else "cartesian"),
            gridSpacing=[1000 / N if label in "xr" else 500 / N for label in labels],
            gridGlobalOffset=[0.0, 0.0], gridUnitSI=1e-3)
    settings = {"equation.source": stored(dataset)}
    assert "give grid.y = [0, 0.5] to" in "".join(read(halolab, settings=settings)[1])
    assert_read_rightly(halolab, "unitSI", settings={**settings, "grid.y": [0, 0.5]})
