"""The library's messages in a reader's language, from the gettext catalogues in resources/locales.

A message stays an English string while it crosses processes and is stored in rows and analyses. It
is translated when it is shown, by finding the catalogue's entry that it was made from. In an entry,
`{name}` stands for any value, and `{name:text}` for a value that is a message itself.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache
from string import Formatter
from typing import NamedTuple

from hemicycle.errors import respell
from hemicycle.resources import RESOURCES

LANGUAGES = ("en", "de")

_COMPLETE = "de"  # The English catalogue has only what a page words otherwise than Python does.
_SENTENCE_GAP = re.compile(r"(?<=[.?])[ \n]")
_GAPS_TRIED = 8  # At each end. Further full stops are those in a list of the user's names.
_NUMBER = re.compile(r"[-+]?[\d,]+(\.\d+)?%?")


class _Entry(NamedTuple):
    pattern: re.Pattern[str]
    nested: set[str]
    wording: str


def translate(message: str, language: str, spell: Callable[[str, str], str] | None = None) -> str:
    """An error, warning, note, status or row's reason, in plain words of one of `LANGUAGES`.

    `spell` is as in `respell`. A message that the catalogue lacks stays in English.
    """
    translated = _sentences(message, language) or message
    return respell(translated, spell) if spell else translated


def catalogue(language: str) -> dict[str, str]:
    from babel.messages.pofile import read_po

    with (RESOURCES / "locales" / f"{language}.po").open("rb") as file:
        return {str(entry.id): str(entry.string) for entry in read_po(file) if entry.id}


@lru_cache(4096)
def _sentences(message: str, language: str) -> str | None:
    """Several entries in a row come first, as one entry's last value would swallow the rest."""
    gaps = list(_SENTENCE_GAP.finditer(message))
    del gaps[_GAPS_TRIED:-_GAPS_TRIED]
    for gap in gaps:
        first = _filled(message[: gap.start()], language)
        if first and (rest := _sentences(message[gap.end() :], language)):
            return first + gap[0] + rest
    return _filled(message, language)


def _filled(message: str, language: str) -> str | None:
    for pattern, nested, wording in _entries(language):
        if found := pattern.fullmatch(message):
            values = {
                name: _sentences(value, language) if name in nested else _localised(value, language)
                for name, value in found.groupdict().items()
            }
            if None not in values.values():
                return wording.format_map(values)
    return None


def _localised(value: str, language: str) -> str:
    from babel.numbers import get_decimal_symbol, get_group_symbol

    symbols = {ord(","): get_group_symbol(language), ord("."): get_decimal_symbol(language)}
    return value.translate(symbols) if _NUMBER.fullmatch(value) else value


@cache
def _entries(language: str) -> list[_Entry]:
    """Those with the most fixed text come first, so that a special case wins over its kind."""
    wordings, ranked = catalogue(language), []
    for source in catalogue(_COMPLETE):
        parts = list(Formatter().parse(source))
        pattern = "".join(
            re.escape(fixed) + (f"(?P<{name}>.*?)" if name else "") for fixed, name, *_ in parts
        )
        entry = _Entry(
            re.compile(pattern, re.DOTALL),
            {name for _, name, kind, _ in parts if name and kind},
            wordings.get(source, source.replace(":text}", "}")),
        )
        ranked.append((-sum(len(fixed) for fixed, *_ in parts), entry))
    return [entry for _, entry in sorted(ranked, key=lambda pair: pair[0])]
