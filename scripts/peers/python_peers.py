"""halolab from Python, beside scipy.fft and pyamg. It prints its figures as JSON.

Usage: python_peers.py sources SOURCES.raw NX NY METHOD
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

Array = NDArray[Any]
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
    print(json.dumps(many_sources(arrays, asked) if study == "sources"
                     else medium(arrays[0], asked)))
