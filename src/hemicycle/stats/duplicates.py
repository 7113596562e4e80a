"""Find copies of a text, also trimmed or retitled ones, by MinHash (Broder 1997)."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hemicycle.arrays import Float64Array, IndexArray, UInt32Array
from hemicycle.compiling import compiled
from hemicycle.text.tokens import as_bytes

Signatures = NDArray[np.uint8]

SIZE = 32

_SHINGLE = 4  # Words.
_MIN_WORDS = 15  # In fewer, one other word makes another statement.
_MIN_SHARED = 0.55  # Of the two texts' runs of four words.
_MAX_GAP = 0.5
_BAND = 3
_FACTORS = np.random.RandomState(0).randint(2**32, size=SIZE, dtype=np.uint32) | np.uint32(1)
_PRIME, _MIX, _BYTE = np.uint32(0x01000193), np.uint32(0x9E3779B1), np.uint32(8)


def signatures(texts: pl.Series, scores: Float64Array) -> Signatures:
    """A row of bytes for each text. Short texts match only with the same words and score."""
    joined, ends = as_bytes(texts.cast(pl.String).fill_null(""))
    content = np.frombuffer(joined, np.uint8)
    words, bounds = np.empty(len(content) // 2 + 1, np.uint32), np.zeros(len(ends) + 1, np.intp)
    _hash_words(content, ends, words, bounds)
    least = np.full((len(ends), SIZE), 2**32 - 1, np.uint32)
    salts = np.nan_to_num(scores).round(6).astype(np.float32).view(np.uint32)
    _minimise(words[: bounds[-1]], bounds, salts, _FACTORS, least)
    return (least * _MIX >> 24).astype(np.uint8)


def number_copies(found: Signatures, scores: Float64Array) -> IndexArray:
    """The same number for texts that are alike, and whose scores are too."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    # Sorted by content, so that the order of the rows cannot change which pairs are tried.
    order = np.lexsort((scores, *np.ascontiguousarray(found).view(np.uint64).T))
    found, scores = found[order], scores[order]
    numbers = np.arange(len(found), dtype=np.int32)
    for start in range(0, SIZE - _BAND + 1, _BAND):
        keys = found[:, start : start + _BAND] @ (256 ** np.arange(_BAND, dtype=np.uint32))
        rows = np.argsort(keys, kind="stable")
        at = np.flatnonzero(np.diff(keys[rows]) == 0)
        at = at[numbers[rows[at]] != numbers[rows[at + 1]]]  # The others are known to be copies.
        first, second = rows[at], rows[at + 1]
        shared = np.count_nonzero(found[first] == found[second], axis=1) / SIZE
        gap = np.where(shared < 1, _MAX_GAP, _MAX_GAP / 5)
        is_copy = (shared >= _MIN_SHARED) & (np.abs(scores[first] - scores[second]) <= gap)
        links = numbers[first[is_copy]], numbers[second[is_copy]]
        graph = coo_array((np.ones(is_copy.sum(), bool), links), shape=(len(found), len(found)))
        numbers = connected_components(graph, directed=False)[1][numbers]
    return np.asarray(numbers[np.argsort(order)], np.intp)


@compiled
def _hash_words(
    content: NDArray[np.uint8], ends: IndexArray, words: UInt32Array, bounds: IndexArray
) -> None:
    """Ignores punctuation, typographic marks too, and the case of ASCII letters."""
    found, start, key, in_word, skip = 0, 0, np.uint32(0), False, 0
    for text in range(len(ends)):
        for at in range(start, ends[text]):
            byte = content[at]
            skip = 3 if byte == 0xE2 else 2 if byte == 0xC2 else max(skip - 1, 0)
            lower = np.uint32(byte | 32)
            is_letter = (skip == 0) & (
                ((lower >= 97) & (lower <= 122)) | ((byte >= 48) & (byte <= 57)) | (byte > 127)
            )
            words[found] = key
            found += int(in_word and not is_letter)
            key = np.uint32((key ^ lower) * _PRIME) if is_letter else np.uint32(0)
            in_word = is_letter
        start = ends[text]
        bounds[text + 1] = found


@compiled
def _minimise(
    words: UInt32Array,
    bounds: IndexArray,
    salts: UInt32Array,
    factors: UInt32Array,
    least: UInt32Array,
) -> None:
    for text in range(len(least)):
        start, end = bounds[text], bounds[text + 1]
        is_short = end - start < _MIN_WORDS
        width = end - start if is_short else _SHINGLE
        for at in range(start, end - width + 1):
            key = salts[text] if is_short else np.uint32(0)
            for word in words[at : at + width]:
                key = np.uint32((key ^ word) * _MIX)
                key = np.uint32(key ^ (key >> _BYTE))
            for place in range(SIZE):
                least[text, place] = min(least[text, place], np.uint32(key * factors[place]))
