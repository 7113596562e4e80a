"""A text's sentences, with those that count and those that are quoted."""

import re
from itertools import pairwise
from typing import Literal

import polars as pl

from hemicycle.records import Record
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.measures import Measure
from hemicycle.scoring.voices import Quotes
from hemicycle.text.normalisation import normalise
from hemicycle.text.quotations import split_voices

_MARKED_SHARE = 0.4  # Of the strongest sentence's pull.


class MarkedPassage(Record):
    sentence: str
    pull: float
    side: Literal[-1, 0, 1]
    """The end to which it pulls, if it is among the sentences that pull most."""
    is_quoted: bool
    """Much of it is a quotation or reported speech."""


def passages_of(
    texts: pl.Series, measure: Measure, quotes: Quotes
) -> list[dict[str, list[MarkedPassage]]]:
    """For each text and dimension, all sentences in their order. There must be a text."""
    pulls, found = measure.pulls(texts), []
    for at, text in enumerate(texts):
        tables = {name: own.sentences.filter(text=at) for name, own in pulls.items()}
        sentences = tables[POSITION]["sentence"]
        is_quoted = pl.Series(
            _are_quoted(list(sentences), text, measure.language), dtype=pl.Boolean
        )
        if quotes == "exclude" and is_quoted.any():
            tables = _without_quotes(sentences, is_quoted, measure)
        found.append({name: _marked(own, is_quoted) for name, own in tables.items()})
    return found


def unmarked(sentences: list[str], text: str, language: str | None) -> list[MarkedPassage]:
    """For sentences of a text that count for something else than a position."""
    pairs = zip(sentences, _are_quoted(sentences, text, language), strict=True)
    return [MarkedPassage(sentence=own, pull=0, side=0, is_quoted=quoted) for own, quoted in pairs]


def strongest(passages: list[MarkedPassage], count: int) -> list[MarkedPassage]:
    marked = (passage for passage in passages if passage.side)
    return sorted(marked, key=lambda passage: -abs(passage.pull))[:count]


def _without_quotes(
    sentences: pl.Series, is_quoted: pl.Series, measure: Measure
) -> dict[str, pl.DataFrame]:
    """A sentence's pull depends on the rest of the text, so the author's words are taken alone."""
    found = {}
    for name, own in measure.pulls(sentences.filter(~is_quoted).str.join("\n\n")).items():
        pulls = dict(own.sentences.select("sentence", "pull").iter_rows())
        found[name] = sentences.to_frame().with_columns(
            pull=pl.Series([pulls.get(sentence, 0.0) for sentence in sentences])
        )
    return found


def _marked(sentences: pl.DataFrame, is_quoted: pl.Series) -> list[MarkedPassage]:
    pull = pl.col("pull")
    side = pull.sign() * (pull.abs() > _MARKED_SHARE * pull.abs().max())
    rows = sentences.select("sentence", pull, side=side.cast(pl.Int8), is_quoted=is_quoted)
    return [MarkedPassage(**row) for row in rows.iter_rows(named=True)]


def _are_quoted(sentences: list[str], text: str, language: str | None) -> list[bool]:
    """The two voices come as running text, so a sentence is looked up there by its word pairs."""
    voices = split_voices(normalise(pl.Series([text])), language or "")
    in_own, in_quoted = (_word_pairs(voices[name].item() or "") for name in ("own", "quoted"))
    return [
        2 * len((pairs & in_quoted) - in_own) > len(pairs & in_own)
        for pairs in map(_word_pairs, sentences)
    ]


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"\w+", text)))
