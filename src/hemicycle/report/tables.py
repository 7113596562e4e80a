"""Tables for readers: headers and statuses in their language, numbers as they write them."""

import codecs
from collections.abc import Iterable, Sequence

import polars as pl

from hemicycle.io.writing import as_csv
from hemicycle.parties import germany
from hemicycle.scoring.dimensions import DIMENSIONS, Labels, wording
from hemicycle.text.translator import Translator
from hemicycle.topics.scheme import DOMAINS


def labels_of(t: Translator, dimension: str) -> Labels:
    labels: Labels = getattr(wording(dimension), t.locale)
    return labels


def party_names() -> dict[str, str]:
    return {party.key: party.name for party in germany().parties}


def column_label(t: Translator, name: str) -> str:
    """A column that is not ours keeps its name."""
    known = party_names() | t.names("domains") | t.names("columns")
    known |= {own: labels_of(t, own).label for own in DIMENSIONS}
    if name in known:
        return known[name]
    stem, _, end = name.rpartition("_")
    if stem in known and end in t.names("column_ends"):
        return t(f"column_ends.{end}", name=known[stem])
    return name


def column_labels(t: Translator, names: Sequence[str]) -> dict[str, str]:
    labels = {name: column_label(t, name) for name in names}
    if {"n", "rile"} <= labels.keys():  # Shares of topics count sentences, not texts.
        labels["n"] = t("topics.units")
    return labels


def value_labels(t: Translator, column: str) -> dict[str, str]:
    """For the columns whose values are words of ours."""
    dimension = column.removesuffix("flag").rstrip("_") or "position"
    if column.endswith("flag") and dimension in DIMENSIONS:
        return dict(zip(wording(dimension).sides, labels_of(t, dimension).poles, strict=True))
    if column == "topic":
        domains = t.names("domains")
        return domains | {DOMAINS[key]: name for key, name in domains.items()} | t.names("subjects")
    if column == "dimension":
        return {name: labels_of(t, name).label for name in DIMENSIONS}
    if column in ("party", "other"):
        return party_names()
    tables = {"status": "statuses", "factor": "factors"}
    return t.names(tables[column]) if column in tables else {}


def translated(table: pl.DataFrame, t: Translator) -> pl.DataFrame:
    headers = distinct(column_labels(t, table.columns).values())
    columns = (
        own.replace(value_labels(t, name)) if own.dtype == pl.String else own
        for name, own in unnamed(table).items()
    )
    return pl.DataFrame(dict(zip(headers, columns, strict=True)))


def unnamed(table: pl.DataFrame) -> dict[str, pl.Series]:
    """polars would read a series' name such as "*" as a pattern."""
    return {own.name: own.alias("value") for own in table}


def distinct(names: Iterable[str]) -> list[str]:
    """A name that is taken gets a number."""
    found: dict[str, None] = {}
    for name in names:
        own, number = name, 1
        while own in found:
            own = f"{name} [{(number := number + 1)}]"
        found[own] = None
    return list(found)


def spreadsheet_csv(table: pl.DataFrame, t: Translator) -> bytes:
    """Excel needs the byte order mark, and semicolons where the decimal sign is a comma."""
    sign = t.symbols["decimal"]
    columns = {
        name: own.round(6).cast(pl.String).str.replace(".", sign, literal=True)
        if own.dtype.is_float()
        else own
        for name, own in unnamed(table).items()
    }
    return codecs.BOM_UTF8 + b"".join(as_csv([pl.DataFrame(columns)], ";" if sign == "," else ","))
