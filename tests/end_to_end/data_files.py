"""One small field, ways to save it, and a case that reads it and writes it out again."""

import h5py
import netCDF4
import numpy as np
import pytest
import xarray
from numpy.testing import assert_array_equal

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


def stored(dataset="f", file="data.nc", more=""):
    return f'{{ file = "{file}", dataset = "{dataset}"{more and ", " + more} }}'


@pytest.fixture(autouse=True)
def in_the_folder(halolab, monkeypatch):
    halolab.write(CASE)
    monkeypatch.chdir(halolab.folder)


def read(halolab, **options):
    """The source that a run used, and the lines in which it spoke of datasets."""
    lines = halolab("run", "case.toml", **options).err.splitlines()
    return halolab.dataset("case.out.h5", "source"), [line for line in lines if "dataset" in line]


def assert_read_rightly(halolab, note=None, **options):
    """The run must say nothing of datasets but for one line with `note`, which is no warning."""
    values, said = read(halolab, **options)
    assert_array_equal(values, F)
    assert len(said) == bool(note), said
    assert all(note in line and "warning" not in line for line in said), said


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


def with_gap(mark):
    values = F.copy()
    values[5, 2] = mark
    return values
