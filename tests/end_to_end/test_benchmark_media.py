"""The fields of k that scripts/benchmark times are what their names say."""

import sys
from pathlib import Path

import numpy as np
import pytest
from scipy import ndimage

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts/python"))

from halolab_tools.benchmark.media import FIELDS, Medium  # noqa: E402

pytestmark = pytest.mark.side_by_side


@pytest.mark.parametrize("name", ["maze", "spiral"])
@pytest.mark.parametrize("cells", [160, 201])
def test_a_labyrinth_has_a_long_way_from_left_to_right_and_no_short_one(name, cells):
    is_open = FIELDS[name](cells, 1) > 0
    start = is_open & (np.arange(cells) == 0)

    def crosses_in(steps):
        return ndimage.binary_dilation(start, iterations=steps, mask=is_open)[:, -1].any()

    assert crosses_in(cells**2) and not crosses_in(3 * cells)


@pytest.mark.parametrize("name", [
    "two phases", "pores", "smooth log-normal", "rough log-normal", "random cells", "maze"])
def test_another_seed_gives_another_field(name, tmp_path):
    first, second = (np.fromfile(Medium(name, 64, seed).files_in(tmp_path)[1]) for seed in (1, 2))
    assert np.mean(first != second) > 0.02
