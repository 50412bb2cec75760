"""The axes that scaling studies and their predictions have in common."""

from collections.abc import Collection

from matplotlib.axes import Axes
from matplotlib.ticker import LogLocator, NullFormatter, NullLocator

MOST_LABELS = 10


def counts_axis(axes: Axes, counts: Collection[int], label: str) -> None:
    """A logarithmic axis of ranks or cores, which names as many of them as there is room for."""
    least_ratio = (max(counts) / min(counts)) ** (1 / MOST_LABELS) if max(counts) > 99 else 1.15
    named: list[int] = []
    for count in sorted(counts, reverse=True):
        if not named or named[-1] >= least_ratio * count:
            named.append(count)
    axes.set(xscale="log", xlabel=label)
    axes.set_xticks(named[::-1], [f"{count:,}" for count in named[::-1]])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(alpha=0.3)


def logarithmic_y(axes: Axes, label: str) -> None:
    axes.set(yscale="log", ylabel=label)
    low, high = axes.get_ylim()
    axes.set_ylim(low / 1.6, high * 1.6)  # wide enough for two labels
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 300 * low else (1,)))
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter(NullFormatter())
