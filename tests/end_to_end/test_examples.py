"""Every example in inputs/ against its known answer."""

import shutil
import subprocess
import sys

import numpy as np
import pytest


def solve(halolab, name, **settings):
    return halolab.report("run", halolab.inputs / f"{name}.toml", ranks=2, settings=settings)


def test_every_example_has_a_test(halolab):
    examples = {path.stem for path in halolab.inputs.glob("*.toml")}
    tested = {name.removeprefix("test_") for name in globals()}
    assert examples - tested <= {"deadlock"}  # which the tests of the exchange run


def test_benchmark(halolab):
    report = solve(halolab, "benchmark", **{"output.file": ""})
    assert (report["status"], report["cells"]) == ("converged", [1024, 1024])
    assert report["error"]["max"] == pytest.approx(2.975e-07, abs=5e-11)  # as hypre and FFTW find
    assert not list(halolab.folder.iterdir())


def test_charges(halolab):
    report = solve(halolab, "charges")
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
    for name in "projection.toml", "projection_data.py":
        shutil.copy(halolab.inputs / name, halolab.folder)
    subprocess.run([sys.executable, halolab.folder / "projection_data.py"], check=True, timeout=60)
    assert halolab.report("run", "projection.toml", ranks=2)["error"]["max"] < 1e-8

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
