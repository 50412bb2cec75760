"""Starting halolab, and reading its reports."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from halolab_tools.benchmark.commands import ROOT, Command, Failed, Unavailable, report_of
from halolab_tools.benchmark.problems import Settings


def as_toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key} = {as_toml(each)}" for key, each in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False)


def set_flags(settings: Settings) -> list[str]:
    return [f"--set={key}={as_toml(value)}" for key, value in settings.items()]


def method_to_ask_for(method: str) -> str:
    """The figures of the direct solve are those that a user gets without asking for it."""
    return "auto" if method == "direct" else method


def require_method(report: Any, method: str) -> None:
    if method not in ("auto", report["method"]):
        raise Failed(f"the method was {report['method']}, but the figure is about {method}")


@dataclass(frozen=True)
class Launch:
    """A way to start one build of halolab."""

    program: Path
    launcher: Command = ()
    env: Mapping[str, str] = field(default_factory=lambda: {"OMP_NUM_THREADS": "1"})
    backend: str | None = None  # of Kokkos, without which the figure would mean something else

    def report(self, *arguments: str | float | Path) -> Any:
        if not self.program.exists():
            raise Unavailable(f"there is no {self.program}")
        report = report_of([*self.launcher, self.program, *arguments, "--json", "-"], self.env)
        if self.backend and self.backend not in report["build"]["kokkos_backends"]:
            raise Failed(f"{self.program} was built without Kokkos's {self.backend} back end")
        return report

    def solve(self, cells: int, method: str, settings: Settings, example: str = "benchmark") -> Any:
        """It fails unless that method runs and converges. With "auto", any method will do."""
        every: Settings = {"grid.cells": [cells, cells], "output.file": "",
                           "solver.method": method_to_ask_for(method), **settings}
        report = self.report("run", ROOT / f"inputs/{example}.toml", *set_flags(every))
        require_method(report, method)
        return report


def row_of(report: Any, **labels: object) -> Any:
    """The last row of a report with these labels."""
    rows = [row for row in report["results"] if labels.items() <= row.items()]
    if not rows:
        raise Unavailable(f"this build's `{report['command']}` has no row for {labels}")
    return rows[-1]
