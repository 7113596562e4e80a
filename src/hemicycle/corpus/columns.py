"""Find columns by their usual English and German names, and read dates and numbers from them."""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import polars as pl

from hemicycle.errors import HemicycleError


@dataclass(frozen=True)
class Role:
    """What a column is for. The first name wins over the others; a tie among those is an error."""

    names: tuple[str, ...]
    flag: str | None = None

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
        remedy = f" Name one with {self.flag}." if self.flag else ""
        if found:
            raise HemicycleError(
                f"Several columns could be the {self.names[0]}: {quoted(found)}.{remedy}"
            )
        raise HemicycleError(
            f"There is no column {chosen or self.names[0]!r}. "
            f"The columns are: {quoted(columns)}.{'' if chosen else remedy}"
        )


TEXT = Role(
    ("text", "content", "body", "full_text", "article", "speech", "sentence", "tweet", "statement",
     "inhalt", "volltext", "artikel", "artikeltext", "rede", "redetext", "satz", "aussage"),
    "--text-column",
)  # fmt: skip
DATE = Role(
    ("date", "datum", "published", "created_at", "timestamp", "tag", "day"), "--date-column"
)
PARTY = Role(("party", "partei", "group", "fraktion"))
OUTLET = Role(("outlet", "medium", "zeitung", "publisher"))


def find_column(columns: Sequence[str], name: str) -> str:
    return Role((name,)).find(columns, name)


def series_of(name: str, values: Iterable[object]) -> pl.Series:
    """Half an emoji, as in a truncated post, is no valid Unicode and becomes a question mark."""
    valid = [v.encode(errors="replace").decode() if isinstance(v, str) else v for v in values]
    return pl.Series(name, valid, strict=False)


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


def as_dates(column: pl.Series) -> pl.Series:
    """The calendar day as written. Slashes need a column that settles their order."""
    if column.dtype in (pl.Date, pl.Datetime):
        return column.dt.date()
    text = _filled(column)
    day = text.str.extract(r"^(\d{1,4}[./-] ?\d{1,2}[./-] ?\d{1,4})(?:$|[T ,])").str.replace_all(
        " ", ""
    )

    def attempt(shape: str, layout: str) -> pl.Series:
        return (
            day.str.extract(f"^({shape})$")
            .str.replace_all(r"\D", "-")
            .str.to_date(layout, strict=False)
        )

    dates = (
        attempt(r"\d{4}\D\d+\D\d+", "%Y-%m-%d")
        .fill_null(attempt(r"\d\d?\.\d+\.\d{4}", "%d-%m-%Y"))
        .fill_null(attempt(r"\d\d?\.\d+\.\d\d", "%d-%m-%y"))
    )
    day_first, month_first = (
        attempt(r"\d\d?[/-]\d+[/-]\d{4}", f) for f in ("%d-%m-%Y", "%m-%d-%Y")
    )
    if day_first.null_count() == month_first.null_count():
        _refuse(
            text,
            day_first.ne_missing(month_first),
            "could have the day or the month first. Write 2024-12-31 or 31.12.2024",
        )
    dates = dates.fill_null(min(day_first, month_first, key=pl.Series.null_count))
    _refuse(text, dates.is_null(), "is not a date such as 2024-12-31 or 31.12.2024")
    return dates.alias(column.name)


def as_numbers(column: pl.Series) -> pl.Series:
    """Small numbers, with a decimal point or a decimal comma."""
    text = _filled(column)
    numbers = (
        text.str.replace_many([",", "−"], [".", "-"])
        .str.strip_prefix("'")
        .cast(pl.Float64, strict=False)
    )
    _refuse(text, ~numbers.is_finite().fill_null(False), "is not a number")
    return numbers


def as_truths(column: pl.Series) -> pl.Series:
    text = _filled(column)
    meanings = dict.fromkeys(("true", "wahr", "yes", "ja", "1"), True)
    meanings |= dict.fromkeys(("false", "falsch", "no", "nein", "0"), False)
    truths = text.str.to_lowercase().replace_strict(meanings, default=None, return_dtype=pl.Boolean)
    _refuse(text, truths.is_null(), "is neither true nor false")
    return truths


def as_names(column: pl.Series) -> pl.Series:
    """One spelling for values that look alike, so that "taz" and "taz " are one group."""
    return _filled(column).str.normalize("NFC") if column.dtype == pl.String else column


def _filled(column: pl.Series) -> pl.Series:
    return column.cast(pl.String).str.strip_chars().replace("", None)


def _refuse(text: pl.Series, wrong: pl.Series, problem: str) -> None:
    if len(rows := (wrong & text.is_not_null()).arg_true()):
        raise HemicycleError(
            f"Column {text.name!r}, row {rows[0] + 1}: {text[rows[0]]!r} {problem}."
        )
