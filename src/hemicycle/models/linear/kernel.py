"""An expert's logits without the design matrix: the same sums as `features.py`, in one loop.

A stem's weight is added up from its character n-grams when the stem first occurs, and then kept.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from hemicycle.arrays import Float32Array, Float64Array, IndexArray, UInt32Array, UInt64Array
from hemicycle.compiling import compiled, inlined
from hemicycle.models.linear.hashing import BASE, PAIR_FACTOR, PAIR_SHIFT, PIECE_LENGTHS
from hemicycle.models.linear.reading import Spellings, Words
from hemicycle.models.linear.stance import Signs
from hemicycle.models.linear.vocabulary import Vocabulary
from hemicycle.text.numbering import RowCache

Counts = NDArray[np.int32]

_POWERS = np.array([pow(BASE, n, 2**64) for n in range(max(PIECE_LENGTHS))], dtype=np.uint64)
_ONE = np.uint64(1)
_END_MARKS = 2


class _HashIndex(NamedTuple):
    """Sorted hashes with end marks, and where those with the same leading bits begin."""

    keys: UInt64Array
    starts: UInt32Array
    shift: np.uint64


class _Terms(NamedTuple):
    stems: _HashIndex
    pieces: _HashIndex
    pairs: _HashIndex
    stem_idf: Float32Array
    unknown_idf: float
    pair_idf: Float32Array
    weights: Float32Array
    stem_factor: float
    piece_factor: float
    signed_factor: float


class _TermCounts(NamedTuple):
    """Counts that are zero between texts, and the terms that the current text has touched."""

    stems: Counts
    pairs: Counts
    stems_seen: UInt32Array
    pairs_seen: UInt32Array
    pair_keys: UInt64Array
    values: Float64Array


class _Split(NamedTuple):
    """A row of slopes for each text, or no rows if the words' pulls are not wanted."""

    slopes: Float64Array
    pulls: Float64Array


class LogitKernel:
    def __init__(self, vocabulary: Vocabulary, weights: Float32Array) -> None:
        settings = vocabulary.settings
        self._width = 1 + weights.shape[1] * (2 if settings.signed else 1)
        self._terms = _Terms(
            _directory(vocabulary.stem_keys),
            _directory(vocabulary.piece_keys),
            _directory(vocabulary.pair_keys),
            vocabulary.stem_idf,
            float(vocabulary.stem_idf.max(initial=1)),
            vocabulary.pair_idf * settings.pairs,
            np.ascontiguousarray(weights),
            float(settings.stems),
            float(settings.pieces),
            float(settings.signed),
        )

    def __call__(self, words: Words, texts: IndexArray) -> Float64Array:
        """The logits of these texts, without the bias."""
        return self._run(words, texts, _Split(np.zeros((0, 0)), np.zeros(0)))

    def pulls(self, words: Words, texts: IndexArray, slopes: Float64Array) -> Float64Array:
        """Each word's part in the logits of its text, weighted by that text's row of `slopes`."""
        split = _Split(np.ascontiguousarray(slopes), np.zeros(len(words.sign)))
        self._run(words, texts, split)
        return split.pulls

    def _run(self, words: Words, texts: IndexArray, split: _Split) -> Float64Array:
        spellings, terms = words.stems.spellings, self._terms
        by_stem = words.stems.weights.setdefault(self, RowCache()).up_to(
            len(spellings.keys), partial(self._weigh, spellings)
        )
        starts, ends = words.bounds[texts], words.bounds[texts + 1]
        room = 1 + (ends - starts).max(initial=0)
        tally = _TermCounts(
            np.zeros((len(spellings.keys), 2), dtype=np.int32),
            np.zeros(len(terms.pair_idf), dtype=np.int32),
            np.empty(room, dtype=np.uint32),
            np.empty(room, dtype=np.uint32),
            np.empty(room, dtype=np.uint64),
            np.empty(room),
        )
        logits = np.zeros((len(texts), terms.weights.shape[1]))
        stems = spellings.keys, by_stem
        _sum(words.stem_of, words.sign, starts, ends, terms, *stems, tally, logits, split)
        return logits

    def _weigh(self, spellings: Spellings, new: slice) -> Float32Array:
        """For each stem its IDF, its weights, and perhaps its weights when signed."""
        keys, bounds = spellings.keys[new], spellings.bounds[new.start : new.stop + 1]
        rows = np.empty((len(keys), self._width), dtype=np.float32)
        seen = np.empty(len(PIECE_LENGTHS) * np.diff(bounds).max(), dtype=np.uint32)
        letters = spellings.letters[bounds[0] : bounds[-1]]
        _weigh(letters, bounds - bounds[0], keys, self._terms, seen, rows)
        return rows


def _directory(keys: UInt64Array) -> _HashIndex:
    bits = len(keys).bit_length() + 1
    shift = np.uint64(64 - bits)
    sizes = np.bincount((keys >> shift).astype(np.intp) + 1, minlength=2**bits + 1)
    end_marks = np.full(_END_MARKS, np.iinfo(np.uint64).max, dtype=np.uint64)
    return _HashIndex(np.append(keys, end_marks), np.cumsum(sizes, dtype=np.uint32), shift)


@compiled
def _sum(
    stem_of: UInt32Array,
    sign: Signs,
    starts: IndexArray,
    ends: IndexArray,
    terms: _Terms,
    keys: UInt64Array,
    by_stem: Float32Array,
    tally: _TermCounts,
    logits: Float64Array,
    split: _Split,
) -> None:
    for text in range(len(logits)):
        span, row = slice(starts[text], ends[text]), logits[text]
        n_stems, squares = _add_stems(stem_of[span], sign[span], terms, by_stem, tally, row)
        n_pairs = 0
        if len(terms.pair_idf):
            n_pairs, pair_squares = _add_pairs(stem_of[span], terms, keys, tally, row)
            squares += pair_squares
        for label in range(len(row) if squares else 0):
            row[label] /= np.sqrt(squares)
        if len(split.slopes) and squares:
            slopes, pulls = split.slopes[text], split.pulls[span]
            _pull_stems(stem_of[span], sign[span], terms, by_stem, tally, slopes, pulls)
            if n_pairs:
                _pull_pairs(terms, tally, slopes, pulls)
            for at in range(len(pulls)):
                pulls[at] /= np.sqrt(squares)
        for stem in tally.stems_seen[:n_stems]:
            tally.stems[stem, 0] = tally.stems[stem, 1] = 0
        for pair in tally.pairs_seen[:n_pairs]:
            tally.pairs[pair] = 0


@inlined
def _add_stems(
    stem_of: UInt32Array,
    sign: Signs,
    terms: _Terms,
    by_stem: Float32Array,
    tally: _TermCounts,
    row: Float64Array,
) -> tuple[int, float]:
    """Gives the number of distinct terms, and the sum of their squares."""
    seen = 0
    for at in range(len(stem_of)):
        stem = tally.stems_seen[seen] = stem_of[at]
        seen += int(tally.stems[stem, 0] == 0)
        tally.stems[stem, 0] += 1
        tally.stems[stem, 1] += sign[at]
    stems = tally.stems_seen[:seen]
    for at, stem in enumerate(stems):
        tally.values[at] = np.sqrt(np.float64(tally.stems[stem, 0])) * by_stem[stem, 0]
    squares = _add_terms(stems, tally.values, by_stem[:, 1:], row)
    if terms.signed_factor:
        for at, stem in enumerate(stems):
            balance = np.float64(tally.stems[stem, 1])
            root = np.copysign(np.sqrt(abs(balance)), balance)
            tally.values[at] = root * by_stem[stem, 0] * terms.signed_factor
        squares += _add_terms(stems, tally.values, by_stem[:, 1 + len(row) :], row)
    return seen, squares


@inlined
def _add_terms(
    terms: UInt32Array, values: Float64Array, weights: Float32Array, row: Float64Array
) -> float:
    """Gives the sum of the squared values."""
    squares = 0.0
    for at in range(len(terms)):
        squares += values[at] * values[at]
    for label in range(np.uint64(len(row))):
        total = 0.0
        for at in range(len(terms)):
            total += values[at] * weights[terms[at], label]
        row[label] += total
    return squares


@inlined
def _add_pairs(
    stem_of: UInt32Array, terms: _Terms, keys: UInt64Array, tally: _TermCounts, row: Float64Array
) -> tuple[int, float]:
    found = seen = 0
    for at in range(1, len(stem_of)):
        first = keys[stem_of[at - 1]]
        tally.pair_keys[at] = (first ^ (first >> PAIR_SHIFT)) * PAIR_FACTOR + keys[stem_of[at]]
    # Each step in a loop of its own, so that the processor waits for many fetches at once.
    for at in range(1, len(stem_of)):
        tally.pairs_seen[at] = _bucket(terms.pairs, tally.pair_keys[at])
    for at in range(1, len(stem_of)):
        tally.pairs_seen[at] += terms.pairs.keys[tally.pairs_seen[at]] < tally.pair_keys[at]
    for at in range(1, len(stem_of)):
        place = _find_from(terms.pairs, tally.pair_keys[at], np.uint64(tally.pairs_seen[at]))
        tally.pairs_seen[found] = max(place, 0)
        found += int(place >= 0)
    for pair in tally.pairs_seen[:found]:
        tally.pairs_seen[seen] = pair
        seen += int(tally.pairs[pair] == 0)
        tally.pairs[pair] += 1
    offset = len(terms.weights) - len(terms.pair_idf)
    for at, known in enumerate(tally.pairs_seen[:seen]):
        tally.values[at] = np.sqrt(np.float64(tally.pairs[known])) * terms.pair_idf[known]
    return seen, _add_terms(tally.pairs_seen[:seen], tally.values, terms.weights[offset:], row)


@inlined
def _pull_stems(
    stem_of: UInt32Array,
    sign: Signs,
    terms: _Terms,
    by_stem: Float32Array,
    tally: _TermCounts,
    slopes: Float64Array,
    pulls: Float64Array,
) -> None:
    """A term counts by the root of its frequency, so each occurrence by one over that root."""
    for at in range(len(stem_of)):
        stem = stem_of[at]
        count, balance = np.float64(tally.stems[stem, 0]), np.float64(tally.stems[stem, 1])
        pull = _dot(slopes, by_stem[stem, 1:]) / np.sqrt(count)
        if terms.signed_factor and balance:
            signed = _dot(slopes, by_stem[stem, 1 + len(slopes) :]) * terms.signed_factor
            pull += signed * sign[at] / np.sqrt(abs(balance))
        pulls[at] = pull * by_stem[stem, 0]


@inlined
def _pull_pairs(
    terms: _Terms, tally: _TermCounts, slopes: Float64Array, pulls: Float64Array
) -> None:
    """A pair counts half for each of its words."""
    offset = len(terms.weights) - len(terms.pair_idf)
    for at in range(1, len(pulls)):
        pair = _find(terms.pairs, tally.pair_keys[at])
        if pair >= 0:
            pull = _dot(slopes, terms.weights[offset + pair]) * terms.pair_idf[pair]
            half = pull / np.sqrt(np.float64(tally.pairs[pair])) / 2
            pulls[at - 1] += half
            pulls[at] += half


@inlined
def _dot(slopes: Float64Array, weights: Float32Array) -> np.float64:
    total = np.float64(0)
    for label in range(len(slopes)):
        total += slopes[label] * weights[label]
    return total


@compiled
def _weigh(
    letters: UInt32Array,
    bounds: IndexArray,
    keys: UInt64Array,
    terms: _Terms,
    seen: UInt32Array,
    rows: Float32Array,
) -> None:
    for stem in range(len(keys)):
        _weigh_one(letters[bounds[stem] : bounds[stem + 1]], keys[stem], terms, seen, rows[stem])


@inlined
def _weigh_one(
    letters: UInt32Array, whole: np.uint64, terms: _Terms, seen: UInt32Array, sums: Float32Array
) -> None:
    pieces = found = 0
    for size in PIECE_LENGTHS:
        for start in range(len(letters) - size + 1 if size < len(letters) else 0):
            key = np.uint64(0)
            for at in range(size):
                key += _POWERS[at] * np.uint64(letters[start + at])
            piece = _find(terms.pieces, key)
            seen[found] = max(piece, 0)
            found += int(piece >= 0)
            pieces += 1

    known = _find(terms.stems, whole)
    sums[0] = terms.stem_idf[known] if known >= 0 else terms.unknown_idf
    n_stems, labels = len(terms.stem_idf), terms.weights.shape[1]
    share = terms.piece_factor / np.sqrt(max(pieces, 1))
    for block in range(2 if terms.signed_factor else 1):
        first = block * (n_stems + len(terms.pieces.keys) - _END_MARKS)
        of_pieces = terms.weights[first + n_stems :]
        for label in range(labels):
            total = np.float64(0)
            for row in seen[:found]:
                total += of_pieces[row, label]
            total *= share
            if known >= 0:
                total += terms.stem_factor * np.float64(terms.weights[first + known, label])
            sums[1 + block * labels + label] = total


@inlined
def _find(directory: _HashIndex, key: np.uint64) -> int:
    """The key's place, or -1. Few branches, so that the processor can fetch for several at once."""
    at = _bucket(directory, key)
    return _find_from(directory, key, at + np.uint64(directory.keys[at] < key))


@inlined
def _bucket(directory: _HashIndex, key: np.uint64) -> np.uint64:
    return np.uint64(directory.starts[key >> directory.shift])


@inlined
def _find_from(directory: _HashIndex, key: np.uint64, at: np.uint64) -> int:
    while directory.keys[at] < key:
        at += _ONE
    return int(np.int64(at + _ONE) * (directory.keys[at] == key) - 1)
