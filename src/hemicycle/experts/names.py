"""The keys under which a party, a person or a country is looked up, the surest first."""

import re
import tomllib
import unicodedata
from functools import cache
from typing import Any

import polars as pl

from hemicycle.parties import germany
from hemicycle.resources import RESOURCES

Key = tuple[str, str]

PERSON_KINDS = ("person", "given name", "initial", "surname")

_NAME_AND_YEAR = r"^(?<name>.+?)[ |_,-]+(?<year>(?:1[5-9]|20)\d\d)$"
_FILE = r"^(?:.*[/\\])?(.*)\.[A-Za-z]{2,4}$"
_NO_NAME = re.compile(r"\b(jr|sr|ii|iii|iv|mr|mrs|ms|dr|sen|senator|rep)\b\.?", re.IGNORECASE)


def fold(name: str) -> str:
    """Grüne, Gruene and GRUNE are one name."""
    plain = re.sub(r"[\W_]+", "", unicodedata.normalize("NFKD", name.casefold()))
    return re.sub(r"(?<=[aou])e", "", plain)


def names_and_years(ids: pl.Series) -> pl.DataFrame | None:
    """The `name` and `year` of ids such as "SPD 2021" or "texts/spd-2021.pdf", if most are such."""
    found = ids.str.replace(_FILE, "$1").str.extract_groups(_NAME_AND_YEAR).struct.unnest()
    if found["year"].count() <= ids.count() / 2:
        return None
    return found.with_columns(pl.col("name").fill_null(ids), pl.col("year").cast(pl.Float64))


def party_keys(name: str, country: str | None = None) -> list[Key]:
    keys = [("exact", name.casefold()), ("folded", fold(name))]
    # Other countries have a CDU or an SDP too.
    if country in (None, "DE") and (german := _german_parties().get(fold(name))):
        keys.append(("german", german))
    return [key for key in keys if key[1]]


def other_names(name: str, country: str | None) -> list[str]:
    return list(_listed()["names"].get(country, {}).get(name, ()))


def person_keys(name: str, *, is_listed: bool) -> list[Key]:
    """A listed name is Voteview's "SURNAME, Given (Nickname)". Ours may end in "(D-NY)"."""
    nicknames = re.findall(r"\((\w+)", name) if is_listed else []
    plain = _NO_NAME.sub("", re.sub(r"\(.*?\)", "", name)).strip(" ,")
    last, comma, rest = plain.partition(",")
    words = [*rest.split(), *last.split()[-1:]] if comma else plain.split()
    if not (folded := list(filter(None, map(fold, words)))):
        return []
    *given, surname = folded
    called = [*given[:1], *map(fold, nicknames)]
    return [
        ("person", " ".join(folded)),
        *(("given name", f"{own} {surname}") for own in (*called, *given[1:] * is_listed)),
        *(("initial", f"{own[0]} {surname}") for own in called if own),
        *[("surname", surname)] * (is_listed or not given),
    ]


def country_key(name: str) -> str:
    """Its ISO code, if it is known."""
    return _countries().get(fold(name), fold(name))


def country_name(key: str) -> str:
    from babel import Locale

    return str(Locale("en").territories.get(key, key))


@cache
def _listed() -> dict[str, Any]:
    return tomllib.loads((RESOURCES / "parties/experts.toml").read_text("utf-8"))


@cache
def _countries() -> dict[str, str]:
    from babel import Locale

    return {
        fold(name): code
        for code, names in _listed()["countries"].items()
        for name in (code, *names, *(Locale(own).territories[code] for own in ("en", "de")))
    }


@cache
def _german_parties() -> dict[str, str]:
    return {fold(name): party.key for party in germany().parties for name in party.names}
