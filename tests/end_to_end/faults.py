"""The environment that loads a library of tests/faulty_mpi in front of the program's own."""

import os
from pathlib import Path

import pytest


def preloading(halolab, name, **variables):
    library = Path(halolab.program).parents[1] / f"tests/lib{name}.so"
    if not library.exists():
        pytest.skip(f"{library} is built with the tests, beside a program that is not installed")
    # AddressSanitizer objects to a library that is loaded before its own.
    sanitizer = os.environ.get("ASAN_OPTIONS", "") + ":verify_asan_link_order=0"
    return {"LD_PRELOAD": str(library), "ASAN_OPTIONS": sanitizer, **variables}
