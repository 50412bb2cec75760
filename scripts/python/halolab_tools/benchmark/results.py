"""Runs the sides in turn, and judges the figures by their samples."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from statistics import geometric_mean, median

import numpy

from halolab_tools.benchmark.commands import Failed, Unavailable, note
from halolab_tools.benchmark.figure import Figure, Quantity, Side
from halolab_tools.benchmark.sides import Sample, Sides


@dataclass
class Runs:
    samples: list[Sample] = field(default_factory=list)
    trouble: Unavailable | Failed | None = None


@dataclass
class Result:
    figure: str
    title: str
    target: str
    verdict: str  # met, missed, skipped, failed, or measured where no target applies
    median: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = None


def warm_memory(size: int) -> None:
    """A virtual machine gives idle memory back to its host, and its next user pays for that."""
    numpy.ones(size // 8)


def run_in_turns(wanted: Iterable[Side], sides: Sides, repeats: int,
                 full_size: bool) -> dict[Side, Runs]:
    all_runs = {side: Runs() for side in wanted}
    for turn in range(repeats):
        for side, runs in all_runs.items():
            if runs.trouble or (side.once and runs.samples):
                continue
            note(f"turn {turn + 1} of {repeats}: {side.name}")
            if full_size:
                warm_memory(side.warm_bytes)
            try:
                runs.samples.append(side.run(sides))
            except (Unavailable, Failed) as trouble:
                note(f"{side.name}: {trouble}")
                runs.trouble = trouble
    return all_runs


def target_of(figure: Figure) -> str:
    bounds = {">=": figure.at_least, "<=": figure.at_most, "goal": figure.goal}
    return ", ".join(f"{word} {bound:.3g}" for word, bound in bounds.items() if bound is not None)


def verdict_on(figure: Figure, value: float) -> str:
    if figure.at_least is None and figure.at_most is None:
        return "measured"
    reaches = figure.at_least is None or value >= figure.at_least
    stays_within = figure.at_most is None or value <= figure.at_most
    return "met" if reaches and stays_within else "missed"


def judge(name: str, figure: Figure, runs: dict[Side, Runs], full_size: bool) -> Result:
    """A ratio is taken within each turn, so that a machine whose speed drifts changes it little."""
    def values_of(quantity: Quantity) -> list[float]:
        return [sample[quantity.key] for sample in runs[quantity.side].samples]

    def ratios_of(one: Figure) -> list[float]:
        if not one.bottom:
            return values_of(one.top)
        return [top / bottom for top, bottom in zip(values_of(one.top), values_of(one.bottom))]

    for side in figure.sides():
        if trouble := runs[side].trouble:
            verdict = "skipped" if isinstance(trouble, Unavailable) else "failed"
            return Result(name, figure.title, target_of(figure), verdict, reason=str(trouble))
    values = ratios_of(figure)
    if figure.averaged_with:
        values = list(map(geometric_mean, zip(values, *map(ratios_of, figure.averaged_with))))
    applies = full_size or figure.checks_answer
    return Result(name, figure.title, target_of(figure),
                  verdict_on(figure, median(values)) if applies else "measured",
                  median(values), min(values), max(values))


def passes(result: Result, may_skip: Collection[str]) -> bool:
    if result.verdict == "skipped":
        return result.figure in may_skip
    return result.verdict in ("met", "measured")


def columns(rows: list[list[str]]) -> str:
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


def sides_table(all_runs: dict[Side, Runs]) -> str:
    rows = [["side", "quantity", "median", "range"]]
    for side, runs in all_runs.items():
        for key in runs.samples[0] if runs.samples else []:
            values = [sample[key] for sample in runs.samples]
            rows.append([side.name, key, f"{median(values):.3g}",
                         f"{min(values):.3g} to {max(values):.3g}"])
    return columns(rows)


def figures_table(results: list[Result]) -> str:
    rows = [["figure", "", "median", "range", "target", ""]]
    for result in results:
        numbers = (["", ""] if result.median is None
                   else [f"{result.median:.3g}", f"{result.low:.3g} to {result.high:.3g}"])
        reason = f": {result.reason.splitlines()[0]}" if result.reason else ""
        rows.append([result.figure, result.title, *numbers, result.target, result.verdict + reason])
    return columns(rows)
