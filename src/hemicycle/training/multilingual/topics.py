"""The stages of topic coding that follow the multilingual network."""

import numpy as np
import polars as pl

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

_MIN_WORD_COUNT, _MIN_PAIR_COUNT, _PAIR_WEIGHT = 2, 6, 0.7
_MIN_UNITS = 5000  # In a language, for its terms to help.
_LEVELS, _FOLDS = 15, 3


def train_topics(
    network: StaticNetwork,
    training: pl.DataFrame,
    held_out: pl.DataFrame,
    abroad: pl.DataFrame,
    languages: tuple[str, ...],
    seed: int,
) -> MultilingualTopics:
    """The network has learned from `training`. `abroad` has programmes of other countries."""
    read, training = PassageReader(network.lexicon), training.drop_nulls("code")
    plain = StaticTopics(network)
    terms = _fit_terms(plain, read_bags(training["text"], read, split=False)[0], training, seed)
    bags, _ = read_bags(held_out["text"], read, split=False)
    with_terms, without_terms = (
        fit_later_stages(own, training, held_out, own.logits_of(bags), seed)
        for own in (StaticTopics(network, terms), plain)
    )
    coded = training.group_by("language").len().filter(pl.col("len") >= _MIN_UNITS)["language"]
    return MultilingualTopics(
        _with_settings(with_terms, languages=tuple(sorted(coded))),
        _widened(_with_settings(without_terms, languages=languages), abroad),
    )


def _fit_terms(plain: StaticTopics, bags: Bags, table: pl.DataFrame, seed: int) -> TermWeights:
    """They start from less of the network than they end up beside, as it has seen these rows."""
    keys, counts = np.unique(terms_of(bags)[0], return_counts=True)
    is_kept = counts >= np.where(keys >> 32, _MIN_PAIR_COUNT, _MIN_WORD_COUNT)
    keys, counts = keys[is_kept], counts[is_kept]
    idf = (np.log1p(len(table) / counts) * np.where(keys >> 32, _PAIR_WEIGHT, 1)).astype("f4")
    code_of = code_numbers(table)
    prior = np.log(np.bincount(code_of, minlength=len(CODES)) + 1).astype(np.float32)
    offsets = prior + NETWORK_SHARE / 2 * (plain.logits_of(bags) - prior)
    design, fold_of = term_matrix(bags, keys, idf), folds_of(table, _FOLDS)
    weights, _, _ = fit_softmax(design, code_of, fold_of, len(CODES), seed, offsets)
    scales = (np.abs(weights).max(axis=1) / _LEVELS).clip(min=1e-6)
    whole = (weights / scales[:, None]).round().astype(np.int8)
    return TermWeights(keys, idf, whole, scales, (1 - NETWORK_SHARE) * prior)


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
    settings = model.settings.model_copy(update=changes | {"language": None})
    return TopicModel(settings, model.classifier, model.context)
