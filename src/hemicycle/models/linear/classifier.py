"""Label probabilities from linear experts, mixed according to the length of the text."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.special import expit

from hemicycle.corpus.tokens import Indices, tokenise
from hemicycle.models.linear.features import Floats, Matrix, Vocabulary
from hemicycle.models.linear.reading import Words, read_words
from hemicycle.models.linear.rules import ReadingRules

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
        """Each word's part in the logits of its text. A pair counts half for each of its words."""
        design = self.vocabulary.design(words)
        term_weights = design.expansion @ self.weights
        by_word = np.zeros((len(words.sign), len(self.bias)))
        for found in design.occurrences:
            if not len(found.word):
                continue
            cells = (words.text_of[found.word], found.column)
            total = Matrix((found.sign, cells), shape=design.terms.shape)[cells]
            part = np.divide(found.sign, total, out=np.zeros(len(total)), where=total != 0)
            pull = (design.terms[cells] * part / found.span)[:, None] * term_weights[found.column]
            for step in range(found.span):
                by_word[found.word + step] += pull
        return by_word


@dataclass(frozen=True)
class LinearClassifier:
    """Each label has a probability of its own: they need not sum to one."""

    labels: tuple[str, ...]
    rules: ReadingRules
    experts: tuple[Expert, ...]
    window_words: int = 1500
    """A longer text gets the mean logits of its windows. In one piece, a whole programme would
    have every party's words in it, and all probabilities would go to 0 or 1."""

    def read(self, cleaned: pl.Series) -> Words:
        return read_words(tokenise(cleaned), self.rules)

    def probabilities(self, words: Words) -> Doubles:
        windows, text_of = words.windows(self.window_words)
        logits = np.zeros((len(text_of), len(self.labels)))
        for expert in self.experts:
            share = expert.share(words.lengths)[text_of]
            if (asked := share > 0).any():
                logits[asked] += share[asked, None] * expert.logits(windows.select(asked))
        totals = np.zeros((len(words.lengths), len(self.labels)))
        np.add.at(totals, text_of, logits)
        return np.asarray(expit(totals / np.bincount(text_of, minlength=len(totals))[:, None]))

    def contributions(self, words: Words) -> tuple[Doubles, Doubles]:
        """A single text's logits, split into the bias and one row for each word."""
        windows, text_of = words.windows(self.window_words)
        bias = np.zeros(len(self.labels))
        by_word = np.zeros((len(words.sign), len(self.labels)))
        for expert in self.experts:
            if share := expert.share(words.lengths)[0]:
                bias += share * expert.bias
                by_word += share * expert.contributions(windows) / len(text_of)
        return bias, by_word
