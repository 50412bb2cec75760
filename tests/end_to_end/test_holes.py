"""Cells with k = 0, and the pockets that they cut off."""

import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

# A channel between two impermeable banks. The upper bank encloses a pocket.
CASE = """
grid.cells = [20, 20]
output.fields = ["flux"]
[equation]
coefficient = "(y > 0.1 && y < 0.5) || (abs(x - 0.5) < 0.2 && abs(y - 0.75) < 0.1) ? 3 : 0"
exact = "y < 0.5 ? 1 - x : 0"
[boundary]
left.value = 1
"""
IN_POCKET = "abs(x - 0.5) < 0.2 && abs(y - 0.75) < 0.1"


def test_holes_are_nan_and_carry_no_flow(halolab):
    report = halolab.report("run", halolab.write(CASE), ranks=3)
    assert report["error"]["max"] < 1e-7
    flows = [report["outflow"][side] for side in ("left", "right", "bottom", "top")]
    assert_allclose(flows, [-1.2, 1.2, 0, 0], atol=1e-7)
    is_open = np.zeros((20, 20), bool)
    is_open[2:10] = is_open[13:17, 6:14] = True
    assert_array_equal(np.isfinite(halolab.dataset("case.out.h5", "u")), is_open)
    assert_array_equal(halolab.dataset("case.out.h5", "flux_x")[10:], 0)


def test_an_output_with_holes_is_a_warm_start(halolab):
    cold = halolab.report("run", halolab.write(CASE), settings={"output.file": "first.h5"})
    warm = {"solver.initial": '{ file = "first.h5", dataset = "u" }'}
    iterations = halolab.report("run", "case.toml", ranks=2, settings=warm)["iterations"]
    assert iterations <= cold["iterations"] / 2
    wider = {**warm, "equation.coefficient": "y > 0.05"}
    assert "NaN in cell i = 0, j = 1" in halolab.refused("run", "case.toml", settings=wider)


def test_a_pocket_takes_a_source_only_if_that_adds_up_to_zero(halolab):
    path = halolab.write(CASE)
    message = halolab.refused("run", path, ranks=2, settings={"equation.source": IN_POCKET})
    assert "cell i = 6, j = 13 lies in a pocket" in message
    assert not (halolab.folder / "case.out.h5").exists()

    halolab("run", path, ranks=2, settings={"equation.source": f"{IN_POCKET} ? x - 0.5 : 0"})
    pocket = halolab.dataset("case.out.h5", "u")[13:17, 6:14]
    assert abs(pocket.mean()) < 1e-12 and np.all(np.diff(pocket) > 0)


def test_a_restart_among_holes_changes_no_bit(halolab):
    path = halolab.write(CASE)
    whole = halolab.report("run", path, settings={"output.file": "whole.h5"})
    halolab("run", path, code=3, ranks=2, settings={"solver.max_iterations": 3})
    resumed = halolab.report("run", path, "--restart", ranks=3)
    assert resumed["restarted_at"] == 3
    assert (resumed["checksum"], resumed["iterations"]) == (whole["checksum"], whole["iterations"])
