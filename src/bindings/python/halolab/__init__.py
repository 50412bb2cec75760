"""A fast solver of -div(K grad u) + c u = f on a rectangle, for numpy arrays.

    result = halolab.solve(f, x=(0, 2), boundary={"top": {"type": "neumann"}})
    result.plot("u.png")

Arrays have the shape (ny, nx), and keywords are the keys of halolab's input files.
"""

import os

# First, since a conda environment's numpy loads the C++ runtime that its other packages need.
import numpy  # noqa: F401

# As it is loaded, MPI's UCX would take SIGHUP for itself, and scripts would outlive their terminal.
os.environ.setdefault("UCX_DEBUG_SIGNO", "0")

from halolab import _native
from halolab.arrays import Array
from halolab.keywords import Keywords
from halolab.result import Result
from halolab.solver import Solver, solve, tile

__all__ = ["Array", "Keywords", "Result", "Solver", "solve", "tile"]
__version__ = _native.version()
