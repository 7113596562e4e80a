"""Label probabilities from linear experts, mixed according to the length of the text."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hemicycle.arrays import BoolArray, Float32Array, Float64Array, IndexArray
from hemicycle.models.linear.kernel import LogitKernel
from hemicycle.models.linear.reading import Words, read_words
from hemicycle.models.linear.rules import ReadingRules
from hemicycle.models.linear.vocabulary import Vocabulary
from hemicycle.text.tokens import tokenise
from hemicycle.text.words import Texts

LengthWeights = tuple[tuple[int, float], ...]
"""An expert's share of the logits at some lengths in words, with straight lines in between."""


def share_at(shares: LengthWeights, lengths: IndexArray) -> Float64Array:
    at, values = zip(*shares, strict=True)
    return np.asarray(np.interp(lengths, at, values))


@dataclass(frozen=True)
class Expert:
    name: str
    shares: LengthWeights
    vocabulary: Vocabulary
    weights: Float32Array
    bias: Float32Array

    def share(self, lengths: IndexArray) -> Float64Array:
        return share_at(self.shares, lengths)

    def logits(self, words: Words, texts: IndexArray) -> Float64Array:
        return self._kernel(words, texts) + self.bias

    def pulls(self, words: Words, texts: IndexArray, slopes: Float64Array) -> Float64Array:
        return self._kernel.pulls(words, texts, slopes)

    @cached_property
    def _kernel(self) -> LogitKernel:
        return LogitKernel(self.vocabulary, self.weights)


@dataclass(frozen=True)
class LinearClassifier:
    """Each label has a probability of its own: they need not sum to one."""

    labels: tuple[str, ...]
    rules: ReadingRules
    experts: tuple[Expert, ...]
    window_words: int = 1500
    """A longer text gets the mean logits of its windows. In one piece, a whole programme would
    have every party's words in it, and all probabilities would go to 0 or 1."""

    def contents(self) -> Iterator[bytes | memoryview]:
        """All that decides its results."""
        yield repr((self.labels, self.rules, self.window_words)).encode()
        for expert in self.experts:
            settings, *arrays = vars(expert.vocabulary).values()
            yield repr((expert.shares, settings)).encode()
            yield from (array.ravel().data for array in (*arrays, expert.weights, expert.bias))

    def read(self, texts: Texts) -> Words:
        return read_words(tokenise(texts, self.rules.tokens), self.rules)

    def probabilities(self, words: Words, wanted: BoolArray | None = None) -> Float64Array:
        return sigmoid(self.logits(words, wanted))

    def logits(
        self, words: Words, wanted: BoolArray | None = None, lengths: IndexArray | None = None
    ) -> Float64Array:
        """One row for each wanted text; by default, for all. `lengths` decide the shares."""
        lengths = words.lengths if lengths is None else lengths
        wanted = np.ones(len(words.lengths), dtype=bool) if wanted is None else wanted
        windows, text_of = words.windows(self.window_words)
        totals = np.zeros((len(wanted), len(self.labels)))
        for expert in self.experts:
            share = (expert.share(lengths) * wanted)[text_of]
            if len(asked := np.flatnonzero(share)):
                np.add.at(
                    totals, text_of[asked], share[asked, None] * expert.logits(windows, asked)
                )
        return np.asarray(totals / np.bincount(text_of, minlength=len(totals))[:, None])[wanted]

    def biases(self, words: Words) -> Float64Array:
        """The logits that each text would have if none of its words counted."""
        biases = np.zeros((len(words.lengths), len(self.labels)))
        for expert in self.experts:
            biases += np.outer(expert.share(words.lengths), expert.bias)
        return biases

    def pulls(self, words: Words, slopes: Float64Array) -> Float64Array:
        """Each word's part in the logits of its text, weighted by that text's row of `slopes`."""
        windows, text_of = words.windows(self.window_words)
        pulls = np.zeros(len(words.sign))
        for expert in self.experts:
            share = expert.share(words.lengths)[text_of] / np.bincount(text_of)[text_of]
            if len(asked := np.flatnonzero(share)):
                pulls += expert.pulls(windows, asked, share[asked, None] * slopes[text_of[asked]])
        return pulls


def sigmoid(logits: Float64Array) -> Float64Array:
    return np.exp(-np.logaddexp(0, -logits))
