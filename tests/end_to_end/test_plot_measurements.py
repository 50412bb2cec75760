"""Pictures of traces, comparisons and benchmarks, from files with chosen figures."""

import itertools
import json
import sys
from pathlib import Path

import pytest

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "scripts/python"))

from halolab_tools.plot import cli  # noqa: E402
from halolab_tools.plot.canvas import PlotError, compose  # noqa: E402
from halolab_tools.plot.upgrade import upgraded  # noqa: E402

pytestmark = pytest.mark.side_by_side

RELEASED = Path(__file__).resolve().parents[1] / "released"
MODES = ["blocking", "ssend", "chain", "even-odd", "sendrecv", "irecv-send", "nonblocking",
         "overlap", "persistent", "neighbor", "rma", "shared"]
CHOICES = [{"mode": mode, "tiles": tiles, "uneven": False, "halo": halo, "packing": packing}
           for mode, tiles, halo, packing in itertools.product(
               MODES, ([2, 3], [6, 1]), (1, 4, 16), ("buffer", "datatype"))]


@pytest.fixture
def draw(tmp_path):
    def axes_of(command, only=(), **report):
        path = tmp_path / "report.json"
        path.write_text(json.dumps({"format_version": 1, "command": command, **report}))
        return compose(cli.report_panels(cli.read_report(path), only=only)).axes
    return axes_of


def texts(artists):
    return [artist.get_text() for artist in artists]


def estimate(median, samples=9, noisy=False):
    return {"median": median, "low": median - 0.125, "high": median + 0.25, "samples": samples,
            "noisy": noisy or samples < 6}


def section(pid, title, steps, ranks=1):
    """On every rank, each step of a name and a level lasts a millisecond."""
    return [{"name": "process_name", "ph": "M", "pid": pid, "tid": 0, "args": {"name": title}},
            *({"name": name, "ph": "X", "pid": pid, "tid": rank, "ts": 1000 * n, "dur": 1000,
               **({} if level is None else {"args": {"level": level}})}
              for rank in range(ranks) for n, (name, level) in enumerate(steps))]


def boxes(timeline):
    """The label of its row, its start, and its activity, for each span that is drawn."""
    rows = dict(zip(timeline.get_yticks(), texts(timeline.get_yticklabels())))
    return sorted((label, box[:, 0].min(), patch.get_label()) for patch in timeline.patches
                  for box in patch.get_path().vertices.reshape(-1, 5, 2)[:, :4]
                  for at, label in rows.items() if box[:, 1].min() < at < box[:, 1].max())


def test_a_trace_shows_levels_and_a_delay(draw):
    steps = [("compute", 0), ("delay", 1), ("wait", 2), ("compute", 1), ("reduce", None)]
    (timeline,) = draw("trace", traceEvents=section(1, "overlap 2x1", steps, ranks=2))
    assert boxes(timeline) == [
        ("level 0", 0, "compute"), ("level 1", 1, "delay"), ("level 1", 3, "compute"),
        ("level 2", 2, "wait"),
        *((f"rank {rank}", n, name) for rank in (0, 1) for n, (name, _) in enumerate(steps))]
    assert texts(timeline.get_legend().texts) == ["compute", "wait", "reduce", "delay"]
    assert len({patch.get_facecolor() for patch in timeline.patches}) == 4


@pytest.mark.parametrize("level", [None, 0])
def test_a_trace_of_one_grid_shows_no_levels(draw, level):
    (timeline,) = draw("trace", traceEvents=section(1, "chain 1x1", [("compute", level)]))
    assert boxes(timeline) == [("rank 0", 0, "compute")]


def test_a_trace_of_some_ranks_has_rows_for_those_alone(draw):
    events = [event for event in section(1, "shared 100x100", [("wait", None)], ranks=10_000)
              if event["tid"] in (0, 7776, 7777)]
    (timeline,) = draw("trace", ranks=10_000, traceEvents=events)
    assert boxes(timeline) == [(f"rank {rank}", 0, "wait") for rank in (0, 7776, 7777)]
    assert timeline.get_title() == "What 3 of 10,000 ranks did"


def trace_of_all(ranks):
    name = "{mode} {tiles[0]}x{tiles[1]} halo {halo} {packing}"
    return [event for pid, choice in enumerate(CHOICES) for event in section(
        pid, name.format_map(choice), [("compute", 0), ("wait", 9)], ranks)]


@pytest.mark.parametrize("ranks", [6, 200])
def test_a_long_trace_fits_a_page_and_shows_every_mode(draw, ranks):
    (timeline,) = draw("trace", traceEvents=trace_of_all(ranks))
    assert [title.split()[0] for title in texts(timeline.texts)] == MODES
    assert "12 of 144" in timeline.get_title()
    assert timeline.figure.get_figheight() < 16
    assert len(timeline.patches) == 2  # drawing is slow with one for each span


def test_only_chooses_by_whole_words(draw):
    events = trace_of_all(1)
    (timeline,) = draw("trace", ["blocking 6x1 halo 1", "rma 2×3 4 buffer"], traceEvents=events)
    assert [title.split("  ")[0] for title in texts(timeline.texts)] == [
        "blocking 6x1 halo 1 buffer", "blocking 6x1 halo 1 datatype", "rma 2x3 halo 4 buffer"]
    with pytest.raises(PlotError, match="blocking 2x3 halo 1 buffer"):
        draw("trace", ["block"], traceEvents=events)


def compared(choice, ratio, **changes):
    return {**choice, "status": "ok", "buffered": False, "same_bits": True,
            "ratio_to_best": ratio, "seconds_per_iteration": estimate(0.5),
            "shares": {"compute": 0.75, "wait": 0.25}, **changes}


def test_a_long_comparison_keeps_the_rows_that_matter(draw):
    rows = [compared(choice, estimate(1 + n)) for n, choice in enumerate(CHOICES)]
    rows[100]["same_bits"] = False
    ratios, shares = draw("compare", results=rows, recommendation=CHOICES[50],
                          simulated_latency=5e-5)
    names = texts(ratios.get_yticklabels())
    shown = dict(zip((bar.get_width() - 1 for bar in ratios.patches), texts(ratios.texts)))
    assert len(set(names)) == 36 and {name.split()[0] for name in names} == set(MODES)
    assert list(shown) == sorted(shown) and {*range(20), 50} <= set(shown)
    assert shown[100] == "101.00×, 500 ms an iteration, WRONG BITS"
    assert "Recommended: sendrecv 2×3 halo 4 buffer\n36 of 144 rows" in ratios.get_title()
    assert all("simulated latency of 50 µs" in axes.get_title() for axes in (ratios, shares))


def test_a_comparison_of_a_workload_is_of_steps(draw):
    ratios, _ = draw("compare", results=[compared(CHOICES[0], estimate(1))], method="workload")
    assert texts(ratios.texts) == ["1.00×, 500 ms a step"]


def test_a_comparison_shows_the_bare_exchange(draw):
    rows = [compared(CHOICES[0], estimate(1), seconds_per_bare_exchange=estimate(6.7e-5)),
            compared(CHOICES[1], None, status="deadlock", shares=None)]
    _, _, bare = draw("compare", results=rows, recommendation=CHOICES[0], simulated_latency=None)
    assert [bar.get_width() for bar in bare.patches] == [6.7e-5, 0]
    assert texts(bare.texts) == ["67 µs", "deadlock"]


def test_a_comparison_of_deadlocks_recommends_nothing(draw):
    row = compared(CHOICES[0], None, status="deadlock", seconds_per_iteration=None, shares=None)
    times, _ = draw("compare", results=[row], recommendation=None, simulated_latency=None)
    assert (times.get_title(), texts(times.texts)) == ("Exchanges compared", ["deadlock"])


@pytest.mark.parametrize("samples, noisy, ends", [
    (1, True, [2, 2]), (5, True, [2, 2]), (6, True, [1.875, 2.25]), (6, False, [1.875, 2.25])])
def test_an_interval_takes_six_samples_and_noise_is_a_tilde(draw, samples, noisy, ends):
    figure = estimate(2, samples, noisy)
    bars, _ = draw("compare", results=[compared(CHOICES[0], figure)])
    (curves,) = draw("bench", benchmark="reduce",
                     results=[{"method": "maxloc", "values": 8, "seconds": figure}])
    for axes, direction in (bars, 0), (curves, 1):
        assert axes.collections[0].get_segments()[0][:, direction].tolist() == ends
        assert ("95%" in axes.get_xlabel()) == (samples >= 6)
        assert ("~ noisy" in axes.get_xlabel()) == noisy
    assert ("2.00×~" in bars.texts[0].get_text()) == noisy
    assert any(line.get_marker() == r"$\sim$" for line in curves.lines) == noisy


@pytest.mark.parametrize("packings", [["auto"], ["datatype", "buffer"]])
def test_a_two_dimensional_exchange_is_drawn_with_the_packings_that_it_has(draw, packings):
    panels = draw("bench", benchmark="exchange", results=[
        {"direction": "2d", "halo": 1, "mode": mode, "packing": packing, "bytes": 128,
         "seconds": estimate(1)} for mode in ("nonblocking", "shared") for packing in packings])
    for axes, packing in zip(panels[:-1], packings, strict=True):
        assert axes.get_title() == f"2d, halo 1: packing {packing}"
        assert texts(axes.get_legend().texts) == ["nonblocking", "shared"]


def test_a_mode_looks_the_same_in_every_panel_of_an_exchange(draw):
    ways = [("shared", "auto"), ("rma", "auto"), ("rma", "buffer"), ("overlap", "buffer")]
    first, second, _ = draw("bench", benchmark="exchange", results=[
        {"direction": "rows", "halo": 1, "mode": mode, "packing": packing, "bytes": 128,
         "seconds": estimate(1)} for mode, packing in ways])
    assert first.containers[1].lines[0].get_color() == second.containers[0].lines[0].get_color()


def stored(name):
    return json.loads((RELEASED / name).read_text())


def test_the_upgrade_leaves_a_report_that_has_every_key_alone():
    assert upgraded(stored("0.1.0-d05fd69/plan.json")) == stored("0.1.0-d05fd69/plan.json")


def test_the_upgrade_adds_only_the_corners_and_an_unknown_bare_exchange_to_a_comparison():
    expected = stored("0.1.0-d05fd69/compare.json")
    for row in expected["recommendation"], *expected["results"]:
        row["corners"] = "messages"
    for row in expected["results"]:
        row["seconds_per_bare_exchange"] = None
    assert upgraded(stored("0.1.0-d05fd69/compare.json")) == expected


def test_the_earliest_comparison_is_drawn_by_its_times(draw):
    rows = stored("0.1.0/compare.json")["results"]
    times, _ = draw("compare", results=rows)
    assert times.get_title() == "Exchanges compared"
    assert texts(times.get_yticklabels()) == [f"{row['mode']} 2×1 halo 1" for row in rows]
    assert [bar.get_width() for bar in times.patches] == [
        row["seconds_per_iteration"]["median"] if row["status"] == "ok" else 0 for row in rows]
