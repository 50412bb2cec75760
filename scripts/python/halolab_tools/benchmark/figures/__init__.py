"""halolab's targets, by the names that the command line knows."""

from functools import partial

from halolab_tools.benchmark.figure import Figure, Quantity, Side
from halolab_tools.benchmark.figures import direct, exchanges, graded, iterative, media, plan
from halolab_tools.benchmark.figures.solves import (
    against_peer, peak_memory, scaling_figure, time_over_earlier)
from halolab_tools.benchmark.media import USUAL_CELLS, USUAL_SEED
from halolab_tools.benchmark.peers import TRIDIAGONAL
from halolab_tools.benchmark.problems import DISC
from halolab_tools.benchmark.sides import Sides


def all_figures(shrink: int, seed: int = USUAL_SEED,
                media_cells: int = USUAL_CELLS) -> dict[str, list[Figure]]:
    small, medium, usual, large = (cells // shrink for cells in (1024, 2048, 4096, 8192))
    odd = usual - 3
    raced = media_cells // shrink
    writing = Side(f"writing {usual}²", partial(Sides.writing, cells=usual))
    return {
        "jacobi": [iterative.against_triad(usual, "ranks", "1", 0.85),
                   iterative.against_triad(usual, "ranks", "auto", 2.5, goal=4)],
        "crowded": [Figure("256²: seconds for 1000 sweeps, 8 ranks on 2 cores",
                           Quantity(Side("8 ranks on 2 cores", Sides.crowded)), at_most=2)],
        **direct.direct_figures(shrink),
        **graded.graded_figures(shrink),
        "hypre": against_peer("hypre", usual, "multigrid", at_least=20, goal=50),
        "fftw": against_peer("FFTW", usual, "multigrid", at_least=1, goal=2.5),
        "tridiagonal": [*against_peer(TRIDIAGONAL, usual, "multigrid", at_least=0.75, goal=1),
                        *against_peer(TRIDIAGONAL, odd, "multigrid", at_least=2)],
        "earlier": iterative.against_earlier(usual),
        "reaction": iterative.reaction_figures(usual),
        "odd": iterative.odd_figures(odd, usual),
        "small": against_peer("hypre", small, "multigrid", at_least=15),
        "scaling": [scaling_figure(medium, large, "multigrid")],
        "peak-memory": [
            Figure(f"{large}²: multigrid's GB, against 40 bytes a cell and 60 MB a rank",
                   Quantity(peak_memory(large, "multigrid"), "GB"),
                   at_most=(40 * large**2 + 2 * 60e6) / 1e9)],
        "memory-estimate": iterative.estimate_figures(usual),
        "disc": [*against_peer("hypre", medium, "cg", DISC, at_least=4),
                 time_over_earlier(medium, "cg", DISC)],
        "media": media.media_figures(raced, seed),
        "media-earlier": media.against_earlier(raced, seed),
        "iterations": media.iteration_figures(raced, seed),
        "media-scaling": media.scaling_figures(small, usual, seed),
        "media-memory": media.memory_figures(usual, seed),
        "plan": plan.plan_figures(small * small),
        "exchange": exchanges.exchange_figures(quick=shrink > 1),
        "by-hand": exchanges.by_hand_figures(shrink, hosts=1),
        "by-hand-hosts": exchanges.by_hand_figures(shrink, hosts=2),
        "ocean": exchanges.ocean_figures(shrink),
        "star": exchanges.star_figures(usual),
        "fields": exchanges.field_figures(quick=shrink > 1),
        "python": iterative.python_figures(small // 2),
        "textbook": exchanges.textbook_figures(usual),
        "overlap": exchanges.overlap_figures(shrink),
        "prediction": plan.prediction_figures(shrink),
        "writing": [Figure(f"{usual}²: time over a plain write and sync",
                           Quantity(writing, "halolab, s"), Quantity(writing, "plain, s"),
                           at_most=1.5)],
        "threads": iterative.thread_figures(usual),
        "gpu": iterative.gpu_figures(large),
    }
