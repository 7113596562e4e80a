"""The text form: a line for each turn, and a table that describes the turns."""

import re
import tomllib
from functools import cache
from typing import Any

import polars as pl
from babel import Locale
from babel.core import get_global

from hemicycle.errors import HemicycleError
from hemicycle.io.decoding import decode
from hemicycle.io.formats.parlamint.turns import (
    Person,
    SittingHeader,
    Turn,
    language_code,
    spoken_words,
)
from hemicycle.resources import RESOURCES

_COLUMNS = (
    *("id", "date", "term", "session", "meeting", "sitting", "agenda", "lang", "party_status"),
    *("speaker_role", "speaker_mp", "speaker_minister", "speaker_party"),
    *("speaker_id", "speaker_name"),
)
_OLDER_NAMES = {"from": "date", "speaker_type": "speaker_mp"}  # Release 2.1.


def read_texts(content: bytes) -> dict[str, str]:
    texts = {}
    for line in _lines(content):
        key, tab, text = line.partition("\t")
        if not tab:
            raise HemicycleError(f"This line is not an id, a tab and a speech: {line[:60]!r}.")
        texts[key.strip()] = spoken_words(text)
    return texts


def read_metadata(content: bytes) -> pl.DataFrame:
    # ParlaMint quotes nothing, so a title may open a quotation and leave it open.
    lines = [[_unquoted(cell.strip()) for cell in line.split("\t")] for line in _lines(content)]
    names = [_OLDER_NAMES.get(name, name) for name in map(str.lower, lines[0] if lines else ())]
    if missing := {"id", "date", "speaker_role"}.difference(names):
        raise HemicycleError(
            f"It lacks ParlaMint's tab-separated columns {', '.join(sorted(missing))}."
        )
    rows = (dict(zip(names, line, strict=False)) for line in lines[1:])
    cells = [[None if row.get(n) in ("", "-") else row.get(n) for n in _COLUMNS] for row in rows]
    return pl.DataFrame(cells, dict.fromkeys(_COLUMNS, pl.String), orient="row")


def header_of(metadata: pl.DataFrame) -> SittingHeader:
    row = next(metadata.iter_rows(named=True), dict.fromkeys(_COLUMNS, ""))
    sitting = row["sitting"] or row["meeting"] or row["session"]
    return SittingHeader((row["date"] or "")[:10], row["term"], sitting, row["agenda"])


def turns_of(metadata: pl.DataFrame, english: pl.DataFrame | None, country: str) -> dict[str, Turn]:
    """Names stay in the parliament's language. Categories are surest in English."""
    if english is not None:
        metadata = metadata.update(english.select("id", "speaker_role", "lang"), on="id")
    return {
        row["id"]: Turn(_kind(row["speaker_role"]), _speaker(row), _language(row["lang"], country))
        for row in metadata.iter_rows(named=True)
    }


def _lines(content: bytes) -> list[str]:
    return list(filter(str.strip, re.split(r"[\r\n]+", decode(content))))


def _unquoted(cell: str) -> str:
    return cell[1:-1] if cell.startswith('"') and cell.endswith('"') else cell


def _speaker(row: dict[str, Any]) -> Person:
    return Person(
        row["speaker_id"] or row["speaker_name"],
        row["speaker_name"],
        tuple(filter(None, (row["speaker_party"] or "").split(";"))),
        is_member=row["speaker_mp"] == "MP",
        is_minister=row["speaker_minister"] == "Minister",
        status=row["party_status"] and row["party_status"].lower(),
    )


@cache
def _kind(role: str | None) -> str:
    for kind, names in _vocabulary()["roles"].items():
        if (role or "regular").casefold() in map(str.casefold, [kind, *names]):
            return str(kind)
    raise HemicycleError(
        f"It is not known whether the role {role!r} is the chair's. "
        "Add the sitting's -meta-en.tsv, or read the TEI form."
    )


@cache
def _language(name: str | None, country: str) -> str | None:
    """The table names it in English or in a language of the parliament. Older ones name none."""
    likely = get_global("likely_subtags").get(f"und_{country}", "en").partition("_")[0]
    spoken = _vocabulary()["languages"].get(country, [likely])
    if name == "Multilingual":
        return "mul"
    for locale in ["en", *spoken] if name else ():
        for code, own in Locale(locale).languages.items():
            if len(code) == 2 and own.casefold() == str(name).casefold():
                return language_code(code)
    return language_code(spoken[0]) if len(spoken) == 1 else None


@cache
def _vocabulary() -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "languages/parlamint.toml").read_text("utf-8"))
