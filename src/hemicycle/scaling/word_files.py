"""The settings that take a list of words, which may stand in files."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.columns import ColumnSpec
from hemicycle.io.files import require_existing
from hemicycle.io.formats.plain import read_text
from hemicycle.io.reading import read_table
from hemicycle.text.documents import TERM, as_ids
from hemicycle.text.preprocessing import Preprocessing
from hemicycle.text.word_lists import Stemming, is_pattern, matches, shortened

_LOOKED_UP = ("queries", "left_words", "right_words")
WORD_LISTS = ("compounds", "remove", "left_seeds", "right_seeds", *_LOOKED_UP)

_TABLES = (".xlsx", ".xls", ".ods", ".parquet", ".json", ".jsonl")
_SUFFIXES = (*_TABLES, ".txt", ".text", ".csv", ".tsv", ".md", ".lst", ".list", ".dic", ".dat")
# R writes a list under the header "x", and a list in JSON is read as "text".
_WORD = ColumnSpec(
    (*TERM.names, "terms", "words", "stopword", "stopwords", "wörter", "collocation", "x", "text")
)


def listed(text: str) -> list[str]:
    return [item.strip() for item in text.split(",") if item.strip()]


def with_words(settings: Mapping[str, Any], folder: Path = Path()) -> dict[str, Any]:
    """With each file's words in its place. Paths start from `folder`."""
    read = dict(settings)
    for key in settings.keys() & WORD_LISTS:
        value = settings[key]
        items = listed(value) if isinstance(value, str) else value
        items = items if isinstance(items, Iterable) else [items]
        read[key] = [word for item in items for word in _words(item, folder)]
    return read


def with_terms(settings: Mapping[str, Any], terms: pl.Series, stem: Stemming) -> dict[str, Any]:
    """For the methods that look words up one by one: a pattern's terms, and a phrase's n-gram."""

    def expanded(entries: Sequence[str]) -> Iterator[str]:
        for entry, places in matches(entries, terms, stem, are_stems=True).items():
            if is_pattern(entry) and len(places):
                yield from terms.gather(places)
            else:
                *first, last = entry.lower().split() or [""]  # The method stems the end.
                yield "_".join([*stem(pl.Series(first, dtype=pl.String)), last])

    return {key: tuple(expanded(settings[key])) for key in _LOOKED_UP if settings.get(key)}


def unmatched_notes(setting: str, entries: Sequence[str]) -> tuple[str, ...]:
    return (f"In `{setting}=`, nothing matched {shortened(entries)}.",) * bool(entries)


def unmatched_step_notes(steps: Preprocessing, unmatched: Collection[str]) -> tuple[str, ...]:
    return (
        *unmatched_notes("compounds", [entry for entry in steps.compounds if entry in unmatched]),
        *unmatched_notes("remove", [entry for entry in steps.remove if entry in unmatched]),
    )


def _words(item: object, folder: Path) -> list[Any]:
    if not isinstance(item, str | Path):
        return [item]
    path = folder / os.path.expanduser(item)  # noqa: PTH111 - Path refuses "~word".
    looks_like_file = path.suffix.lower() in _SUFFIXES or re.match(r"(\.*|~|\w:)[/\\].", str(item))
    if not (isinstance(item, Path) or looks_like_file or os.path.isfile(path)):  # noqa: PTH113
        return [item]
    require_existing(path)
    if not (words := _read(path)):
        raise HemicycleError(f"{path} lists no words.")
    return words


def _read(path: Path) -> list[str]:
    if path.suffix.lower() in _TABLES:
        return as_ids(_WORD.gather(read_table(path, _WORD))).drop_nulls().to_list()
    # Comments start with "# ", or with "|" as in Snowball's lists.
    text = re.sub(r"(?m)(^#+(?=\s)|\|).*", "", str(read_text(path.read_bytes())["text"]))
    rows = [[c.strip(' "') for c in re.split(r"[,;\t]", line)] for line in text.splitlines()]
    if path.suffix.lower() in (".csv", ".tsv") and rows:
        for at in (at for at, name in enumerate(rows[0]) if name.lower() in _WORD.names):
            return [row[at] for row in rows[1:] if any(row[at : at + 1])]
    return [cell for row in rows for cell in row if cell]
