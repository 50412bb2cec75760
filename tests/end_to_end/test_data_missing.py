"""A value may be missing wherever the solve does not use it, and nowhere else."""

import numpy as np
import pytest
import xarray
from data_files import F, N, read, save, stored, with_gap
from data_files import in_the_folder  # noqa: F401
from numpy.testing import assert_array_equal

pytestmark = pytest.mark.side_by_side

# Land along a part of the left side, and in a ring around one cell whose own k is not 0.
WET = np.ones((N, N))
WET[5:, 0] = WET[2:5, 3:6] = 0
WET[3, 4] = 1
DRY = WET == 0
HOLES = DRY.copy()
HOLES[3, 4] = True
LAKE = np.zeros((N, N), bool)
LAKE[6:, 6:] = True
INLET = np.arange(N) < 3
COAST = """grid.cells = [8, 8]
output.fields = ["source", "coefficient"]
solver.initial = { file = "data.nc", dataset = "f" }
[equation]
source = { file = "data.nc", dataset = "f" }
exact = { file = "data.nc", dataset = "f" }
coefficient = { file = "data.nc", dataset = "k" }
coefficient_y = { file = "data.nc", dataset = "k_y" }
reaction = { file = "data.nc", dataset = "c" }
[regions.lake]
where = "x > 0.75 && y > 0.75"
value = { file = "data.nc", dataset = "level" }
[boundary.left]
type = "robin"
value = { file = "data.nc", dataset = "left" }
alpha = { file = "data.nc", dataset = "left" }
parts.inlet.where = { file = "data.nc", dataset = "inlet" }
parts.inlet.value = { file = "data.nc", dataset = "head" }
[boundary.top]
value = { file = "data.nc", dataset = "top" }
"""
# Each dataset's values, and where they are never used.
DATA = {
    "f": (F, HOLES | LAKE),
    "k": (WET, LAKE),
    "k_y": (2 * WET, DRY | LAKE),
    "c": (1.0 * ~HOLES, DRY | LAKE),
    "level": (F, ~LAKE),
    "left": (F[0], DRY[:, 0] | INLET),
    "inlet": (1.0 * INLET, DRY[:, 0]),
    "head": (F[1], ~INLET),
    "top": (F[2], DRY[-1] | LAKE[-1]),
}


def save_coast(gaps):
    xarray.Dataset({
        name: (("y", "x")[-values.ndim:], np.where(gaps.get(name, False), np.nan, values))
        for name, (values, _) in DATA.items()
    }).to_netcdf("data.nc", encoding={name: {"_FillValue": -9999.0} for name in DATA})


@pytest.mark.parametrize("ranks, distribute", [(1, "local"), (4, "local"), (2, "scatter")])
def test_gaps_that_are_never_used_change_no_bit(halolab, ranks, distribute):
    halolab.write(COAST)
    save_coast({})
    whole = halolab.report("run", "case.toml")
    save_coast({name: unused for name, (_, unused) in DATA.items()})
    gappy = halolab.report("run", "case.toml", ranks=ranks,
                           settings={"decomposition.distribute": distribute})
    assert gappy["status"] == "converged"
    for key in "checksum", "error", "outflow", "flows", "source_total":
        assert gappy[key] == whole[key]
    assert_array_equal(np.isnan(halolab.dataset("case.out.h5", "u")), HOLES)


@pytest.mark.parametrize("name, element, key, place", [
    ("f", (1, 4), "equation.source", "cell i = 4, j = 1"),
    ("k", (2, 3), "equation.coefficient", "cell i = 3, j = 2"),
    ("k_y", (0, 7), "equation.coefficient_y", "cell i = 7, j = 0"),
    ("c", (3, 4), "equation.reaction", "cell i = 4, j = 3"),
    ("level", (7, 6), "regions.lake.value", "cell i = 6, j = 7"),
    ("left", 4, "boundary.left.alpha", "face 4"),
    ("inlet", 4, "boundary.left.parts.inlet.where", "face 4"),
    ("head", 2, "boundary.left.parts.inlet.value", "face 2"),
    ("top", 5, "boundary.top.value", "face 5"),
])
def test_a_gap_that_is_used_is_refused_with_the_way_out(halolab, name, element, key, place):
    halolab.write(COAST)
    gaps = DATA[name][1].copy()
    gaps[element] = True
    save_coast({name: gaps})
    message = halolab.refused("run", "case.toml")
    assert f" {key}: " in message and f"no value for {place}" in message
    assert "missing = NUMBER" in message


def test_a_closed_cell_with_a_reaction_uses_its_source(halolab):
    save_coast({"f": DRY})
    settings = {"equation.coefficient": stored("k"), "equation.reaction": 1}
    assert "no value for cell i = 3, j = 2" in halolab.refused(
        "run", "case.toml", settings=settings)


@pytest.mark.parametrize("mark", [np.nan, np.inf, -9999])
def test_missing_stands_in_for_every_kind_of_gap_in_unpacked_units(halolab, mark):
    save(with_gap(mark), {"_FillValue": -9999, "scale_factor": 2})
    assert "missing = NUMBER" in halolab.refused("run", "case.toml")
    expected = 2 * with_gap(3.5)
    assert_array_equal(read(halolab, settings={"equation.source.missing": 7})[0], expected)


def test_a_gap_in_a_wall_that_only_the_last_rank_sees(halolab):
    save([[1, 2, 3, 4, 5, 6, -1, 8]], {"_FillValue": -1})
    assert "no value for face 6" in halolab.refused("run", "case.toml", ranks=2, settings={
        "equation.source": 0, "boundary.right.value": stored(), "decomposition.tiles": "rows"})


def test_missing_stands_in_along_a_side(halolab):
    def checksum(values, more=""):
        save(values, {"_FillValue": -1})
        return halolab.report("run", "case.toml", settings={
            "equation.source": 0, "boundary.right.value": stored(more=more)})["checksum"]

    assert checksum([1, 2, 3, 4, 5, 6, -1, 8], "missing = 7") == checksum(np.arange(1, 9))


def test_a_result_with_holes_is_the_next_source_and_guess(halolab):
    save_coast({})
    coast = {"equation.coefficient": stored("k")}
    halolab("run", "case.toml", settings={**coast, "output.file": "first.h5"})
    first = halolab.dataset("first.h5", "u")
    save(np.nan_to_num(first), file="filled.h5")

    def checksum(source):
        return halolab.report("run", "case.toml", settings={
            **coast, "equation.source": source, "solver.initial": stored("u", "first.h5"),
        })["checksum"]

    assert np.isnan(first).any()
    assert checksum(stored("u", "first.h5")) == checksum(stored(file="filled.h5"))


def test_a_checkpoint_recognises_a_problem_with_gaps(halolab):
    halolab.write(COAST)
    save_coast({name: unused for name, (_, unused) in DATA.items()})
    straight = halolab.report("run", "case.toml")
    halolab("run", "case.toml", settings={"solver.max_iterations": 2}, code=3)
    resumed = halolab.report("run", "case.toml", "--restart", ranks=2)
    assert (resumed["restarted_at"], resumed["checksum"]) == (2, straight["checksum"])
