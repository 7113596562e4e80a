"""Label probabilities from linear experts, mixed according to the length of the text."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit

from hemicycle.corpus.tokens import Indices, tokenise
from hemicycle.models.linear.features import Floats, Vocabulary
from hemicycle.models.linear.reading import ReadingRules, Words, read_words

Doubles = NDArray[np.float64]

Shares = tuple[tuple[int, float], ...]
"""An expert's share of the logits at some lengths in words, with straight lines in between."""


@dataclass(frozen=True)
class Expert:
    name: str
    shares: Shares
    vocabulary: Vocabulary
    weights: Floats
    bias: Floats

    def share(self, lengths: Indices) -> Doubles:
        at, shares = zip(*self.shares, strict=True)
        return np.asarray(np.interp(lengths, at, shares))

    def logits(self, words: Words) -> Doubles:
        design = self.vocabulary.design(words)
        return np.asarray(design.terms @ (design.expansion @ self.weights) + self.bias, dtype=float)

    def contributions(self, words: Words) -> Doubles:
        """Each word's part in the logits of a single text. A pair counts half for each word."""
        design = self.vocabulary.design(words)
        by_term = design.terms.toarray()[0, :, None] * (design.expansion @ self.weights)
        by_word = np.zeros((len(words.sign), len(self.bias)))
        for found in design.occurrences:
            total = np.bincount(found.column, found.sign)[found.column]
            part = np.divide(found.sign, total, out=np.zeros(len(total)), where=total != 0)
            for step in range(found.span):
                by_word[found.word + step] += by_term[found.column] * part[:, None] / found.span
        return by_word


@dataclass(frozen=True)
class LinearClassifier:
    """Each label has a probability of its own: they need not sum to one."""

    labels: tuple[str, ...]
    rules: ReadingRules
    experts: tuple[Expert, ...]

    def read(self, cleaned: pl.Series) -> Words:
        return read_words(tokenise(cleaned), self.rules)

    def probabilities(self, words: Words) -> Doubles:
        logits = np.zeros((len(words.lengths), len(self.labels)))
        for expert in self.experts:
            share = expert.share(words.lengths)
            if (asked := share > 0).any():
                logits[asked] += share[asked, None] * expert.logits(words.select(asked))
        return np.asarray(expit(logits))

    def contributions(self, words: Words) -> tuple[Doubles, Doubles]:
        """A single text's logits, split into the bias and one row for each word."""
        bias = np.zeros(len(self.labels))
        by_word = np.zeros((len(words.sign), len(self.labels)))
        for expert in self.experts:
            if share := expert.share(words.lengths)[0]:
                bias += share * expert.bias
                by_word += share * expert.contributions(words)
        return bias, by_word
