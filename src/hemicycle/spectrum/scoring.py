"""Texts to positions."""

from collections.abc import Callable, Iterator

import numpy as np
import polars as pl

from hemicycle.corpus.language import is_german
from hemicycle.corpus.tokens import clean
from hemicycle.errors import HemicycleError
from hemicycle.spectrum.certainty import MIN_COHERENCE, is_uncertain
from hemicycle.spectrum.geometry import coherence, project
from hemicycle.spectrum.model import Model

MIN_POLITICAL = 0.8
DECIMALS = 6

_BATCH_BYTES = 8_000_000


def score_texts(
    texts: pl.Series,
    model: Model,
    *,
    min_political: float = MIN_POLITICAL,
    on_batch: Callable[[int], None] = lambda _: None,
) -> pl.DataFrame:
    """One row for each text: `political`, each party's probability, `position` and `status`."""
    if not 0 <= min_political <= 1:
        raise HemicycleError(f"--min-political is a probability from 0 to 1, not {min_political}.")
    if texts.dtype not in (pl.String, pl.Categorical, pl.Enum) and texts.count():
        raise HemicycleError(f"Column {texts.name!r} holds {texts.dtype}, not text.")
    results = []
    for batch in _batches(texts.cast(pl.String)):
        results.append(_score_batch(clean(batch), model, min_political))
        on_batch(len(batch))
    return pl.concat(results)


def _batches(texts: pl.Series) -> Iterator[pl.Series]:
    batch_of = np.cumsum(texts.str.len_bytes().fill_null(0).to_numpy(), dtype=int) // _BATCH_BYTES
    starts = [0, *(np.flatnonzero(np.diff(batch_of)) + 1).tolist()]
    for start, end in zip(starts, [*starts[1:], len(texts)], strict=True):
        yield texts[start:end]


def _score_batch(cleaned: pl.Series, model: Model, min_political: float) -> pl.DataFrame:
    status = np.full(len(cleaned), "empty", dtype=object)
    political = np.full(len(cleaned), np.nan)
    approval = np.full((len(cleaned), len(model.angles)), np.nan)
    position = np.full(len(cleaned), np.nan)

    rows = np.flatnonzero(cleaned.str.contains(r"\p{L}").to_numpy())
    status[rows] = "other_language"
    rows = rows[is_german(cleaned.gather(rows))]
    if len(rows):
        status[rows] = "not_political"
        words = model.parties.read(cleaned.gather(rows))
        reads_alike = model.filter.rules == model.parties.rules
        filter_words = words if reads_alike else model.filter.read(cleaned.gather(rows))
        political[rows] = model.filter.probabilities(filter_words)[:, 0].round(DECIMALS)

        passes = political[rows] >= min_political
        rows, words = rows[passes], words.select(passes)
        approval[rows] = model.parties.probabilities(words)
        angles = list(model.angles.values())
        position[rows] = project(approval[rows], angles)
        uncertain = is_uncertain(model.settings.zones, position[rows], words.lengths)
        uncertain |= coherence(approval[rows], angles) < MIN_COHERENCE
        status[rows] = np.where(uncertain, "uncertain", "ok")

    numbers = {
        "political": political,
        **dict(zip(model.angles, approval.T, strict=True)),
        "position": position,
    }
    table = pl.DataFrame(numbers).fill_nan(None).select(pl.all().round(DECIMALS))
    return table.with_columns(pl.Series("status", status.tolist(), dtype=pl.String))
