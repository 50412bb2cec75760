"""How a median of repeated measurements is shown: its interval, and the mark of noise."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.transforms import offset_copy

from halolab_tools.plot.canvas import Row, line_style, literal

# With fewer, not even their whole range holds the true median 95 times in 100.
FEWEST_FOR_INTERVAL = 6
NOISE = "~"


def has_interval(estimate: Row) -> bool:
    return bool(estimate["samples"] >= FEWEST_FOR_INTERVAL)


def mark(estimate: Row) -> str:
    return NOISE if estimate["noisy"] else ""


def spread(estimates: Sequence[Row]) -> list[list[float]]:
    """The intervals, as matplotlib's error bars."""
    return [[abs(each[end] - each["median"]) if has_interval(each) else 0 for each in estimates]
            for end in ("low", "high")]


def caption(estimates: Sequence[Row]) -> str:
    """A line to follow an axis's label, which claims only what these estimates have."""
    most = max((each["samples"] for each in estimates), default=0)
    if most == 0:
        return ""
    if most < FEWEST_FOR_INTERVAL:
        what = "one sample each" if most == 1 else f"medians of at most {most} samples"
    elif all(map(has_interval, estimates)):
        what = "medians with 95% intervals"
    else:
        what = f"medians, with 95% intervals where there are {FEWEST_FOR_INTERVAL} samples"
    return f"\n{what}" + (f"; {NOISE} noisy" if any(map(mark, estimates)) else "")


def curve(axes: Axes, index: int, name: str, x: Sequence[float], estimates: Sequence[Row],
          **own_style: str) -> None:
    """Series number `index`, with the mark of noise beside each point that has it."""
    style = line_style(index) | own_style
    axes.errorbar(x, [each["median"] for each in estimates], yerr=spread(estimates),
                  label=literal(name), elinewidth=0.9, **style)
    noisy = [(at, each["median"]) for at, each in zip(x, estimates) if each["noisy"]]
    if noisy:
        axes.plot(*zip(*noisy), linestyle="", marker=r"$\sim$", markersize=7, markeredgewidth=0.3,
                  color=style["color"], scalex=False, scaley=False,
                  transform=offset_copy(axes.transData, axes.figure, x=6, y=5, units="points"))
