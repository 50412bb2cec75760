"""The command line, whose help is at the top of scripts/benchmark."""

import argparse
import json
import shlex
import sys
import tempfile
from dataclasses import asdict
from pathlib import Path

from halolab_tools.benchmark import results
from halolab_tools.benchmark.commands import ROOT, Failed, build_helper, note
from halolab_tools.benchmark.earlier import LAST_RELEASE, Earlier
from halolab_tools.benchmark.figures import all_figures
from halolab_tools.benchmark.media import USUAL_CELLS, USUAL_SEED
from halolab_tools.benchmark.peers import Peers
from halolab_tools.benchmark.sides import Sides


def absolute(text: str) -> Path:
    return Path(text).resolve()


def existing(text: str) -> Path:
    if not Path(text).exists():
        raise argparse.ArgumentTypeError(f"there is no {text}")
    return absolute(text)


def parse() -> argparse.Namespace:
    known = list(all_figures(1))
    parser = argparse.ArgumentParser(
        prog="benchmark", usage="scripts/benchmark [FIGURE...] [OPTION...]; see --help")
    parser.add_argument("figures", nargs="*")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--halolab", type=existing)
    parser.add_argument("--openmp", type=existing, default=ROOT / "build/openmp/bin/halolab")
    parser.add_argument("--cuda", type=existing, default=ROOT / "build/cuda/bin/halolab")
    parser.add_argument("--mpiexec", type=shlex.split)
    parser.add_argument("--earlier", default=LAST_RELEASE)
    parser.add_argument("--hypre", type=existing)
    parser.add_argument("--peers", type=absolute, default=ROOT / "build/peers")
    parser.add_argument("--shrink", type=int, default=1)
    parser.add_argument("--seed", type=int, default=USUAL_SEED)
    parser.add_argument("--media-cells", type=int, default=USUAL_CELLS)
    parser.add_argument("--may-skip", type=lambda text: text.split(","), default=known)
    parser.add_argument("--json", type=absolute)
    arguments = parser.parse_intermixed_args()

    for name in *arguments.figures, *arguments.may_skip:
        if name not in known:
            parser.error(f"there is no figure {name!r}; choose from {', '.join(known)}")
    if arguments.repeats < 1:
        parser.error("--repeats must be at least 1")
    if not 1 <= arguments.shrink <= 64:
        parser.error("--shrink must be from 1 to 64")
    if arguments.seed < 0:
        parser.error("--seed must be 0 or more")
    if not 16 * arguments.shrink <= arguments.media_cells <= 16384:
        parser.error(f"--media-cells must be from {16 * arguments.shrink} to 16384")
    if arguments.json and (arguments.json.is_dir() or not arguments.json.parent.is_dir()):
        parser.error(f"--json: cannot write {arguments.json}")
    return arguments


def sides_of(arguments: argparse.Namespace, scratch: Path) -> Sides:
    program, launcher = arguments.halolab, "mpiexec"
    if program is None:
        note("building halolab")
        build_helper("configure", "release")
        build_helper("build", "release", "halolab_program", "halolab_textbook",
                     "halolab_bindings", "halolab_solve_loop", "halolab_exchange_race",
                     "halolab_fields_by_hand")
        program = ROOT / "build/release/bin/halolab"
        launcher = build_helper("mpiexec_of", "release").strip()
    return Sides(program, arguments.openmp, arguments.cuda, arguments.mpiexec or [launcher],
                 Peers(arguments.peers, arguments.hypre),
                 Earlier(arguments.earlier, arguments.peers), scratch)


def benchmark(arguments: argparse.Namespace) -> int:
    known = all_figures(arguments.shrink, arguments.seed, arguments.media_cells)
    chosen = [(name, figure) for name, figures in known.items()
              if name in arguments.figures or not arguments.figures for figure in figures]
    full_size = arguments.shrink == 1
    arguments.peers.mkdir(parents=True, exist_ok=True)
    # Not in /tmp, which may be memory, where a sync costs nothing.
    with tempfile.TemporaryDirectory(dir=arguments.peers) as scratch:
        runs = results.run_in_turns((side for _, figure in chosen for side in figure.sides()),
                                    sides_of(arguments, Path(scratch)), arguments.repeats,
                                    full_size)
    judged = [results.judge(name, figure, runs, full_size) for name, figure in chosen]
    print(f"{results.sides_table(runs)}\n\n{results.figures_table(judged)}")
    if arguments.json:
        report = {"format_version": 1, "command": "benchmark", "shrink": arguments.shrink,
                  "seed": arguments.seed, "results": [asdict(result) for result in judged],
                  "samples": {side.name: each.samples for side, each in runs.items()}}
        arguments.json.write_text(json.dumps(report, indent=2) + "\n")
    return 0 if all(results.passes(result, arguments.may_skip) for result in judged) else 1


def main() -> int:
    try:
        return benchmark(parse())
    except (Failed, OSError) as error:
        note(f"error: {error}")
        return 1
    except KeyboardInterrupt:
        return 130


if __name__ == "__main__":
    sys.exit(main())
