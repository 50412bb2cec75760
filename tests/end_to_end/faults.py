"""Environments that load a library of the tests in front of the program's own."""

import os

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
