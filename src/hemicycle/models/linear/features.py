"""Words to TF-IDF vectors over stems, signed stems and pairs of stems.

A stem's weight is its own plus those of its character n-grams, so that a compound never seen in
training still has one. The design is therefore a product of two sparse matrices: texts by terms,
and terms by features. It is never multiplied out.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from hemicycle.arrays import Float32Array, IndexArray, UInt64Array
from hemicycle.models.linear.hashing import StemKeys, look_up, pair_keys
from hemicycle.models.linear.reading import Words
from hemicycle.models.linear.vocabulary import FeatureSettings, Vocabulary

Matrix = sparse.csr_array


class Occurrences(NamedTuple):
    """Where the terms of one kind occur: at which word, in which column, with which sign."""

    word: IndexArray
    column: IndexArray
    sign: Float32Array


@dataclass(frozen=True)
class Design:
    terms: Matrix
    expansion: Matrix


def learn_vocabulary(words: Words, settings: FeatureSettings) -> Vocabulary:
    keys = StemKeys(words.stems.written)
    n_texts = len(words.lengths)
    frequency = _document_frequency(
        words.text_of, words.stem_of.astype(np.intp), (n_texts, len(words.stems.written))
    )

    def common(
        candidates: UInt64Array, counts: IndexArray, most: int
    ) -> tuple[UInt64Array, Float32Array]:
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
    counts = _document_frequency(words.text_of[firsts], pair_of, (n_texts, len(pairs)))
    pairs, pair_idf = common(pairs, counts, settings.max_pairs)
    return Vocabulary(settings, stems, stem_idf, pieces, pairs, pair_idf)


def design_of(vocabulary: Vocabulary, words: Words) -> Design:
    keys = StemKeys(words.stems.written)
    known = look_up(vocabulary.stem_keys, keys.whole())
    # An unknown stem counts as much as the rarest.
    idf = np.append(vocabulary.stem_idf, vocabulary.stem_idf.max(initial=1))[known]
    stem_features = _stem_features(vocabulary, keys, known)
    sign = words.sign.astype(np.float32)
    plain = Occurrences(np.arange(len(sign)), words.stem_of.astype(np.intp), np.ones_like(sign))
    kinds = [(plain, idf, stem_features)]
    if vocabulary.settings.signed:
        signed = plain._replace(sign=sign)
        kinds.append((signed, idf * vocabulary.settings.signed, stem_features))
    if vocabulary.settings.pairs:
        kinds.append(_known_pairs(vocabulary, words, keys))

    blocks = []
    for found, weights, _ in kinds:
        shape = (len(words.lengths), len(weights))
        block = Matrix((found.sign, (words.text_of[found.word], found.column)), shape=shape)
        block.eliminate_zeros()
        block.data = np.sign(block.data) * np.sqrt(np.abs(block.data)) * weights[block.indices]
        blocks.append(block)
    terms = Matrix(sparse.hstack(blocks, format="csr"))
    norms = np.sqrt(terms.power(2) @ np.ones(terms.shape[1], dtype=np.float32))
    terms.data /= np.repeat(norms, np.diff(terms.indptr))
    expansion = Matrix(sparse.block_diag([features for *_, features in kinds], format="csr"))
    return Design(terms, expansion)


def _known_pairs(
    vocabulary: Vocabulary, words: Words, keys: StemKeys
) -> tuple[Occurrences, Float32Array, Matrix]:
    firsts, pairs = _pairs(words, keys.whole(), wanted=True)
    pair_of = look_up(vocabulary.pair_keys, pairs)
    known = pair_of >= 0
    found = Occurrences(firsts[known], pair_of[known], np.ones(known.sum(), dtype=np.float32))
    identity = sparse.eye_array(len(vocabulary.pair_keys), dtype=np.float32, format="csr")
    return found, vocabulary.pair_idf * vocabulary.settings.pairs, identity


def _stem_features(vocabulary: Vocabulary, keys: StemKeys, known: IndexArray) -> Matrix:
    owners, pieces = keys.pieces()
    share = vocabulary.settings.pieces / np.sqrt(np.bincount(owners)[owners])
    piece_of = look_up(vocabulary.piece_keys, pieces)
    has_stem, has_piece = np.flatnonzero(known >= 0), piece_of >= 0
    values = np.r_[np.full(len(has_stem), vocabulary.settings.stems), share[has_piece]]
    rows = np.r_[has_stem, owners[has_piece]]
    columns = np.r_[known[has_stem], len(vocabulary.stem_keys) + piece_of[has_piece]]
    shape = (len(known), len(vocabulary.stem_keys) + len(vocabulary.piece_keys))
    return Matrix((values.astype(np.float32), (rows, columns)), shape=shape)


def _pairs(words: Words, stem_keys: UInt64Array, *, wanted: bool) -> tuple[IndexArray, UInt64Array]:
    """The first word of each pair of neighbours, and the pair's key."""
    firsts = np.flatnonzero((np.diff(words.text_of) == 0) & wanted)
    return firsts, pair_keys(stem_keys[words.stem_of[firsts]], stem_keys[words.stem_of[firsts + 1]])


def _document_frequency(texts: IndexArray, terms: IndexArray, shape: tuple[int, int]) -> IndexArray:
    present = Matrix((np.ones(len(terms), dtype=bool), (texts, terms)), shape=shape)
    return np.bincount(present.indices, minlength=shape[1])
