"""Pictures show the true cells of a graded grid, and a sphere as a map."""

import matplotlib
import numpy as np
import pytest
from numpy.testing import assert_allclose
from test_plot import picture_of
from test_plot_thin_features import assert_lines, rendered

pytestmark = pytest.mark.side_by_side

VIRIDIS = matplotlib.colormaps["viridis"]

GRADED = """
grid = { cells = [20, 12], x_edges = "3*s^3 - 1", y_edges = "10 + 2*s^2" }
equation.source = "x + y"
"""


def assert_cells_in_place(image, values, x_edges, y_edges):
    """Each pixel has the value of the cell under it, unless a cell's edge is within two pixels."""
    shown = image.get_array()
    pixels, cells = [], []
    for edges, count in zip((y_edges, x_edges), shown.shape):
        borders = (edges - edges[0]) / (edges[-1] - edges[0]) * count
        centres = np.arange(count) + 0.5
        (clear,) = np.nonzero(np.abs(np.subtract.outer(centres, borders)).min(axis=1) > 2)
        assert clear.size > count / 2
        pixels.append(clear)
        cells.append(np.digitize(centres[clear], borders) - 1)
    assert_allclose(shown[np.ix_(*pixels)], values[np.ix_(*cells)])


def test_cells_tiles_regions_and_the_mark_are_in_place(halolab, monkeypatch):
    case = GRADED + 'regions.bar.where = "x > 0 && x < 1 && y > 11 && y < 11.5"'
    report = halolab.report("run", halolab.write(case), ranks=2,
                            settings={"decomposition.x_cells": "[10, 10]"})
    field = picture_of(halolab, monkeypatch, "case.out.h5").axes[0]
    xs, ys, u, regions = (halolab.dataset("case.out.h5", name)
                          for name in ("x_edges", "y_edges", "u", "regions"))
    assert_cells_in_place(field.images[0], u, xs, ys)
    border, mark = field.lines
    assert_allclose(border.get_xdata(), 3 / 8 - 1)
    assert_allclose(mark.get_xydata(), [[report["residual"]["x"], report["residual"]["y"]]])
    rows, columns = np.nonzero(regions)
    corners = np.concatenate(field.collections[-1].get_segments())
    assert_allclose(corners.min(axis=0), [xs[columns.min()], ys[rows.min()]])
    assert_allclose(corners.max(axis=0), [xs[columns.max() + 1], ys[rows.max() + 1]])


def test_a_zoom_takes_the_cells_that_it_touches_and_faces_reach_to_centres(halolab, monkeypatch):
    halolab("run", halolab.write(GRADED), settings={"output.fields": '["flux"]'})
    flags = "--plain", "--field", "flux_x", "--zoom", "-0.6", "0", "0", "99"
    (field,) = picture_of(halolab, monkeypatch, "case.out.h5", *flags).axes
    ends = 3 * 0.5**3 - 1, 3 * 0.7**3 - 1
    assert_allclose(field.get_xlim(), ends)
    x, ys, flux = (halolab.dataset("case.out.h5", name) for name in ("x", "y_edges", "flux_x"))
    assert_cells_in_place(field.images[0], flux[:, 10:15], np.r_[ends[0], x[10:14], ends[1]], ys)


@pytest.mark.parametrize("cells", [600, 3000])
def test_a_thin_wall_beside_a_wide_cell_stays_thin(tmp_path, cells):
    edges = np.r_[0, 0.4 + 0.6 * np.linspace(0, 1, cells)**2]
    walls = [1, cells // 3, cells // 2, cells - 40]
    u = np.add.outer(np.linspace(0, 0.5, 40), edges[1:] / 2)
    u[:, walls] = 3
    _, pixels = rendered(tmp_path, u, x_edges=edges, y_edges=np.linspace(0, 1, 41))
    assert_lines(pixels, VIRIDIS(1.0)[:3], edges[walls] * cells - 0.5, cells)


@pytest.mark.parametrize("stored", ['["flux"]', '["u"]'])
def test_lines_are_straight_in_an_even_field(halolab, monkeypatch, stored):
    walls = {f"boundary.{side}.value": "x + 2*y" for side in ("left", "right", "bottom", "top")}
    halolab("run", halolab.write(GRADED),
            settings={**walls, "equation.source": 0, "output.fields": stored})
    field = picture_of(halolab, monkeypatch, "case.out.h5", "--lines").axes[0]
    steps = np.concatenate([np.diff(line, axis=0) for line in field.collections[-1].get_segments()])
    assert steps.sum() < -10
    assert_allclose(steps[:, 1], 2 * steps[:, 0], atol=1e-4)


@pytest.mark.parametrize("stored", ['["flux"]', '["u"]'])
def test_lines_on_a_sphere_follow_great_circles(halolab, monkeypatch, stored):
    """The flux of this harmonic leaves the point (0, 0) along them."""
    halolab("run", halolab.write('grid = { cells = [144, 72], geometry = "spherical" }'), settings={
        "equation.source": "cos(x*pi/180) * cos(y*pi/180)", "output.fields": stored})
    field = picture_of(halolab, monkeypatch, "case.out.h5", "--lines").axes[0]
    assert (field.get_xlabel(), field.get_ylabel()) == ("longitude (degrees)", "latitude (degrees)")
    assert all(tick % 30 == 0 for tick in [*field.get_xticks(), *field.get_yticks()])
    drawn = np.array(field.collections[-1].get_segments()) + [1.25, -88.75]  # the first centre
    longitude, latitude = np.radians(drawn).T
    bearing = np.arctan2(np.tan(latitude), np.abs(np.sin(longitude)))
    assert np.quantile(np.abs(bearing[1] - bearing[0]), 0.75) < 2e-3
