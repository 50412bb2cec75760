"""Where a region's value stands, and conditions that touch each other or nothing."""

import numpy as np
import pytest

pytestmark = pytest.mark.side_by_side

# The harmonic function exp(x) sin(y), on all walls and in a region.
HARMONIC = """
equation.exact = "exp(x)*sin(y)"
output.file = "u.h5"
regions.a = { where = "x < 0.25", value = "exp(x)*sin(y)" }
""" + "".join(f'boundary.{side}.value = "exp(x)*sin(y)"\n'
              for side in ("left", "right", "bottom", "top"))
CHANNEL = """
grid.cells = [8, 4]
boundary = { left.type = "neumann", bottom.type = "neumann", top.type = "neumann" }
regions.lake = { where = "x < 0.25", value = 1 }
"""


def solved(halolab, text, ranks=1, **settings):
    result = halolab("run", halolab.write(text), "--json", "-", ranks=ranks, settings=settings)
    assert result.report["status"] == "converged"
    return result


@pytest.mark.parametrize("held_at", ["faces", "centres"])
@pytest.mark.parametrize("where", ["x < 0.25", "(x - 0.5)^2 + (y - 0.5)^2 < 0.04"])
def test_a_region_whose_value_varies_is_of_second_order(halolab, where, held_at):
    runs = [solved(halolab, HARMONIC, **{"grid.cells": [n, n], "regions.a.where": where,
                                         "regions.a.held_at": held_at}) for n in (32, 128)]
    assert [run.err for run in runs] == ["", ""]
    coarse, fine = (run.report["error"]["max"] for run in runs)
    assert coarse / fine > 4 ** 1.8


def test_a_rectangular_region_with_an_expression_is_a_wall(halolab):
    solved(halolab, HARMONIC, ranks=3, **{"grid.cells": [32, 32], "solver.tolerance": 1e-12})
    with_region = halolab.dataset("u.h5", "u")[:, 8:]
    solved(halolab, HARMONIC, **{"grid.cells": [24, 32], "grid.x": [0.25, 1], "regions": "{}",
                                 "solver.tolerance": 1e-12})
    np.testing.assert_allclose(with_region, halolab.dataset("u.h5", "u"), rtol=0, atol=1e-10)


@pytest.mark.parametrize("value", ["x < 0.25 ? 1 : 0", "1 + 0*sqrt(0.24 - x)"])
def test_an_expression_that_ends_with_its_region_keeps_the_value_of_its_cells(halolab, value):
    report = solved(halolab, CHANNEL, **{"regions.lake.value": value}).report
    assert report["outflow"]["right"] == pytest.approx(1 / 0.75)


def test_cells_that_are_held_at_their_centres_add_their_own_resistance(halolab):
    settings = {"regions.lake.held_at": "centres", "equation.coefficient": "x < 0.25 ? 0.125 : 1"}
    reports = [solved(halolab, CHANNEL, ranks, **settings).report for ranks in (1, 4)]
    assert reports[0]["flows"]["lake"] == pytest.approx(-1 / (0.75 + 0.0625 / 0.125))
    assert reports[0]["checksum"] == reports[1]["checksum"]


def test_a_restart_with_other_values_on_the_faces_gives_their_answer(halolab):
    # These agree at the centres of the region's cells, and the jump in k calls for refinement.
    first, second = "1e6 + x", "1e6 + (x < 0.125 ? 0.0625 : 0.1875)"
    settings = {"equation.coefficient": "x > 0.5 ? 1e-9 : 1", "boundary.right.value": 1e6}
    fresh = solved(halolab, CHANNEL, **settings, **{"regions.lake.value": second}).report
    halolab("run", "case.toml", code=3, settings={
        **settings, "regions.lake.value": first, "solver.max_iterations": fresh["iterations"] - 1})
    resumed = halolab.report("run", "case.toml", "--restart",
                             settings={**settings, "regions.lake.value": second})
    assert resumed["restarted_at"] > 0
    # The goal is 1e-6 of the total flow, which counts this one on its way in and on its way out.
    assert resumed["flows"]["lake"] == pytest.approx(-0.1875 / (0.25 + 0.5e9), rel=2e-6, abs=0)


def test_plates_that_touch_are_refused_by_name_and_nothing_is_written(halolab):
    path = halolab.write(CHANNEL + 'regions.shore = { where = "abs(x - 0.3) < 0.05" }')
    message = halolab.refused("run", path, ranks=2)
    assert "regions.lake, at 1, touches regions.shore, at 0, in cell i = 1, j = 0" in message
    assert [file.name for file in halolab.folder.iterdir()] == ["case.toml"]


def test_a_heater_behind_holes_is_refused_and_a_cooler_is_warned_of(halolab):
    settings = {"equation.coefficient": "y > 0.25 || x > 0.75",
                "boundary.bottom.parts.plate": '{ where = "abs(x - 0.5) < 0.2", value = 100 }'}
    warned = solved(halolab, CHANNEL, ranks=2, **settings).err
    assert warned.count("warning") == 1 and "boundary.bottom.parts.plate: holds no u" in warned
    settings["boundary.bottom.parts.plate.type"] = "neumann"
    message = halolab.refused("run", "case.toml", settings=settings)
    assert "boundary.bottom.parts.plate: its value is a flux" in message
