"""Keep the rows that meet some conditions, a batch at a time, and account for the others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Self

import polars as pl

from hemicycle.errors import warn
from hemicycle.io.columns import as_tuple, quoted
from hemicycle.io.conditions import Condition, ConditionError, parse_conditions
from hemicycle.io.dates import DateOrder
from hemicycle.io.merging import FILE, REASON, TALLY, TEXT_MARK, TOTAL, stacked
from hemicycle.progress import log
from hemicycle.records import Record, suggestion

Where = str | Sequence[str]
"""Conditions that a row must all meet."""

_MAX_VALUES_NAMED = 30


class Tally(Record):
    """What the conditions did to one batch."""

    n_rows: int
    n_kept: int
    columns: list[str]
    matched: list[list[bool]]
    """For each condition and each of its values, whether a row has it."""
    examples: list[list[str]]
    """For each condition, some values of its column."""


@dataclass
class RowFilter:
    conditions: tuple[Condition, ...] = ()
    date_order: DateOrder | None = None
    is_strict: bool = False
    """Whether a value that no row has is an error."""
    n_left_out: int = field(default=0, repr=False, compare=False)
    """Known once all rows are read."""

    @classmethod
    def of(cls, where: Where, date_order: DateOrder | None = None) -> Self:
        conditions = tuple(own for text in as_tuple(where) for own in parse_conditions(text))
        return cls(conditions, date_order if conditions else None)

    def __bool__(self) -> bool:
        return bool(self.conditions)

    def __str__(self) -> str:
        return " and ".join(map(str, self.conditions))

    def kept(self, table: pl.DataFrame) -> pl.Series:
        """Which rows of a whole table meet the conditions."""
        is_kept, tally = self._judge(table)
        self.finish([tally.model_dump_json()])
        return is_kept

    def of_table(self, table: pl.DataFrame) -> pl.DataFrame:
        return table.filter(self.kept(table)) if self else table

    def of_batch(self, table: pl.DataFrame) -> pl.DataFrame:
        """One last row, which has no text, carries the tally through workers and journals."""
        if not self:
            return table
        is_notice = pl.any_horizontal(False, pl.col(f"^({REASON}|{TOTAL})$").is_not_null())
        notices = table.with_columns(is_notice.alias(TALLY))[TALLY]
        named = {name.removeprefix(TEXT_MARK): table[name] for name in table.columns}
        named = {name: own for name, own in named.items() if name not in (FILE, REASON, TOTAL)}
        if FILE in table.columns:
            named["file"] = table[FILE]
        is_kept, tally = self._judge(pl.DataFrame(named).filter(~notices))
        rows = notices.clone().scatter((~notices).arg_true(), is_kept)
        return stacked([table.filter(rows), pl.DataFrame({TALLY: [tally.model_dump_json()]})])

    def check_columns(self, tallies: Iterable[str]) -> None:
        read = map(Tally.model_validate_json, tallies)
        columns = list(dict.fromkeys(name for tally in read for name in tally.columns))
        for condition in self.conditions:
            if not condition.source(columns):
                raise ConditionError(
                    f"There is no column {condition.column!r}. The columns are: {quoted(columns)}."
                    + suggestion(condition.column, columns)
                )

    def finish(self, tallies: Sequence[str]) -> None:
        """Say how many rows were left out, and which values no row has: they may be misspelt."""
        if not self:
            return
        self.check_columns(tallies)
        read = [Tally.model_validate_json(tally) for tally in tallies]
        n_rows, n_kept = sum(own.n_rows for own in read), sum(own.n_kept for own in read)
        unmatched = [
            f"No row has {value!r} in the column {condition.column!r}."
            + suggestion(value, {known for own in read for known in own.examples[at]})
            for at, condition in enumerate(self.conditions)
            for place, value in enumerate(condition.values)
            if condition.relation in ("=", "!=", "in", "not in")
            and not any(own.matched[at][place] for own in read)
        ]
        if not n_kept:
            raise ConditionError(" ".join([f"None of the {n_rows:,} rows has {self}.", *unmatched]))
        for note in unmatched:
            if self.is_strict:
                raise ConditionError(note)
            warn(note)
        self.n_left_out = n_rows - n_kept
        log.info(f"Kept {n_kept:,} of {n_rows:,} rows, with {self}; left out {self.n_left_out:,}.")

    def _judge(self, table: pl.DataFrame) -> tuple[pl.Series, Tally]:
        """A row without a value meets only the conditions that say what it must not be."""
        is_kept = pl.repeat(True, len(table), eager=True)
        matched, examples = [], []
        for condition in self.conditions:
            source = condition.source(table.columns)
            cells = source.gather(table) if source else is_kept.cast(pl.String).clear(len(table))
            found = [
                own.fill_null(False) for own in condition.matches(cells, is_kept, self.date_order)
            ]
            matched.append([own.any() for own in found])
            distinct = cells.drop_nulls().cast(pl.String).str.head(60).unique(maintain_order=True)
            examples.append(distinct.head(_MAX_VALUES_NAMED).to_list())
            has_any = pl.select(pl.any_horizontal(found)).to_series()
            is_kept = is_kept & (has_any != condition.is_negated)
        return is_kept, Tally(
            n_rows=len(table),
            n_kept=int(is_kept.sum()),
            columns=table.columns,
            matched=matched,
            examples=examples,
        )
