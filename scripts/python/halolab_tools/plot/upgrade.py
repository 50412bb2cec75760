"""Gives a report that an earlier halolab stored the keys that the pictures read."""

from halolab_tools.plot.canvas import Row
from halolab_tools.speedup import SHARES


def upgrade_comparison(report: Row) -> Row:
    """The earliest had one packing, even tiles, no phases and no delay, and gave no verdict."""
    choice: Row = {"packing": "", "uneven": False, "corners": "messages"}
    added = {**choice, "delay_share": None, "ratio_to_best": None,
             "seconds_per_bare_exchange": None}
    best = report.get("recommendation")
    return {**report, "recommendation": best and {**choice, **best},
            "results": [{**added, **row} for row in report["results"]]}


def upgrade_sweep(report: Row) -> Row:
    """The earliest ran each point once. Earlier ones have no shares, grids or predictions."""
    added = {"samples": 1, "seconds_low": None, "seconds_high": None, "noisy": True,
             **dict.fromkeys(["cells", "nodes", "method", "seconds_per_iteration", *SHARES])}
    return {"predictions": [], **report,
            "results": [{**added, **row} for row in report["results"]]}


STEPS = {"compare": upgrade_comparison, "sweep": upgrade_sweep}


def upgraded(report: Row) -> Row:
    step = STEPS.get(report["command"])
    return step(report) if step else report
