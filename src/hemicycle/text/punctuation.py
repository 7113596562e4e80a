"""Sentences by their punctuation alone, which is many times as fast as `split_sentences`."""

from itertools import pairwise

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hemicycle.arrays import BoolArray, IndexArray
from hemicycle.compiling import compiled, inlined
from hemicycle.text.tokens import as_bytes

Bytes = NDArray[np.uint8]

_STOP, _EXCLAMATION, _QUESTION, _ZERO, _NINE = b".!?09"


class PunctuatedSentences:
    """Nothing is lost: joined again, a text's sentences are that text."""

    def __init__(self, texts: pl.Series) -> None:
        content, ends = as_bytes(texts)
        data, self._n_texts = np.frombuffer(content, dtype=np.uint8), len(texts)
        marks = np.flatnonzero((data == _STOP) | (data == _EXCLAMATION) | (data == _QUESTION))
        is_end = np.empty(len(marks), dtype=bool)
        _find_ends(marks, data, is_end)
        bounds = np.union1d(marks[is_end] + 2, np.append(0, ends))
        self._content, self._starts = content, bounds[:-1]
        self._stops = bounds[1:].copy()
        self._stops[np.searchsorted(bounds, ends) - 1] -= 1  # Without the space between texts.
        self.text_of: IndexArray = np.searchsorted(ends, self._starts, side="right")
        self.written = _as_strings(self._spans(self._starts, self._stops))

    def joined(self, is_chosen: BoolArray) -> pl.Series:
        """For each text, its chosen sentences."""
        goes_on = is_chosen[1:] & is_chosen[:-1] & (np.diff(self.text_of) == 0)
        firsts, lasts = is_chosen.copy(), is_chosen.copy()
        firsts[1:] &= ~goes_on
        lasts[:-1] &= ~goes_on
        runs = self._spans(self._starts[firsts], self._stops[lasts])
        bounds = np.searchsorted(self.text_of[firsts], np.arange(self._n_texts + 1))
        return _as_strings([b"".join(runs[a:b]) for a, b in pairwise(bounds.tolist())])

    def _spans(self, starts: IndexArray, stops: IndexArray) -> list[bytes]:
        content = self._content
        return [content[a:b] for a, b in zip(starts.tolist(), stops.tolist(), strict=True)]


def _as_strings(encoded: list[bytes]) -> pl.Series:
    return pl.Series(encoded, dtype=pl.Binary).cast(pl.String)


@compiled
def _find_ends(marks: IndexArray, data: Bytes, is_end: BoolArray) -> None:
    """Before a space: any question mark, a stop after a year, and any mark after a real word."""
    for number in range(len(marks)):
        at = marks[number]
        is_end[number] = _is_space(data[at + 1]) and (
            data[at] == _QUESTION
            or _follows_word(data, at)
            or (data[at] == _STOP and _follows_year(data, at))
        )


@inlined
def _follows_word(data: Bytes, at: int) -> bool:
    """Three characters that begin with no digit, so neither "z. B." nor "am 100. Tag"."""
    characters = 0
    while characters < 3:
        at -= 1
        if at < 0 or data[at] == _STOP or _is_space(data[at]):
            return False
        characters += int(data[at] >> 6 != 2)  # Not a further byte of the same character.
    return not _ZERO <= data[at] <= _NINE


@inlined
def _follows_year(data: Bytes, at: int) -> bool:
    digits = 0
    while digits < min(4, at) and _ZERO <= data[at - 1 - digits] <= _NINE:
        digits += 1
    return digits == 4


@inlined
def _is_space(byte: np.uint8) -> bool:
    return bool(byte == 32 or 9 <= byte <= 13)
