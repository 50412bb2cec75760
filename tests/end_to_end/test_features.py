"""Regions, parts of sides, points, a reaction and an axis, from the input file."""

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.side_by_side

PLAIN = "grid.cells = [10, 8]\n"
ODD_NAME = 'a.b "$x^{" <é>\n'
EVERYTHING = r"""
grid = { cells = [37, 30], x = [0, 2], geometry = "axisymmetric" }
output.fields = ["flux", "source"]
[equation]
source = "x*y"
coefficient = "abs(x - 1) < 0.05 && y > 0.4 ? 0 : 1 + x"
coefficient_y = "abs(x - 1) < 0.05 && y > 0.4 ? 0 : 3"
reaction = "y < 0.3"
face_mean = "arithmetic"
[regions."a.b \"$x^{\" <é>\n"]
where = "(x - 1.5)^2 + (y - 0.5)^2 < 0.04"
value = "ln(0.05 - (x - 1.5)^2 - (y - 0.5)^2)"
[points.well]
at = [0.3, 0.5]
strength = -2
[boundary.top]
type = "robin"
alpha = "1 + x"
parts.lid = { where = "x < 0.5", type = "neumann", value = 2 }
"""


def test_flows_balance_and_names_stay_text(halolab):
    report = halolab.report("run", halolab.write(EVERYTHING), ranks=2)
    assert set(report["flows"]) == {ODD_NAME, "lid"}
    assert report["flows"]["lid"] == pytest.approx(-2 * np.pi * (9 * 2 / 37)**2)
    taken = sum(report["outflow"].values()) + report["flows"][ODD_NAME] + report["reaction_total"]
    assert taken == pytest.approx(report["source_total"], abs=1e-5)
    with h5py.File(halolab.folder / "case.out.h5") as file:
        assert list(file["region_names"].asstr()) == [ODD_NAME]
        squared = np.add.outer((file["y"][:] - 0.5)**2, (file["x"][:] - 1.5)**2)
        assert_array_equal(file["regions"], squared < 0.04)
        assert_allclose(file["u"][squared < 0.04], np.log(0.05 - squared[squared < 0.04]))
        assert_array_equal(file["flux_x"][:, 0], 0)


@pytest.mark.parametrize("method", ["auto", "sor", "multigrid"])
def test_tiles_a_restart_and_the_resolved_input_change_no_bit(halolab, method):
    def answer(report):
        return [report[key] for key in ("checksum", "iterations", "flows", "reaction_total")]

    path = halolab.write(EVERYTHING)
    settings = {"solver.method": method, "solver.check_every": 1}
    whole = halolab.report("run", path, settings={**settings, "output.file": "whole.h5"})
    halolab("run", path, code=3, ranks=4, settings={**settings, "solver.max_iterations": 3})
    assert_array_equal(*(np.isnan(halolab.dataset(name, "u"))
                         for name in ("whole.h5", "case.out.checkpoint.h5")))
    for key, value in {"points.well.strength": 1, "equation.reaction": 0, "regions": "{}",
                       "boundary.top.parts.lid.where": "x < 0.6"}.items():
        changed = {**settings, key: value}
        assert "different problem" in halolab("run", path, "--restart", settings=changed).err
    resumed = halolab.report("run", path, "--restart", ranks=3, settings=settings)
    assert resumed["restarted_at"] == 3 and answer(resumed) == answer(whole)
    with h5py.File(halolab.folder / "whole.h5") as file:
        again = halolab.write(file.attrs["input"], "again.toml")
    assert answer(halolab.report("run", again)) == answer(whole)


def test_compare_and_plan_take_them(halolab):
    path = halolab.write(EVERYTHING)
    compared = halolab.report("compare", path, "--modes", "nonblocking,shared", "--halos", "1,4",
                              "--iterations", 5, "--repeats", 1, ranks=2)
    assert compared["same_bits"] and len(compared["results"]) == 4
    assert halolab.report("plan", path, "--ranks", 4)["method"] == "cg"


@pytest.mark.parametrize("at, cells", [
    ([0.35, 0.3], {(3, 2)}), ([0.3, 0.3], {(2, 2), (3, 2)}), ([1, 0], {(9, 0), (9, 7)}),
    ([0.7, 0.5], {(6, 3), (7, 3), (6, 4), (7, 4)})])
def test_the_cells_that_touch_a_point_share_it(halolab, at, cells):
    settings = {"points.p": f"{{ at = {at}, strength = 6 }}", "output.fields": '["source"]',
                "boundary.bottom.type": "periodic", "boundary.top.type": "periodic"}
    report = halolab.report("run", halolab.write(PLAIN), ranks=4, settings=settings)
    source = halolab.dataset("case.out.h5", "source")
    assert {(i, j) for j, i in zip(*np.nonzero(source))} == cells
    assert_allclose(source[source != 0], 6 * 80 / len(cells))
    assert report["source_total"] == pytest.approx(6)
    assert report["method"] in ("direct", "multigrid")  # a point leaves the operator uniform


def test_masks_and_values_come_from_data(halolab):
    mask = np.zeros((8, 10), bool)
    mask[:, 7:] = True
    with h5py.File(halolab.folder / "data.h5", "w") as file:
        file["mask"], file["value"] = mask, np.where(mask, 7.0, np.nan)
        file["lower"] = np.arange(8) < 2
    text = PLAIN + """
        regions.metal.where = { file = "data.h5", dataset = "mask" }
        regions.metal.value = { file = "data.h5", dataset = "value" }
        boundary.left.parts.foot.where = { file = "data.h5", dataset = "lower" }
        boundary.bottom.type = "neumann"
        boundary.top.type = "neumann"
        """
    report = halolab.report("run", halolab.write(text), ranks=2)
    assert report["flows"] == pytest.approx({"metal": -10, "foot": 2.5})


def wires(count):
    return "grid.cells = [100, 50]\n" + "".join(
        f'regions.w{n} = {{ where = "rint(100*x - 0.5) == {2 * (n % 50)} && '
        f'rint(50*y - 0.5) == {2 * (n // 50)}", value = {n % 7} }}\n' for n in range(count))


def test_a_thousand_regions_are_the_limit(halolab):
    report = halolab.report("run", halolab.write(wires(1000)), ranks=2)
    assert len(report["flows"]) == 1000
    assert sum(report["flows"].values()) == pytest.approx(-sum(report["outflow"].values()))
    assert "at most 1000" in halolab.refused("run", halolab.write(wires(1001)))


AXIS = 'grid.geometry = "axisymmetric"\n'
CORNER = 'where = "x > 0.9 && y > 0.9"'


@pytest.mark.parametrize("text, words", [
    ('equation.reaction = "x > 0.9 ? -1 : 0"', "equation.reaction: is -1 in cell i = 9, j = 0"),
    ("equation.reaction = -1", "equation.reaction: must be a number, 0 or more"),
    ('equation.coefficient_y = "0.5 - y"', "coefficient_y: is -0.0625 in cell i = 0, j = 4"),
    (f'regions.a.{CORNER}\nregions.b.where = "y > 0.5"',
     'regions.b.where: overlaps the region "a" in cell i = 9, j = 7'),
    ('regions.a.where = "x > 2"', "regions.a.where: is 0 at the centre of every cell"),
    ("regions.a.where = 1", "leave no cell"),
    ("regions.a.value = 1", "regions.a.where: is missing"),
    ('regions.where = "x"', "as in [regions.NAME]"),
    (f"regions.a = {{ {CORNER}, valeu = 1 }}", 'a.valeu: unknown key; did you mean "value"'),
    (f'regions.a = {{ {CORNER}, value = "ln(-x)" }}', "a.value: is NaN in cell i = 9, j = 7"),
    (f"regions.a.{CORNER}\nboundary.top.parts.a.where = 1", "has the name of boundary.top.parts.a"),
    ('boundary.top.parts = { a.where = "x > 0.5", b.where = "x > 0.8" }',
     'boundary.top.parts.b.where: overlaps the part "a" at face i = 8'),
    ('boundary.top.parts.a.where = "y < 1"', "parts.a.where: is 0 at the centre of every face"),
    ('boundary.top.parts.a = { where = 1, type = "periodic" }', "only a whole side"),
    ('boundary.top = { type = "robin", alpha = "0.9 - x" }', "alpha: is negative at face i = 9"),
    ("points.p = { at = [1.01, 0], strength = 1 }", "points.p.at: [1.01, 0] lies outside the grid"),
    ("points.p = { at = [0.5, 0.5] }", "points.p.strength: is missing"),
    (f"regions.a.{CORNER}\npoints.p = {{ at = [0.9, 0.9], strength = 1 }}",
     "points.p.at: touches cell i = 9, j = 7"),
    ('equation.coefficient = "x < 0.5"\npoints.p = { at = [0.75, 0.1], strength = 1 }',
     "points.p.at: touches cell i = 7, j = 0"),
    (AXIS + "grid.x = [-1, 1]", "grid.x: is the radius"),
    (AXIS + 'boundary = { left.type = "periodic", right.type = "periodic" }',
     "boundary.left.type: the radius"),
    (AXIS + "boundary.left.value = 0", "boundary.left: is the axis"),
    (AXIS + 'boundary.left = { type = "neumann", value = 1 }', "boundary.left: is the axis")])
def test_bad_input_names_the_key_and_the_cell(halolab, text, words):
    assert words in halolab.refused("run", halolab.write(PLAIN + text), ranks=2)
    assert [path.name for path in halolab.folder.iterdir()] == ["case.toml"]


def test_fields_may_be_anything_inside_a_region(halolab):
    coaxial = """
        grid = { cells = [129, 129], x = [-1, 1], y = [-1, 1] }
        equation.exact = "ln(x^2 + y^2)/ln(0.04)"
        equation.source = "0/sqrt(x^2 + y^2 - 0.01)"
        equation.coefficient = "x^2 + y^2 < 0.01 ? -1 : 1"
        regions.core = { where = "x^2 + y^2 < 0.04", value = 1 }
        regions.shield.where = "x^2 + y^2 > 1"
        """
    assert halolab.report("run", halolab.write(coaxial), ranks=2)["error"]["max"] < 0.03


def test_k_0_closes_faces_whatever_coefficient_y_says(halolab):
    text = PLAIN + """
        equation = { coefficient = "abs(y - 0.5) > 0.1", coefficient_y = 0.1 }
        boundary = { left.type = "neumann", right.type = "neumann", top.value = 1 }
        """
    assert halolab.report("run", halolab.write(text))["outflow"]["bottom"] == 0
    assert np.isnan(halolab.dataset("case.out.h5", "u")[3:5]).all()


def test_the_tail_of_a_gaussian_alpha_counts_as_zero(halolab):
    def flow(alpha):
        top = f'{{ type = "robin", alpha = "{alpha}", value = "20*({alpha})" }}'
        settings = {"grid.cells": "[129, 20]", "boundary.top": top}
        return halolab.report("run", halolab.write(PLAIN), settings=settings)["outflow"]["top"]

    gaussian = "100*exp(-(x - 0.5)^2/1e-4)"
    assert flow(gaussian) == pytest.approx(flow(f"abs(x - 0.5) < 0.1 ? {gaussian} : 0"), rel=1e-6)


def test_sor_finds_a_good_weight_beside_a_sheet_pile(halolab):
    def sweeps(omega):
        settings = {"grid.cells": "[101, 32]", "solver.method": "sor", "solver.omega": omega}
        return halolab.report("run", halolab.inputs / "sheet_pile.toml",
                              settings=settings)["iterations"]

    assert sweeps("auto") < 5 * sweeps(1.95)
