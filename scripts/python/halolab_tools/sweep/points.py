"""The points of a sweep: every combination of the values asked for."""

import itertools
import math
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

Settings = Mapping[str, str]  # keys and values as `halolab --set` takes them
Pair = tuple[int, int]

CELLS = "grid.cells"
TILES = "decomposition.tiles"


class SweepError(Exception):
    """A sweep that cannot be done as asked."""


@dataclass(frozen=True)
class Point:
    ranks: int
    varied: Settings  # what tells it from the other points
    settings: Settings  # all that it runs with
    series: str  # names the points that make one curve
    threads: int = 1


def value_of(text: str) -> object:
    """The value as `halolab --set` reads it: TOML, or else the text itself."""
    text = text.strip()
    try:
        return text if "\n" in text else tomllib.loads(f"value = {text}")["value"]
    except (ValueError, RecursionError):
        return text


def is_toml(text: str) -> bool:
    return value_of(text) != text.strip()


def closes_its_brackets(text: str) -> bool:
    return sum(map(text.count, "([{")) == sum(map(text.count, ")]}"))


def split_values(text: str) -> list[str]:
    """Splits at commas, except those in a TOML value or between the brackets of an expression."""
    ends = [index for index, character in enumerate(text + ",") if character == ","]
    values = []
    start = 0
    while start <= len(text):
        candidates = [text[start:end] for end in ends if end >= start]
        value = next(itertools.chain(filter(is_toml, candidates),
                                     filter(closes_its_brackets, candidates)), candidates[-1])
        values.append(value.strip())
        start += len(value) + 1
    return values


def explicit_shape(tiles: str) -> Pair | None:
    """px and py, for a decomposition written as 4x2 or [4, 2]."""
    value = value_of(tiles)
    counts = value if isinstance(value, list) else str(value).lower().split("x")
    if len(counts) == 2 and all(str(count).strip().isdecimal() for count in counts):
        return int(counts[0]), int(counts[1])
    return None


def rank_counts(asked: Sequence[int], settings: Settings) -> Sequence[int]:
    shape = explicit_shape(settings.get(TILES, ""))
    if shape is None:
        if not asked:
            raise SweepError("say which rank counts to run, as in --ranks 1,2,4")
        return asked
    ranks = math.prod(shape)
    if asked and ranks not in asked:
        raise SweepError(f"tiles {settings[TILES]} need {ranks} ranks, which --ranks leaves out")
    return [ranks]


def last_wins(assignments: Iterable[tuple[str, str]]) -> Settings:
    """What is left when each assignment replaces those to its key, and to the keys within it."""
    settings: dict[str, str] = {}
    for key, value in assignments:
        settings = {old: kept for old, kept in settings.items()
                    if not f"{old}.".startswith(f"{key}.")}
        settings[key] = value
    return settings


def combine(ranks_for: Callable[[Settings], Sequence[int]], axes: Mapping[str, Sequence[str]],
            fixed: Sequence[tuple[str, str]]) -> Iterator[Point]:
    for values in itertools.product(*axes.values()):
        varied = dict(zip(axes, values))
        # A row is labelled with its varied values, so no table may replace one.
        tables_first = sorted(varied.items(), key=lambda item: item[0].count("."))
        settings = last_wins([*fixed, *tables_first])
        # A shape such as 4x2 belongs to its rank count, so all such shapes make one series.
        series = ", ".join(f"{key}={value}" for key, value in varied.items()
                           if key != TILES or explicit_shape(value) is None)
        for count in ranks_for(settings):
            yield Point(count, varied, settings, series)


def with_threads(points: Sequence[Point], counts: Sequence[int]) -> Iterator[Point]:
    """On one rank count, the threads run along a series. On several, each count has a series."""
    names_series = len(counts) > 1 and len({point.ranks for point in points}) > 1
    for count, point in itertools.product(counts, points):
        words = [point.series, f"threads={count}" if names_series else ""]
        yield replace(point, threads=count, series=", ".join(filter(None, words)))


def tile_shape(tiles: str, ranks: int) -> Pair:
    """The decomposition of a weak-scaling point; for "auto", the one nearest to a square."""
    px = max(n for n in range(1, math.isqrt(ranks) + 1) if ranks % n == 0)
    named = {"auto": (px, ranks // px), "rows": (1, ranks), "columns": (ranks, 1)}
    shape = explicit_shape(tiles) or named.get(str(value_of(tiles)).strip().lower())
    if shape is None:
        raise SweepError(f"tiles must be auto, rows, columns or a shape such as 4x2, not {tiles}")
    return shape
