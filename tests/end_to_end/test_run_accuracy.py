"""`halolab run` against answers that are known without it."""

import h5py
import numpy as np
import pytest

pytestmark = pytest.mark.side_by_side

# u = exp(x) cos(2y) + xy on [0.5, 2] x [-1, 0], with its derivatives.
U = "exp(x)*cos(2*y) + x*y"
UX = "(exp(x)*cos(2*y) + y)"
UY = "(-2*exp(x)*sin(2*y) + x)"
LAPLACIAN = "(-3*exp(x)*cos(2*y))"
OUTWARD = {"left": f"-{UX}", "right": UX, "bottom": f"-{UY}", "top": UY}


def manufactured(types, k="2", kx="0", ky="0"):
    sides = ""
    for (side, slope), kind in zip(OUTWARD.items(), types.split()):
        flux = f"({k})*({slope})"
        value = {"dirichlet": U, "neumann": flux, "robin": f"{flux} + 3*({U})"}[kind]
        alpha = ", alpha = 3" if kind == "robin" else ""
        sides += f'{side} = {{ type = "{kind}", value = "{value}"{alpha} }}\n'
    return f"""
        [grid]
        x = [0.5, 2]
        y = [-1, 0]
        [equation]
        source = "-({k})*{LAPLACIAN} - ({kx})*{UX} - ({ky})*{UY}"
        coefficient = "{k}"
        exact = "{U}"
        [boundary]
        {sides}"""


def waves(left_and_right, kind):
    """cos(2 pi y) has no slope at y = 0 and 1, and the phase keeps x from being symmetric."""
    return f"""
        [equation]
        source = "8*pi^2*{left_and_right}*cos(2*pi*y)"
        exact = "{left_and_right}*cos(2*pi*y)"
        [boundary]
        left.type = "{kind}"
        right.type = "{kind}"
        bottom.type = "neumann"
        top.type = "neumann"
        """


CASES = {
    "dirichlet": manufactured("dirichlet dirichlet dirichlet dirichlet"),
    "neumann": manufactured("neumann dirichlet neumann neumann"),
    "robin": manufactured("robin robin robin robin"),
    "varying k": manufactured("dirichlet robin neumann dirichlet", "1 + x^2 + y/2", "2*x", "0.5"),
    "periodic": waves("sin(2*pi*x + 1)", "periodic"),
    "singular": waves("cos(2*pi*x)", "neumann"),
}


@pytest.mark.parametrize("case, method", [
    *((case, "cg" if case == "varying k" else "multigrid") for case in CASES),
    *((case, "direct") for case in ("neumann", "periodic", "singular"))])
def test_second_order_and_balanced_outflows(halolab, case, method):
    path = halolab.write(CASES[case])
    settings = {"solver.method": method, "solver.tolerance": 1e-11, "output.fields": '["source"]'}
    coarse = halolab.report("run", path, settings={**settings, "grid.cells": [24, 20]})
    fine = halolab.report("run", path, ranks=2, settings={**settings, "grid.cells": [48, 40]})
    for norm in "max", "rms":
        assert np.log2(coarse["error"][norm] / fine["error"][norm]) == pytest.approx(2, abs=0.15)

    with h5py.File(halolab.folder / "case.out.h5") as file:
        area = np.ptp(file["x_edges"][:]) * np.ptp(file["y_edges"][:])
        produced = file["source"][:].mean() * area
    assert sum(fine["outflow"].values()) == pytest.approx(produced, abs=1e-8)


@pytest.mark.parametrize("method", ["multigrid", "direct"])
def test_warm_walls_do_not_hide_the_source(halolab, method):
    path = halolab.write(f'grid.cells = [64, 48]\nequation.source = 1\nsolver.method = "{method}"')
    warm = {f"boundary.{side}.value": 300 for side in OUTWARD}
    halolab("run", path, settings={"output.file": "cold.h5"})
    halolab("run", path, settings={"output.file": "warm.h5", "solver.initial": 300, **warm})
    cold = halolab.dataset("cold.h5", "u")
    assert cold.max() == pytest.approx(0.07367, rel=2e-3)  # the series for a square
    assert np.abs(halolab.dataset("warm.h5", "u") - 300 - cold).max() < 1e-8


def test_fields_and_walls_from_files_match_their_expressions(halolab):
    x, y = np.meshgrid(np.arange(12) + 0.5, np.arange(7) + 0.5)
    grid = "[grid]\ncells = [12, 7]\nx = [0, 12]\ny = [0, 7]\n"
    path = halolab.write(grid, "cases/case.toml")
    data = {
        "equation.source": ("2*x - 4*y", (2 * x - 4 * y).astype(">i2")),
        "equation.coefficient": ("1 + x*y", (1 + x * y).astype("f4")),
        "solver.initial": ("x", x),
        "boundary.right.value": ("x + y^2", 12 + y[:, 0] ** 2),
        "boundary.bottom.value": ("x^2 + y", x[0] ** 2),
    }
    with h5py.File(path.with_name("data.h5"), "w") as file:
        for key, (_, values) in data.items():
            file[key] = values
    expected = halolab.report("run", path, settings={key: data[key][0] for key in data})
    stored = {key: f'{{ file = "data.h5", dataset = "/{key}" }}' for key in data}
    for distribute in "scatter", "local":
        settings = {**stored, "decomposition.distribute": distribute}
        found = halolab.report("run", path, ranks=4, settings=settings)
        assert found["checksum"] == expected["checksum"]

    # The input kept in the output finds the same data from another folder.
    with h5py.File(halolab.folder / "case.out.h5") as file:
        again = halolab.write(file.attrs["input"], "elsewhere/again.toml")
    assert halolab.report("run", again)["checksum"] == expected["checksum"]


@pytest.mark.parametrize("method", ["multigrid", "direct"])
def test_an_unbalanced_singular_problem_is_solved_with_a_warning(halolab, method):
    path = halolab.write(CASES["singular"])
    settings = {"grid.cells": [16, 16], "boundary.left.value": 2, "solver.method": method}
    result = halolab("run", path, "--json", "-", settings=settings)
    assert "mean excess of 2 was removed" in result.err
    assert result.report["mean_removed"] == pytest.approx(2)
    assert abs(halolab.dataset("case.out.h5", "u").mean()) < 1e-14
