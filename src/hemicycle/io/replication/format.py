"""What a replication record holds, and where it lies."""

import platform
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from hemicycle.io.files import RECORD_SUFFIX
from hemicycle.records import Record

_LIBRARIES = (
    "hemicycle", "numpy", "scipy", "polars", "numba", "scikit-learn", "chardet", "ftfy", "icu4py",
    "py3langid", "pypdfium2", "trafilatura", "pystemmer", "simplemma", "stopwordsiso", "sentencex",
    "hanta", "gensim", "torch", "transformers",
)  # fmt: skip


class FileDigest(Record):
    path: str | None
    """From the record's folder. Texts in memory or from standard input have none."""
    sha256: str | None
    n_files: int = 1
    """A folder of very many files has one hash for all."""


class ColumnDigest(Record):
    sha256: str
    """Of a column of decimals, only of where it has values."""
    sums: str | None = None
    """The decimals themselves, or in a long table the sums of every so many."""


class TableDigest(Record):
    n_rows: int
    columns: dict[str, ColumnDigest]


class ReplicationRecord(Record):
    format_version: Literal[1]
    created: str
    workflow: str
    arguments: dict[str, JsonValue]
    inputs: tuple[FileDigest, ...]
    models: dict[str, str]
    """Each one's fingerprint."""
    versions: dict[str, str]
    outputs: tuple[FileDigest, ...] = ()
    table_file: str | None = None
    """The output that has the only table, row for row."""
    tables: dict[str, TableDigest]


def record_path(result: Path) -> Path:
    """Inside a folder, so that they move together."""
    if result.is_dir():
        return result / f"hemicycle{RECORD_SUFFIX}"
    return result.with_name(result.name + RECORD_SUFFIX)


@cache
def library_versions() -> dict[str, str]:
    """Of those that can change a result."""
    found = {"python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(PackageNotFoundError):
            found[name] = version(name)
    return found
