"""What each column is likely to be for."""

from collections.abc import Iterable
from contextlib import suppress
from typing import get_args

import polars as pl

from hemicycle.analyses.records import Column, ColumnRoles
from hemicycle.errors import HemicycleError
from hemicycle.io.cells import as_flat
from hemicycle.io.columns import DATE, OUTLET, PARTY, ColumnSpec, filled, quoted
from hemicycle.io.dates import DateOrder, as_dates
from hemicycle.io.text_column import is_prose
from hemicycle.scoring.grouping import NONE, UNIT, Grouping, Period

TITLE = ColumnSpec(("title", "titel", "headline", "überschrift", "schlagzeile"))

_SOURCE = ColumnSpec(("source", "quelle", "publication", "publikation", "newspaper"))
_MOST_GROUPS = 50
_DATES_TRIED = 20
_LIKE_A_DATE = r"^.{0,30}\d\D+\d.{0,30}$"


def columns_of(table: pl.DataFrame, text_column: str) -> tuple[Column, ...]:
    return tuple(
        Column(
            name=column.name,
            kind="text"
            if column.name == text_column
            else "date"
            if _has_dates(column)
            else "other",
        )
        for column in table
    )


def likely_roles(table: pl.DataFrame, columns: tuple[Column, ...], n_files: int) -> ColumnRoles:
    """`table` is a sample from so many files."""
    dates, others = ([c.name for c in columns if c.kind == kind] for kind in ("date", "other"))
    authors = UNIT.candidates(others)
    named = [name for role in (OUTLET, PARTY, _SOURCE) for name in role.candidates(others)]
    labels = [
        name for name in others if name not in (*authors, "file") and _has_labels(table[name])
    ]
    files = ["file"] if "file" in others and 1 < n_files <= _MOST_GROUPS else []
    varied = [n for n in (*named, *labels, *files, *authors) if table[n].n_unique() > 1]
    return ColumnRoles(
        group=next(iter(varied or named), None),
        date=next(iter(DATE.candidates(dates) or dates), None),
        author=next(iter(authors), None),
    )


def metadata_names(columns: tuple[Column, ...]) -> list[str]:
    return [column.name for column in columns if column.kind != "text"]


def check_metadata(names: Iterable[str | None], columns: tuple[Column, ...]) -> None:
    for name in filter(None, names):
        if name not in (known := metadata_names(columns)):
            raise HemicycleError(f"There is no column {name!r}. The columns are: {quoted(known)}.")


def grouping_of(
    roles: ColumnRoles, columns: tuple[Column, ...], every: Period | None = None
) -> Grouping:
    """It names only the columns that would not be found by themselves."""
    names = [column.name for column in columns]

    def named(role: ColumnSpec, chosen: str | None) -> str | None:
        return None if role.candidates(names) == [chosen] * bool(chosen) else chosen or NONE

    if every and not roles.date:
        raise HemicycleError("This needs dates. Name their column with `date_column=`.")
    return Grouping(
        (roles.group,) if roles.group else (),
        every,
        named(DATE, roles.date),
        roles.date_order,
        unit=named(UNIT, roles.author),
    )


def _has_dates(column: pl.Series) -> bool:
    if column.dtype in (pl.Date, pl.Datetime):
        return True
    first = filled(as_flat(column)).drop_nulls().head(_DATES_TRIED)
    if DATE.candidates([column.name]) and first.str.contains(r"\d").any():
        return True
    # A bare number may count days, but under another name it is far more often an id.
    if first.is_empty() or not first.str.contains(_LIKE_A_DATE).all():
        return False
    for order in get_args(DateOrder):
        with suppress(HemicycleError):
            as_dates(first, order)
            return True
    return False


def _has_labels(column: pl.Series) -> bool:
    """A few names that repeat."""
    cells = filled(as_flat(column)).drop_nulls()
    return (
        cells.n_unique() <= min(_MOST_GROUPS, len(cells) / 2)
        and cells.str.contains(r"\pL").all()
        and not is_prose(cells)
    )
