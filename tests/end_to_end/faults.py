"""Environments that load a library of the tests in front of the program's own."""

import os
from collections import Counter
from contextlib import contextmanager

import pytest


def loading(*libraries):
    # AddressSanitizer objects to a library that is loaded before its own.
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": " ".join(map(str, libraries)), "ASAN_OPTIONS": sanitizer}


def preloading(halolab, name, **variables):
    """For one of tests/faulty_mpi."""
    library = halolab.libraries / f"lib{name}.so"
    if not library.exists():
        pytest.skip(f"{library} is built with the tests, beside a program that is not installed")
    return {**loading(library), **variables}


def sent_in_run(halolab, case, ranks, settings):
    """How often each (rank, peer, bytes) was sent."""
    halolab("run", case, ranks=ranks, settings=settings, env=preloading(halolab, "counting_mpi"))
    sent = Counter()
    for rank in range(ranks):
        for line in (halolab.folder / f"sent.{rank}").read_text().splitlines():
            peer, size, count = map(int, line.split())
            sent[rank, peer, size] = count
    return sent


@contextmanager
def held_in_first_write(halolab, *arguments, **launch):
    """Starts a job, which stands still in its first write of a field until the block ends."""
    env = preloading(halolab, "faulty_rank", RANK_FAULT="0 wait pwrite 1")
    job = halolab.start(*arguments, env=env, **launch)
    line = b""
    while not line.endswith(b"the fault strikes\n"):  # unbuffered, to leave the rest in the pipe
        byte = os.read(job.stderr.fileno(), 1)
        assert byte, line
        line += byte
    yield job
    (halolab.folder / "go").touch()
