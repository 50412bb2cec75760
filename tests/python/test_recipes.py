"""The Python of docs/recipes.md, as it stands there, against known answers."""

import re
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

pytestmark = [pytest.mark.side_by_side, pytest.mark.filterwarnings("error::RuntimeWarning")]

PAGE = (Path(__file__).resolve().parents[2] / "docs/recipes.md").read_text()


def run(*headings):
    """The variables that these sections' code leaves."""
    variables = {}
    for heading in headings:
        exec(re.search(f"(?s)\n## {heading}\n.*?```python\n(.*?)```", PAGE)[1], variables)
    return variables


def test_the_projection_leaves_the_parabola_without_divergence(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    left = run("A channel's projection")
    assert left["pressure"].plot("again.png").get_title() == "converged in 1 iteration"
    pressure, vx, vy, dx, dy = (left[name] for name in ("pressure", "vx", "vy", "dx", "dy"))
    assert pressure.method == "direct"
    assert dy.max() / dy.min() == pytest.approx(30, abs=0.5)
    assert abs(np.diff(vx, axis=1) / dx + np.diff(vy, axis=0) / dy).max() < 1e-7
    assert abs(vx - (1 - pressure.y**2)[:, None]).max() < 2e-3 and abs(vy).max() < 2e-3
    assert_allclose(pressure.u, np.outer(np.cos(np.pi * pressure.y), np.sin(pressure.x)), atol=2e-3)
    assert (tmp_path / "channel.png").exists()


def test_the_capacitances_are_those_of_coaxial_cylinders():
    inner, outer = 2 * np.pi / np.log(0.4 / 0.1), 2 * np.pi / np.log(1 / 0.5)
    assert_allclose(run("A capacitance matrix")["C"], [[inner, -inner], [-inner, inner + outer]],
                    rtol=3e-4)


def test_a_floating_tube_divides_the_voltage_and_has_no_charge():
    left = run("A capacitance matrix", "A floating conductor")
    assert left["tube"] == pytest.approx(5 * np.log(2) / np.log(8), rel=3e-4)
    assert_allclose(left["u"][:, 90], left["tube"])
    of_core, of_tube = left["charges"]([5, left["tube"]])
    assert abs(of_tube) < 1e-5 * of_core


@pytest.mark.parametrize("grid", [{}, {
    "x_edges": "s + 3*s^2", "y_edges": "10^s", "reaction": 0.1,
    "boundary": {"left": {"type": "neumann"}, "top": {"type": "robin", "alpha": 2}}}])
def test_the_adjoint_gradient_is_that_of_finite_differences(grid):
    misfit_and_gradient = run("A gradient with respect to k")["misfit_and_gradient"]
    log_k, f, observed = np.random.default_rng(1).normal(size=(3, 5, 6))

    def at(k):
        return misfit_and_gradient(k, f, observed / 100, tolerance=1e-12, **grid)

    k = np.exp(log_k)
    steps = 1e-4 * np.eye(k.size).reshape(-1, *k.shape)
    differences = [(at(k + step)[0] - at(k - step)[0]) / 2e-4 for step in steps]
    gradient = at(k)[1].ravel()
    assert_allclose(gradient, differences, rtol=0, atol=1e-5 * abs(gradient).max())
