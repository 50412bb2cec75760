"""Finds the ranks of a job."""

import os
from pathlib import Path


def ranks_of(pid, program):
    """The processes under a launcher that run the program."""
    children = [int(child) for task in Path(f"/proc/{pid}/task").iterdir()
                for child in (task / "children").read_text().split()]
    own = [pid] if os.path.samefile(f"/proc/{pid}/exe", program) else []
    return own + [rank for child in children for rank in ranks_of(child, program)]
