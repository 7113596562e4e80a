"""Tables from different files and batches as one.

Until the end, our own columns and each file's text column carry a mark that no real name has.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from hemicycle.io.cells import common_type, converted
from hemicycle.io.columns import free_name, renames_for
from hemicycle.io.totals import log_totals

TEXT_MARK, RESULT_MARK = "\x1e", "\x1f"
FILE, REASON, TOTAL, TALLY = "\x1dfile", "\x1dreason", "\x1dtotal", "\x1dtally"


def text_name(names: Iterable[str]) -> str | None:
    return next((name for name in names if name.startswith(TEXT_MARK)), None)


def unreadable_rows(table: pl.DataFrame, text_column: str) -> pl.Series:
    """The rows that `read` gave for broken files. A user's own `reason` stands beside texts."""
    if {"file", "reason"} <= set(table.columns):
        has_reason = table["reason"].is_not_null()
        if not table[text_column].filter(has_reason).count():
            return has_reason
    return pl.repeat(False, len(table), eager=True)


def mark_unreadable(results: pl.DataFrame, rows: pl.Series) -> pl.DataFrame:
    return results.with_columns(status=pl.when(rows).then(pl.lit("unreadable")).otherwise("status"))


class MergedSchema:
    """All columns so far, in the order of their first appearance. Texts share the first's name."""

    def __init__(self) -> None:
        self.types: dict[str, pl.DataType] = {}

    def add(self, table: pl.DataFrame) -> None:
        for name, dtype in self._renamed(table).schema.items():
            self.types[name] = common_type(self.types.get(name, pl.Null()), dtype)

    def conform(self, table: pl.DataFrame) -> pl.DataFrame:
        own = self._renamed(table).to_dict()
        if {name: column.dtype for name, column in own.items()} != self.types:
            missing = pl.repeat(None, len(table), eager=True)
            own = {n: converted(own.get(n, missing), dtype) for n, dtype in self.types.items()}
        return pl.DataFrame({name: own[name] for name in self.types})

    def _renamed(self, table: pl.DataFrame) -> pl.DataFrame:
        own, first = text_name(table.columns), text_name(self.types)
        return table.rename({own: first}) if own and first and own != first else table


def stacked(tables: Sequence[pl.DataFrame]) -> pl.DataFrame:
    if len(tables) == 1:
        return tables[0]
    columns = MergedSchema()
    for table in tables:
        columns.add(table)
    return pl.concat(map(columns.conform, tables))


@dataclass(frozen=True)
class Rows:
    """Some rows of the input, and what was found out about them."""

    given: pl.DataFrame
    results: pl.DataFrame
    text_column: str

    def joined(self) -> pl.DataFrame:
        """An input column that is named like a result gets another name."""
        renames = renames_for(self.given.columns, self.results.columns)
        return pl.DataFrame([*self.given.rename(renames), *self.results])


class TableLayout:
    """Sees every batch once, and can then give each its final form."""

    def __init__(self) -> None:
        self._columns = MergedSchema()
        self._first_failure: dict[str, int] = {}
        self.has_files = False
        self.reasons: dict[str, str] = {}
        self.tallies: list[str] = []
        """Of a `RowFilter`."""
        self.n_batches = 0

    def add(self, table: pl.DataFrame) -> None:
        self._columns.add(table)
        self.has_files |= FILE in table.columns and table[FILE].count() > 0
        if TOTAL in table.columns:
            log_totals(table[TOTAL])
        if TALLY in table.columns:
            self.tallies.extend(table[TALLY].drop_nulls())
        if REASON in table.columns:
            for file, reason in table.select(FILE, REASON).drop_nulls().iter_rows():
                self.reasons.setdefault(file, reason)
                self._first_failure.setdefault(file, self.n_batches)
        self.n_batches += 1

    def rows(self, index: int, table: pl.DataFrame) -> Rows:
        table = self._columns.conform(table)
        for mark in {TOTAL, TALLY}.intersection(table.columns):
            table = table.filter(pl.col(mark).is_null()).drop(mark)
        if self.reasons:
            # A file that breaks half-way counts as unreadable, not as its first half.
            failed_here = [file for file, at in self._first_failure.items() if at == index]
            is_notice = pl.col(REASON).is_not_null() & pl.col(FILE).is_in(failed_here)
            is_sound = ~pl.col(FILE).is_in(list(self.reasons)).fill_null(False)
            table = table.filter(is_sound | is_notice)
            table = table.filter(is_sound | pl.col(FILE).is_first_distinct())

        columns = table.to_dict()
        file, reason = columns.pop(FILE, None), columns.pop(REASON, None)
        results = {n[1:]: columns.pop(n) for n in list(columns) if n.startswith(RESULT_MARK)}
        if reason is not None:
            results["reason"] = reason
        ours = {"file": file} if self.has_files and file is not None else {}
        marked = text_name(columns) or f"{TEXT_MARK}text"  # No file may have been readable.
        columns.setdefault(marked, pl.repeat(None, len(table), dtype=pl.String, eager=True))
        text = free_name(marked[1:], list(ours))
        renames = renames_for(list(columns), [*ours, text]) | {marked: text}
        given = ours | {renames.get(name, name): column for name, column in columns.items()}
        return Rows(pl.DataFrame(given), pl.DataFrame(results), text)
