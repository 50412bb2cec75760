"""What a file's stored numbers stand for: packing, and the marks of missing values."""

import numpy as np
import pytest
from data_files import F, N, assert_read_rightly, formula, read, save, save_chunks, save_netcdf
from data_files import in_the_folder, with_gap  # noqa: F401

pytestmark = pytest.mark.side_by_side

PACKED = {
    "packed": (lambda: save_netcdf(F, "i2", scale_factor=1 / 256, add_offset=7.0,
                                   valid_range=np.array([F.min(), F.max()])), "unpacked"),
    "unsigned": (lambda: save_netcdf(F, "i2", scale_factor=1 / 4096, _Unsigned="true",
                                     valid_range=np.int16([0, -2])), "unsigned"),
    "packed by text": (lambda: save(F / 2, {"scale_factor": "2.0"}), "unpacked"),
    "unused marks": (lambda: save_netcdf(F, fill_value=-9999, valid_min=F.min()), None),
    "a background": (lambda: save(F, fillvalue=F[0, 0]), None),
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
}


@pytest.mark.parametrize("make, note", PACKED.values(), ids=PACKED)
def test_stored_numbers_are_read_as_meant(halolab, make, note):
    make()
    assert_read_rightly(halolab, note)


@pytest.mark.parametrize("make, cause", REFUSED.values(), ids=REFUSED)
def test_each_mark_of_a_missing_value_is_known(halolab, make, cause):
    make()
    assert cause in halolab.refused("run", "case.toml")


@pytest.mark.parametrize("fill, warnings", [(1000, 0), (101325, 0), (-1, 1)])
def test_a_background_may_be_large_or_negative(halolab, fill, warnings):
    save(np.full((N, N), float(fill)), fillvalue=fill)
    values, said = read(halolab)
    assert (values == fill).all() and len(said) == warnings
