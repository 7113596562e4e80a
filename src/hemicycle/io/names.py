"""Names of groups. Those that differ only in case, spacing or Unicode form are one name."""

from collections.abc import Iterable, Mapping

import polars as pl

from hemicycle.errors import HemicycleError

_INVISIBLE = "[\xad\u200b\u200e\u200f\u2060\ufeff]"


def tidy_names(column: pl.Series) -> pl.Series:
    """Row by row, so it suits a batch. Only `as_names`, on all rows, settles the case."""
    if column.dtype != pl.String:
        return column
    spaced = column.str.replace_all(_INVISIBLE, "").str.replace_all(r"\s+", " ")
    return spaced.str.strip_chars().replace("", None).str.normalize("NFC")


def name_keys(column: pl.Series) -> pl.Series:
    """Equal for all spellings of a name. Capitals first, as ß becomes SS."""
    return tidy_names(column).str.normalize("NFKC").str.to_uppercase().str.to_lowercase()


def as_names(column: pl.Series, counts: pl.Series | None = None) -> pl.Series:
    """Each name in its most frequent spelling, whatever the rows' order.

    `counts` says for how many rows each value stands, if not for one.
    """
    if column.dtype != pl.String:
        return column
    rows = column.to_frame("given").with_columns(n=1 if counts is None else counts)
    spellings = rows.group_by("given").agg(pl.col("n").sum())
    given = spellings["given"]
    spellings = spellings.with_columns(name=tidy_names(given), key=name_keys(given)).with_columns(
        pl.col("n").sum().over("name"),
        # In a tie, "Welt" goes before "welt", and both before "WELT".
        is_mixed=pl.col("name") != pl.col("name").str.to_uppercase(),
    )
    usual = pl.col("name").sort_by("n", "is_mixed", "name", descending=[True, True, False]).first()
    names = spellings.select(usual.over("key")).to_series()
    return column.replace_strict(given, names, return_dtype=pl.String)


def spelled_as(names: Iterable[str], known: pl.Series) -> list[str]:
    """Each name as it is among the `known`, if just one of them is the same name."""
    if (given := pl.Series(list(names), dtype=pl.String)).is_empty():
        return []
    known = known.drop_nulls().unique()
    keys = name_keys(known)
    usual = dict(zip(keys.filter(keys.is_unique()), known.filter(keys.is_unique()), strict=True))
    return [usual.get(key, name) for name, key in zip(given, name_keys(given), strict=True)]


def keyed_as(positions: Mapping[str, float], known: pl.Series) -> dict[str, float]:
    """The positions under the spellings of `spelled_as`."""
    found: dict[str, float] = {}
    for name, position in zip(spelled_as(positions, known), positions.values(), strict=True):
        if found.setdefault(name, position) != position:
            raise HemicycleError(f"{name!r} is listed twice, with different positions.")
    return found
