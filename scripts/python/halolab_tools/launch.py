"""Starts a tool under a Python that has the modules that it needs."""

import importlib
import importlib.util
import os
import sys
from collections.abc import Sequence
from typing import NoReturn

# Distributions install their Python modules for this one, which need not be the first on PATH.
SYSTEM_PYTHON = "/usr/bin/python3"


def require(modules: Sequence[str]) -> None:
    """May start the tool over, so it must not have written anything yet."""
    missing = [module for module in modules if importlib.util.find_spec(module) is None]
    if missing and sys.executable != SYSTEM_PYTHON and os.path.exists(SYSTEM_PYTHON):
        os.execv(SYSTEM_PYTHON, [SYSTEM_PYTHON, *sys.argv])
    if missing:
        program = os.path.basename(sys.argv[0])
        sys.exit(f"{program}: these Python modules are missing: {', '.join(missing)}")


def launch(tool: str, needs: Sequence[str] = ()) -> NoReturn:
    """Exits with the result of `main()` in `halolab_tools.TOOL.cli`."""
    require(needs)
    sys.exit(importlib.import_module(f"halolab_tools.{tool}.cli").main())
