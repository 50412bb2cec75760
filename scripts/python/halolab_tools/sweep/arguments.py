"""The command line of halolab-sweep."""

import argparse
import os
import shlex
from pathlib import Path

from halolab_tools.sweep.points import split_values


def count(text: str) -> int:
    if not text.strip().isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number above 0")
    return int(text)


def counts(text: str) -> list[int]:
    return sorted({count(word) for word in text.split(",")})


def values(text: str) -> list[str]:
    found = split_values(text)
    if "" in found:
        raise argparse.ArgumentTypeError(f"'{text}' has an empty value")
    return list(dict.fromkeys(found))


def setting(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not key.strip() or not equals:
        raise argparse.ArgumentTypeError(f"'{text}' is not KEY=VALUE")
    return key.strip(), value


def axis(text: str) -> tuple[str, list[str]]:
    key, listed = setting(text)
    return key, values(listed)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="halolab-sweep", allow_abbrev=False,
        description="Runs INPUT for every combination of the values given, and collects one CSV "
                    "with speed-up, efficiency and where the time went. Run again, it skips the "
                    "finished runs.")
    parser.add_argument("input", metavar="INPUT", type=Path)

    add = parser.add_argument_group("what to run").add_argument
    add("--ranks", type=counts, default=[], metavar="N,N", help="rank counts")
    add("--tiles", type=values, metavar="A,B", help="decompositions: auto, rows, columns, 4x2")
    add("--modes", type=values, metavar="A,B", help="exchange modes")
    add("--vary", type=axis, action="append", default=[], metavar="KEY=A,B",
        help="the values of any other input key; repeatable")
    add("--set", type=setting, action="append", default=[], metavar="KEY=VALUE",
        help="one value for all points; repeatable")
    add("--scaling", choices=["strong", "weak"], default="strong",
        help="strong (the default): the input's grid is shared out; weak: each rank gets one")
    add("--threads", type=counts, default=[1], metavar="N,N", help="threads a rank (default 1)")
    add("--repeats", type=count, default=1, metavar="N",
        help="runs of each point, whose median is taken; 6 or more give an interval (default 1)")

    add("--predict", type=count, nargs="?", const=2**20, metavar="RANKS",
        help="add the curve that halolab plan predicts, up to so many ranks (default 1048576)")
    add("--plan", action="append", default=[], metavar="OPTION",
        help="an option for halolab plan, as in --plan=--bench=exchange.json; repeatable")

    add = parser.add_argument_group("how to run it").add_argument
    add("--folder", type=Path, help="where the results go (default: STEM.sweep)")
    add("--dry-run", action="store_true", help="print the commands, and change nothing")
    add("--slurm", action="store_true", help="submit each run as a Slurm job")
    add("--sbatch", action="append", default=[], metavar="OPTION",
        help="an option for sbatch, as in --sbatch=--time=10; repeatable")
    add("--no-wait", action="store_true", help="submit and return; run again to collect")
    add("--retry", action="store_true",
        help="submit again the jobs that ended without a result, as at their time limit")
    add("--launcher", type=shlex.split, default=os.environ.get("HALOLAB_LAUNCHER"),
        metavar="COMMAND",
        help="default: $HALOLAB_LAUNCHER, else 'mpiexec', or with --slurm 'srun --mpi=pmi2'")
    add("--halolab", default=os.environ.get("HALOLAB"), metavar="PROGRAM",
        help="default: $HALOLAB, else the one that came with this tool, else the one on PATH")

    arguments = parser.parse_args()
    if (arguments.sbatch or arguments.no_wait) and not arguments.slurm:
        parser.error("--sbatch and --no-wait need --slurm")
    if arguments.plan and not arguments.predict:
        parser.error("--plan needs --predict")
    return arguments
