"""Running CMake as a user would. $HALOLAB, the program in a build folder, says which build."""

import os
import re
import shutil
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

    def told_to_find_libraries(self):
        """Only what this build was told, so that on Debian another finds MPI and HDF5 by itself."""
        cache = (self.folder / "CMakeCache.txt").read_text()
        told = re.findall("^(?:MPI_HOME|MPI_ROOT|HDF5_ROOT):.*", cache, re.MULTILINE)
        return [*self.same("CMAKE_CXX_COMPILER", "Kokkos_DIR"), *(f"-D{entry}" for entry in told)]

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


@pytest.fixture(scope="session")
def prefix(build, tmp_path_factory):
    """An installation that was moved afterwards, so that no absolute path can serve it."""
    parent = tmp_path_factory.mktemp("install")
    build.run("cmake", "--install", build.folder, "--prefix", parent / "first")
    return (parent / "first").rename(parent / "moved here")


@pytest.fixture
def repository(build, tmp_path):
    """Of the working tree, so that changes are tested before they are committed."""
    folder = tmp_path / "repository"
    for part in "src", "scripts/cmake":
        shutil.copytree(build.source / part, folder / part)
    for file in "CMakeLists.txt", "README.md", "pyproject.toml":
        shutil.copy(build.source / file, folder)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@localhost"]
    build.run(*git, "init", "--initial-branch=main")
    build.run(*git, "add", ".")
    build.run(*git, "commit", "--no-gpg-sign", "--message=halolab")
    return folder
