"""A sentence's pull on a transformer: how far the position moves when it is left out."""

from itertools import groupby

import numpy as np
import polars as pl

from hemicycle.arrays import Float64Array
from hemicycle.models.linear.classifier import sigmoid
from hemicycle.scoring.geometry import project
from hemicycle.scoring.model import Model
from hemicycle.scoring.networks import party_logits

_PASSAGE_WORDS = 150


def occlusion_pulls(text: str, sentences: list[str], model: Model) -> tuple[float, Float64Array]:
    """The text's position and each sentence's pull.

    A long text is not read again for every sentence. The sentence is left out of its own passage,
    and the change counts by that passage's share of the words.
    """
    angles, whole = list(model.angles.values()), _logits([text], model)[0]
    position = float(project(sigmoid(whole), angles))
    pulls = np.zeros(len(sentences))
    read = sentences[: _n_read(sentences, model)]
    if len(read) < 2:
        pulls[:1] = position
        return position, pulls

    lengths = np.array([len(sentence.split()) for sentence in read])
    passage_of = (np.cumsum(lengths) - lengths) // _PASSAGE_WORDS
    passages = [list(rows) for _, rows in groupby(range(len(read)), passage_of.__getitem__)]
    complete = _logits([" ".join(read[row] for row in rows) for rows in passages], model)
    rests = [" ".join(read[r] for r in rows if r != row) for rows in passages for row in rows]
    without = _logits(rests, model)
    without[[not rest for rest in rests]] = whole  # Without its passage, the text's others remain.
    sizes = [len(rows) for rows in passages]
    share = np.repeat([lengths[rows].sum() for rows in passages], sizes) / lengths.sum()
    change = share[:, None] * (without - np.repeat(complete, sizes, axis=0))
    pulls[: len(read)] = position - project(sigmoid(whole + change), angles)
    return position, pulls


def _n_read(sentences: list[str], model: Model) -> int:
    """With `truncate`, later sentences pull nothing."""
    classifier = model.networks[0].classifier
    if not classifier.runtime.truncate or not sentences:
        return len(sentences)
    ends = np.cumsum([added.count(0) for _, added in classifier.checkpoint.tokenise(sentences)])
    return int(np.searchsorted(ends, classifier.checkpoint.max_tokens - 2)) + 1


def _logits(texts: list[str], model: Model) -> Float64Array:
    series, every = pl.Series(texts, dtype=pl.String), np.ones(len(texts), dtype=bool)
    return party_logits(model.parties, model.network, series, model.parties.read(series), every)
