"""Parquet, a few pages at a time: one row group may be larger than the memory."""

import io
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from hemicycle.io import limits
from hemicycle.io.archives import File, Source
from hemicycle.io.parts import Part, ReadOptions
from hemicycle.io.text_column import sample_of
from hemicycle.parallel.cores import MAX_THREADS

_SAMPLE_ROWS = 64
_cursors_lock = threading.Lock()


@dataclass(frozen=True)
class _Run:
    """Some row groups, to be read in batches of so many rows."""

    file: File
    groups: range
    rows: int


def parts(source: Source, options: ReadOptions) -> Iterator[Part]:
    with _open(source.path or io.BytesIO(source.read_bytes())) as reader:
        first = reader.iter_batches(_SAMPLE_ROWS // 4, use_threads=False)
        column = options.find(sample_of(_frame(next(first, _empty(reader)))))
        if not reader.metadata.num_rows:
            yield Part(partial(pl.DataFrame, _frame(_empty(reader))), column, 0)
            return
        file = File.at(str(source.path)) if source.path else None
        for groups, n_rows, size in _spans(reader):
            # The stated size is too small if a dictionary holds texts that repeat.
            stated = max(limits.BYTES_A_ROW, size // n_rows)
            sample = next(
                _batches(reader, groups, min(_SAMPLE_ROWS, limits.BATCH_BYTES // stated + 1))
            )
            row_bytes = max(stated, sample.nbytes // len(sample))
            rows = max(1, limits.BATCH_BYTES // row_bytes)
            if file is None:
                for table in map(_frame, _batches(reader, groups, rows)):
                    yield Part(partial(pl.DataFrame, table), column, len(table) * row_bytes)
                continue
            for start in range(0, n_rows, rows):
                count = min(rows, n_rows - start)
                read = partial(_read, _Run(file, groups, rows), start // rows)
                share = file.size * count // reader.metadata.num_rows
                yield Part(read, column, count * row_bytes, share)


def _spans(reader: pq.ParquetFile) -> Iterator[tuple[range, int, int]]:
    """Row groups, small ones taken together, with their rows and bytes."""
    first = rows = size = 0
    for index in range(reader.num_row_groups):
        group = reader.metadata.row_group(index)
        rows, size = rows + group.num_rows, size + group.total_byte_size
        if rows and (size >= limits.BATCH_BYTES or index + 1 == reader.num_row_groups):
            yield range(first, index + 1), rows, size
            first, rows, size = index + 1, 0, 0


def _open(file: Path | io.BytesIO, metadata: pq.FileMetaData | None = None) -> pq.ParquetFile:
    return pq.ParquetFile(file, metadata=metadata, buffer_size=1 << 20, pre_buffer=False)


def _batches(reader: pq.ParquetFile, groups: range, rows: int) -> Iterator[pa.Table]:
    """Exactly so many rows each, but for the last, wherever the reader itself would cut."""
    rest = _empty(reader)
    for batch in reader.iter_batches(rows, list(groups), use_threads=False):
        table = pa.Table.from_batches([batch])
        rest = pa.concat_tables([rest, table]) if len(rest) else table
        if len(rest) >= rows:
            yield rest.slice(0, rows)
            rest = rest.slice(rows)
    if len(rest):
        yield rest


def _empty(reader: pq.ParquetFile) -> pa.Table:
    return pa.Table.from_batches([], reader.schema_arrow)


def _frame(table: pa.Table) -> pl.DataFrame:
    return pl.DataFrame(table)


def _read(run: _Run, index: int) -> pl.DataFrame:
    with _cursors_lock:
        cursor = _cursor(run)
    return _frame(cursor.batch(index))


class _Cursor:
    """A row group can be read only from its start. So a process keeps its place in it."""

    def __init__(self, run: _Run) -> None:
        self._run, self._lock = run, threading.Lock()
        self._batches: Iterator[tuple[int, pa.Table]] = iter(())
        self._reached = float("inf")
        self._passed: dict[int, pa.Table] = {}  # Other threads may be about to ask for these.
        self._last: dict[int, pa.Table] = {}  # Each of its pieces asks for it again.

    def batch(self, wanted: int) -> pa.Table:
        with self._lock:
            if wanted in self._last:
                return self._last[wanted]
            if wanted not in self._passed and wanted <= self._reached:
                self._batches = _from_start(self._run)
            while wanted not in self._passed:
                index, self._passed[index] = next(self._batches)
                self._passed.pop(index - MAX_THREADS, None)
                self._reached = index
            self._last = {wanted: self._passed.pop(wanted)}
            return self._last[wanted]


def _from_start(run: _Run) -> Iterator[tuple[int, pa.Table]]:
    with _open(Path(run.file.path), _metadata(run.file)) as reader:
        yield from enumerate(_batches(reader, run.groups, run.rows))


@lru_cache(maxsize=2)
def _cursor(run: _Run) -> _Cursor:
    return _Cursor(run)


@lru_cache(maxsize=2)
def _metadata(file: File) -> pq.FileMetaData:
    return pq.read_metadata(file.path)
