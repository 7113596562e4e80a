"""From a text's passages to its value on each dimension.

A value has two parts. The stances of the passages settle within a sentence or two. The part that
was fitted to the experts' positions reads choice of words and emphasis, and needs a longer text.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from hemicycle.arrays import BoolArray, Float32Array, Float64Array
from hemicycle.models.static.network import (
    POLITICAL,
    RELEVANCE,
    SPOKEN,
    STANCE,
    StaticNetwork,
)
from hemicycle.models.static.passages import Passages

MIN_RELEVANCE = 0.5
"""A text has a value on a dimension if one of its passages bears on it with this probability."""

# Stored weights were fitted under these constants, so a change needs a new format version.
STANCE_WEIGHT = 0.6
STANCE_PRIOR, FITTED_PRIOR = 1.5, 20.0  # Importance. A sentence has about 5.
BACKGROUND = 0.15  # Passages on other topics count so much in the fitted part.
SPEECH_GAIN = 1.0  # Speeches spend most words on the business of the day, which dilutes them.


@dataclass(frozen=True)
class Evidence:
    """What the network finds in each passage, and how much that counts in its text."""

    network: StaticNetwork
    passages: Passages

    @cached_property
    def features(self) -> Float32Array:
        return self.network.features(self.passages.bags)

    @cached_property
    def logits(self) -> Float32Array:
        return self.network.logits(self.features)

    @cached_property
    def sizes(self) -> Float32Array:
        return (self.passages.bags @ self.network.importance)[:, None]

    @cached_property
    def relevance(self) -> Float32Array:
        """What bears on any dimension bears on the general position, which comes first."""
        relevance: Float32Array = expit(self.logits[:, RELEVANCE])
        relevance[:, 0] = relevance[:, 1:].max(axis=1)
        return relevance

    @cached_property
    def stances(self) -> Float32Array:
        return np.tanh(self.logits[:, STANCE] / 2)

    @cached_property
    def stance_weights(self) -> Float32Array:
        return STANCE_WEIGHT * self.sizes * self._shares(self.relevance, STANCE_PRIOR)

    @cached_property
    def fitted_weights(self) -> Float32Array:
        """For each unit of importance in the passage."""
        return self._shares(self.relevance + BACKGROUND, FITTED_PRIOR)

    @property
    def has_value(self) -> BoolArray:
        has_value = self.passages.by_text((self.relevance >= MIN_RELEVANCE).astype(np.float32)) > 0
        has_value[:, 0] = True
        return has_value

    @property
    def political_logits(self) -> Float32Array:
        return self.text_means(self.logits[:, [POLITICAL]])[:, 0]

    @cached_property
    def spoken(self) -> Float32Array:
        """For each text, from 0 to 1. Speeches share much wording with programmes."""
        return np.asarray(expit(2 * self.text_means(self.logits[:, [SPOKEN]])))

    def text_means(self, values: Float32Array) -> Float32Array:
        by_text = self.passages.by_text
        return _ratio(by_text(self.sizes * values), by_text(self.sizes), 0)

    def _shares(self, weights: Float32Array, prior: float) -> Float32Array:
        totals = self.passages.by_text(weights * self.sizes)
        gain = 1 + SPEECH_GAIN * self.spoken * totals / (totals + FITTED_PRIOR)
        by_text = np.repeat(gain / (totals + prior), np.diff(self.passages.bounds), axis=0)
        return np.asarray(weights * by_text)


@dataclass(frozen=True)
class PositionWeights:
    """The last axis of each array is the dimension."""

    words: NDArray[np.float16]
    features: Float32Array
    intercepts: Float32Array
    stretch: Float32Array

    @cached_property
    def _words(self) -> Float32Array:
        return self.words.astype(np.float32)

    def values(self, evidence: Evidence) -> Float64Array:
        """From -1 to 1 for each text, whether or not it has anything on the dimension."""
        totals = evidence.passages.by_text(self._passage_pulls(evidence))
        return np.asarray(np.tanh(totals), dtype=float)

    def entry_pulls(self, evidence: Evidence, dimension: int) -> Float64Array:
        """For each entry of the bags, its part of its text's value."""
        network, passages, at = evidence.network, evidence.passages, [dimension]
        bags, lengths = passages.bags, np.diff(passages.bags.indptr)
        logits, fitted = evidence.logits[:, STANCE][:, at], evidence.fitted_weights[:, at]
        per_logit = _ratio(evidence.stances[:, at], logits, 0.5) * evidence.stance_weights[:, at]
        on_features = per_logit * network.head[:, STANCE][:, dimension]
        on_features += fitted * evidence.sizes * self.features[:, dimension]
        constant = per_logit * network.bias[STANCE][dimension]
        constant += fitted * evidence.sizes * self.intercepts[dimension]

        pulls = network.contributions(bags, on_features).astype(float)
        pulls += np.repeat(fitted, lengths) * self._words[bags.indices, dimension]
        per_importance = np.repeat(_ratio(constant, evidence.sizes, 0), lengths)
        pulls += per_importance * network.importance[bags.indices]
        totals = passages.by_text(self._passage_pulls(evidence))[:, dimension]
        squeeze = self.stretch[dimension] * _ratio(np.tanh(totals), totals, 1)
        return np.asarray(pulls * np.repeat(squeeze, np.diff(bags.indptr[passages.bounds])))

    def _passage_pulls(self, evidence: Evidence) -> Float32Array:
        fitted = evidence.sizes * (evidence.features @ self.features + self.intercepts)
        fitted += evidence.passages.bags @ self._words
        pulls = evidence.fitted_weights * fitted + evidence.stance_weights * evidence.stances
        return self.stretch * pulls


def _ratio(above: Float32Array, below: Float32Array, at_zero: float) -> Float32Array:
    return np.asarray(np.divide(above, below, out=np.full_like(above, at_zero), where=below != 0))
