"""The direct solve against SciPy's sparse one, on the equations of docs/numerics.md."""

import itertools

import halolab
import numpy as np
import pytest
from scipy.sparse import bmat, coo_matrix
from scipy.sparse.linalg import spsolve

pytestmark = pytest.mark.side_by_side

WIDTH, HEIGHT, ALPHA = 1.5, 0.8, 3.0
SIDES = {"x": ("left", "right"), "y": ("bottom", "top")}
# The pairs of sides between which the transform can run, and those that the layers may have.
ENDS = [*itertools.product(["dirichlet", "neumann"], repeat=2), ("periodic", "periodic")]
ANY_ENDS = [*ENDS, ("robin", "robin"), ("neumann", "robin")]
# Cells along the transform and across it: even, odd, prime and single, in one block or several.
SIZES = [(16, 70), (15, 33), (37, 6), (1, 40), (12, 1)]


def sparse_solve(f, k, k_y, c, boundary, axisymmetric):
    """Each row of the matrix is a cell's balance of flows."""
    ny, nx = f.shape
    hx, hy = WIDTH / nx, HEIGHT / ny
    cell = np.arange(f.size).reshape(f.shape)
    depth = 2 * np.pi * np.arange(2 * nx + 1) * hx / 2 if axisymmetric else np.ones(2 * nx + 1)
    volume = np.tile(depth[1::2] * hx * hy, (ny, 1))
    entries, b = [(cell, cell, c * volume)], (f * volume).ravel()

    def connect(one, other, conductance):
        entries.extend([(one, one, conductance), (other, other, conductance),
                        (one, other, -conductance), (other, one, -conductance)])

    # These arrays have the direction that crosses the faces first.
    for direction, cells, ks, h, areas in [
            ("x", cell.T, k.T, hx, np.tile(depth[::2, None] * hy, ny)),
            ("y", cell, k_y, hy, np.tile(depth[1::2] * hx, (ny + 1, 1)))]:
        half = h / (2 * ks)  # the resistance from a centre to a face
        connect(cells[:-1], cells[1:], areas[1:-1] / (half[:-1] + half[1:]))
        if boundary[SIDES[direction][0]]["type"] == "periodic":
            connect(cells[0], cells[-1], areas[0] / (half[0] + half[-1]))
            continue
        for side, end in zip(SIDES[direction], (0, -1)):
            of_u, of_value = {
                "dirichlet": (1 / half[end], 1 / half[end]), "neumann": (0, 1),
                "robin": (ALPHA / (1 + ALPHA * half[end]), 1 / (1 + ALPHA * half[end]))
            }[boundary[side]["type"]]
            entries.append((cells[end], cells[end], areas[end] * of_u))
            b[cells[end]] += areas[end] * of_value * boundary[side].get("value", 0)

    rows, columns, values = (np.concatenate([each.ravel() for each in part])
                             for part in zip(*entries))
    matrix = coo_matrix((values, (rows, columns)), shape=(f.size, f.size))
    if c.any() or any(side["type"] in ("dirichlet", "robin") for side in boundary.values()):
        return spsolve(matrix.tocsc(), b).reshape(f.shape)
    # One more unknown takes the mean out of the source, and one more equation out of u.
    weights = volume.reshape(-1, 1)
    bordered = bmat([[matrix, weights], [weights.T, None]], "csc")
    return spsolve(bordered, np.append(b, 0))[:-1].reshape(f.shape)


def check(random, along, size, ends, ends_across, reacts, axisymmetric=False):
    across = "y" if along == "x" else "x"
    nx, ny = size if along == "x" else size[::-1]
    k, k_y, c = (np.broadcast_to(10 ** random.uniform(-1, 1, (ny, 1) if along == "x" else nx),
                                 (ny, nx)) for _ in range(3))
    c = c * reacts
    boundary = {}
    for direction, types, faces in (along, ends, size[1]), (across, ends_across, size[0]):
        for side, kind in zip(SIDES[direction], types):
            boundary[side] = {"type": kind, **({"alpha": ALPHA} if kind == "robin" else {})}
            if kind != "periodic" and not (axisymmetric and side == "left"):
                boundary[side]["value"] = random.normal(size=faces)
    f = random.normal(size=(ny, nx))
    i, j = random.integers(nx), random.integers(ny)
    x, y = (i + 0.5) * WIDTH / nx, (j + 0.5) * HEIGHT / ny

    result = halolab.solve(
        f, x=(0, WIDTH), y=(0, HEIGHT), coefficient=k, coefficient_y=k_y, reaction=c,
        boundary=boundary, points={"well": {"at": (x, y), "strength": 2}}, remove_mean=True,
        geometry="axisymmetric" if axisymmetric else "planar")
    f[j, i] += 2 / (WIDTH * HEIGHT / f.size * (2 * np.pi * x if axisymmetric else 1))
    expected = sparse_solve(f, k, k_y, c, boundary, axisymmetric)
    case = f"{nx}x{ny}, {ends_across}, reacts: {reacts}"
    assert (result.method, result.status, result.iterations) == ("direct", "converged", 1), case
    np.testing.assert_allclose(result.u, expected, rtol=0, atol=1e-9 * abs(expected).max(),
                               err_msg=case)


@pytest.mark.parametrize("along", "xy")
@pytest.mark.parametrize("ends", ENDS, ids="-".join)
def test_layers_between_any_sides(along, ends):
    random = np.random.default_rng(1)
    for size, ends_across, reacts in itertools.product(SIZES, ANY_ENDS, (False, True)):
        check(random, along, size, ends, ends_across, reacts)


@pytest.mark.parametrize("ends", ENDS, ids="-".join)
def test_shells_around_an_axis(ends):
    random = np.random.default_rng(2)
    for size, outside in itertools.product(SIZES, ["dirichlet", "neumann", "robin"]):
        check(random, "y", size, ends, ("neumann", outside), reacts=False, axisymmetric=True)
