"""Read the parts of a batch into one table, in which a broken file is a row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.archives import reason_for
from hemicycle.io.cells import series_of
from hemicycle.io.filtering import RowFilter
from hemicycle.io.limits import as_texts, check_length
from hemicycle.io.merging import FILE, REASON, TEXT_MARK, TOTAL, stacked
from hemicycle.io.parts import Document, Part
from hemicycle.io.totals import total_labels


class UnreadableError(HemicycleError):
    """The one file that was asked for is broken."""


@dataclass(frozen=True)
class BatchEntry:
    part: Part
    file: str | None
    is_alone: bool
    progress: float
    """The share of all input that is read once this part is."""


@dataclass(frozen=True)
class Batch:
    entries: Sequence[BatchEntry]
    where: RowFilter = field(default_factory=RowFilter, kw_only=True)

    @property
    def is_slow(self) -> bool:
        return any(entry.part.is_slow for entry in self.entries)

    @property
    def progress(self) -> float:
        return self.entries[-1].progress

    def read(self, *, has_texts: bool = True) -> pl.DataFrame:
        return self.where.of_batch(stacked(list(self._tables(has_texts))))

    def _tables(self, has_texts: bool) -> Iterator[pl.DataFrame]:
        contents = (_read(entry, has_texts) for entry in self.entries)
        for _, run in groupby(contents, type):  # A table for each small file would be slow.
            documents: list[Document] = []
            for content in run:
                if isinstance(content, pl.DataFrame):
                    yield content
                else:
                    documents.append(content)
            if names := dict.fromkeys(name for document in documents for name in document):
                columns = (series_of(name, (d.get(name) for d in documents)) for name in names)
                yield pl.DataFrame([column.cast(pl.String) for column in columns])


def _read(entry: BatchEntry, has_texts: bool) -> pl.DataFrame | Document:
    column = entry.part.column
    try:
        content = entry.part.read()
        if isinstance(content, dict):
            check_length(len(content[column] or ""))
            return {FILE: entry.file} | {
                TEXT_MARK + name if name == column else name: value
                for name, value in content.items()
            }
        if has_texts:
            content = content.with_columns(as_texts(content[column]))
        table = content.rename({column: TEXT_MARK + column})
        if (totals := total_labels(content, column, has_texts=has_texts)).count():
            table = table.with_columns(totals.alias(TOTAL))
    except Exception as error:
        if _is_no_fault_of_the_file(error):
            raise
        if entry.is_alone:
            raise UnreadableError(f"{entry.file}: {reason_for(error)}") from error
        return {FILE: entry.file, REASON: reason_for(error)}
    file = pl.repeat(entry.file, len(table), dtype=pl.String, eager=True).alias(FILE)
    return table if entry.is_alone else table.with_columns(file)


def _is_no_fault_of_the_file(error: Exception) -> bool:
    """It was there when the job was planned. A worker may lack the disk on which it lies."""
    is_gone = isinstance(error, FileNotFoundError) and not Path(error.filename or "").is_symlink()
    return is_gone or isinstance(error, MemoryError | ImportError)
