"""Hashes of inputs, and enough of a result to tell how far another is from it."""

import hashlib
import io
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import IO, Any, cast

import narwhals as nw
import numpy as np
import polars as pl

from hemicycle.arrays import Float64Array, IndexArray
from hemicycle.io.cells import as_flat, series_of
from hemicycle.io.frames import as_polars
from hemicycle.io.replication.format import ColumnDigest, TableDigest
from hemicycle.parallel.threads import thread_map

N_SUMS = 200

_CHARACTERS_COMPARED = 80  # The rest of a text is in its input's hash.
_NAMED_BY_PATH = ("file", "id", "doc", "document")
_CELLS_AT_ONCE = 200_000
_ROWS_AT_ONCE = 2000


def stream_hash(stream: IO[bytes]) -> str:
    return hashlib.file_digest(cast("io.BufferedIOBase", stream), "sha256").hexdigest()


def file_hash(path: str | Path) -> str | None:
    try:
        with Path(path).open("rb") as stream:
            return stream_hash(stream)
    except OSError:
        return None


def memory_hash(value: Any) -> str | None:  # noqa: ANN401
    """Of texts, a frame or a matrix. Anything else has none: reading it might use it up."""
    digest = hashlib.sha256()
    frame = nw.from_native(value, pass_through=True, allow_series=True)
    if isinstance(frame, nw.DataFrame) and hasattr(value, "sparse"):
        value, frame = value.sparse.to_coo(), None
    if hasattr(value, "tocsr"):
        matrix = value.tocsr()
        arrays = (matrix.indptr, matrix.indices, matrix.data)
        columns: Iterable[pl.Series] = (pl.Series(own) for own in arrays)
    elif isinstance(frame, nw.DataFrame | nw.Series):
        table = frame if isinstance(frame, nw.DataFrame) else frame.alias("text").to_frame()
        columns = (_column(table, name) for name in table.columns)
    elif isinstance(value, np.ndarray) and value.dtype.kind in "biuf":
        columns = [pl.Series(value.ravel())]
    elif isinstance(value, Sequence | np.ndarray):
        columns = [series_of("text", map(str, [value] if isinstance(value, str) else value))]
    else:
        return None
    for column in columns:
        digest.update(column.name.encode())
        column = column.alias("values")  # polars takes some names for patterns.
        if column.dtype.is_numeric():
            digest.update(column.cast(pl.Float64).to_numpy().tobytes())
        else:
            for rows in column.to_frame().iter_slices(_ROWS_AT_ONCE):
                digest.update(_joined(as_flat(rows.to_series()).cast(pl.String)))
    return digest.hexdigest()


def _column(frame: nw.DataFrame[Any], name: str) -> pl.Series:
    if (column := frame.get_column(name)).dtype.is_numeric():
        return pl.Series(str(name), np.asarray(column.cast(nw.Float64).to_numpy()))
    return as_polars(frame, name) if isinstance(name, str) else pl.Series(str(name))


def _joined(texts: pl.Series) -> bytes:
    return bytes((texts.fill_null("\0") + "\x1f").str.join("").cast(pl.Binary).item())


class TableDigester:
    """How the rows are cut into batches changes nothing."""

    def __init__(self) -> None:
        self._n_rows = 0
        self._hashes: dict[str, hashlib._Hash] = {}
        self._sums: dict[str, Float64Array] = {}

    def add(self, table: pl.DataFrame) -> None:
        places = np.arange(self._n_rows, self._n_rows + len(table)) % N_SUMS
        self._n_rows += len(table)
        for name in table.columns:
            self._hashes.setdefault(name, hashlib.sha256())
        thread_map(lambda own: self._add_column(own.name, own.alias("values"), places), table)

    def _add_column(self, name: str, column: pl.Series, places: IndexArray) -> None:
        if column.dtype.is_float():
            values = column.cast(pl.Float64).to_numpy()
            self._hashes[name].update((is_finite := np.isfinite(values)).tobytes())
            sums = np.bincount(places, np.where(is_finite, values, 0), N_SUMS)
            self._sums[name] = self._sums.get(name, 0) + sums.astype(float)
            return
        for start in range(0, len(column), _CELLS_AT_ONCE):
            texts = as_flat(column.slice(start, _CELLS_AT_ONCE)).cast(pl.String)
            if name in _NAMED_BY_PATH:  # An archive may be moved.
                texts = texts.str.replace("^.*/", "")
            self._hashes[name].update(_joined(texts.str.head(_CHARACTERS_COMPARED)))

    def digest(self) -> TableDigest:
        sums = {
            name: " ".join(f"{value:.11g}" for value in own[: self._n_rows])
            for name, own in self._sums.items()
        }
        columns = {
            name: ColumnDigest(sha256=own.hexdigest(), sums=sums.get(name))
            for name, own in self._hashes.items()
        }
        return TableDigest(n_rows=self._n_rows, columns=columns)


def table_digest(table: pl.DataFrame) -> TableDigest:
    (digester := TableDigester()).add(table)
    return digester.digest()
