"""The program behind scripts/tune-smoother."""

import re
from pathlib import Path

import pytest
from released import ROOT
from test_textbook import runner_of

pytestmark = pytest.mark.side_by_side


@pytest.fixture
def tuner(halolab):
    return runner_of(Path(halolab.program).with_name("tune_smoother"), halolab)


def scores_and_table(printed):
    rows = re.findall(r"^(plain|today|found)((?: +[\d.]+)+)$", printed, re.MULTILINE)
    return ({name: list(map(float, numbers.split())) for name, numbers in rows},
            printed[printed.index("inline constexpr"):])


def test_the_committed_weights_beat_plain_sweeps_and_are_printed_as_the_source_has_them(tuner):
    scores, table = scores_and_table(tuner(0, 1).out)
    assert all(today > plain + 0.3 for today, plain in zip(scores["today"], scores["plain"]))
    assert table in (ROOT / "src/halolab/solver/methods/geometric/visits.hpp").read_text()


def test_a_search_is_seeded_and_loses_nothing(tuner):
    printed = tuner(1, 1).out
    scores, _ = scores_and_table(printed)
    assert scores["found"][0] >= scores["today"][0]
    assert tuner(1, 1).out == printed


def test_a_bad_argument_is_refused(tuner):
    assert "GENERATIONS" in tuner("-1", 1, code=2).err
