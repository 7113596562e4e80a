"""Manifesto codes from the multilingual network, in any of its languages."""

from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array

from hemicycle.arrays import Float32Array, IndexArray
from hemicycle.models.linear.hashing import look_up
from hemicycle.models.static.network import CODE_LOGITS, StaticNetwork, load_arrays, save_arrays
from hemicycle.models.static.passages import Bags, PassageReader
from hemicycle.topics.scheme import CODES

TERMS_FILE = "terms.safetensors"

NETWORK_SHARE = 0.3
"""Of the network's logits, beside those of the terms."""

_DAMPING = 100.0  # A sentence with few known terms says little.
_PASSAGES_AT_ONCE = 2048  # Their features take a few megabytes.


def terms_of(bags: Bags) -> tuple[NDArray[np.int64], IndexArray]:
    """A key for each word and for each pair of neighbours, and its passage."""
    passage_of = np.repeat(np.arange(bags.shape[0]), np.diff(bags.indptr))
    rows, is_pair = bags.indices.astype(np.int64), passage_of[1:] == passage_of[:-1]
    pairs = (rows[:-1] << 32 | rows[1:])[is_pair]
    return np.concatenate([rows, pairs]), np.concatenate([passage_of, passage_of[1:][is_pair]])


def term_matrix(bags: Bags, keys: NDArray[np.int64], idf: Float32Array) -> Bags:
    """TF-IDF of the terms whose sorted keys are given."""
    terms, passage_of = terms_of(bags)
    column = look_up(keys.view(np.uint64), terms.view(np.uint64))
    passage_of, column = passage_of[column >= 0], column[column >= 0]
    norms = np.sqrt(np.bincount(passage_of, idf[column] ** 2, bags.shape[0]) + _DAMPING)
    values = (idf[column] / norms[passage_of]).astype(np.float32)
    return csr_array((values, (passage_of, column)), shape=(bags.shape[0], len(keys)))


@dataclass(frozen=True)
class TermWeights:
    """What single words and pairs add, in the languages that have coded sentences."""

    keys: NDArray[np.int64]
    idf: Float32Array
    weights: NDArray[np.int8]
    scales: Float32Array
    bias: Float32Array

    def logits(self, bags: Bags) -> Float32Array:
        return np.asarray(term_matrix(bags, self.keys, self.idf) @ self._weights + self.bias)

    @cached_property
    def _weights(self) -> Float32Array:
        return self.weights * self.scales[:, None]

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*load_arrays(folder / TERMS_FILE, tuple(field.name for field in fields(cls))))

    def save(self, folder: Path) -> None:
        save_arrays(
            {own.name: getattr(self, own.name) for own in fields(self)}, folder / TERMS_FILE
        )


@dataclass(frozen=True)
class StaticTopics:
    network: StaticNetwork
    terms: TermWeights | None = None
    labels = CODES

    def logits(self, texts: pl.Series) -> Float32Array:
        return self.logits_of(self._read(texts, split=False).bags)

    def logits_of(self, bags: Bags) -> Float32Array:
        starts = range(0, bags.shape[0] or 1, _PASSAGES_AT_ONCE)
        features = (self.network.features(bags[at : at + _PASSAGES_AT_ONCE]) for at in starts)
        logits = np.vstack([self.network.logits(own)[:, CODE_LOGITS] for own in features])
        return logits if self.terms is None else NETWORK_SHARE * logits + self.terms.logits(bags)

    @cached_property
    def _read(self) -> PassageReader:
        return PassageReader(self.network.lexicon)
