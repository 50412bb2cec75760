"""A median with its interval, by the rules of halolab's own measurements."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Estimate:
    median: float
    interval: tuple[float, float] | None  # holds the true median 95 times in 100, or more

    @property
    def noisy(self) -> bool:
        return self.interval is None or self.interval[1] - self.interval[0] > 0.2 * self.median


def estimate_median(samples: Sequence[float]) -> Estimate:
    """Each sample falls below the true median like the toss of a coin, so the interval can leave
    out as many at each end as keep the binomial tail within 1/40. Fewer than 6 have none."""
    ordered, n = sorted(samples), len(samples)
    interval, tail = None, 0
    for outside in range(n):
        tail += math.comb(n, outside)
        if 40 * tail > 2**n:
            break
        interval = ordered[outside], ordered[-1 - outside]
    return Estimate(statistics.median(ordered), interval)
