"""Every example in inputs/ against its known answer."""

import shutil
import subprocess
import sys

import numpy as np
import pytest

pytestmark = pytest.mark.side_by_side


def solve(halolab, name, **settings):
    return halolab.report("run", halolab.inputs / f"{name}.toml", ranks=2, settings=settings)


def solve_with_data(halolab, name):
    for file in f"{name}.toml", f"{name}_data.py":
        shutil.copy(halolab.inputs / file, halolab.folder)
    subprocess.run([sys.executable, halolab.folder / f"{name}_data.py"], check=True, timeout=60)
    return halolab.report("run", f"{name}.toml", ranks=2)


def test_every_example_has_a_test(halolab):
    examples = {path.stem for path in halolab.inputs.glob("*.toml")}
    tested = {name.removeprefix("test_") for name in globals()}
    assert examples - tested <= {"deadlock", "own_pattern"}  # which the exchange's tests run


@pytest.mark.parametrize("settings, method", [
    ({}, "direct"), ({"solver.method": "multigrid"}, "multigrid")])
def test_benchmark(halolab, settings, method):
    report = solve(halolab, "benchmark", **settings, **{"output.file": ""})
    assert report["method"] == method
    assert (report["status"], report["cells"]) == ("converged", [1024, 1024])
    assert report["error"]["max"] == pytest.approx(2.975e-07, abs=5e-11)  # as hypre and FFTW find
    assert not list(halolab.folder.iterdir())


def test_ocean(halolab):
    report = solve(halolab, "ocean", **{"workload.steps": 2})
    assert report["status"] == "completed"
    assert report["active_cells"] / (720 * 360) == pytest.approx(2 / 3, abs=0.02)


def test_charges(halolab):
    report = solve(halolab, "charges")
    assert report["method"] == "multigrid"  # the README shows its convergence
    assert sum(report["outflow"].values()) == pytest.approx(0.5, abs=1e-6)

    waves = np.pi * np.arange(1, 100)
    squares = np.add.outer(waves**2, waves**2)
    modes = sum(4 * charge * np.outer(np.sin(waves * y), np.sin(waves * x))
                for charge, x, y in [(1.0, 0.35, 0.40), (-0.5, 0.65, 0.60)])
    sines = np.sin(np.outer(halolab.dataset("charges.out.h5", "x"), waves))
    series = sines @ (modes * np.exp(-0.03**2 * squares / 2) / squares) @ sines.T
    assert np.abs(halolab.dataset("charges.out.h5", "u") - series).max() < 5e-4 * series.max()


def test_cooled_plate(halolab):
    report = solve(halolab, "cooled_plate")
    assert report["error"]["max"] < 1e-3
    watts = 15 * 100 * np.sin(np.pi / 4) * np.tanh(np.pi)
    assert report["outflow"] == pytest.approx(
        {"left": -watts, "right": 0, "bottom": 0, "top": watts}, rel=1e-4)


def test_layered_rock(halolab):
    assert solve(halolab, "layered_rock")["error"]["max"] < 1e-3
    darcy = 1e5 / (20 / 1e-9 + 20 / 1e-12 + 20 / 1e-10)
    assert np.allclose(halolab.dataset("layered_rock.out.h5", "flux_y"), darcy, rtol=1e-6, atol=0)


def test_self_gravity(halolab):
    report = solve(halolab, "self_gravity")
    assert report["error"]["max"] < 4e-4
    assert report["mean_removed"] == pytest.approx(-4 * np.pi)


def test_projection(halolab):
    assert solve_with_data(halolab, "projection")["error"]["max"] < 1e-8

    def divergence(flux_weight):
        vx, vy = (halolab.dataset("projection_data.h5", f"velocity_{axis}")
                  + flux_weight * halolab.dataset("projection.out.h5", f"flux_{axis}")
                  for axis in "xy")
        return np.abs(np.diff(vx, axis=1) + np.diff(vy, axis=0)).max()

    assert divergence(1) < 1e-8 * divergence(0)


def test_disc(halolab):
    report = solve(halolab, "disc")
    u, k = (halolab.dataset("disc.out.h5", name) for name in ("u", "coefficient"))
    assert np.mean(k == 1000) == pytest.approx(np.pi * 0.23**2, rel=2e-3)
    assert np.ptp(u[k == 1000]) < 2e-3 * u.max()

    # The discrete equations, written out afresh. Beyond a wall at 0, u is its own negative.
    residual = np.ones_like(u)
    for turn in np.array, np.transpose:
        ks = np.pad(turn(k), ((1, 1), (0, 0)), mode="edge")
        us = np.vstack([-turn(u)[0], turn(u), -turn(u)[-1]])
        flux = 2 / (1 / ks[1:] + 1 / ks[:-1]) * np.diff(us, axis=0) * 256
        residual += turn(np.diff(flux, axis=0)) * 256
    assert np.abs(residual).max() == pytest.approx(report["residual"]["max"], abs=1e-8)
    assert report["residual"]["max"] <= 1e-5


def test_microstrip(halolab):
    ratio, board = 2, 4.4
    a = (1 + np.log((ratio**4 + (ratio / 52)**2) / (ratio**4 + 0.432)) / 49
         + np.log(1 + (ratio / 18.1)**3) / 18.7)
    b = 0.564 * ((board - 0.9) / (board + 3))**0.053
    effective = (board + 1) / 2 + (board - 1) / 2 * (1 + 10 / ratio)**(-a * b)
    shape = 6 + (2 * np.pi - 6) * np.exp(-(30.666 / ratio)**0.7528)
    thin = 2 * np.pi * 8.8541878e-12 * effective / np.log(shape / ratio + np.hypot(1, 2 / ratio))
    assert thin == pytest.approx(125.3e-12, abs=0.05e-12)
    assert -solve(halolab, "microstrip")["flows"]["strip"] / thin == pytest.approx(1, abs=0.01)


def test_sheet_pile(halolab):
    flows = solve(halolab, "sheet_pile")["flows"]
    assert 0.98 < flows["downstream"] / 2.5e-4 < 1
    assert flows["upstream"] == pytest.approx(-flows["downstream"], rel=1e-6)


def bessel(order, x):
    angles = (np.arange(4000) + 0.5) * np.pi / 4000
    return np.cos(order * angles - np.multiply.outer(x, np.sin(angles))).mean(axis=-1)


def test_heat_sink(halolab):
    assert solve(halolab, "heat_sink")["flows"]["chip"] == pytest.approx(-50)
    radius, thickness, chip, k, film = 0.025, 0.005, 0.005, 390, 2000
    zeros = np.pi * (np.arange(1, 600) + 0.25)  # of J1
    for _ in range(4):
        zeros -= bessel(1, zeros) / (bessel(0, zeros) - bessel(1, zeros) / zeros)
    waves = zeros / radius
    modes = 2 * 50 * bessel(1, waves * chip) / (np.pi * chip * k * (zeros * bessel(0, zeros))**2)

    def on_axis(z):
        ratio = (k * waves - film) / (k * waves + film)
        echo = ratio * np.exp(-2 * waves * thickness)
        decay = (np.exp(-waves * z) + ratio * np.exp(waves * (z - 2 * thickness))) / (1 - echo)
        return 20 + 50 / (np.pi * radius**2) * (1 / film + (thickness - z) / k) + modes @ decay

    assert on_axis(0) == pytest.approx(41.0, abs=0.05)
    u, z = (halolab.dataset("heat_sink.out.h5", name) for name in "uy")
    assert np.abs(u[:, 0] - [on_axis(each) for each in z]).max() < 0.005


def test_screened_charge(halolab):
    assert solve(halolab, "screened_charge")["reaction_total"] == pytest.approx(1, abs=1e-4)
    u, x, y = (halolab.dataset("screened_charge.out.h5", name) for name in "uxy")
    r = np.hypot.outer(y, x)
    away = (0.1 < r) & (r < 0.7)
    assert np.abs(u / (np.exp(-r / 0.08) / (4 * np.pi * r)) - 1)[away].max() < 2e-3


def test_pumped_well(halolab):
    assert solve(halolab, "pumped_well")["flows"]["reach"] == pytest.approx(-0.01, rel=1e-4)
    u, x, y = (halolab.dataset("pumped_well.out.h5", name) for name in "uxy")
    near, far = np.hypot.outer(y, x - 100), np.hypot.outer(y, x + 100)
    assert np.abs(u - 0.02 / (2 * np.pi * 5e-3) * np.log(near / far))[near > 20].max() < 2e-4


def test_isolated_charge(halolab):
    report = solve(halolab, "isolated_charge")
    assert report["error"]["max"] < 3e-4 / (2 * np.pi**1.5)
    assert sum(report["outflow"].values()) == pytest.approx(1, abs=1e-3)
    u, x, y = (halolab.dataset("isolated_charge.out.h5", name) for name in "uxy")
    r = np.hypot.outer(y, x)
    assert np.abs(4 * np.pi * r * u - 1)[(4 < r) & (r < 50)].max() < 5e-3


def test_streamfunction(halolab):
    report = solve_with_data(halolab, "streamfunction")
    assert report["warnings"] == []
    psi, land = (halolab.dataset("streamfunction_data.nc", name)[::-1] for name in ("psi", "lsm"))
    u, eastward = (halolab.dataset("streamfunction.out.h5", name) for name in ("u", "flux_y"))
    assert 0.1 < land.mean() < 0.4 and not u[land == 1].any()
    assert np.abs(u - psi).max() < 5e-3 * np.ptp(psi)
    known = -np.diff(psi[1:-1], axis=0) / (6.371e6 * np.radians(1))
    assert np.abs(eastward[2:-2] - known).max() < 0.05 * np.abs(known).max()
