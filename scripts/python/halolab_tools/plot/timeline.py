"""A trace: what each rank was doing, and on which level, in a band for each section."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from halolab_tools.plot.canvas import ACTIVITIES, Panel, Row, fill_style, legend_beside, literal
from halolab_tools.plot.selection import choose, shortfall

Window = tuple[float, float]  # milliseconds

LEGIBLE_SPANS = 300  # in one rank's row
MOST_SECTIONS = 12  # one for each mode

# Heights in inches, which are also the unit of the vertical axis.
ALL_SECTIONS = 14.0
ONE_SECTION = 7.0
HEADING = 0.26
ROW = 0.25
LEVEL_ROW = 0.6  # as a share of a rank's row
LABEL = 0.13


class Span(NamedTuple):
    begin: float  # milliseconds
    end: float
    activity: str
    rank: int
    level: int | None


@dataclass(frozen=True)
class Band:
    """Rows of equal height, each of a rank or of a level."""

    noun: str
    numbers: Sequence[int]  # of the rows' ranks or levels
    top: float
    pitch: float
    spans: list[tuple[int, Span]]  # each with its row

    @property
    def count(self) -> int:
        return len(self.numbers)

    @property
    def bottom(self) -> float:
        return self.top + self.count * self.pitch

    def middle(self, row: int) -> float:
        return self.top + (row + 0.5) * self.pitch

    def ticks(self) -> dict[float, str]:
        step = math.ceil(LABEL / self.pitch)
        return {self.middle(row): f"{self.noun} {self.numbers[row]}"
                for row in range(0, max(1, self.count - step + 1), step)}


@dataclass(frozen=True)
class Section:
    title: str
    ranks: Band
    levels: Band  # of rank 0; without rows unless the solve has several


def read_sections(events: Sequence[Row]) -> list[tuple[str, list[Span]]]:
    titles = {event["pid"]: event["args"]["name"]
              for event in events if event["name"] == "process_name"}
    spans = defaultdict(list)
    for event in events:
        if event["ph"] == "X":
            spans[event["pid"]].append(Span(
                event["ts"] / 1000, (event["ts"] + event["dur"]) / 1000, event["name"],
                event["tid"], event.get("args", {}).get("level")))
    return [(titles.get(pid, ""), sorted(found, key=lambda span: span.begin))
            for pid, found in spans.items()]


def laid_out(title: str, spans: Sequence[Span], top: float, room: float) -> Section:
    ranks = sorted({span.rank for span in spans})
    row_of = {rank: row for row, rank in enumerate(ranks)}
    on_levels = [(span.level, span) for span in spans if span.rank == 0 and span.level is not None]
    coarsest = max((level for level, _ in on_levels), default=0)
    levels = coarsest + 1 if coarsest else 0
    gap = LABEL / 2 if levels else 0
    free = room - HEADING - gap
    for_levels = min(levels * LEVEL_ROW * ROW, 0.45 * free)
    upper = Band("rank", ranks, top + HEADING, min(ROW, (free - for_levels) / len(ranks)),
                 [(row_of[span.rank], span) for span in spans])
    return Section(title, upper, Band("level", range(levels), upper.bottom + gap,
                                      for_levels / levels if levels else ROW,
                                      on_levels if levels else []))


def legible_window(sections: Sequence[Section]) -> Window:
    """From the first span for as long as single spans can be told apart."""
    ends = defaultdict(list)
    for index, section in enumerate(sections):
        for rank, span in section.ranks.spans:
            ends[index, rank].append(span.end)
    return (min(section.ranks.spans[0][1].begin for section in sections),
            max(max(row[:LEGIBLE_SPANS]) for row in ends.values()))


def draw_spans(bands: Sequence[Band], window: Window, axes: Axes) -> None:
    boxes = defaultdict(list)
    for band in bands:
        for row, span in band.spans:
            if span.end >= window[0] and span.begin <= window[1]:
                boxes[ACTIVITIES.index(span.activity)].append(
                    (span.begin, span.end, band.middle(row) - 0.4 * band.pitch,
                     band.middle(row) + 0.4 * band.pitch))
    # One path an activity, because matplotlib makes a hatch anew for every path.
    patches = []
    for index, extents in sorted(boxes.items()):
        corners = np.array(extents)[:, [[0, 2], [1, 2], [1, 3], [0, 3]]]
        patches.append(axes.add_artist(PathPatch(
            Path.make_compound_path_from_polys(corners), label=ACTIVITIES[index], snap=False,
            in_layout=False, **fill_style(index))))
    legend_beside(axes, handles=patches)


def draw(sections: Sequence[Section], window: Window, axes: Axes) -> None:
    bands = [band for section in sections for band in (section.ranks, section.levels) if band.count]
    draw_spans(bands, window, axes)
    for section in sections:
        levels = section.levels
        title = section.title + ("   (below the ranks: rank 0, by level)" if levels.count else "")
        axes.text(0.003, section.ranks.top - 0.02, literal(title), va="bottom",
                  transform=axes.get_yaxis_transform())
        if levels.count:
            axes.step([span.begin for _, span in levels.spans],
                      [levels.middle(level) for level, _ in levels.spans],
                      where="post", color="#555555", linewidth=0.6, zorder=0.9)
    ticks = {at: label for band in bands for at, label in band.ticks().items()}
    axes.set_yticks(list(ticks), list(ticks.values()), fontsize=8)
    last = max(span.end for section in sections for _, span in section.ranks.spans)
    rest = f"; the trace goes on to {last:.4g} ms" if last > window[1] else ""
    axes.set(xlim=window, xlabel=f"time (ms){rest}", ylim=(bands[-1].bottom + 0.05, 0))
    axes.tick_params(top=True, labeltop=len(sections) > 3)


def panels(trace: Row, window: Window | None = None, only: Sequence[str] = ()) -> list[Panel]:
    found = read_sections(trace["traceEvents"])
    if not found:
        return []
    titles = [title for title, _ in found]
    chosen = choose(titles, only, MOST_SECTIONS)
    room = min(ONE_SECTION, ALL_SECTIONS / len(chosen))
    sections, bottom = [], 0.0
    for index in chosen:
        sections.append(laid_out(*found[index], bottom, room))
        bottom = sections[-1].levels.bottom
    traced = max(section.ranks.count for section in sections)
    who = f"{traced} of {trace['ranks']:,} ranks" if traced < trace.get("ranks", 0) else "each rank"
    title = f"What {who} did" + shortfall(len(chosen), len(titles), "sections")
    return [Panel(title, partial(draw, sections, window or legible_window(sections)),
                  height=max(bottom + 1.1, 2.2), wide=True)]
