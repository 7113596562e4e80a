"""The input of a command: files, standard input or texts."""

import io
import os
import re
import shutil
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, cast

import polars as pl

from hemicycle.errors import HemicycleError, IncompleteWarning, warn
from hemicycle.io.archives import File, Source
from hemicycle.io.batches import Batch, BatchEntry
from hemicycle.io.cells import unmixed
from hemicycle.io.columns import TEXT, ColumnSpec
from hemicycle.io.decoding import Encoding
from hemicycle.io.filtering import RowFilter, Where
from hemicycle.io.formats import delimited, plain, records
from hemicycle.io.formats.press.exports import read_export
from hemicycle.io.frames import Table, Texts, as_table
from hemicycle.io.limits import batch_slices
from hemicycle.io.merging import TableLayout
from hemicycle.io.parts import Part, ReadOptions, parts_of
from hemicycle.io.planning import ReadPlan, input_files
from hemicycle.io.replication.recording import note_stream
from hemicycle.io.text_column import METADATA_NAMES, sample_of, text_candidates
from hemicycle.io.totals import without_totals
from hemicycle.parallel.executors import LocalExecutor, Task, in_order
from hemicycle.progress import log, step

Paths = str | Path | Iterable[str | Path]

_MAX_FILES_NAMED = 5
_STANDARD_INPUT = "Standard input"
_OTHER_FORMATS = (b"PAR1", b"PK\x03\x04", b"%PDF-", b"\x1f\x8b", b"<?xml", b"<!DOCTYPE", b"<html")


@dataclass(frozen=True)
class Input:
    batches: Iterator[Batch]
    options: ReadOptions
    files: Sequence[File] = ()
    """Empty if the input cannot be read a second time."""
    passed_over: Sequence[str] = field(default_factory=list)
    """Files in folders that hold no texts. Complete once the batches are."""

    def nothing_found(self) -> HemicycleError:
        others = f" Passed over: {', '.join(self.passed_over[:5])}." if self.passed_over else ""
        return HemicycleError(f"The input has no file with texts that hemicycle reads.{others}")

    def report(self, reasons: Mapping[str, str]) -> None:
        """Name the files that gave no texts, once all are read."""
        if self.passed_over:
            more = len(self.passed_over) - _MAX_FILES_NAMED
            named = ", ".join(self.passed_over[:_MAX_FILES_NAMED])
            log.info(f"Passed over, as not text: {named}{f' and {more:,} more' * (more > 0)}.")
        for file, reason in islice(reasons.items(), _MAX_FILES_NAMED):
            warn(f"Unreadable: {file}: {reason}", IncompleteWarning)


def as_paths(paths: Paths) -> list[Path]:
    listed = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [Path(path).expanduser() for path in listed]


def is_stored(source: object) -> bool:
    """Whether these are paths or a stream, and not texts. Among texts, a string is a text."""
    first = source[0] if isinstance(source, list | tuple) and source else source
    return isinstance(first, os.PathLike | io.IOBase)


def open_input(source: Table, options: ReadOptions) -> AbstractContextManager[Input]:
    """Of one or more paths, a binary stream or a frame."""
    if hasattr(source, "read"):
        return from_stream(cast("IO[bytes]", source), options)
    if hasattr(source, "columns"):
        return nullcontext(from_table(options.where.of_table(as_table(source)), options))
    return nullcontext(from_paths(as_paths(source), options))


def from_paths(paths: Sequence[Path], options: ReadOptions) -> Input:
    files = input_files(paths)
    is_alone = len(paths) == 1 and not paths[0].is_dir()
    plan = ReadPlan(options, alone=files[0].name if is_alone else None)
    return Input(plan.of_files(files), options, files, plan.passed_over)


def from_table(table: pl.DataFrame, options: ReadOptions, *, whole: bool = False) -> Input:
    """The table has been filtered."""
    options = replace(options, where=RowFilter())
    column = options.find(sample_of(table))

    def batch(rows: slice) -> Batch:
        part = Part(partial(pl.DataFrame, table[rows]), column, 0)
        return Batch([BatchEntry(part, None, True, rows.stop / max(len(table), 1))])

    slices = [slice(0, len(table))] if whole else batch_slices(table[column], options.batch_bytes)
    return Input(map(batch, slices), options)


@contextmanager
def from_stream(stream: IO[bytes], options: ReadOptions) -> Iterator[Input]:
    """CSV, JSON or JSON Lines if it names a text column; otherwise plain text."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(stream, copy)
        if not (size := copy.tell()):
            raise HemicycleError("Nothing to score: standard input is empty. Name a file.")
        note_stream(copy)

        def opened() -> IO[bytes]:
            copy.seek(0)
            return open(copy.fileno(), "rb", closefd=False)

        source = Source(_STANDARD_INPUT, opened, size, position=copy.tell)
        plan = ReadPlan(options, alone=source.name)
        yield Input(plan.of_source(source, partial(_stream_parts, source, options)), options)


def _stream_parts(source: Source, options: ReadOptions) -> Iterator[Part]:
    with source.open() as stream:
        start = stream.read(100_000) + stream.readline(1000)
    if start.startswith(_OTHER_FORMATS):
        raise HemicycleError("It takes plain text, CSV and JSON. Give other files by their name.")
    text = start.decode(Encoding.of(start).name, "replace")
    if options.lines and not options.column:
        return plain.line_parts(source)
    if re.match(r'\s*(\[\s*)?\{\s*"|\s*\[\s*"', text):
        return records.parts(source, options)
    # Prose may have a line such as "Rede", so one word is a header only if it is "text".
    header = delimited.find_header(text, options)
    is_table = header and (
        options.is_header(header.names) or METADATA_NAMES.candidates(header.names)
        if len(header.names) > 1
        else (header.rows_above, header.names[0].strip().lower()) == (0, "text")
    )
    if options.column or is_table:
        return delimited.parts(source, options)
    document = plain.read_text(source.read_bytes())
    articles = read_export(document["text"] or "")
    return parts_of(pl.DataFrame([document]) if articles is None else articles, "text")


def read_all(source: Table, options: ReadOptions, *, strict: bool = False) -> pl.DataFrame:
    """All rows in memory. A broken file among several is a row, or if `strict` an error."""
    layout, tables = TableLayout(), []
    with (
        open_input(source, options) as given,
        step("Reading", 1) as advance,
        closing(LocalExecutor()) as executor,
    ):
        tasks = (
            Task(partial(_read, batch, options.has_texts), batch.is_slow) for batch in given.batches
        )
        for table, progress in in_order(executor, tasks):
            tables.append(table)
            layout.add(table)
            advance(min(progress, 1))
    if not tables:
        raise given.nothing_found()
    for file, reason in layout.reasons.items() if strict else ():
        raise HemicycleError(f"{file}: {reason}")
    given.report(layout.reasons)
    given.options.where.finish(layout.tallies)
    merged = pl.concat(layout.rows(*numbered).joined() for numbered in enumerate(tables))
    return pl.DataFrame([unmixed(column) for column in merged])


def _read(batch: Batch, has_texts: bool) -> tuple[pl.DataFrame, float]:
    return batch.read(has_texts=has_texts), batch.progress


def read_table(
    source: Table, role: ColumnSpec = TEXT, column: str | None = None, where: Where = ()
) -> pl.DataFrame:
    """A frame, or files that have a column for `role` or the one named. No file may fail."""
    options = ReadOptions(role, column, where=RowFilter.of(where))
    if hasattr(source, "columns"):
        return frame_table(source, options)
    return read_all(source, options, strict=True)


def frame_table(frame: Texts, options: ReadOptions) -> pl.DataFrame:
    """All columns, and the rows that meet the conditions and are no totals."""
    table = as_table(frame)
    if options.has_texts and not options.column:
        found = text_candidates(sample_of(table))
    else:
        found = options.role.candidates(table.columns, options.column)
    rows = without_totals(table, found[0], has_texts=options.has_texts) if found else table
    return options.where.of_table(rows)


def name_of(source: Table) -> str:
    """For a message."""
    return "The table" if hasattr(source, "columns") else str(source)
