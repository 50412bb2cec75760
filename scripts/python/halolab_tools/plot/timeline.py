"""A trace: what each rank was doing, a panel for each section."""

from collections import defaultdict
from collections.abc import Sequence
from functools import partial

from matplotlib.axes import Axes
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from halolab_tools.plot.canvas import ACTIVITIES, Panel, Row, fill_style, grouped, legend_beside

Window = tuple[float, float]  # milliseconds

LEGIBLE_SPANS = 300  # in one rank's row


def begin(span: Row) -> float:
    return float(span["ts"]) / 1000


def end(span: Row) -> float:
    return begin(span) + float(span["dur"]) / 1000


def legible_window(spans: Sequence[Row]) -> Window:
    """From the first span for as long as single spans can be told apart."""
    rows = grouped(spans, lambda span: f"{span['pid']} {span['tid']}").values()
    return (min(map(begin, spans)),
            max(sorted(map(end, row))[:LEGIBLE_SPANS][-1] for row in rows))


def draw(spans: Sequence[Row], window: Window, axes: Axes) -> None:
    bars = defaultdict(list)
    for span in spans:
        if end(span) >= window[0] and begin(span) <= window[1]:
            bars[span["tid"], span["name"]].append((begin(span), end(span) - begin(span)))
    for (rank, activity), extents in bars.items():
        axes.broken_barh(extents, (rank - 0.4, 0.8), **fill_style(ACTIVITIES.index(activity)))
    last = max(map(end, spans))
    rest = f"; the trace goes on to {last:.4g} ms" if last > window[1] else ""
    axes.set(xlim=window, xlabel=f"time (ms){rest}", ylabel="rank",
             ylim=(max(span["tid"] for span in spans) + 0.6, -0.6))
    axes.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    seen = {activity for _, activity in bars}
    legend_beside(axes, handles=[Patch(label=activity, **fill_style(index))
                                 for index, activity in enumerate(ACTIVITIES) if activity in seen])


def panels(trace: Row, window: Window | None) -> list[Panel]:
    events = trace["traceEvents"]
    titles = {str(event["pid"]): event["args"]["name"]
              for event in events if event["name"] == "process_name"}
    spans = [event for event in events if event["ph"] == "X"]
    if not spans:
        return []
    ranks = 1 + max(span["tid"] for span in spans)
    shown = window or legible_window(spans)
    return [Panel(titles.get(section, "Timeline"), partial(draw, its_spans, shown),
                  height=min(1.3 + 0.25 * max(ranks, 3), 8), wide=True)
            for section, its_spans in grouped(spans, lambda span: str(span["pid"])).items()]
