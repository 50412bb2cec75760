"""halolab from Python, beside scipy.fft and pyamg. It prints its figures as JSON.

Usage: python_peers.py sources SOURCES.raw NX NY METHOD
       python_peers.py channel SOURCES.raw NX NY METHOD
       python_peers.py medium K.raw NX NY METHOD
"""

import json
import sys
from collections.abc import Callable
from time import perf_counter
from typing import Any

import halolab
import numpy as np
import pyamg
from numpy.typing import NDArray
from scipy import fft, sparse
from scipy.linalg import lapack

Array = NDArray[Any]
Solve = Callable[[Array], Any]
HIERARCHIES: list[Callable[[Any], Any]] = [
    pyamg.ruge_stuben_solver,
    lambda a: pyamg.ruge_stuben_solver(a, CF=("RS", {"second_pass": True})),
    lambda a: pyamg.ruge_stuben_solver(
        a, CF=("RS", {"second_pass": True}), presmoother=("gauss_seidel", {"sweep": "forward"}),
        postsmoother=("gauss_seidel", {"sweep": "backward"}))]


def eigenvalues(cells: int) -> Array:
    return np.array((2 * cells * np.sin(np.pi * np.arange(1, cells + 1) / (2 * cells))) ** 2)


def by_scipy(sources: Array, padding: int) -> tuple[float, float]:
    """Its seconds, and the sum of its middle cells. Padded rows spread a column over the cache."""
    _, ny, nx = sources.shape
    start = perf_counter()
    inverses = 1 / np.add.outer(eigenvalues(ny), eigenvalues(nx))
    work = np.empty((ny, nx + padding))[:, :nx]
    centres = 0.0
    for f in sources:
        work[:] = f
        modes = fft.dstn(work, overwrite_x=True)
        modes *= inverses
        centres += fft.idstn(modes, overwrite_x=True)[ny // 2, nx // 2]
    return perf_counter() - start, centres


def many_sources(sources: Array, method: str) -> dict[str, float | str]:
    _, ny, nx = sources.shape
    start = perf_counter()
    solver = halolab.Solver(cells=(nx, ny), method=method)
    centres = 0.0
    for f in sources:
        result = solver.solve(f)
        centres += result.u[ny // 2, nx // 2]
    seconds = perf_counter() - start
    best, by_fft = min(by_scipy(sources, padding) for padding in (0, 8))
    return {"halolab, s": seconds, "scipy.fft, s": best, "method": result.method,
            "centres": centres, "difference": abs(by_fft / centres - 1)}


def channel_systems(nx: int, heights: Array) -> tuple[Array, Array, Array]:
    """For each mode along x, the pivots and multipliers of L D L^T. Then the rows' couplings."""
    links = np.append(2 / (heights[1:] + heights[:-1]), 0)
    waves = (2 * nx * np.sin(np.pi * np.arange(nx // 2 + 1) / nx)) ** 2
    diagonals = np.outer(waves, heights) + links + np.roll(links, 1)
    diagonals[0, len(heights) // 2] *= 2  # fixes the datum, and takes no flow if f has no mean
    pivots, multipliers, _ = lapack.dpttrf(diagonals.ravel(), np.tile(-links, len(waves))[:-1])
    return pivots, multipliers, links


def by_pttrs(nx: int, heights: Array) -> Solve:
    """The modes' systems lie end to end, and the transforms do the transposing."""
    pivots, multipliers, _ = channel_systems(nx, heights)
    multipliers = multipliers.astype(complex)

    def solve(f: Array) -> Any:
        modes = fft.rfft(f.T, axis=0)
        modes *= heights
        solved, _ = lapack.zpttrs(pivots, multipliers, modes.reshape(-1, 1), overwrite_b=True)
        modes = solved.reshape(modes.shape)
        modes[0] -= modes[0] @ heights
        return fft.irfft(modes.T, nx, overwrite_x=True)
    return solve


def by_thomas(nx: int, heights: Array) -> Solve:
    """Each step of a sweep takes one row of all modes, as pairs of real numbers."""
    pivots, _, links = channel_systems(nx, heights)
    inverses = np.repeat(1 / pivots.reshape(-1, len(heights)).T, 2, axis=1)
    weights = inverses * heights[:, None]
    from_below = list(inverses[1:] * links[:-1, None])
    from_above = list(inverses[:-1] * links[:-1, None])
    term = np.empty(inverses.shape[1])

    def sweep(rows: list[Array], factors: list[Array]) -> None:
        for before, row, factor in zip(rows, rows[1:], factors):
            row += np.multiply(before, factor, term)

    def solve(f: Array) -> Any:
        modes = fft.rfft(f)
        pairs = modes.view(float)
        pairs *= weights
        rows = list(pairs)
        sweep(rows, from_below)
        sweep(rows[::-1], from_above[::-1])
        pairs[:, 0] -= pairs[:, 0] @ heights
        return fft.irfft(modes, nx, overwrite_x=True)
    return solve


def timed(set_up: Callable[[], Solve], sources: Array) -> tuple[float, Any]:
    """Its seconds with the set-up, and its last answer."""
    start = perf_counter()
    solve = set_up()
    for f in sources:
        answer = solve(f)
    return perf_counter() - start, answer


def channel(sources: Array, method: str) -> dict[str, float | str]:
    """A unit square that is periodic in x, between Neumann walls with rows 31 times as thin."""
    _, ny, nx = sources.shape
    edges = (1 + np.tanh(np.linspace(-2.4, 2.4, ny + 1)) / np.tanh(2.4)) / 2
    heights = np.diff(edges)
    sources -= (sources.mean(axis=2) @ heights)[:, None, None]
    ring, wall = {"type": "periodic"}, {"type": "neumann"}
    sides = {"left": ring, "right": ring, "bottom": wall, "top": wall}
    seconds, result = timed(lambda: halolab.Solver(
        cells=(nx, ny), y_edges=edges, boundary=sides, method=method).solve, sources)
    pttrs, u_by_pttrs = timed(lambda: by_pttrs(nx, heights), sources)
    thomas, u_by_thomas = timed(lambda: by_thomas(nx, heights), sources)
    difference = abs(np.array([u_by_pttrs, u_by_thomas]) - result.u).max() / np.ptp(result.u)
    return {"halolab, s": seconds, "pttrs, s": pttrs, "Thomas, s": thomas,
            "scipy at its best, s": min(pttrs, thomas), "method": result.method,
            "difference": difference}


def system_of(k: Array) -> tuple[Any, Array]:
    """u is 1 on the left and 0 on the right, and nothing passes the other sides."""
    cells = len(k)
    east, north, walls = np.zeros((3, cells, cells))
    east[:, :-1] = 2 / (1 / k[:, 1:] + 1 / k[:, :-1])
    north[:-1] = 2 / (1 / k[1:] + 1 / k[:-1])
    walls[:, [0, -1]] = 2 * k[:, [0, -1]]
    upper = sparse.diags([east.ravel()[:-1], north.ravel()[:-cells]], [1, cells])
    links = (upper + upper.T).tocsr()
    matrix = (sparse.diags(links @ np.ones(k.size) + walls.ravel()) - links).tocsr()
    matrix.eliminate_zeros()
    walls[:, -1] = 0
    return matrix, walls.ravel()


def pyamg_seconds(hierarchy_of: Callable[[Any], Any], matrix: Any, b: Array,
                  answer: Array) -> float:
    """With only as many iterations as bring u within 1e-6, and without the matrix's assembly."""
    errors: list[float] = []
    hierarchy_of(matrix).solve(b, accel="cg", tol=1e-14, maxiter=100,
                               callback=lambda u: errors.append(abs(u - answer).max()))
    enough = [count for count, error in enumerate(errors, start=1) if error <= 1e-6]
    if not enough:
        return float("inf")
    start = perf_counter()
    hierarchy_of(matrix).solve(b, accel="cg", tol=1e-14, maxiter=enough[0])
    return perf_counter() - start


def medium(k: Array, method: str) -> dict[str, float | str]:
    sides: dict[str, dict[str, Any]] = {
        "left": {"value": 1}, "bottom": {"type": "neumann"}, "top": {"type": "neumann"}}
    start = perf_counter()
    result = halolab.solve(np.zeros_like(k), coefficient=k, boundary=sides, method=method)
    seconds = perf_counter() - start
    matrix, b = system_of(k)
    best = min(pyamg_seconds(each, matrix, b, result.u.ravel()) for each in HIERARCHIES)
    if not result.solved or best == float("inf"):
        sys.exit("halolab and pyamg do not agree")
    return {"halolab, s": seconds, "pyamg, s": best, "method": result.method}


if __name__ == "__main__":
    study, file, columns, rows, asked = sys.argv[1:]
    arrays = np.fromfile(file).reshape(-1, int(rows), int(columns))
    halolab.solve(np.ones((2, 2)))  # starts MPI, as the C++ loop does before its clock
    by_scipy(np.ones((1, 2, 2)), 0)  # loads what scipy loads lazily
    studies = {"sources": many_sources, "channel": channel, "medium": medium}
    print(json.dumps(studies[study](arrays[0] if study == "medium" else arrays, asked)))
