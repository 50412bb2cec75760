"""A sweep's input, read once, and the datasets that it names."""

import json
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from halolab_tools.sweep.points import Settings, SweepError, value_of

Table = dict[str, Any]
Key = tuple[str, ...]

WITHOUT_DATA = ("constants", "output", "checkpoint")  # where `file` means something else


@dataclass(frozen=True)
class Dataset:
    file: Path  # absolute
    name: str


@dataclass(frozen=True)
class Data:
    datasets: list[Dataset]
    absolute_names: Settings  # with which a copy of the input finds them from any folder


@dataclass(frozen=True)
class InputFile:
    path: Path  # absolute
    text: bytes

    def document(self, settings: Settings) -> Table:
        try:
            document = tomllib.loads(self.text.decode("utf-8-sig"))
        except (ValueError, RecursionError) as error:
            raise SweepError(f"{self.path} is not valid TOML: {error}") from error
        for key, value in settings.items():
            assign(document, key, value)
        return document

    def has_land(self, settings: Settings) -> bool:
        """Whether it is a workload of which some cells may be inactive."""
        workload = self.document(settings).get("workload")
        return isinstance(workload, dict) and isinstance(workload.get("active"), (str, dict))

    def data(self, settings: Settings) -> Data:
        document = self.document(settings)
        tables = {key: table for key, table in tables_in(document)
                  if key[0] not in WITHOUT_DATA and isinstance(table.get("file"), str)}
        for table in tables.values():
            table["file"] = str(self.path.parent / table["file"])
        return Data([Dataset(Path(table["file"]), str(table.get("dataset", "")))
                     for table in tables.values()],
                    dict(setting_for(document, (*key, "file")) for key in tables))


def assign(table: Table, key: str, value: str) -> None:
    """Does what `halolab --set` does."""
    *parents, name = (part.strip() for part in key.split("."))
    for parent in parents:
        if not isinstance(table.get(parent), dict):
            table[parent] = {}
        table = table[parent]
    table[name] = value_of(value)


def tables_in(table: Table, key: Key = ()) -> Iterator[tuple[Key, Table]]:
    for name, value in table.items():
        if isinstance(value, dict):
            yield (*key, name), value
            yield from tables_in(value, (*key, name))


def setting_for(document: Table, key: Key) -> tuple[str, str]:
    """--set cannot spell a name such as "well 1.5", so it gets the whole table around that."""
    value: Any = document
    names = []
    for name in key:
        if not re.fullmatch(r"[\w-]+", name):
            break
        names.append(name)
        value = value[name]
    return ".".join(names), as_toml(value)


def as_toml(value: object) -> str:
    if isinstance(value, dict):
        pairs = (f"{as_toml(name)} = {as_toml(each)}" for name, each in value.items())
        return f"{{{', '.join(pairs)}}}"
    if isinstance(value, list):
        return f"[{', '.join(map(as_toml, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, (str, bool)) else str(value)
