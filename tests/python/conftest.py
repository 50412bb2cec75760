"""The package is that of the build that has $HALOLAB, the program."""

import os
import shlex
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("HALOLAB", ROOT / "build/release/bin/halolab")).resolve()
PACKAGE = PROGRAM.parents[1] / "python"
PRELUDE = "import halolab, numpy as np\n"

os.environ.setdefault("UCX_TLS", "self,sm")
sys.path.insert(0, str(PACKAGE))


class Scripts:
    """Runs Python in a process of its own."""

    def __init__(self, folder):
        self.folder = folder

    def __call__(self, text, code=0, python=sys.executable, ranks=1):
        (self.folder / "script.py").write_text(PRELUDE + textwrap.dedent(text))
        return self.file("script.py", code, python, ranks)

    def file(self, path, code=0, python=sys.executable, ranks=1):
        launcher = [*shlex.split(os.environ.get("MPIEXEC", "mpiexec")), "-n", str(ranks)]
        # Unbuffered ranks write word by word, and so into the middle of each other's lines.
        env = {**os.environ, "PYTHONPATH": str(PACKAGE), "PYTHONUNBUFFERED": ""}
        done = subprocess.run(
            [*(launcher if ranks > 1 else []), python, path], cwd=self.folder, capture_output=True,
            env=env, text=True, stdin=subprocess.DEVNULL, timeout=120)
        assert done.returncode == code, done.stdout + done.stderr
        return done


@pytest.fixture
def python(tmp_path):
    return Scripts(tmp_path)


@pytest.fixture
def program():
    return PROGRAM
