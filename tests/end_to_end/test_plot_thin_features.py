"""What is one cell thick reaches the pixels of a picture, however many cells a pixel covers."""

import h5py
import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from test_plot import compose, solution, solution_file

pytestmark = pytest.mark.side_by_side

WHITE = (1, 1, 1)


def rendered(path, u, field="u", **others):
    """The axes of a file with these fields, and their pixels with the bottom row first."""
    with h5py.File(path / "u.h5", "w") as file:
        file.attrs.update(halolab_version="any", format_version=1)
        file.update({"u": u, "history/i": [], **others})
    read = solution_file.read(path / "u.h5", field)
    figure = compose(solution.panels([read], solution.Style(convergence=False)))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    left, bottom, right, top = np.round(figure.axes[0].bbox.extents).astype(int)
    return figure.axes[0], np.asarray(canvas.buffer_rgba())[::-1][bottom:top, left:right, :3] / 255


def slope(rows, columns):
    return np.add.outer(np.linspace(0, 0.5, rows), np.linspace(0, 0.5, columns))


def assert_lines(pixels, colour, walls, cells):
    """Across a picture, the colour is at each of these columns of cells, and nowhere else."""
    places = (np.array(walls) + 0.5) / cells * pixels.shape[1]
    for band in pixels[20:40], pixels[-40:-20]:  # a contour may cross the wall in some rows
        (found,) = np.nonzero((np.abs(band - colour).max(axis=2) < 0.02).mean(axis=0) > 0.5)
        distances = np.abs(np.subtract.outer(found + 0.5, places))
        assert found.size and distances.min(axis=0).max() < 2 and distances.min(axis=1).max() < 2


def walls_in(cells):
    """Uneven steps, so that the walls fall on every place within a block."""
    return [cells // 25 * n + n * n % 7 for n in range(1, 24)]


# With more cells than the blocks that are read, and with fewer.
@pytest.mark.parametrize("cells, upright", [(2500, True), (700, False)])
@pytest.mark.parametrize("value, colour", [
    (3, matplotlib.colormaps["viridis"](1.0)[:3]), (-3, matplotlib.colormaps["viridis"](0.0)[:3]),
    (np.nan, WHITE), (np.inf, matplotlib.colors.to_rgb(solution.OFF_BAR))],
    ids=["high", "low", "hole", "overflow"])
def test_every_wall_is_drawn(tmp_path, monkeypatch, cells, upright, value, colour):
    monkeypatch.setattr(solution.overlays, "holes", lambda *_: None)  # outlines cover the white
    u = slope(40, cells)
    u[:, walls_in(cells)] = value
    _, pixels = rendered(tmp_path, u if upright else u.T)
    assert_lines(pixels if upright else pixels.swapaxes(0, 1), colour, walls_in(cells), cells)


def test_a_slanting_channel_through_holes_and_a_lone_cell_are_drawn(tmp_path):
    u = np.where(np.eye(1500), 0.0, np.nan)
    u[1200, 300] = 1
    axes, _ = rendered(tmp_path, u)
    values, holes = (image.get_array() for image in axes.images)
    assert (holes[1:-1, :, 3] == 0).any(axis=1).all()
    assert (holes[..., 3] == 0)[values.filled(0) == 1].tolist() == [True]


def test_a_wall_in_another_field_and_a_gap_between_regions_are_drawn(tmp_path):
    k, regions = np.ones((40, 2500)), np.ones((40, 2500), int)
    k[:, 1001], regions[:, 2002] = 1e-3, 0
    axes, pixels = rendered(tmp_path, slope(40, 2500), "k", k=k, regions=regions,
                            region_names=["plate"])
    assert_lines(pixels, matplotlib.colormaps["viridis"](0.0)[:3], [1001], 2500)
    xs = np.concatenate(axes.collections[-1].get_segments())[:, 0]
    upright = [x for x in np.unique(xs) if 0 < x < 2500 and (xs == x).sum() > 40]
    np.testing.assert_allclose(upright, [2002, 2003], atol=3)


@pytest.mark.parametrize("share", [0.02, 0.1, 0.5])
def test_scattered_holes_do_not_whiten_the_picture(tmp_path, share):
    is_hole = np.random.default_rng(1).random((1500, 1500)) < share
    axes, _ = rendered(tmp_path, np.where(is_hole, np.nan, 1.0))
    assert axes.images[1].get_array()[..., 3].mean() == pytest.approx(share, abs=0.1)
