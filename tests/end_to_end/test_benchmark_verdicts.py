"""What makes scripts/benchmark fail, on which its short run in CI relies."""

import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts/python"))

from halolab_tools.benchmark import results  # noqa: E402
from halolab_tools.benchmark.commands import Failed, Unavailable  # noqa: E402
from halolab_tools.benchmark.figures import all_figures  # noqa: E402
from halolab_tools.benchmark.launch import Launch  # noqa: E402

pytestmark = pytest.mark.side_by_side


def passes(name, index, runs, full_size=False, may_skip=()):
    figure = all_figures(16)[name][index]
    verdict = results.judge(name, figure, dict.fromkeys(figure.sides(), runs), full_size)
    return results.passes(verdict, may_skip)


@pytest.mark.parametrize("name, sample", [
    ("crowded", {"seconds": 1e9}), ("memory-estimate", {"error, %": 1e9})])
def test_a_target_counts_only_at_full_size(name, sample):
    assert passes(name, 0, results.Runs([sample]))
    assert not passes(name, 0, results.Runs([sample]), full_size=True)


@pytest.mark.parametrize("name", [
    "hypre", "tridiagonal", "media", "direct-fftw", "direct-hypre", "direct-earlier"])
def test_an_answer_that_differs_from_a_peers_fails_at_any_size(name):
    assert passes(name, -1, results.Runs([{"largest": 0}]))
    assert not passes(name, -1, results.Runs([{"largest": 1e-3}]))


@pytest.mark.parametrize("time, met", [(7, False), (9, True), (11, True), (13, False)])
def test_a_target_with_two_bounds_holds_both(time, met):
    figure = all_figures(16)["ocean"][0]
    runs = results.Runs([{figure.top.key: time, figure.bottom.key: 10}])
    assert passes("ocean", 0, runs, full_size=True) == met


def test_only_a_side_that_is_absent_may_be_excused():
    absent, broken = results.Runs(trouble=Unavailable()), results.Runs(trouble=Failed())
    assert passes("gpu", 0, absent, may_skip=["gpu"])
    assert not passes("threads", 0, absent, may_skip=["gpu"])
    assert not passes("gpu", 0, broken, may_skip=["gpu"])


def test_a_side_fails_if_auto_does_not_choose_the_method_of_its_figure(halolab):
    launch = Launch(Path(halolab.program))
    assert launch.solve(32, "direct", {})["method"] == "direct"
    assert launch.solve(32, "auto", {}, "disc")["method"] == "cg"
    with pytest.raises(Failed, match="the method was cg"):
        launch.solve(32, "direct", {}, "disc")


def test_sides_of_one_name_do_the_same():
    """They share their runs."""
    by_name = {}
    for figures in all_figures(1).values():
        for side in (side for figure in figures for side in figure.sides()):
            call = getattr(side.run, "func", side.run), getattr(side.run, "keywords", {}), side.once
            assert by_name.setdefault(side.name, call) == call, side.name


@pytest.mark.parametrize("name", ["media", "media-earlier", "iterations"])
def test_all_sides_of_the_media_take_the_size_and_seed_that_are_asked_for(name):
    sides = [side for figure in all_figures(1, 3, 1500)[name] for side in figure.sides()]
    media = [side.run.keywords["medium"] for side in sides]
    assert {(medium.cells, medium.seed) for medium in media} == {(1500, 3)}
