"""A figure is one measurement or the ratio of two, with the bounds that it must keep."""

from collections.abc import Callable
from dataclasses import dataclass, field

from halolab_tools.benchmark.sides import Sample, Sides


@dataclass(frozen=True)
class Side:
    """Figures that name the same side share its runs."""

    name: str
    run: Callable[[Sides], Sample] = field(compare=False)
    once: bool = False  # it gives the same every time
    warm_bytes: int = 1 << 30  # touched before each of its runs


@dataclass(frozen=True)
class Quantity:
    side: Side
    key: str = "seconds"


@dataclass(frozen=True)
class Figure:
    title: str
    top: Quantity
    bottom: Quantity | None = None
    at_least: float | None = None
    at_most: float | None = None
    goal: float | None = None
    averaged_with: tuple["Figure", ...] = ()  # in a geometric mean
    checks_answer: bool = False  # so its bound holds on a grid of any size

    def sides(self) -> list[Side]:
        return [quantity.side for figure in (self, *self.averaged_with)
                for quantity in (figure.top, figure.bottom) if quantity]
