"""The output as other programs read it, on a grid with unequal sizes, spacings and origins."""

import json
import os
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

pytestmark = pytest.mark.side_by_side

# The scheme is exact for a plane.
PLANE = """
[grid]
cells = [12, 7]
x = [-1, 2]
y = [10, 13.5]
[equation]
coefficient = 5
exact = "2*x - 3*y"
[boundary]
left = { type = "dirichlet", value = "2*x - 3*y" }
right = { type = "dirichlet", value = "2*x - 3*y" }
bottom = { type = "dirichlet", value = "2*x - 3*y" }
top = { type = "dirichlet", value = "2*x - 3*y" }
[solver]
tolerance = 1e-13
[output]
fields = ["u", "source", "coefficient", "residual", "error", "flux"]
"""
X_EDGES, Y_EDGES = np.linspace(-1, 2, 13), np.linspace(10, 13.5, 8)
X, Y = X_EDGES[:-1] + 0.125, Y_EDGES[:-1] + 0.25


def plane(x, y):
    return 2 * x - 3 * y


def solve_plane(halolab, name="case.toml", **options):
    report = halolab.report("run", halolab.write(PLANE, name), **options)
    return report, halolab.folder / report["output"]


@pytest.mark.parametrize("ranks, write", [(1, "parallel"), (2, "parallel"), (4, "parallel"),
                                          (4, "gather")])
def test_h5py_reads_every_part(halolab, ranks, write):
    tiles = {1: "1x1", 2: "2x1", 4: "2x2"}[ranks]
    report, path = solve_plane(halolab, ranks=ranks, env={"H5_COLL_API_SANITY_CHECK": "1"},
                               settings={"output.write": write, "decomposition.tiles": tiles})
    with h5py.File(path) as file:
        expected = {
            "u": plane(*np.meshgrid(X, Y)), "source": np.zeros((7, 12)),
            "coefficient": np.full((7, 12), 5), "residual": np.zeros((7, 12)),
            "error": np.zeros((7, 12)), "flux_x": np.full((7, 13), -10),
            "flux_y": np.full((8, 12), 15), "x": X, "y": Y, "x_edges": X_EDGES, "y_edges": Y_EDGES}
        assert set(file) == {*expected, "history", "tiles"}
        for name, values in expected.items():
            assert (file[name].dtype, file[name].shape) == (np.float64, values.shape)
            assert_allclose(file[name], values, atol=1e-7, err_msg=name)
        assert file["tiles"][:].tolist() == {
            1: [[0, 0, 12, 7]], 2: [[0, 0, 6, 7], [6, 0, 6, 7]],
            4: [[0, 0, 6, 4], [6, 0, 6, 4], [0, 4, 6, 3], [6, 4, 6, 3]]}[ranks]
        last = {name: column[-1] for name, column in file["history"].items()}
        assert last == {"iteration": report["iterations"], "residual": report["residual"]["max"],
                        "i": report["residual"]["i"], "j": report["residual"]["j"]}
        assert file.attrs["format_version"] == 2
        assert file.attrs["status"] == report["status"]
        assert file.attrs["iterations"] == report["iterations"]
        assert file.attrs["halolab_version"] in halolab("--version").out
        assert "[grid]" in file.attrs["input"]


def test_fluxes_balance_the_source_across_periodic_sides(halolab):
    case = halolab.write("""
        grid = { cells = [12, 7], x = [-1, 2], y = [10, 13.5] }
        equation.source = "sin(2*pi*x/3 + 1) * cos(2*pi*y/3.5)"
        solver.tolerance = 1e-12
        output.fields = ["source", "flux"]
        [boundary]
        """ + "".join(f'{side}.type = "periodic"\n' for side in ["left", "right", "bottom", "top"]))
    halolab("run", case, ranks=2)
    with h5py.File(halolab.folder / "case.out.h5") as file:
        flux_x, flux_y, source = file["flux_x"][:], file["flux_y"][:], file["source"][:]
    assert_array_equal(flux_x[:, 0], flux_x[:, -1])
    assert_array_equal(flux_y[0], flux_y[-1])
    assert_allclose(np.diff(flux_x, axis=1) / 0.25 + np.diff(flux_y, axis=0) / 0.5, source,
                    atol=1e-9)


def test_xarray_finds_the_axes(halolab):
    xarray = pytest.importorskip("xarray")
    _, path = solve_plane(halolab, ranks=2)
    with xarray.open_dataset(path, engine="netcdf4") as data:
        assert data.u.dims == ("y", "x")
        assert data.flux_x.dims == ("y", "x_edges")
        assert data.flux_y.dims == ("y_edges", "x")
        assert float(data.u.sel(x=1.375, y=10.75)) == pytest.approx(plane(1.375, 10.75))
    with xarray.open_dataset(path, engine="netcdf4", group="history") as history:
        assert history.residual.dims == ("iteration",)


def read_with_vtk(path):
    python = os.environ.get("HALOLAB_VTK_PYTHON")
    if not python:
        pytest.skip("set HALOLAB_VTK_PYTHON to a Python that has VTK")
    reader = Path(__file__).with_name("read_with_vtk.py")
    return json.loads(subprocess.run([python, reader, path], check=True, stdout=subprocess.PIPE,
                                     timeout=60).stdout)


@pytest.mark.parametrize("stem", ["case", " <a> & 'é' \"b\"", "at 12:30"])
def test_vtk_puts_every_value_in_its_place(halolab, stem):
    _, path = solve_plane(halolab, f"{stem}.toml", ranks=2)
    found = read_with_vtk(path.with_suffix(".xdmf"))
    left, right, bottom, top, _, _ = np.transpose(found["bounds"])
    assert set(found["fields"]) == {"u", "source", "coefficient", "residual", "error", "flux"}
    assert (len(left), left.min(), right.max(), bottom.min(), top.max()) == (84, -1, 2, 10, 13.5)
    u = np.ravel(found["fields"]["u"])
    assert_allclose(u, plane((left + right) / 2, (bottom + top) / 2), atol=1e-7)


def test_vtk_finds_the_flux_as_a_vector_in_each_cell(halolab):
    halolab("run", halolab.write('grid.cells = [7, 5]\nequation.source = "exp(x + 2*y)"\n'
                                 'output.fields = ["flux"]'))
    found = read_with_vtk(halolab.folder / "case.out.xdmf")
    along_x, along_y = (halolab.dataset("case.out.h5", name) for name in ("flux_x", "flux_y"))
    expected = [along_x[:, 1:] + along_x[:, :-1], along_y[1:] + along_y[:-1], np.zeros((5, 7))]
    assert_allclose(found["fields"]["flux"], np.stack(expected, axis=2).reshape(-1, 3) / 2)


@pytest.mark.parametrize("mode", ["r", "r+"])
def test_an_output_held_open_does_not_break_the_next_run(halolab, mode):
    _, path = solve_plane(halolab)
    with h5py.File(path, mode) as held:
        solve_plane(halolab, ranks=2, settings={"grid.cells": "[6, 5]"})
        assert_allclose(held["u"], plane(*np.meshgrid(X, Y)), atol=1e-7)
    with h5py.File(path) as file:
        assert file["u"].shape == (5, 6)


@pytest.mark.parametrize("stored", [{"dtype": bool}, {"dtype": "float16"}, {"dtype": ">i2"},
                                    {"dtype": "float32", "compression": "gzip"}])
def test_data_is_read_as_numpy_saves_it_even_while_open(halolab, stored):
    values = np.random.default_rng(1).integers(0, 2, (7, 12)).astype(stored["dtype"])
    with h5py.File(halolab.folder / "rho.h5", "w") as data:
        data.create_dataset("rho", data=values, **stored)
        data.flush()
        _, path = solve_plane(halolab, settings={
            "equation.source": '{ file = "rho.h5", dataset = "/rho" }'})
    with h5py.File(path) as file:
        assert_array_equal(file["source"], values)


def test_a_compression_that_only_h5py_has_is_named(halolab):
    with h5py.File(halolab.folder / "rho.h5", "w") as data:
        data.create_dataset("rho", data=np.zeros((7, 12)), compression="lzf")
    source = {"equation.source": '{ file = "rho.h5", dataset = "/rho" }'}
    assert 'compressed with "lzf"' in halolab.refused("run", halolab.write(PLANE), settings=source)


@pytest.mark.parametrize("held_at, k_inside", [("faces", 0), ("centres", 5)])
def test_the_coefficient_shows_the_k_that_a_region_keeps(halolab, held_at, k_inside):
    region = f'{{ where = "abs(x - 0.5) < 0.5", value = 1, held_at = "{held_at}" }}'
    _, path = solve_plane(halolab, settings={"regions.well": region})
    expected = np.where(abs(X - 0.5) < 0.5, k_inside, 5)
    assert_array_equal(halolab.dataset(path, "coefficient"), np.tile(expected, (7, 1)))
