"""What `plan` costs, and how well it predicts."""

from functools import partial
from itertools import product

from halolab_tools.benchmark import exchanges, workloads
from halolab_tools.benchmark.figure import Figure, Quantity, Side
from halolab_tools.benchmark.sides import Sides


def plan(ranks: int, method: str) -> Side:
    return Side(f"plan for {method} on {ranks} ranks",
                partial(Sides.plan, ranks=ranks, method=method))


def time_limits(ranks: int, method: str) -> list[Figure]:
    curve = Side(f"plan for a curve of {method}",
                 partial(Sides.plan_curve, most_ranks=ranks, method=method))
    return [Figure(f"{method}: seconds for {ranks} ranks", Quantity(plan(ranks, method)),
                   at_most=30),
            Figure(f"{method}: seconds for a curve in powers of 2, up to {ranks} ranks",
                   Quantity(curve), at_most=10)]


def plan_figures(ranks: int) -> list[Figure]:
    large, small = plan(ranks, "multigrid"), plan(ranks // 4, "multigrid")
    return [*time_limits(ranks, "multigrid"),
            Figure(f"GB for {ranks} ranks", Quantity(large, "GB"), at_most=2),
            Figure("time a rank over that for a quarter of the ranks", Quantity(large, "us a rank"),
                   Quantity(small, "us a rank"), at_most=1.5),
            Figure("seconds for the ocean on 2048 ranks",
                   Quantity(Side("plan for the ocean", workloads.plan_ocean)), at_most=5)]


def prediction_figures(shrink: int) -> list[Figure]:
    figures = []
    for hosts, cells, method in product((1, 2), (256, 2048), ("jacobi", "multigrid", "cg")):
        side_cells = max(cells // shrink, 64)
        case = f"{side_cells}², {method}, {'one host' if hosts == 1 else 'two hosts'}"
        run = partial(exchanges.prediction, hosts=hosts, cells=side_cells, method=method,
                      quick=shrink > 1)
        side = Side(f"plan and compare {case}", run)
        figures += [Figure(f"{case}: plan's largest error, as a factor",
                           Quantity(side, "largest factor")),
                    Figure(f"{case}: time of plan's best over compare's",
                           Quantity(side, "advice over best"))]
    return figures
