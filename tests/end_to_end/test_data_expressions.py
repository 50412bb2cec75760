"""Datasets under [data], which expressions use by name."""

import h5py
import numpy as np
import pytest
import xarray
from data_files import F, N, read, save, stored, with_gap
from data_files import in_the_folder  # noqa: F401
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.side_by_side

NX, NY = 600, 12
CASE = """grid.cells = [600, 12]
[equation]
source = {source}
coefficient = {coefficient}
exact = {source}
[regions.lake]
where = {lake}
value = {level}
[boundary.right]
type = "robin"
value = {right}
alpha = {alpha}
[boundary.top.parts.sand]
where = {sand}
value = {top}
"""
DATA = """[data]
rock = { file = "data.nc", dataset = "rock", missing = 0 }
rain = { file = "data.nc", dataset = "rain", select = { time = -1 } }
"""
FORMULAS = dict(
    source="rain^2/4 - rock", coefficient="rock == 0 ? 0 : rock == 2 ? 0.125 : 1 + rain",
    lake="rock == 7", level="3*rain", right="rain + x", alpha="rock", sand="rock == 2",
    top="-rain")


@pytest.mark.parametrize("ranks, settings", [
    (1, {}),
    (2, {"decomposition.distribute": "scatter", "decomposition.tiles": "rows"}),
    (4, {"decomposition.distribute": "local", "decomposition.x_cells": [530, 70]})])
def test_expressions_have_the_bits_of_the_arrays_that_they_describe(halolab, ranks, settings):
    random = np.random.default_rng(5)
    rock = random.integers(1, 3, (NY, NX)).astype(float)
    rock[4:7, 100:120], rock[5:8, 525:535] = np.nan, 7
    rain = np.where(np.isnan(rock), np.nan, random.integers(0, 64, (NY, NX)) / 16)
    arrays = dict(
        source=rain**2 / 4 - rock, coefficient=np.nan_to_num(np.where(rock == 2, 0.125, 1 + rain)),
        lake=rock == 7, level=3 * rain, right=rain[:, -1] + 1, alpha=rock[:, -1],
        sand=rock[-1] == 2, top=-rain[-1])
    with h5py.File("plain.h5", "w") as plain:
        plain.update(arrays)
    halolab.write(CASE.format(**{name: stored(name, "plain.h5") for name in arrays}))
    expected = halolab.report("run", "case.toml")

    xarray.Dataset({"rock": (("x", "y"), rock.T), "rain": (("time", "y", "x"), [0 * rain, rain])}
                   ).to_netcdf("data.nc", encoding={"rock": {"dtype": "u1", "_FillValue": 255}})
    halolab.write(CASE.format(**{name: f'"{text}"' for name, text in FORMULAS.items()}) + DATA)
    found = halolab.report("run", "case.toml", ranks=ranks, settings=settings)
    assert found["status"] == "converged"
    assert (found["checksum"], found["error"]) == (expected["checksum"], expected["error"])


@pytest.mark.parametrize("key", ["equation.source", "regions.a.where"])
def test_a_comparison_does_not_hide_a_missing_value(halolab, key):
    save(with_gap(-1), {"_FillValue": -1})
    message = halolab.refused("run", "case.toml", ranks=2, settings={
        "data.g": stored(), "equation.source": 1, key: "g > 12 ? 1 : 0"})
    assert f"{key}: is NaN in cell i = 2, j = 5" in message and "it uses data.g" in message
    assert "[5, 2] is -1, its _FillValue" in message and "missing = NUMBER" in message


def test_a_dataset_of_the_wrong_shape_is_refused_under_its_own_key(halolab):
    save(F[0])
    assert "data.g: cannot read" in halolab.refused("run", "case.toml", settings={
        "data.g": stored(), "equation.source": 0, "boundary.top.value": "g"})


def test_the_input_in_an_output_finds_its_data_from_another_folder(halolab):
    save([0 * F, F])
    settings = {"data.g": stored(more="select = { 0 = 1 }"), "equation.source": "2*g"}
    assert_array_equal(read(halolab, settings=settings)[0], 2 * F)
    with h5py.File("case.out.h5") as output:
        halolab.write(output.attrs["input"], "elsewhere/again.toml")
    halolab("run", "elsewhere/again.toml", settings={"output.file": "again.h5"})
    assert_array_equal(halolab.dataset("again.h5", "source"), 2 * F)


def test_plan_counts_the_memory_of_an_expressions_data(halolab):
    def estimate(count):
        names = [f"g{n}" for n in range(count)]
        return halolab.report("plan", "case.toml", "--ranks", 1, settings={
            **{f"data.{name}": stored() for name in names}, "equation.source": "+".join(names),
            "grid.cells": [128 * N, 128 * N]})["memory"]["resident_rank_0"]

    assert estimate(30) - estimate(20) == pytest.approx(10 * 8 * (128 * N) ** 2, rel=0.05)
