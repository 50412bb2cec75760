"""How halolab-sweep reads the values on its command line."""

import itertools
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts/python"))

from halolab_tools.sweep.points import explicit_shape, split_values, tile_shape  # noqa: E402

pytestmark = pytest.mark.side_by_side

VALUES = ["1e-3", "cg", "max(x, min(y, 1))", "it's.h5", "[8, 6]", "[n, n]", '"a,b"', "'(,'",
          r'"a\",b"', '{ file = "},.h5", select = { 0 = 1 } }', '"""a",b"""', ""]


def test_values_of_any_kinds_are_split_where_they_were_joined():
    for values in itertools.product(VALUES, repeat=3):
        assert split_values(", ".join(values)) == list(values)


@pytest.mark.parametrize("tiles, shape", [
    ("4x2", (4, 2)), ('" 4 X 2"', (4, 2)), ("'4x2'", (4, 2)), ("[4, 2]", (4, 2)),
    ("[1_0, 2,]", (10, 2)), ("auto", None), ("", None), ("4x", None), ("[4, 2, 1]", None),
    ("[4, 2", None), ("[-4, 2]", None)])
def test_a_shape_is_a_pair_of_counts(tiles, shape):
    assert explicit_shape(tiles) == shape


def test_a_named_decomposition_may_be_quoted():
    assert [tile_shape(tiles, 6) for tiles in ("auto", '"Rows"', "' columns '")] == [
        (2, 3), (1, 6), (6, 1)]
