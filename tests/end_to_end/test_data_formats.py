"""The manual's commands for converting other formats, run as they are printed."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import PIL.Image
import pytest
import scipy.io
from data_files import F, N, formula, read, stored, with_gap
from data_files import in_the_folder  # noqa: F401
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.side_by_side

MANUAL = (Path(__file__).parents[2] / "docs/data.md").read_text()
COMMANDS = dict(re.findall(r"^\| ([^|]+) \| `(.+?)` \|", MANUAL.split("## Other formats")[1], re.M))
LABELS = np.arange(N * N).reshape(N, N) * 4 + 3
FINE = with_gap(-9999) + np.where(with_gap(0) != 0, 2.0**-40, 0)


def save_geotiff():
    """Doubles that floats could not hold, with a cell of no data."""
    header = f"ncols {N}\nnrows {N}\nxllcorner 0\nyllcorner 0\ncellsize {1 / N}\nNODATA_value -9999"
    np.savetxt("rho.asc", FINE[::-1], header=header, comments="")
    subprocess.run(["gdal_translate", "-oo", "DATATYPE=Float64", "-a_srs", "EPSG:32633",
                    "rho.asc", "rho.tif"], check=True, timeout=60)


def save_palette():
    picture = PIL.Image.fromarray(np.uint8(LABELS[::-1]), "P")
    picture.putpalette([(37 * n) % 256 for n in range(768)])
    picture.save("rho.tif")


def save_colours():
    PIL.Image.fromarray(np.uint8(np.dstack([0 * LABELS, LABELS[::-1], 0 * LABELS]))).save("rho.tif")


def save_pages():
    first, second = (PIL.Image.fromarray(np.float32(page[::-1])) for page in (0 * F, F))
    first.save("rho.tif", save_all=True, append_images=[second])


CASES = [
    ("NumPy array", lambda: np.save("rho.npy", F), "data", F),
    ("NumPy archive", lambda: np.savez("rho.npz", f=F, g=0 * F), "f", F),
    ("Text with commas",
     lambda: np.savetxt("rho.csv", F, delimiter=",", encoding="utf-8-sig"), "data", F),
    ("Text with blanks", lambda: np.savetxt("rho.txt", F, header="rho, in kg"), "data", F),
    ("MATLAB before `-v7.3`",
     lambda: scipy.io.savemat("rho.mat", {"A": F, "title": "text"}), "data", F),
    ("NetCDF-3", lambda: formula()[::-1].to_netcdf("rho.nc", format="NETCDF3_CLASSIC"), "f", F),
    ("Raster", save_geotiff, "Band1", np.where(FINE == -9999, -1, FINE)),
    ("Raster", save_palette, "Band1", LABELS),
    ("Raster", save_colours, "Band2", LABELS),
    ("Page 2 of a TIFF", save_pages, "Band1", F),
]


def test_every_command_has_a_case():
    assert set(COMMANDS) == {case[0] for case in CASES}


@pytest.mark.parametrize("row, write, dataset, expected", CASES, ids=[case[0] for case in CASES])
def test_a_converted_file_has_the_values_of_its_original(halolab, row, write, dataset, expected):
    write()
    command = [sys.executable if word == "python3" else word for word in shlex.split(COMMANDS[row])]
    subprocess.run(command, check=True, timeout=60)
    source = stored(dataset, re.search(r"rho\.(h5|nc4)", COMMANDS[row])[0], "missing = -1")
    values, said = read(halolab, settings={"equation.source": source})
    assert_array_equal(values, expected)
    assert "warning" not in "".join(said)


@pytest.mark.parametrize("source", [stored(file="rho.npy"), '{ file = "rho.npy" }'])
def test_another_format_is_pointed_to_the_table(halolab, source):
    np.save("rho.npy", F)
    message = halolab.refused("run", "case.toml", settings={"equation.source": source})
    assert '"Other formats" in docs/data.md' in message
