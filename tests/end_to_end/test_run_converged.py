"""What `halolab run` calls converged is right, on problems where a small residual misleads."""

import re

import h5py
import numpy as np
import pytest

pytestmark = pytest.mark.side_by_side


def layers(cells, length, k, left, right):
    """Flow from left to right, between sealed sides."""
    return f"""
        grid = {{ cells = {cells}, x = [0, {length}] }}
        equation.coefficient = "{k}"
        solver.method = "cg"
        [boundary]
        left.value = {left}
        right.value = {right}
        bottom.type = "neumann"
        top.type = "neumann"
        """


# Each with its drop over its resistances in series.
SERIES = {
    "clay": (layers([120, 50], 60, "abs(x - 30) < 10 ? 1e-10 : 1e-2", 103, 100),
             3 / (20 / 1e-10 + 40 / 1e-2)),
    "barriers": (layers([100, 100], 1, "abs(abs(x - 0.5) - 0.25) < 0.05 ? 1e-8 : 1", 1, 0),
                 1 / (0.2 / 1e-8 + 0.8)),
    "datum": (layers([1024, 1024], 1, 1, 101326, 101325), 1),
}


@pytest.mark.parametrize("case, method", [
    ("clay", "cg"), ("barriers", "cg"), ("datum", "multigrid"),
    *((case, "direct") for case in SERIES)])
def test_resistances_in_series_from_any_guess(halolab, case, method):
    text, flow = SERIES[case]
    left, right = map(float, re.findall(r"value = (\d+)", text))
    iterations = []
    for guess in 0, right:
        result = halolab("run", halolab.write(text), "--json", "-", ranks=2,
                         settings={"solver.method": method, "solver.initial": guess})
        report = result.report
        assert (report["status"], result.err) == ("converged", "")
        assert max(report["accuracy"].values()) <= 1e-6
        assert report["outflow"] == pytest.approx(
            {"left": -flow, "right": flow, "bottom": 0, "top": 0}, rel=0, abs=2e-6 * flow)
        u = halolab.dataset("case.out.h5", "u")
        assert np.abs(u + u[:, ::-1] - left - right).max() < 2e-6 * (left - right)  # by symmetry
        iterations.append(report["iterations"])
    assert max(iterations) <= 1.25 * min(iterations) + 1


def test_a_point_source_on_stretched_cells(halolab):
    nx, ny, dx, dy = 24, 30, 1.0, 1e4
    k = 10 ** np.random.default_rng(1).uniform(-4, 0, (ny, nx))
    f = np.zeros((ny, nx))
    f[11, 3] = 1 / (dx * dy)
    with h5py.File(halolab.folder / "data.h5", "w") as file:
        file["k"], file["f"] = k, f
    report = halolab.report("run", halolab.write(f"""
        grid = {{ cells = [{nx}, {ny}], x = [0, {nx * dx}], y = [0, {ny * dy}] }}
        equation.source = {{ file = "data.h5", dataset = "/f" }}
        equation.coefficient = {{ file = "data.h5", dataset = "/k" }}
        [boundary]
        left.type = "neumann"
        bottom.type = "neumann"
        top.type = "neumann"
        """))

    cell = np.arange(nx * ny).reshape(ny, nx)
    matrix = np.zeros((nx * ny, nx * ny))
    for near, far, h in (cell[:, :-1], cell[:, 1:], dx), (cell[:-1], cell[1:], dy):
        matrix[near, far] = matrix[far, near] = -2 / (1 / k.flat[near] + 1 / k.flat[far]) / h**2
    matrix -= np.diag(matrix.sum(axis=1))
    matrix[cell[:, -1], cell[:, -1]] += 2 * k[:, -1] / dx**2
    exact = np.linalg.solve(matrix, f.ravel()).reshape(ny, nx)
    error = np.abs(halolab.dataset("case.out.h5", "u") - exact).max() / np.ptp(exact)
    assert error <= report["accuracy"]["u"] + 1e-10 < 1.001e-6
    assert report["source_total"] == pytest.approx(1)
    assert report["outflow"]["right"] == pytest.approx(1, abs=2e-6)


@pytest.mark.parametrize("method", ["cg", "direct"])
def test_the_summary_gives_the_accuracy_and_a_warning_comes_only_when_deserved(halolab, method):
    def run(datum, **settings):
        return halolab("run", halolab.write(layers([40, 8], 1, "1 + x", datum + 1, datum)),
                       ranks=2, settings={"equation.source": 0.25, "solver.method": method,
                                          **settings})

    fine = run(1e9, **{"solver.tolerance": 1e-30})
    assert fine.err == ""
    assert re.search(r"accuracy +u within \S+e-07 of its range, the outflows within", fine.out)
    assert re.search(r"source +0.25 in all", fine.out)
    # Doubles near 1e14 are 1/64 apart.
    spoilt = run(1e14).err
    assert spoilt.count("warning") == 1 and re.search(r"u within \S+e-02 of its range", spoilt)


def test_an_accuracy_that_is_unknown_is_null(halolab):
    report = halolab.report("run", halolab.write(SERIES["clay"][0]), code=3,
                            settings={"solver.max_iterations": 1})
    assert report["accuracy"] == {"u": None, "flow": None}


def test_a_refined_solve_restarts_with_the_same_bits(halolab):
    path = halolab.write(SERIES["clay"][0])
    whole = halolab.report("run", path)
    halolab("run", path, code=3, settings={"solver.max_iterations": whole["iterations"] - 1})
    with h5py.File(halolab.folder / "case.out.checkpoint.h5") as file:
        assert "base" in file
        assert np.array_equal(file["u"], halolab.dataset("case.out.h5", "u"))
    resumed = halolab.report("run", path, "--restart", ranks=3)
    for key in "iterations", "checksum", "accuracy", "outflow":
        assert resumed[key] == whole[key]
