"""Running CMake as a user would. $HALOLAB, the program in a build folder, says which build."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("HALOLAB", ROOT / "build/release/bin/halolab"))


class Build:
    source = ROOT
    folder = PROGRAM.resolve().parents[1]

    def cached(self, name):
        cache = (self.folder / "CMakeCache.txt").read_text()
        return re.search(f"^{name}:[A-Z]+=(.*)$", cache, re.MULTILINE)[1]

    def same(self, *names):
        """Options that give another build this one's values."""
        return [f"-D{name}={self.cached(name)}" for name in names]

    @staticmethod
    def run(*command, succeeds=True, cwd=None, env=None):
        """What a command printed, with CMake's line wrapping undone."""
        result = subprocess.run(
            command, cwd=cwd, env={**os.environ, "UCX_TLS": "self,sm", **(env or {})},
            stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
            timeout=600)
        assert (result.returncode == 0) == succeeds, result.stdout
        return " ".join(result.stdout.split())


@pytest.fixture(scope="session")
def build():
    return Build()
