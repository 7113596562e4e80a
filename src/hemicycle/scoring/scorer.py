"""Texts to positions."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import get_args

import numpy as np
import polars as pl

from hemicycle.arrays import BoolArray, Float64Array
from hemicycle.errors import HemicycleError
from hemicycle.models.linear.classifier import LinearClassifier, sigmoid
from hemicycle.models.linear.reading import WordReader, Words
from hemicycle.scoring.geometry import coherence, project
from hemicycle.scoring.model import Model
from hemicycle.scoring.networks import party_logits
from hemicycle.scoring.uncertainty import MIN_COHERENCE, is_uncertain
from hemicycle.scoring.voices import Quotes as Quotes, with_voices
from hemicycle.text.language import LanguageDetector
from hemicycle.text.tokens import Tokeniser

MIN_POLITICAL = 0.8
DECIMALS = 6

_REMEMBERED_FORMS = 700_000  # Each takes about 100 bytes,
_REMEMBERED_STEMS = 300_000  # and each of these 500.


def check_options(min_political: float, quotes: Quotes) -> None:
    if not 0 <= min_political <= 1:
        raise HemicycleError(f"`min_political=` runs from 0 to 1, not {min_political}.")
    if quotes not in get_args(Quotes):
        raise HemicycleError(f"`quotes=` is one of {', '.join(get_args(Quotes))}, not {quotes!r}.")


def scored_table(
    placed: pl.DataFrame,
    columns: Sequence[str],
    voices: pl.DataFrame,
    political: Float64Array,
    reasons: dict[str, BoolArray],
) -> pl.DataFrame:
    """`reasons` say, in their order, why a text was not placed at all."""
    statuses = reasons | {
        "only_quotes": placed["position"].is_null().to_numpy(),
        "uncertain": placed["is_uncertain"].fill_null(False).to_numpy(),
        "ok": np.ones(len(placed), dtype=bool),
    }
    first = np.argmax(list(statuses.values()), axis=0)
    status = pl.Series("status", list(statuses)).gather(first)
    filtered = pl.Series("political", political, nan_to_null=True)
    scores = pl.DataFrame([filtered, *placed.select(columns), status, *voices])
    return scores.with_columns(pl.selectors.float().round(DECIMALS))


class WordCache:
    """What has been worked out about the words so far. It saves time and changes no score."""

    def __init__(self, model: Model) -> None:
        self.tokenise = Tokeniser(model.parties.rules.tokens)
        self.tokenise_as_written = Tokeniser(model.parties.rules.tokens, keeps_case=True)
        self.language = LanguageDetector(model.system.language)
        self.read = WordReader(model.parties.rules)
        self.read_for_filter = None
        if isinstance(model.filter, LinearClassifier) and model.filter.rules != model.parties.rules:
            self.read_for_filter = WordReader(model.filter.rules)


class Scorer:
    """Scores one batch after another, from any number of threads."""

    def __init__(self, model: Model, min_political: float, quotes: Quotes = "include") -> None:
        check_options(min_political, quotes)
        self.model, self._min_political, self._quotes = model, min_political, quotes
        self._memory = WordCache(model)

    def __call__(self, texts: pl.Series) -> pl.DataFrame:
        with self.word_cache() as known:
            return self._score(texts, self.model, known)

    @contextmanager
    def word_cache(self) -> Iterator[WordCache]:
        known = self._memory
        if known.tokenise.n_forms > _REMEMBERED_FORMS or known.read.n_stems > _REMEMBERED_STEMS:
            self._memory = known = WordCache(self.model)
        try:
            yield known
        except BaseException:
            self._memory = WordCache(self.model)  # A cluster's worker lives on.
            raise

    def _score(self, texts: pl.Series, model: Model, memory: WordCache) -> pl.DataFrame:
        texts = model.parties.rules.tokens.normalise(texts)
        tokens = memory.tokenise(texts)
        in_language = memory.language.matches(texts, tokens)
        words = memory.read(tokens)

        political = np.full(len(texts), np.nan)
        if isinstance(model.filter, LinearClassifier):
            if model.filter.rules.tokens != model.parties.rules.tokens:
                read = model.filter.read(texts)
            else:
                read = memory.read_for_filter(tokens) if memory.read_for_filter else words
            political[in_language] = model.filter.probabilities(read, in_language)[:, 0]
        elif model.filter:
            political[in_language] = model.filter.probabilities(texts.filter(in_language))
        passes = political.round(DECIMALS) >= self._min_political if model.filter else in_language
        whole = self._place(texts, words, passes)

        def place_part(part: pl.Series) -> pl.DataFrame:
            read = memory.read(memory.tokenise(part))
            return self._place(part, read, read.lengths > 0)

        placed, voices = with_voices(texts, whole, place_part, self._quotes, model.system.language)
        reasons = {
            "empty": ~memory.language.has_letters(tokens),
            "other_language": ~in_language,
            "not_political": ~passes,
        }
        return scored_table(placed, [*model.angles, "position"], voices, political, reasons)

    def _place(self, texts: pl.Series, words: Words, wanted: BoolArray) -> pl.DataFrame:
        model, angles = self.model, list(self.model.angles.values())
        approval = np.full((len(texts), len(angles)), np.nan)
        approval[wanted] = sigmoid(party_logits(model.parties, model.network, texts, words, wanted))
        position = project(approval, angles)
        unsure = is_uncertain(model.settings.zones, position, words.lengths)
        unsure |= coherence(approval, angles) < MIN_COHERENCE
        if claims := model.settings.claims:
            unsure |= claims.takes_no_side(texts, words, wanted & ~unsure)
        found = {"position": position, "words": words.lengths, "is_uncertain": unsure}
        return pl.DataFrame(
            dict(zip(model.angles, approval.T, strict=True)) | found, nan_to_null=True
        )
