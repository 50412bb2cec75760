"""However the work is shared, `halolab run` writes the same bits."""

import numpy as np
import pytest

CASE = """
[grid]
cells = [37, 24]
x = [-1, 2]
[equation]
source = "sin(3*x)*exp(y) + x*y"
[boundary]
left = { type = "robin", alpha = 2, value = "y" }
right = { type = "neumann", value = "cos(y)" }
bottom.type = "periodic"
top.type = "periodic"
[solver]
initial = "x*y/7"
[output]
fields = ["residual", "flux"]
"""

SOLVERS = {
    "jacobi": {"solver.tolerance": 0, "solver.max_iterations": 45, "solver.check_every": 10},
    "sor": {"solver.tolerance": 1e-3},
    "multigrid": {},
    "direct": {"equation.coefficient": "x > 0.3 ? 50 : 1"},
    "cg": {"equation.coefficient": "x > 0.3 ? 50 : 1 + y"},
}

# Ranks, then [decomposition] or other keys.
LAYOUTS = [
    (2, {"tiles": "columns", "halo": 1, "distribute": "local", "exchange.packing": "datatype"}),
    (3, {"x_cells": [1, 30, 6], "halo": 5, "output.write": "gather"}),
    (4, {"tiles": "2x2", "halo": 7, "exchange.packing": "buffer"}),
    (6, {"tiles": [3, 2], "y_cells": [21, 3], "distribute": "local"}),
    (8, {"tiles": "rows", "halo": 2, "exchange.packing": "datatype"}),
]

DATASETS = ["u", "residual", "flux_x", "flux_y",
            "history/iteration", "history/residual", "history/i", "history/j"]


def bits(halolab, ranks, settings):
    report = halolab.report("run", halolab.write(CASE), ranks=ranks, settings=settings)
    found = {name: halolab.dataset("case.out.h5", name).tobytes() for name in DATASETS}
    return found | {key: report[key] for key in ("status", "iterations", "checksum", "outflow")}


@pytest.mark.parametrize("method", SOLVERS)
def test_same_bits(halolab, method):
    solver = {"solver.method": method, **SOLVERS[method]}
    expected = bits(halolab, 1, solver)
    # The solver's own tests try every layout for every method, without starting a job for each.
    for ranks, layout in LAYOUTS if method == "jacobi" else LAYOUTS[1:4:2]:
        keys = {key if "." in key else f"decomposition.{key}": layout[key] for key in layout}
        found = bits(halolab, ranks, {**solver, **keys})
        assert [name for name in expected if found[name] != expected[name]] == [], layout


def test_32x32_scatters_to_8x1_ranks_with_halo_2(halolab):
    path = halolab.write("""
        grid = { cells = [32, 32], x = [-0.5, 31.5], y = [-0.5, 31.5] }
        equation.source = "32*y + x"
        decomposition = { tiles = "8x1", halo = 2, distribute = "scatter" }
        output.fields = ["source"]
        solver = { initial = "32*y + x", tolerance = 0, max_iterations = 0, method = "jacobi" }""")
    report = halolab.report("run", path, ranks=8)
    assert (report["tiles"], report["halo"]) == ([8, 1], 2)
    for name in "u", "source":
        assert np.array_equal(halolab.dataset("case.out.h5", name), np.arange(1024).reshape(32, 32))
