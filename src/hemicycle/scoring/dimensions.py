"""The dimensions on which a text can stand. Each runs from -1 to +1."""

import tomllib
from collections.abc import Sequence
from functools import cache

from hemicycle.io.columns import as_tuple
from hemicycle.records import Record, refuse_unknown
from hemicycle.resources import RESOURCES

POSITION = "position"
DIMENSIONS = (POSITION, "economic", "cultural", "immigration", "environment", "eu")

Dimensions = str | Sequence[str] | None
"""What a user asks for: "all", names with commas between them, or a list of names."""


class Labels(Record):
    label: str
    poles: tuple[str, str]


class Wording(Record):
    """In each pair, the end at -1 comes first."""

    sides: tuple[str, str]
    directions: dict[str, tuple[str, str]]
    en: Labels
    de: Labels


def parse_dimensions(asked: Dimensions) -> tuple[str, ...]:
    """In their usual order, and always with `position`."""
    names = {name.strip().lower() for own in as_tuple(asked) for name in own.split(",")} - {""}
    refuse_unknown(names, ("all", *DIMENSIONS), "`dimensions=` knows no")
    return tuple(name for name in DIMENSIONS if name == POSITION or names & {name, "all"})


def column_of(dimension: str, name: str) -> str:
    """Such as `economic_low`. The columns that go with `position` have no prefix."""
    return name if dimension == POSITION else f"{dimension}_{name}"


def pull_columns(dimension: str) -> list[str]:
    """Those of an explanation, such as `left_words` and `economic_market_sentences`."""
    kinds, sides = ("words", "sentences"), wording(dimension).sides
    return [column_of(dimension, f"{side}_{kind}") for kind in kinds for side in sides]


@cache
def wording(dimension: str) -> Wording:
    stored = tomllib.loads((RESOURCES / "languages/dimensions.toml").read_text("utf-8"))
    return Wording.model_validate(stored[dimension])
