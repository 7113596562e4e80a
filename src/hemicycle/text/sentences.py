"""Texts to sentences."""

import re
import textwrap
from collections.abc import Callable
from functools import lru_cache

import numpy as np
import polars as pl

from hemicycle.arrays import IndexArray
from hemicycle.text.language import EUROPEAN_LANGUAGES
from hemicycle.text.stop_words import is_stop_word, stop_word_languages

_ODD_SPACE = r"[\s\x1c-\x1f]{2,}|[[\s\x1c-\x1f]-- ]"
_SUSPECT, _LONG, _PIECE = 300, 600, 250  # Characters.
_BULLETS, _KHMER_STOPS = "•▪■●►", "។៕"  # sentencex lacks both.
_ITEM_END = re.compile(rf"(?:^| )[{_BULLETS}] ?|(?<=[{_KHMER_STOPS}]) ")
_STOP = r"(?<=[^\W\d_]{2}[.!?])(?<!bzw\.|vgl\.|Mio\.|Mrd\.|rof\.)(?<!Dr\.)"
_BEFORE_CAPITAL = rf"""(?:{_STOP}|(?<=[.!?]["“”)])) (?=["„“(]?[A-ZÄÖÜÉΑ-ΩЀ-Я])"""
_ENDING = re.compile(rf"""{_BEFORE_CAPITAL}|(?<=[。।॥؟۔။።])(?=[^」』”")])""")

# In these, Unicode's rules do better than sentencex with ordinals and quotation marks.
_BY_UNICODE = set(EUROPEAN_LANGUAGES) - {"de", "en"}
_AFTER_CLOSING_MARK = re.compile(r"(?<=^» )")  # French puts a space before it.
_NUMBERING = re.compile(r"[\d.]+")
# Initials and the titles that stand before a name in several languages.
_BEFORE_NAME = re.compile(
    r"(?:\w+\.)*[A-ZÀ-ÞĀ-ŽΑ-ΩЀ-Я]\.|(?i:dr|prof|mrs?|ms|mme|sra?|s[tv]|ing|mgr|św|šv|κ)\."
)


def split_sentences(texts: pl.Series, language: str) -> tuple[pl.Series, IndexArray]:
    """And the text of each. A line break alone ends none: files wrap their lines anywhere."""
    plain = texts.fill_null("").str.replace_all(_ODD_SPACE, " ").str.strip_chars()
    lists = [_sentences(text, language) for text in plain]
    sentences = pl.Series([sentence for own in lists for sentence in own], dtype=pl.String)
    return sentences, np.repeat(np.arange(len(lists)), [len(own) for own in lists])


def sentences_by_language(texts: pl.Series, languages: pl.Series) -> pl.DataFrame:
    """Each `sentence` in order, by the rules of its language, with the row of its `text`."""
    table = pl.DataFrame({"whole": texts, "language": languages}).with_row_index("text")
    parts = [table.select("text", sentence=pl.lit("")).clear()]
    for (language,), own in table.group_by("language"):
        sentences, at = split_sentences(own["whole"], language)
        rows = own["text"].gather(at)
        parts.append(pl.DataFrame({"text": rows, "sentence": sentences.str.strip_chars()}))
    return pl.concat(parts).filter(pl.col("sentence") != "").sort("text", maintain_order=True)


def _sentences(text: str, language: str) -> list[str]:
    split = _by_unicode if language in _BY_UNICODE else _by_sentencex
    has_items = any(mark in text for mark in _BULLETS + _KHMER_STOPS)  # The pattern is slow.
    items = _ITEM_END.split(text) if has_items else [text]
    return _cut([own for item in items for own in split(item, language)], _LONG, _pieces)


def _by_sentencex(text: str, language: str) -> list[str]:
    from sentencex import segment

    # It splits nothing within quotes or lists, and a quote left open takes in chapters.
    return _cut(segment(language, text), _SUSPECT, _ENDING.split)


def _cut(sentences: list[str], longest: int, cut: Callable[[str], list[str]]) -> list[str]:
    if max(map(len, sentences), default=0) <= longest:
        return sentences
    return [part for own in sentences for part in (cut(own) if len(own) > longest else [own])]


def _by_unicode(text: str, language: str) -> list[str]:
    from icu4py.breakers import SentenceBreaker

    sentences: list[str] = []
    for found in SentenceBreaker(text, language):
        for part in filter(None, _AFTER_CLOSING_MARK.split(found)):
            if sentences and _goes_on(sentences[-1].rstrip(), part.rstrip(), language):
                sentences[-1] += part
            else:
                sentences.append(part)
    return sentences


def _goes_on(before: str, part: str, language: str) -> bool:
    is_after_quotation = not before.endswith((".", "!", "?", ";"))
    if part == "»" or (is_after_quotation and part[:1].islower()) or _NUMBERING.fullmatch(before):
        return True
    return _is_abbreviation(before.rpartition(" ")[2].lstrip('(„“«»"'), language)


@lru_cache(maxsize=100_000)
def _is_abbreviation(word: str, language: str) -> bool:
    """Unicode's rules know none. sentencex has lists of them, but only shows where it splits."""
    from sentencex import segment

    if _BEFORE_NAME.fullmatch(word):
        return True
    if not word.endswith(".") or not word[:1].isalpha() or word.isupper():
        return False
    own, english = (len(segment(code, f"Xyz {word} Xyz")) == 1 for code in (language, "en"))
    # Where it has no list it takes the English one, in which "det." is an abbreviation.
    if own and english and language in stop_word_languages():
        return not is_stop_word(pl.Series([word[:-1]]), language).item()
    return own


def _pieces(sentence: str) -> list[str]:
    """A table, or a text without punctuation, is no single sentence."""
    return textwrap.wrap(sentence, _PIECE, break_long_words=False, break_on_hyphens=False)
