"""How a repeated run differs from its record."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl

from hemicycle.io.replication.digests import N_SUMS, file_hash
from hemicycle.io.replication.format import ColumnDigest, FileDigest, ReplicationRecord, TableDigest

DIFFERENCES = {"kind": pl.String, "name": pl.String, "detail": pl.String, "gap": pl.Float64}

Difference = tuple[str, str, str, float | None]

_TOLERANCE = 2e-6  # Scores are rounded to six places, and another machine may round otherwise.


def differences(
    old: ReplicationRecord, new: ReplicationRecord, folder: Path, again: pl.LazyFrame | None
) -> pl.DataFrame:
    """`again` is the repeated table, for a record whose file has it row for row."""
    outputs = list(_outputs(old, folder))
    saved = None if outputs or not old.table_file else scanned(folder / old.table_file)
    found = [
        *_changes("input", _by_path(old.inputs), _by_path(new.inputs), with_values=False),
        *_changes("model", old.models, new.models, with_values=False),
        *_changes("version", old.versions, new.versions, with_values=True),
        *outputs,
    ]
    for name, table in old.tables.items():
        found += _table(name, table, new.tables.get(name), saved, again)
    return pl.DataFrame(found, DIFFERENCES, orient="row")


def scanned(path: Path) -> pl.LazyFrame | None:
    """Only of the formats from which single columns can be read."""
    if (suffix := path.suffix.lower()) in (".csv", ".tsv"):
        separator = "," if suffix == ".csv" else "\t"
        return pl.scan_csv(path, separator=separator, infer_schema=False, glob=False)
    return pl.scan_parquet(path, glob=False) if suffix == ".parquet" else None


def _by_path(files: tuple[FileDigest, ...]) -> dict[str, str]:
    named = {own.path: str(own.sha256) for own in files if own.path}
    unnamed = " ".join(str(own.sha256) for own in files if not own.path)
    return named | ({"what was in memory": unnamed} if unnamed else {})


def _changes(
    kind: str, old: Mapping[str, str], new: Mapping[str, str], *, with_values: bool
) -> Iterator[Difference]:
    for name in (name for name in {**old, **new} if old.get(name) != new.get(name)):
        if with_values:
            detail = f"was {old.get(name, 'not there')}, and is now {new.get(name, 'not there')}"
        elif name in old:
            detail = "has changed" if name in new else "is not used now"
        else:
            detail = "was not used then"
        yield kind, name, detail, None


def _outputs(record: ReplicationRecord, folder: Path) -> Iterator[Difference]:
    for own in record.outputs:
        if not (path := folder / str(own.path)).is_file():
            yield "missing output", str(own.path), "is not there", None
        elif file_hash(path) != own.sha256:
            yield "output", str(own.path), "has been changed since it was written", None


def _table(
    name: str,
    old: TableDigest,
    new: TableDigest | None,
    saved: pl.LazyFrame | None,
    again: pl.LazyFrame | None,
) -> Iterator[Difference]:
    """A column that is new is no difference."""
    if new is None or new.n_rows != old.n_rows:
        yield (
            "table",
            name,
            f"had {old.n_rows:,} rows, and now has {new.n_rows if new else 0:,}",
            None,
        )
        return
    for column, then in old.columns.items():
        label, now = f"{name}: {column}", new.columns.get(column)
        if now and (gap := _gap(then, now, old.n_rows)):
            is_exact = old.n_rows <= N_SUMS
            if not is_exact and saved is not None and again is not None:
                with suppress(pl.exceptions.PolarsError):
                    a, b = (own.select(column).collect()[column] for own in (saved, again))
                    gaps = (a.cast(pl.Float64) - b.cast(pl.Float64)).fill_nan(None).fill_null(0)
                    gap, is_exact = float(np.abs(gaps.to_numpy()).max()), True
            yield (
                "column",
                label,
                f"differs by {'up to' if is_exact else 'at least'} {gap:.3g}",
                gap,
            )
        elif now is None or now.sha256 != then.sha256:
            yield "column", label, "has other values" if now else "is gone", None


def _gap(then: ColumnDigest, now: ColumnDigest, n_rows: int) -> float:
    """It is 0 within the tolerance. In a long table, the largest gap is at least this."""
    old, new = (np.array((own.sums or "").split(), float) for own in (then, now))
    if not len(old) or len(old) != len(new):
        return 0
    size = -(-n_rows // N_SUMS)
    allowed = _TOLERANCE * np.sqrt(size) * np.maximum(1, np.abs(old) / size)
    return float(np.abs(old - new).max() / size) if (np.abs(old - new) > allowed).any() else 0
