"""Tables to files and streams, a batch at a time."""

import io
import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from typing import IO

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.archives import list_files
from hemicycle.io.cells import as_flat, as_json, unmixed
from hemicycle.io.files import paths_among, replacing
from hemicycle.io.limits import weight
from hemicycle.io.replication.recording import noting_rows
from hemicycle.parallel.threads import one_ahead
from hemicycle.progress import log, step

Tables = Callable[[], Iterable[pl.DataFrame]]
"""Gives one or more tables with the same columns, as often as it is called."""

TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".jsonl", ".dta")

_FORMULA_START = r"^[\t\r]*[=+\-@]"
_NUMBER = r"^[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?%?$"
_ROW_GROUP_BYTES = 16_000_000


def check_outputs(
    paths: Iterable[str | Path | None],
    inputs: object = (),
    suffixes: tuple[str, ...] = TABLE_SUFFIXES,
) -> None:
    """Refuse before the work starts, not after. Of the inputs, only paths count."""
    given = [Path(path).expanduser() for path in paths if path]
    for path in given:
        _check_writable(path, suffixes)
    if len({path.resolve() for path in given}) < len(given):
        raise HemicycleError("Two outputs name the same file.")
    if existing := [path for path in given if path.exists()]:
        for file, path in product(list_files(filter(Path.exists, paths_among(inputs))), existing):
            if Path(file.path).exists() and path.samefile(file.path):
                raise HemicycleError(f"{path} is also an input. Write the output elsewhere.")


def check_report(page: str | Path | None, charts: str | Path | None, inputs: object = ()) -> None:
    check_outputs([page], inputs, (".html", ".htm"))
    if charts and Path(charts).is_file():
        raise HemicycleError(f"`charts=` takes a folder, and {charts} is a file.")


def _check_writable(path: Path, suffixes: tuple[str, ...]) -> None:
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise HemicycleError(
            f"Cannot write {path}. Name a file that ends in {', '.join(suffixes)}."
        )
    if not path.parent.is_dir():
        raise HemicycleError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if not os.access(path.parent, os.W_OK):
        raise HemicycleError(f"Cannot write {path}: the folder {path.parent} is read-only.")


def deliver(
    tables: Tables, output: Path | Callable[[Tables], object] | None, scratch: Path | None
) -> pl.DataFrame | None:
    """To a file or a function. Without either, the rows are returned."""

    def noted() -> Iterator[pl.DataFrame]:
        return noting_rows(tables())

    if output is None:
        return pl.DataFrame(list(map(unmixed, pl.concat(noted()))))
    if isinstance(output, Path):
        write_tables(noted, output, scratch)
    else:
        output(noted)
    return None


def write_tables(tables: Tables, path: Path, scratch: Path | None = None) -> None:
    suffix, rows = path.suffix.lower(), 0

    def counted() -> Iterator[pl.DataFrame]:
        nonlocal rows
        rows = 0
        for table in tables():
            rows += len(table)
            # Each format copies what it is given, so a large table goes in slices.
            slices = 1 + weight(table) // (2 * _ROW_GROUP_BYTES)
            yield from table.iter_slices(1 + len(table) // slices) if slices > 1 else [table]

    with step("Writing"), replacing(path, scratch) as partial, partial.open("wb") as stream:
        if suffix == ".dta":
            from hemicycle.io.stata import write_stata

            write_stata(counted(), partial)
        elif suffix == ".xlsx":
            from hemicycle.io.workbooks import write_workbook

            write_workbook(counted, stream)
        elif suffix == ".parquet":
            _write_parquet(counted(), stream)
        elif suffix == ".jsonl":
            stream.writelines(map(_as_json_lines, one_ahead(counted())))
        else:
            stream.writelines(as_csv(one_ahead(counted()), "\t" if suffix == ".tsv" else ","))
    log.info(f"Wrote {rows:,} row{'s' * (rows != 1)} to {path}.")


def as_csv(tables: Iterable[pl.DataFrame], separator: str = ",") -> Iterator[bytes]:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    for index, table in enumerate(tables):
        flat = pl.DataFrame([as_flat(column.alias(str(at))) for at, column in enumerate(table)])
        risky = flat.select(pl.col(pl.String).str.contains(_FORMULA_START).any())
        columns = flat.with_columns(_defuse(flat[c.name]) for c in risky if c.item()).get_columns()
        header = [] if index else [[name] for name in _defuse(pl.Series(table.columns))]
        for part in (header, columns):
            if part:
                written = io.BytesIO()
                pl.DataFrame(part).write_csv(written, include_header=False, separator=separator)
                yield written.getvalue()


def _defuse(cells: pl.Series) -> pl.Series:
    is_formula = cells.str.contains(_FORMULA_START) & ~cells.str.contains(_NUMBER)
    return ("'" + cells).zip_with(is_formula.fill_null(False), cells).alias(cells.name)


def _as_json_lines(table: pl.DataFrame) -> bytes:
    fields = [
        f"{json.dumps(column.name, ensure_ascii=False)}:"
        + as_json(column.alias("v")).fill_null("null")
        for column in table
    ]
    lines = pl.select("{" + pl.concat_str(fields, separator=",") + "}\n").to_series()
    return bytes(lines.str.join("").cast(pl.Binary).item())


def _write_parquet(tables: Iterable[pl.DataFrame], stream: IO[bytes]) -> None:
    import pyarrow.parquet as pq

    with ExitStack() as stack:
        writer = None
        for group in one_ahead(map(pl.DataFrame.to_arrow, _row_groups(tables))):
            # The writer would keep each group's first and last text in memory for its statistics.
            writer = writer or stack.enter_context(
                pq.ParquetWriter(stream, group.schema, write_statistics=False)
            )
            writer.write_table(group)


def _row_groups(tables: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    waiting: list[pl.DataFrame] = []
    size = 0
    for table in tables:
        waiting.append(pl.DataFrame([unmixed(column) for column in table]))
        if (size := size + weight(table)) >= _ROW_GROUP_BYTES:
            yield pl.concat(waiting)
            waiting, size = [], 0
    if waiting:
        yield pl.concat(waiting)
