"""Where a dataset's numbers are kept: in chunks, behind links, in other files, or nowhere."""

import h5py
import netCDF4
import numpy as np
import pytest
from data_files import F, N, assert_read_rightly, read, save, save_chunks, stored
from data_files import in_the_folder, with_gap  # noqa: F401
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.side_by_side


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


PLAIN = {
    "compressed": lambda: save(F, chunks=(3, 5), compression="gzip"),
    "virtual": lambda: (save(F, file="part.h5"), save_virtual()),
    "virtual and growing": save_growing,
    "linked": lambda: (save(F, file="part.h5"), save_link()),
    "raw": lambda: save(F, external="part.raw"),
}
REFUSED = {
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
}


@pytest.mark.parametrize("make", PLAIN.values(), ids=PLAIN)
def test_a_plain_file_is_read_without_a_word(halolab, make):
    make()
    assert_read_rightly(halolab)


@pytest.mark.parametrize("make, cause", REFUSED.values(), ids=REFUSED)
def test_values_that_are_not_there_are_refused(halolab, make, cause):
    make()
    assert cause in halolab.refused("run", "case.toml")


def test_chunks_that_were_left_out_hold_a_chosen_background(halolab):
    save_chunks(4, chunks=(4, 4), fillvalue=1)
    assert_array_equal(read(halolab)[0], np.vstack([F[:4], np.ones((4, N))]))


def test_chunks_that_netcdf_left_out_are_missing_values(halolab):
    with netCDF4.Dataset("data.nc", "w") as data:
        data.createDimension("y", N)
        data.createDimension("x", N)
        data.createVariable("f", "f8", ("y", "x"), chunksizes=(4, 4))[:4] = F[:4]
    assert "no value for cell i = 0, j = 4" in halolab.refused("run", "case.toml")
    values, _ = read(halolab, settings={"equation.source.missing": 2})
    assert_array_equal(values, np.vstack([F[:4], np.full((4, N), 2)]))


def test_only_the_selected_record_needs_to_be_written(halolab):
    with h5py.File("data.nc", "w") as data:
        data.create_dataset("f", (3, N, N), "f8", chunks=(1, 4, 4))[1] = F
    assert_read_rightly(halolab, "index 1", settings={"equation.source.select.0": 1})
    assert "the chunk at element [2, 0, 0]" in halolab.refused(
        "run", "case.toml", settings={"equation.source.select.0": -1})


@pytest.mark.parametrize("marks", [{"_FillValue": -9999}, {"valid_min": 0}])
def test_a_virtual_dataset_has_the_gaps_of_its_sources(halolab, marks):
    save(F, marks, "part.h5")
    save_virtual(**marks)
    assert_read_rightly(halolab)
    save_virtual()
    assert_read_rightly(halolab, "lacks a source's _FillValue")
    save(with_gap(-9999), marks, "part.h5")
    assert "no value for cell i = 2, j = 5" in halolab.refused("run", "case.toml")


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


def test_a_file_under_data_is_not_overwritten(halolab):
    save(F, file="part.h5")
    assert "would overwrite the input" in halolab.refused("run", "case.toml", settings={
        "data.g": stored(file="part.h5"), "equation.source": "2*g", "output.file": "part.h5"})
