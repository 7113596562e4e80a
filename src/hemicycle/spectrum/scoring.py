"""Texts to positions."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl

from hemicycle.corpus.language import LanguageTest
from hemicycle.corpus.limits import as_texts, batch_slices
from hemicycle.corpus.tokens import Tokeniser
from hemicycle.errors import HemicycleError
from hemicycle.models.linear.reading import Reader
from hemicycle.parallel.cores import n_threads
from hemicycle.spectrum.certainty import MIN_COHERENCE, is_uncertain
from hemicycle.spectrum.geometry import coherence, project
from hemicycle.spectrum.model import Model

MIN_POLITICAL = 0.8
DECIMALS = 6

_REMEMBERED_FORMS = 700_000  # Each takes about 250 bytes.


def score_texts(
    texts: pl.Series, model: Model, *, min_political: float = MIN_POLITICAL
) -> pl.DataFrame:
    """One row for each text: `political`, each party's probability, `position` and `status`."""
    scorer, texts = Scorer(model, min_political), as_texts(texts)
    batches = [texts[rows] for rows in batch_slices(texts)]
    if len(batches) == 1:
        return scorer(texts)
    with ThreadPoolExecutor(n_threads()) as threads:
        return pl.concat(threads.map(scorer, batches))


def check_threshold(min_political: float) -> None:
    if not 0 <= min_political <= 1:
        raise HemicycleError(f"--min-political is a probability from 0 to 1, not {min_political}.")


class _Memory:
    """What has been worked out about the words so far. It saves time and changes no score."""

    def __init__(self, model: Model) -> None:
        self.tokenise, self.language = Tokeniser(), LanguageTest()
        self.read = Reader(model.parties.rules)
        reads_alike = model.filter.rules == model.parties.rules
        self.read_for_filter = None if reads_alike else Reader(model.filter.rules)


class Scorer:
    """Scores one batch after another, from any number of threads."""

    def __init__(self, model: Model, min_political: float) -> None:
        check_threshold(min_political)
        self.model, self._min_political = model, min_political
        self._memory = _Memory(model)

    def __call__(self, texts: pl.Series) -> pl.DataFrame:
        if self._memory.tokenise.n_forms > _REMEMBERED_FORMS:
            self._memory = _Memory(self.model)
        try:
            return self._score(texts, self.model, self._memory)
        except BaseException:
            self._memory = _Memory(self.model)  # A cluster's worker lives on.
            raise

    def _score(self, texts: pl.Series, model: Model, memory: _Memory) -> pl.DataFrame:
        tokens = memory.tokenise(texts)
        german = memory.language.is_german(texts, tokens)
        words = memory.read(tokens)
        filter_words = memory.read_for_filter(tokens) if memory.read_for_filter else words

        political = np.full(len(texts), np.nan)
        political[german] = model.filter.probabilities(filter_words, german)[:, 0].round(DECIMALS)
        passes = political >= self._min_political
        approval = np.full((len(texts), len(model.angles)), np.nan)
        approval[passes] = model.parties.probabilities(words, passes)
        angles = list(model.angles.values())
        position = project(approval, angles)
        uncertain = is_uncertain(model.settings.zones, position, words.lengths)
        uncertain |= coherence(approval, angles) < MIN_COHERENCE

        reasons = {
            "empty": ~memory.language.has_letters(tokens),
            "other_language": ~german,
            "not_political": ~passes,
            "uncertain": uncertain,
            "ok": passes,
        }
        status = pl.Series("status", list(reasons)).gather(
            np.argmax(list(reasons.values()), axis=0)
        )
        numbers = {
            "political": political,
            **dict(zip(model.angles, approval.T, strict=True)),
            "position": position,
        }
        columns = (pl.Series(n, v.round(DECIMALS), nan_to_null=True) for n, v in numbers.items())
        return pl.DataFrame([*columns, status])
