"""Tables to files and streams."""

from collections.abc import Iterable
from pathlib import Path

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.sources.files import replacing

TABLE_SUFFIXES = (".csv", ".parquet")

_FORMULA_START = r"^[\t\r]*[=+\-@]"
_NUMBER = r"^[+-]?(\d[\d.,]*|[.,]\d+)([eE][+-]?\d+)?%?$"


def check_output(
    path: Path | None, inputs: Iterable[Path], suffixes: tuple[str, ...] = TABLE_SUFFIXES
) -> None:
    """Refuse before the work starts, not after."""
    if path is None:
        return
    if path.suffix.lower() not in suffixes or path.is_dir():
        raise HemicycleError(
            f"Cannot write {path}. Name a file that ends in {' or '.join(suffixes)}."
        )
    if not path.parent.is_dir():
        raise HemicycleError(f"Cannot write {path}: the folder {path.parent} does not exist.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise HemicycleError(f"{path} is also an input. Choose another name for the output.")


def write_table(table: pl.DataFrame, path: Path) -> None:
    with replacing(path) as partial:
        if path.suffix.lower() == ".parquet":
            table.write_parquet(partial)
        else:
            partial.write_bytes(as_csv(table))


def as_csv(table: pl.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe in front."""
    columns = []
    for column in table:
        if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Duration):
            column = pl.Series(
                column.name, [None if v is None else str(v) for v in column.to_list()], pl.String
            )
        if column.dtype in (pl.String, pl.Categorical, pl.Enum):
            column = _defuse(column.cast(pl.String))
        columns.append(column)
    header = pl.DataFrame([[name] for name in _defuse(pl.Series(table.columns))])
    parts = (part.write_csv(include_header=False) for part in (header, pl.DataFrame(columns)))
    return "".join(parts).encode()


def _defuse(cells: pl.Series) -> pl.Series:
    is_formula = cells.str.contains(_FORMULA_START) & ~cells.str.contains(_NUMBER)
    return ("'" + cells).zip_with(is_formula.fill_null(False), cells).alias(cells.name)
