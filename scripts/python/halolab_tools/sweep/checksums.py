"""The files besides its input on which a run's result depends: the program, and the data."""

import contextlib
import glob
import subprocess
from functools import cache
from pathlib import Path

from halolab_tools.launch import require
from halolab_tools.sweep.input_file import Dataset


@cache
def checksum(path: Path) -> str:
    """From POSIX's cksum, which a job's script can repeat on any node. Empty without a file."""
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        return subprocess.check_output(["cksum"], stdin=file, text=True).strip()


@cache
def files_behind(dataset: Dataset) -> list[Path]:
    """Its own file, and those that links, virtual datasets and external storage lead to."""
    require(["h5py"])  # only here, as an input without data needs none
    files: set[Path] = set()
    seen: set[Dataset] = set()
    pending = [dataset]
    while pending:
        each = pending.pop()
        if (place := Dataset(each.file.resolve(), each.name)) in seen:
            continue
        seen.add(place)
        files.add(each.file)
        # halolab will say what is wrong with a dataset that cannot be opened.
        with contextlib.suppress(OSError, LookupError, ValueError, AttributeError):
            holders, sources = storage_of(each)
            files.update(holders)
            pending += sources
    return sorted(files)


def storage_of(dataset: Dataset) -> tuple[list[Path], list[Dataset]]:
    """The files that hold it, and the datasets that it is put together from."""
    import h5py
    if not dataset.file.is_file():
        return [], []
    with h5py.File(dataset.file, "r", locking=False) as file:
        found = file[dataset.name]
        holder = Path(found.file.filename)
        raw = [holder.parent / name for name, _, _ in found.external or []]
        sources = found.virtual_sources() if found.is_virtual else []
        return [holder, *raw], [Dataset(path, source.dset_name) for source in sources
                                for path in source_files(holder, source.file_name)]


def source_files(virtual: Path, name: str) -> list[Path]:
    """In the name of a virtual dataset's source, %b stands for any block's number."""
    if name == ".":
        return [virtual]
    if "%b" in name:
        pattern = glob.escape(name).replace("%b", "[0-9]*")
        return [virtual.parent / each for each in glob.glob(pattern, root_dir=virtual.parent)]
    return [virtual.parent / name.replace("%%", "%")]
