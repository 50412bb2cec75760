"""Data files as h5py, netCDF4 and xarray write them: read as meant, or refused with a cause."""

import subprocess
import sys

import h5py
import netCDF4
import numpy as np
import PIL.Image
import pytest
import scipy.io
import xarray
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.side_by_side

N = 8
CASE = """[grid]
cells = [8, 8]
[equation]
source = { file = "data.nc", dataset = "f" }
[output]
fields = ["source"]
"""


def centres(cells):
    return (np.arange(cells) + 0.5) / cells


def formula(nx=N, ny=N):
    x, y = centres(nx), centres(ny)
    return xarray.DataArray(1 + 3 * x + 10 * y[:, None] ** 2, [("y", y), ("x", x)], name="f")


F = formula().values


def stored(dataset="f", file="data.nc", axes=None):
    more = f', axes = "{axes}"' if axes else ""
    return f'{{ file = "{file}", dataset = "{dataset}"{more} }}'


@pytest.fixture(autouse=True)
def in_the_folder(halolab, monkeypatch):
    halolab.write(CASE)
    monkeypatch.chdir(halolab.folder)


def read(halolab, **options):
    """The source that a run used, and the lines in which it spoke of datasets."""
    lines = halolab("run", "case.toml", **options).err.splitlines()
    return halolab.dataset("case.out.h5", "source"), [line for line in lines if "dataset" in line]


def save(values, attributes=(), file="data.nc", **options):
    with h5py.File(file, "w") as data:
        data.create_dataset("f", data=values, **options).attrs.update(attributes)


def save_netcdf(values, dtype="f8", rows=N, fill_value=None, **attributes):
    with netCDF4.Dataset("data.nc", "w") as data:
        data.createDimension("y", N)
        data.createDimension("x", N)
        variable = data.createVariable("f", dtype, ("y", "x"), fill_value=fill_value)
        variable.setncatts(attributes)
        variable[:rows] = values[:rows]


def save_chunks(rows, **options):
    with h5py.File("data.nc", "w") as data:
        data.create_dataset("f", (N, N), "f8", **options)[:rows] = F[:rows]


def save_virtual(rows=N, source="part.h5", **attributes):
    layout = h5py.VirtualLayout((N, N), "f8")
    for half in slice(0, 4), slice(4, rows):
        layout[half] = h5py.VirtualSource(source, "f", (N, N))[half]
    with h5py.File("data.nc", "w") as data:
        data.create_virtual_dataset("f", layout).attrs.update(attributes)


def save_growing():
    with h5py.File("part.h5", "w") as part, h5py.File("data.nc", "w") as data:
        source = h5py.VirtualSource(part.create_dataset("f", data=F, maxshape=(None, N)))
        layout = h5py.VirtualLayout((N, N), "f8", maxshape=(None, N))
        layout[:h5py.h5s.UNLIMITED] = source[:h5py.h5s.UNLIMITED]
        data.create_virtual_dataset("f", layout)


def save_link(target="part.h5", file="data.nc"):
    with h5py.File(file, "w") as data:
        data["f"] = h5py.ExternalLink(target, "f")


def with_gap(mark):
    values = F.copy()
    values[5, 2] = mark
    return values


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


HONOURED = {
    "packed": (lambda: save_netcdf(F, "i2", scale_factor=1 / 256, add_offset=7.0,
                                   valid_range=np.array([F.min(), F.max()])), "unpacked"),
    "unsigned": (lambda: save_netcdf(F, "i2", scale_factor=1 / 4096, _Unsigned="true",
                                     valid_range=np.int16([0, -2])), "unsigned"),
    "packed by text": (lambda: save(F / 2, {"scale_factor": "2.0"}), "unpacked"),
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
}
PLAIN = {
    "xarray": lambda: formula().to_netcdf("data.nc"),
    "rounded coordinates": lambda: formula().assign_coords(
        x=np.float32(1000 + centres(N) / 100)).to_netcdf("data.nc"),
    "marks that are unused": lambda: save_netcdf(F, fill_value=-9999, valid_min=F.min()),
    "a background": lambda: save(F, fillvalue=F[0, 0]),
    "copied": copied_without_its_scales,
    "compressed": lambda: save(F, chunks=(3, 5), compression="gzip"),
    "virtual": lambda: (save(F, file="part.h5"), save_virtual()),
    "virtual and growing": save_growing,
    "linked": lambda: (save(F, file="part.h5"), save_link()),
    "raw": lambda: save(F, external="part.raw"),
}
GAP = "no value for cell i = 2, j = 5"
REFUSED = {
    "_FillValue": (lambda: save_netcdf(with_gap(-9999), fill_value=-9999),
                   GAP + ": its element [5, 2] is -9999, its _FillValue"),
    "packed _FillValue": (lambda: formula().copy(data=with_gap(np.nan))[::-1].to_netcdf(
        "data.nc", encoding={"f": {"dtype": "i2", "scale_factor": 0.01, "_FillValue": -1}}),
        GAP + ": its element [2, 2] is -1"),
    "missing_value": (lambda: save(np.float32(with_gap(1e20)), {"missing_value": [0, 1e20]}), GAP),
    "half precision": (lambda: save(np.float16(with_gap(-9999)), {"_FillValue": -9999.0}), GAP),
    "valid_max": (lambda: save(with_gap(99), {"valid_max": 50}), GAP),
    "valid_range": (lambda: save(with_gap(-1), {"valid_range": [0, 50]}), GAP),
    "default fill": (lambda: save_netcdf(F, "f4", rows=5), "j = 5: its element [5, 0]"),
    "default integer fill": (lambda: save_netcdf(F, "i4", rows=5), "default fill value"),
    "HDF5 fill": (lambda: save_chunks(5, fillvalue=-9999), "j = 5: its element [5, 0]"),
    "bad packing": (lambda: save(F, {"scale_factor": [1, 2]}), "scale_factor is not one"),
    "never written": (lambda: save(None, shape=(N, N), dtype="f8"), "never written"),
    "partly written": (lambda: save_chunks(4, chunks=(4, 4), compression="gzip"),
                       "the chunk at element [4, 0]"),
    "source gone": (save_virtual, "part.h5: that file is gone"),
    "source unwritten": (lambda: (save(None, file="part.h5", shape=(N, N), dtype="f8"),
                                  save_virtual()), "never written"),
    "source too small": (lambda: (save(F[:6], file="part.h5"), save_virtual()),
                         "no element [7, 7]"),
    "source packed": (lambda: (save(F, {"add_offset": 1}, "part.h5"), save_virtual()), "is packed"),
    "its own source": (lambda: save_virtual(source="."), "its own source"),
    "partly mapped": (lambda: (save(F, file="part.h5"), save_virtual(rows=7)),
                      "element [7, 0] has no source"),
    "link gone": (save_link, 'a link to "f" of part.h5'),
    "raw file short": (lambda: (save(F, external="part.raw"), open("part.raw", "w").close()),
                       "has 0 bytes, and needs 512"),
    "several times": (lambda: save([F, F]), "shape is (2, 8, 8)"),
}


@pytest.mark.parametrize("make, words", HONOURED.values(), ids=HONOURED)
def test_what_a_file_says_is_honoured_with_one_note(halolab, make, words):
    make()
    values, (note,) = read(halolab)
    assert_array_equal(values, F)
    assert words in note and "warning" not in note


@pytest.mark.parametrize("make", PLAIN.values(), ids=PLAIN)
def test_a_plain_file_is_read_without_a_word(halolab, make):
    make()
    values, said = read(halolab)
    assert_array_equal(values, F)
    assert said == []


@pytest.mark.parametrize("make, cause", REFUSED.values(), ids=REFUSED)
def test_values_that_are_not_there_are_refused(halolab, make, cause):
    make()
    assert cause in halolab.refused("run", "case.toml")


def test_chunks_that_were_left_out_hold_a_chosen_background(halolab):
    save_chunks(4, chunks=(4, 4), fillvalue=1)
    assert_array_equal(read(halolab)[0], np.vstack([F[:4], np.ones((4, N))]))


@pytest.mark.parametrize("fill, warnings", [(1000, 0), (101325, 0), (-1, 1)])
def test_a_background_may_be_large_or_negative(halolab, fill, warnings):
    save(np.full((N, N), float(fill)), fillvalue=fill)
    values, said = read(halolab)
    assert (values == fill).all() and len(said) == warnings


@pytest.mark.parametrize("attributes", [{"positive": "down"}, {"units": "hPa"}])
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


def test_a_gap_in_a_wall_that_only_the_last_rank_sees(halolab):
    save([[1, 2, 3, 4, 5, 6, -1, 8]], {"_FillValue": -1})
    assert "no value for face 6" in halolab.refused("run", "case.toml", ranks=2, settings={
        "equation.source": 0, "boundary.right.value": stored(), "decomposition.tiles": "rows"})


@pytest.mark.parametrize("cells, shape", [([8, 1], (8,)), ([1, 8], (1, 8, 1)), ([1, 1], (1, 1))])
def test_a_grid_of_one_row_or_column(halolab, cells, shape):
    values = F[0, :max(cells)]
    save(values.reshape(shape))
    assert_array_equal(read(halolab, settings={"grid.cells": cells})[0].ravel(), values)


def test_compare_speaks_once_and_quiet_keeps_only_warnings(halolab):
    formula().assign_coords(x=centres(N) ** 2)[::-1].to_netcdf("data.nc")
    said = halolab("compare", "case.toml", "--tiles", "all", "--modes", "sendrecv", "--repeats", 1,
                   "--iterations", 1, ranks=2).err
    assert (said.count("reversed"), said.count("unevenly")) == (1, 1)
    said = halolab("run", "case.toml", "--quiet").err
    assert (said.count("reversed"), said.count("unevenly")) == (0, 1)


@pytest.mark.parametrize("make, doubt", [
    (lambda: save(F, {"MATLAB_class": np.bytes_("double")}), "square MATLAB array"),
    (lambda: formula().assign_coords(y=centres(N) ** 2).to_netcdf("data.nc"), '"y" are unevenly'),
    (lambda: formula().assign_coords(x=np.roll(centres(N), 4)).to_netcdf("data.nc"), "unevenly"),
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


def test_an_order_that_does_not_fit_the_grid_is_refused_until_axes_says(halolab):
    oblong = formula(N, 4).values
    settings = {"grid.cells": [N, 4]}
    misnamed = xarray.DataArray(oblong, dims=("x", "y"), name="f")
    for make, axes in (lambda: save(oblong.T), "xy"), (lambda: misnamed.to_netcdf("data.nc"), "yx"):
        make()
        assert f'give axes = "{axes}"' in halolab.refused("run", "case.toml", settings=settings)
        values, _ = read(halolab, settings={**settings, "equation.source.axes": axes})
        assert_array_equal(values, oblong)


def test_a_virtual_dataset_that_hides_its_sources_marks_gets_a_warning(halolab):
    save(F, {"_FillValue": -9999}, "part.h5")
    save_virtual()
    assert "lacks a source's _FillValue" in read(halolab)[1][0]
    save_virtual(_FillValue=-9999)
    assert read(halolab)[1] == []


def test_a_file_that_is_still_open_in_its_writer(halolab):
    with h5py.File("data.nc", "w", locking=True) as data:
        data["f"] = F
        assert "open for writing; close it" in halolab.refused("run", "case.toml")
        data.flush()
        assert "last changes may be missing" in read(halolab)[1][0]
    with h5py.File("data.nc", "w", locking=False) as data:
        data["f"] = F
        assert "its writer has not closed it" in halolab.refused("run", "case.toml")


def test_a_source_that_is_still_open_in_its_writer_is_never_read_as_zeros(halolab):
    save(F, file="part.h5")
    save_virtual()
    with h5py.File("part.h5", "a", locking=True):
        result = halolab("run", "case.toml", code=None)
    # Whether a source's lock is heeded depends on the version of HDF5.
    if result.code == 0:
        assert_array_equal(halolab.dataset("case.out.h5", "source"), F)
    else:
        assert "its writer has not closed it" in result.err


@pytest.mark.parametrize("ending, write, dataset", [
    (".npy", lambda name: np.save(name, F), "/data"),
    (".npz", lambda name: np.savez(name, f=F), "f"),
    (".csv", lambda name: np.savetxt(name, F, delimiter=",", encoding="utf-8-sig"), "/data"),
    (".txt", lambda name: np.savetxt(name, F, header="rho, in kg; by hand"), "/data"),
    (".nc", lambda name: formula()[::-1].to_netcdf(name, format="NETCDF3_CLASSIC"), "f"),
    (".mat", lambda name: scipy.io.savemat(name, {"f": F, "title": "text"}), "f"),
    (".tif", lambda name: PIL.Image.fromarray(np.float32(F[::-1])).save(name), "/data"),
])
def test_another_format_gets_a_line_that_converts_it(halolab, ending, write, dataset):
    name = "-it's $(touch ran)" + ending
    write(name)
    with_dataset, without = (
        halolab.refused("run", "case.toml", settings={"equation.source": source}).splitlines()[1]
        for source in (stored(file=name), f'{{ file = "{name}" }}'))
    assert with_dataset == without
    command = without.replace("python3", sys.executable, 1)
    subprocess.run(command, shell=True, check=True, timeout=60)
    values, _ = read(halolab, settings={"equation.source": stored(dataset, name + ".h5")})
    assert_array_equal(values, F)
    assert not (halolab.folder / "ran").exists()


@pytest.mark.parametrize("make, reached", [
    (PLAIN["linked"], "part.h5"),
    (lambda: (save(F, file="end.h5"), save_link("end.h5", "part.h5"), save_link()), "part.h5"),
    (lambda: (save(F, file="end.h5"), save_link("end.h5", "part.h5"), save_virtual()), "end.h5"),
    (PLAIN["virtual"], "part.h5"),
    (PLAIN["raw"], "part.raw"),
])
def test_a_file_that_an_input_leads_to_is_not_overwritten(halolab, make, reached):
    make()
    before = (halolab.folder / reached).read_bytes()
    assert "would overwrite the input" in halolab.refused(
        "run", "case.toml", settings={"output.file": reached})
    assert "would overwrite the input" in halolab.refused(
        "plan", "case.toml", "--ranks", 1, "--json", reached)
    assert (halolab.folder / reached).read_bytes() == before
