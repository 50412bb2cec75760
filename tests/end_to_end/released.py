"""Holding today's files against those in tests/released/."""

import subprocess
from pathlib import Path

import h5py
import numpy as np

ROOT = Path(__file__).resolve().parents[2]
RELEASED = ROOT / "tests/released"
# These are null or not, depending on the machine and on how halolab was built.
MAY_BE_NULL = ("/versions/commit", "/eager_limit")


def tool(halolab, name, *arguments):
    done = subprocess.run([ROOT / "scripts" / name, *arguments], cwd=halolab.folder, text=True,
                          capture_output=True, timeout=60, check=False)
    assert done.returncode == 0, done.stderr
    return done


def lost_keys(old, new, path=""):
    """The keys of the old report that the new one lacks, or has as another kind of value."""
    if old is None or new is None and path in MAY_BE_NULL:
        return []
    if isinstance(old, dict) and isinstance(new, dict):
        return [lost for key in old for lost in (
            lost_keys(old[key], new[key], f"{path}/{key}") if key in new else [f"{path}/{key}"])]
    if isinstance(old, list) and isinstance(new, list):
        # Rows may come in another order, so the one that is most alike counts.
        return min((lost_keys(old[0], row, path) for row in new), key=len) if old and new else []
    numbers = all(type(value) in (int, float) for value in (old, new))
    return [] if numbers or type(old) is type(new) else [path]


def assert_same_fields(path, stored):
    with h5py.File(path) as new, h5py.File(stored) as old:
        assert set(old.attrs) <= set(new.attrs)
        assert set(old["history"]) <= set(new["history"])
        for name in set(old) - {"history", "residual", "tiles", "region_names"}:
            np.testing.assert_allclose(new[name], old[name], rtol=0, atol=1e-7, err_msg=name)
        if "region_names" in old:
            assert list(new["region_names"]) == list(old["region_names"])
