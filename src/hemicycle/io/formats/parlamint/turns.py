"""What both forms of a corpus say about a speaker's turn."""

import re
from dataclasses import dataclass

from hemicycle.io.xml import tidy

_STAGE_NOTE = re.compile(r"\[\[.*?\]\]+")


@dataclass(frozen=True, slots=True)
class Person:
    """On the day of a sitting."""

    id: str | None = None
    name: str | None = None
    parties: tuple[str, ...] = ()
    is_member: bool = False
    is_minister: bool = False
    status: str | None = None
    """That of the party: "coalition" or "opposition"."""


@dataclass(frozen=True, slots=True)
class Turn:
    kind: str
    """One of "chair", "regular" and "guest"."""
    speaker: Person
    language: str | None


@dataclass(frozen=True)
class SittingHeader:
    date: str
    term: str | None
    sitting: str | None
    agenda_item: str | None


def spoken_words(text: str) -> str:
    return tidy(_STAGE_NOTE.sub(" ", text))


def language_code(tag: str) -> str:
    code = tag.partition("-")[0]
    return "no" if code in ("nb", "nn", "nob", "nno") else code
