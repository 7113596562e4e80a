"""Find columns by their usual English and German names, and read numbers and names from them."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import reduce

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.cells import as_flat


@dataclass(frozen=True)
class ColumnSpec:
    """What a column is for. The first name wins over the others; a tie among those is an error."""

    names: tuple[str, ...]
    parameter: str | None = None
    """The one by which the user can name the column."""

    def candidates(self, columns: Sequence[str], chosen: str | None = None) -> list[str]:
        if chosen is not None and chosen in columns:
            return [chosen]
        for names in ((chosen,),) if chosen else (self.names[:1], self.names):
            if found := [column for column in columns if _fold(column) in map(_fold, names)]:
                return found
        return []

    def find(self, columns: Sequence[str], chosen: str | None = None) -> str:
        found = self.candidates(columns, chosen)
        if len(found) == 1:
            return found[0]
        remedy = f" Name one with `{self.parameter}=`." if self.parameter else ""
        if found:
            raise HemicycleError(
                f"Several columns could be the {self.names[0]}: {quoted(found)}.{remedy}"
            )
        raise HemicycleError(
            f"There is no column {chosen or self.names[0]!r}. "
            f"The columns are: {quoted(columns)}.{'' if chosen else remedy}"
        )

    def gather(self, table: pl.DataFrame, chosen: str | None = None) -> pl.Series:
        """For the rows of several files, where one may say "date" and another "Datum"."""
        first = self.candidates(table.columns, chosen)
        if not first:
            self.find(table.columns, chosen)
        names = map(_fold, (chosen,) if chosen else self.names)
        alike = [name for wanted in names for name in table.columns if _fold(name) == wanted]
        columns = [as_flat(table[name]) for name in dict.fromkeys([*first, *alike])]
        if len(columns) == 1:
            return columns[0]
        if pl.select(pl.sum_horizontal(table[n].is_not_null() for n in first).max() > 1).item():
            self.find(table.columns, chosen)
        return reduce(pl.Series.fill_null, (column.cast(pl.String) for column in columns))


TEXT = ColumnSpec(
    ("text", "content", "body", "full_text", "article", "speech", "sentence", "tweet", "statement",
     "inhalt", "volltext", "artikel", "artikeltext", "rede", "redetext", "satz", "aussage"),
    "text_column",
)  # fmt: skip
DATE = ColumnSpec(
    ("date", "datum", "published", "created_at", "timestamp", "tag", "day"), "date_column"
)
PARTY = ColumnSpec(("party", "partei", "group", "fraktion"))
ORIGIN = ColumnSpec(("origin",))
OUTLET = ColumnSpec(("outlet", "medium", "zeitung", "publisher"))

_MISSING = ("na", "nan", "n/a", "#n/a", "#nv", "null")  # As R, Python and Excel write it.


def find_column(columns: Sequence[str], name: str) -> str:
    return ColumnSpec((name,)).find(columns, name)


def as_tuple(values: object) -> tuple[str, ...]:
    """For a parameter that takes one value or several."""
    if isinstance(values, Iterable) and not isinstance(values, str):
        return tuple(map(str, values))
    return () if values is None else (str(values),)


def quoted(names: Sequence[str]) -> str:
    return ", ".join(repr(name[:60]) for name in names) or "none"


def _fold(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def free_name(name: str, taken: Sequence[str]) -> str:
    """A name for the user's column where ours has the same."""
    while name in taken:
        name = f"input_{name}"
    return name


def renames_for(theirs: Sequence[str], ours: Sequence[str]) -> dict[str, str]:
    return {name: free_name(name, [*theirs, *ours]) for name in theirs if name in ours}


def as_numbers(column: pl.Series, rows: pl.Series | None = None) -> pl.Series:
    """Small numbers, with a decimal point or a decimal comma. `rows` is as in `refuse`."""
    text = filled(column).str.normalize("NFKC")
    text = text.set(text.str.to_lowercase().is_in(_MISSING).fill_null(False), None)
    numbers = (
        text.str.replace_many([",", "−"], [".", "-"])
        .str.strip_prefix("'")
        .cast(pl.Float64, strict=False)
    )
    refuse(text, ~numbers.is_finite().fill_null(False), "is not a number", rows)
    return numbers


TRUTHS = dict.fromkeys(("true", "wahr", "yes", "ja", "1"), True)
TRUTHS |= dict.fromkeys(("false", "falsch", "no", "nein", "0"), False)


def as_truths(column: pl.Series) -> pl.Series:
    text = filled(column)
    truths = text.str.to_lowercase().replace_strict(TRUTHS, default=None, return_dtype=pl.Boolean)
    refuse(text, truths.is_null(), "is neither true nor false")
    return truths


def filled(column: pl.Series) -> pl.Series:
    return column.cast(pl.String).str.strip_chars().replace("", None)


def refuse(text: pl.Series, wrong: pl.Series, problem: str, rows: pl.Series | None = None) -> None:
    """`rows` has each value's place in the table, if that is not its place here."""
    if len(found := (wrong & text.is_not_null()).arg_true()):
        row = found[0] if rows is None else rows[found[0]]
        value = str(text[found[0]])[:100]  # It may be a whole article.
        raise HemicycleError(f"Column {text.name!r}, row {row + 1}: {value!r} {problem}.")
