"""Stata output, for Stata 14 and later."""

import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import polars as pl
import pyreadstat

from hemicycle.errors import HemicycleError
from hemicycle.io.cells import as_flat

_LONGEST_NAME, _LONGEST_LABEL = 32, 80
_RESERVED = re.compile(
    r"_all|_b|_coef|_cons|_n|_N|_pi|_pred|_rc|_se|_skip|byte|double|float|if|in|int|long|strL|using"
    r"|with|str\d.*|\d.*|"
)
_UMLAUTS = str.maketrans(
    {"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss"}
)
_LARGEST_LONG = 2_147_483_620  # The values above it stand for missing ones.


def write_stata(tables: Iterable[pl.DataFrame], path: Path) -> None:
    """A name that Stata would refuse is changed, and becomes the variable's label."""
    table = pl.concat(tables)
    names = stata_names(table.columns)
    columns = pl.DataFrame(
        [_typed(as_flat(own.alias(n))) for n, own in zip(names, table, strict=True)]
    )
    labels: dict[str, str | None] = {
        new: old[:_LONGEST_LABEL]
        for new, old in zip(names, table.columns, strict=True)
        if new != old
    }
    try:
        pyreadstat.write_dta(columns, str(path), column_labels=labels, version=14)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        raise HemicycleError(f"Stata's format cannot hold this table: {error}") from error


def stata_names(names: list[str]) -> list[str]:
    """Those that are valid stay as they are."""
    found: list[str] = []
    for name in names:
        plain = unicodedata.normalize("NFKD", name.translate(_UMLAUTS)).encode("ascii", "ignore")
        valid = re.sub(r"\W+", "_", plain.decode().strip())
        valid = ("v_" + valid if _RESERVED.fullmatch(valid) else valid)[:_LONGEST_NAME]
        own, number = valid, 1
        while own in found or (own != name and own in names):
            number += 1
            own = f"{valid[: _LONGEST_NAME - 1 - len(str(number))]}_{number}"
        found.append(own)
    return found


def _typed(column: pl.Series) -> pl.Series:
    """Text from a CSV file becomes numbers or dates if that changes nothing in it."""
    if column.dtype == pl.String and column.count():
        if column.str.contains(r"^(0|-?[1-9]\d{0,14})$").all():
            column = column.cast(pl.Int64)
        elif column.str.contains(r"^-?(0|[1-9]\d{0,8})(\.\d+)?$").all():
            column = column.cast(pl.Float64)
        elif column.str.contains(r"^\d{4}-\d\d-\d\d$").all():
            days = column.str.to_date("%F", strict=False)
            column = days if days.count() == column.count() else column
    if column.dtype.is_integer() or column.dtype == pl.Boolean:
        largest = column.cast(pl.Float64).abs().fill_null(0).to_numpy().max(initial=0)
        wide = pl.Float64 if largest < 2**53 else pl.String
        return column.cast(pl.Int32 if largest <= _LARGEST_LONG else wide)
    if column.dtype.is_numeric() or column.dtype == pl.Null:
        numbers = column.cast(pl.Float64)
        return numbers.set(~numbers.is_finite().fill_null(False), None)
    if column.dtype == pl.Datetime:
        return column.dt.replace_time_zone(None)
    return column.str.replace_all("\0", "").fill_null("") if column.dtype == pl.String else column
