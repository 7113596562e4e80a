"""The stages of topic coding that follow the multilingual network."""

import numpy as np
import polars as pl

from hemicycle.arrays import BoolArray, Float32Array
from hemicycle.models.linear.softmax import fit_softmax
from hemicycle.models.static.network import StaticNetwork
from hemicycle.models.static.passages import Bags, PassageReader
from hemicycle.topics.dataset import bounds_of, code_numbers, folds_of
from hemicycle.topics.model import MultilingualTopics, TopicModel
from hemicycle.topics.rile import fit_correction
from hemicycle.topics.scheme import CODES
from hemicycle.topics.static import NETWORK_SHARE, StaticTopics, TermWeights, term_matrix, terms_of
from hemicycle.training.multilingual.examples import read_bags
from hemicycle.training.topics import fit_later_stages

_MIN_WORD_COUNT, _MIN_PAIR_COUNT, _PAIR_WEIGHT = 2, 4, 0.7
_MIN_UNITS = 5000  # In a language, for its terms to help.
_LEVELS, _FOLDS = 31, 4


def train_topics(
    network: StaticNetwork,
    coded: pl.DataFrame,
    is_unseen: BoolArray,
    abroad: pl.DataFrame,
    languages: tuple[str, ...],
    seed: int,
) -> MultilingualTopics:
    """The network has learned from the rest of `coded`. `abroad` is from other countries."""
    plain = StaticTopics(network)
    bags, _ = read_bags(coded["text"], PassageReader(network.lexicon), split=False)
    logits = plain.logits_of(bags)
    anywhere = fit_later_stages(plain, coded, coded.filter(is_unseen), logits[is_unseen], seed)
    parts = [_widened(_with_settings(anywhere, language=None, languages=languages), abroad)]

    sizes = coded.group_by("language").agg(pl.col("code").count()).sort("language", descending=True)
    if large := sizes.filter(pl.col("code") >= _MIN_UNITS)["language"].to_list():
        terms, logits = _fit_terms(bags, logits, coded, seed)
        for language in large:
            rows = coded.filter(is_own := coded["language"] == language)
            own = fit_later_stages(
                StaticTopics(network, terms), rows, rows, logits[is_own.to_numpy()], seed
            )
            parts.insert(0, _with_settings(own, languages=(language,)))
    return MultilingualTopics(tuple(parts))


def _fit_terms(
    bags: Bags, logits: Float32Array, table: pl.DataFrame, seed: int
) -> tuple[TermWeights, Float32Array]:
    """And the logits of each document from terms that were fitted without it."""
    keys, counts = np.unique(terms_of(bags)[0], return_counts=True)
    is_kept = counts >= np.where(keys >> 32, _MIN_PAIR_COUNT, _MIN_WORD_COUNT)
    keys, counts = keys[is_kept], counts[is_kept]
    idf = (np.log1p(len(table) / counts) * np.where(keys >> 32, _PAIR_WEIGHT, 1)).astype("f4")
    code_of = code_numbers(table)
    prior = np.log(np.bincount(code_of[code_of >= 0], minlength=len(CODES)) + 1)
    bias = ((1 - NETWORK_SHARE) * prior).astype(np.float32)
    design, fold_of = term_matrix(bags, keys, idf), folds_of(table, _FOLDS)
    offsets = bias + NETWORK_SHARE * logits
    weights, _, logits = fit_softmax(design, code_of, fold_of, len(CODES), seed, offsets)
    scales = (np.abs(weights).max(axis=1) / _LEVELS).clip(min=1e-6)
    whole = (weights / scales[:, None]).round().astype(np.int8)
    return TermWeights(keys, idf, whole, scales, bias), logits


def _widened(model: TopicModel, abroad: pl.DataFrame) -> TopicModel:
    """In a language without coded sentences, the errors are those seen in other countries."""
    if abroad.is_empty():
        return model
    found = model.probabilities(abroad["text"], bounds_of(abroad)).astype(float)
    in_whole = np.where(abroad["whole"], code_numbers(abroad), -1)
    own, (other, _) = model.settings.correction, fit_correction(found, in_whole, abroad["document"])
    shift = abs(own.intercept - other.intercept) if other.documents else 0
    margins = {
        "rile_margin": max(own.rile_margin, other.rile_margin) + shift,
        "share_margins": {k: max(v, other.share_margins[k]) for k, v in own.share_margins.items()},
    }
    return _with_settings(model, correction=own.model_copy(update=margins))


def _with_settings(model: TopicModel, **changes: object) -> TopicModel:
    settings = model.settings.model_copy(update=changes)
    return TopicModel(settings, model.classifier, model.context)
