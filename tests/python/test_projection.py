"""Projections, whose sources balance only to their rounding."""

import warnings

import halolab
import numpy as np
import pytest

pytestmark = pytest.mark.side_by_side

N = 24
SEALED = {side: {"type": "neumann"} for side in ("left", "right", "bottom", "top")}
TWO_CHAMBERS = np.ones((N, N)) * (np.arange(N) != 9)


def divergence(u, v):
    return (np.diff(u, axis=1) + np.diff(v, axis=0)) * N


def velocities(dtype):
    """Random, but for the closed faces."""
    random = np.random.default_rng(1)
    u, v = np.zeros((N, N + 1), dtype), np.zeros((N + 1, N), dtype)
    u[:, 1:-1] = random.normal(size=(N, N - 1)) * TWO_CHAMBERS[:, 1:] * TWO_CHAMBERS[:, :-1]
    v[1:-1] = random.normal(size=(N - 1, N)) * TWO_CHAMBERS[1:]
    return u, v


def project(solver, u, v):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        solver.solve(-divergence(u, v))
    along_x, along_y = solver.fluxes()
    return u + along_x, v + along_y


def test_velocities_in_single_precision_are_projected_by_default():
    u, v = velocities(np.float32)
    solver = halolab.Solver(cells=(N, N), coefficient=TWO_CHAMBERS, boundary=SEALED)
    assert abs(divergence(*project(solver, u, v))).max() < 1e-6 * abs(divergence(u, v)).max()


def test_with_remove_mean_a_field_without_divergence_is_projected_again_and_again():
    solver = halolab.Solver(cells=(N, N), coefficient=TWO_CHAMBERS, boundary=SEALED,
                            remove_mean=True)
    u, v = velocities(np.float64)
    for _ in range(6):
        u, v = project(solver, u, v)
    assert abs(divergence(u, v)).max() < 1e-12 and abs(u).max() > 1


def test_two_per_cent_more_inflow_than_outflow_is_warned_of_or_refused():
    walls = {**SEALED, "left": {"type": "neumann", "value": 1},
             "right": {"type": "neumann", "value": -0.981}}
    with pytest.warns(RuntimeWarning, match="remove_mean"):
        assert halolab.solve(0, cells=(N, N), boundary=walls).mean_removed == pytest.approx(0.019)
    with pytest.raises(ValueError, match="remove_mean"):
        halolab.solve(0, cells=(N, N), boundary=walls, remove_mean=False)
