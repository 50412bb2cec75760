"""Running the programs that are timed."""

import json
import os
import shlex
import subprocess
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[4]

Command = Sequence[str | int | float | Path]


class Unavailable(Exception):
    """Something that a figure needs is not on this machine."""


class Failed(Exception):
    """A side did not give a right answer, so it has no time."""


def note(text: str) -> None:
    print(f"benchmark: {text}", file=sys.stderr)


def run(command: Command, env: Mapping[str, str] | None = None) -> str:
    """The command's standard output."""
    words = [str(word) for word in command]
    try:
        done = subprocess.run(words, env={**os.environ, **(env or {})}, stdin=subprocess.DEVNULL,
                              capture_output=True, text=True, errors="replace", check=False)
    except OSError as error:
        raise Failed(f"cannot run {words[0]}: {error.strerror}") from error
    if done.returncode != 0:
        last_words = (done.stderr or done.stdout)[-2000:]
        raise Failed(f"exit {done.returncode}\n$ {shlex.join(words)}\n{last_words}".rstrip())
    return done.stdout


def report_of(command: Command, env: Mapping[str, str] | None = None) -> Any:
    output = run(command, env)
    try:
        return json.loads(output)
    except ValueError as error:
        raise Failed(f"no JSON from {shlex.join(map(str, command))}") from error


def build_helper(*words: str) -> str:
    """Calls a function of scripts/lib/build.sh."""
    return run(["bash", "-c", 'source "$0" && "$@"', ROOT / "scripts/lib/build.sh", *words])
