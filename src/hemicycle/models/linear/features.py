"""Words to TF-IDF vectors over stems, signed stems and pairs of stems.

A stem's weight is its own plus those of its character n-grams, so that a compound never seen in
training still has one. The design is therefore a product of two sparse matrices: texts by terms,
and terms by features. It is never multiplied out.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from hemicycle.corpus.tokens import Indices
from hemicycle.models.linear.keys import Keys, StemKeys, look_up, pair_keys
from hemicycle.models.linear.reading import Words
from hemicycle.records import Record

Floats = NDArray[np.float32]
Matrix = sparse.csr_array


class FeatureSettings(Record):
    """The weight of each kind of feature (0 leaves it out), and in how many texts it must occur."""

    stems: float = 1.0
    pieces: float = 1.0
    signed: float = 0.0
    pairs: float = 0.0
    idf_power: float = 1.0
    min_texts: int = 3
    max_pieces: int = 200_000
    max_pairs: int = 200_000


class Occurrences(NamedTuple):
    """Where the terms of one kind occur: at which word, in which column, with which sign."""

    word: Indices
    column: Indices
    sign: Floats
    span: int = 1


@dataclass(frozen=True)
class Design:
    terms: Matrix
    expansion: Matrix
    occurrences: list[Occurrences]


@dataclass(frozen=True)
class Vocabulary:
    settings: FeatureSettings
    stem_keys: Keys
    stem_idf: Floats
    piece_keys: Keys
    pair_keys: Keys
    pair_idf: Floats

    @classmethod
    def learn(cls, words: Words, settings: FeatureSettings) -> Self:
        keys = StemKeys(words.stems)
        n_texts = len(words.lengths)
        frequency = _text_frequency(words.text_of, words.stem_of, (n_texts, len(words.stems)))

        def common(candidates: Keys, counts: Indices, most: int) -> tuple[Keys, Floats]:
            best = np.argsort(-counts, kind="stable")[:most]
            best = best[counts[best] >= settings.min_texts]
            best = best[np.argsort(candidates[best])]
            idf = np.log1p(n_texts / counts[best]) ** settings.idf_power
            return candidates[best], idf.astype(np.float32)

        stems, stem_idf = common(keys.whole(), frequency, len(frequency))
        owners, pieces = keys.pieces()
        pieces, piece_of = np.unique(pieces, return_inverse=True)
        shared = np.bincount(piece_of) > 1  # A piece of one stem alone adds nothing to that stem.
        counts = (np.bincount(piece_of, frequency[owners]) * shared).astype(np.intp)
        pieces, _ = common(pieces, counts, settings.max_pieces if settings.pieces else 0)
        firsts, pairs = _pairs(words, keys.whole(), wanted=settings.pairs > 0)
        pairs, pair_of = np.unique(pairs, return_inverse=True)
        counts = _text_frequency(words.text_of[firsts], pair_of, (n_texts, len(pairs)))
        pairs, pair_idf = common(pairs, counts, settings.max_pairs)
        return cls(settings, stems, stem_idf, pieces, pairs, pair_idf)

    def design(self, words: Words) -> Design:
        keys = StemKeys(words.stems)
        known = look_up(self.stem_keys, keys.whole())
        idf = np.append(self.stem_idf, self.stem_idf.max(initial=1))[known]  # Unknown is rarest.
        stem_features = self._stem_features(keys, known)
        plain = Occurrences(np.arange(len(words.sign)), words.stem_of, np.ones_like(words.sign))
        kinds = [(plain, idf, stem_features)]
        if self.settings.signed:
            signed = plain._replace(sign=words.sign)
            kinds.append((signed, idf * self.settings.signed, stem_features))
        if self.settings.pairs:
            kinds.append(self._known_pairs(words, keys))

        blocks, occurrences, offset = [], [], 0
        for found, weights, _ in kinds:
            shape = (len(words.lengths), len(weights))
            block = Matrix((found.sign, (words.text_of[found.word], found.column)), shape=shape)
            block.eliminate_zeros()
            block.data = np.sign(block.data) * np.sqrt(np.abs(block.data)) * weights[block.indices]
            blocks.append(block)
            occurrences.append(found._replace(column=found.column + offset))
            offset += len(weights)
        terms = Matrix(sparse.hstack(blocks, format="csr"))
        norms = np.sqrt(terms.power(2) @ np.ones(offset, dtype=np.float32))
        terms.data /= np.repeat(norms, np.diff(terms.indptr))
        expansion = Matrix(sparse.block_diag([features for *_, features in kinds], format="csr"))
        return Design(terms, expansion, occurrences)

    def _known_pairs(self, words: Words, keys: StemKeys) -> tuple[Occurrences, Floats, Matrix]:
        firsts, pairs = _pairs(words, keys.whole(), wanted=True)
        pair_of = look_up(self.pair_keys, pairs)
        known = pair_of >= 0
        found = Occurrences(
            firsts[known], pair_of[known], np.ones_like(words.sign[: known.sum()]), 2
        )
        identity = sparse.eye_array(len(self.pair_keys), dtype=np.float32, format="csr")
        return found, self.pair_idf * self.settings.pairs, identity

    def _stem_features(self, keys: StemKeys, known: Indices) -> Matrix:
        owners, pieces = keys.pieces()
        share = self.settings.pieces / np.sqrt(np.bincount(owners)[owners])
        piece_of = look_up(self.piece_keys, pieces)
        has_stem, has_piece = np.flatnonzero(known >= 0), piece_of >= 0
        values = np.r_[np.full(len(has_stem), self.settings.stems), share[has_piece]]
        rows = np.r_[has_stem, owners[has_piece]]
        columns = np.r_[known[has_stem], len(self.stem_keys) + piece_of[has_piece]]
        shape = (len(known), len(self.stem_keys) + len(self.piece_keys))
        return Matrix((values.astype(np.float32), (rows, columns)), shape=shape)


def _pairs(words: Words, stem_keys: Keys, *, wanted: bool) -> tuple[Indices, Keys]:
    """The first word of each pair of neighbours, and the pair's key."""
    firsts = np.flatnonzero((np.diff(words.text_of) == 0) & wanted)
    return firsts, pair_keys(stem_keys[words.stem_of[firsts]], stem_keys[words.stem_of[firsts + 1]])


def _text_frequency(texts: Indices, terms: Indices, shape: tuple[int, int]) -> Indices:
    present = Matrix((np.ones(len(terms), dtype=bool), (texts, terms)), shape=shape)
    return np.bincount(present.indices, minlength=shape[1])
