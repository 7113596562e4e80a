"""Fit the parties' texts to the experts' positions: kernel ridge regression with random effects.

A case is the mean of one party's texts in one genre and year. Experts place a party among those of
its country, so each country and genre has an intercept of its own, which new texts do not get.
Further cases say what must not count: the language of a translation, and being in government.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.linalg import solve
from scipy.optimize import minimize_scalar
from scipy.sparse import csr_array

from hemicycle.arrays import BoolArray, Float32Array, Float64Array, IndexArray
from hemicycle.io.limits import batch_slices
from hemicycle.models.static.network import StaticNetwork
from hemicycle.models.static.passages import Bags, PassageReader
from hemicycle.models.static.positions import Evidence, PositionWeights
from hemicycle.progress import track
from hemicycle.scoring.dimensions import DIMENSIONS

MAIN_GENRES = ("programme", "speech")
MIN_PASSAGES = 40

_NOISE, _COUNTRY_EFFECT, _TRANSLATION_NOISE, _GOVERNMENT_NOISE = 0.5, 0.05, 0.1, 0.02
_FREE = 10.0  # The variance of an intercept that nothing holds back.
_FEATURE_SHARE, _RARITY, _WHITENING = 0.4, -0.45, 0.3
_FULL_PASSAGES, _FULL_CASES, _OTHER_GENRES = 600, 24, 0.5
_FOLDS, _EDGE = 7, 0.9


@dataclass(frozen=True)
class CaseMeans:
    """The parts of a case's value before its weights are known. The first axis is the dimension."""

    concepts: Float32Array
    features: Float32Array
    """With a last column for the intercept."""
    stances: Float32Array
    passages: IndexArray
    covariance: Float64Array
    """Of the passages' features."""


def case_means(network: StaticNetwork, concepts: Bags, table: pl.DataFrame) -> CaseMeans:
    """The texts are sorted by their `case`. Those without a value on a dimension do not count."""
    texts, case_of, is_held = table["text"], table["case"].to_numpy(), table["is_held"].to_numpy()
    read, shape = PassageReader(network.lexicon), (len(DIMENSIONS), int(case_of.max()) + 1)
    width = len(network.head) + 1
    by_concept, by_feature, stances, n_texts = (
        np.zeros((*shape, size), np.float32) for size in (concepts.shape[1], width, 1, 1)
    )
    n_passages, moments = np.zeros(shape[1], dtype=np.intp), np.zeros((width, width))
    for rows in track(list(batch_slices(texts)), "Reading the parties' texts"):
        evidence = Evidence(network, read(texts[rows]))
        passages, has_value = evidence.passages, evidence.has_value
        cases, own = np.unique(case_of[rows], return_inverse=True)
        lengths = np.diff(passages.bounds)
        n_passages[cases] += np.bincount(own, lengths).astype(np.intp)
        features = np.pad(evidence.features, ((0, 0), (0, 1)), constant_values=1)
        sample = features[~np.repeat(is_held[rows], lengths)][::10]
        moments += sample.T @ sample
        places = np.repeat(own, lengths), np.arange(len(features))
        for at in range(len(DIMENSIONS)):
            counts = np.repeat(has_value[:, at], lengths)
            summing = csr_array((counts * evidence.fitted_weights[:, at], places))
            by_concept[at, cases] += (summing @ passages.bags @ concepts).toarray()
            by_feature[at, cases] += summing @ (features * evidence.sizes)
            pulls = counts * evidence.stance_weights[:, at] * evidence.stances[:, at]
            stances[at, cases, 0] += np.bincount(places[0], pulls)
            n_texts[at, cases, 0] += np.bincount(own, has_value[:, at])
    moments /= moments[-1, -1]
    covariance = moments - np.outer(moments[-1], moments[-1])
    n_texts = n_texts.clip(min=1)
    return CaseMeans(
        by_concept / n_texts,
        by_feature / n_texts,
        (stances / n_texts)[..., 0],
        n_passages,
        covariance,
    )


def fit_positions(
    cases: pl.DataFrame, means: CaseMeans, concepts: Bags
) -> tuple[PositionWeights, pl.DataFrame]:
    """The weights, and each case's values from a fit without its country.

    A case has the experts' positions, `country`, `genre`, `government` and `is_held`. Those with a
    `translation` are that text in several languages.
    """
    fits = [_fit_dimension(cases, means, at) for at in range(len(DIMENSIONS))]
    by_concept, by_feature, stretch, values = (np.stack(own, -1) for own in zip(*fits, strict=True))
    by_feature, words = by_feature.astype(np.float32), (concepts @ by_concept).astype(np.float16)
    weights = PositionWeights(words, by_feature[:-1], by_feature[-1], stretch.astype(np.float32))
    return weights, pl.DataFrame(values, DIMENSIONS, orient="row")


def _fit_dimension(
    cases: pl.DataFrame, means: CaseMeans, at: int
) -> tuple[Float64Array, Float64Array, Float64Array, Float64Array]:
    truth = cases[DIMENSIONS[at]].cast(pl.Float64).to_numpy()
    weights = _case_weights(cases, means.passages, ~np.isnan(truth))
    concepts, features, stances = means.concepts[at], means.features[at], means.stances[at]

    usual = np.average(concepts, axis=0, weights=weights)
    by_concept = concepts * (usual / max(usual.mean(), 1e-12) + 0.05) ** (2 * _RARITY)
    ridge = _WHITENING * np.diag(means.covariance).mean() * np.eye(len(means.covariance))
    by_feature = features @ np.linalg.inv(means.covariance + ridge)
    by_concept /= _spread(by_concept @ concepts.T, weights)
    by_feature *= _FEATURE_SHARE / _spread(by_feature @ features.T, weights)
    by_feature[:, -1] = _FREE * features[:, -1]
    kernel = by_concept @ concepts.T + by_feature @ features.T

    target = np.arctanh(_EDGE * np.nan_to_num(truth)) / _EDGE
    raw = np.zeros(len(cases))
    for is_left_out in _folds(cases["country"], weights > 0):
        duals = _solve(kernel, target, stances, cases, weights * ~is_left_out)
        raw[is_left_out] = (kernel @ duals + stances)[is_left_out]

    def error(stretch: float) -> float:
        return float(weights @ (np.tanh(stretch * raw) - np.nan_to_num(truth)) ** 2)

    stretch = np.asarray(minimize_scalar(error, bounds=(0.5, 2)).x)
    return duals @ by_concept, duals @ by_feature, stretch, np.tanh(stretch * raw)


def _case_weights(cases: pl.DataFrame, passages: IndexArray, is_known: BoolArray) -> Float64Array:
    """Short texts count less, and so does each of a country's many."""
    counts = is_known & (passages >= MIN_PASSAGES) & ~cases["is_held"].to_numpy()
    genre = np.where(cases["genre"].is_in(MAIN_GENRES).fill_null(False), 1, _OTHER_GENRES)
    table = cases.with_columns(weight=counts * genre * np.minimum(1, passages / _FULL_PASSAGES))
    total = pl.col("weight").sum().over("country", "genre").clip(_FULL_CASES)
    return table.select(pl.col("weight") * (_FULL_CASES / total).sqrt()).to_series().to_numpy()


def _spread(kernel: Float64Array, weights: Float64Array) -> float:
    """The cases' mean squared distance from their mean."""
    shares = weights / weights.sum()
    return max(float(shares @ np.diag(kernel) - shares @ kernel @ shares), 1e-12)


def _folds(countries: pl.Series, is_used: BoolArray) -> Iterator[BoolArray]:
    """The last leaves out no country that is used."""
    names = countries.filter(is_used).unique().sort()
    for fold in range(min(_FOLDS, len(names))):
        yield countries.is_in(names[fold::_FOLDS].implode()).fill_null(False).to_numpy()
    yield ~countries.is_in(names.implode()).fill_null(False).to_numpy()


def _solve(
    kernel: Float64Array,
    target: Float64Array,
    stances: Float32Array,
    cases: pl.DataFrame,
    weights: Float64Array,
) -> Float64Array:
    """The weight of each case in the solution."""
    is_translation = cases["translation"].is_not_null().to_numpy()
    used = np.flatnonzero((weights > 0) | is_translation)
    block = cases.select(pl.struct("country", "genre", "translation").rank("dense"))
    block_of, translated = block.to_series().to_numpy()[used], is_translation[used]
    noise = np.diag(np.where(translated, _TRANSLATION_NOISE, 1 / weights[used].clip(min=1e-9)))
    noise += (block_of[:, None] == block_of) * np.where(translated, _FREE / _NOISE, _COUNTRY_EFFECT)

    contrasts = np.vstack([np.eye(len(target))[used], _office_contrast(cases, target, weights)])
    noise = np.pad(noise, (0, 1))
    noise[-1, -1] = _GOVERNMENT_NOISE
    system = contrasts @ kernel @ contrasts.T + _NOISE * noise
    return np.asarray(solve(system, contrasts @ (target - stances), assume_a="sym") @ contrasts)


def _office_contrast(
    cases: pl.DataFrame, truth: Float64Array, weights: Float64Array
) -> Float64Array:
    """Weights of the cases that give the effect of governing, at the same position and country."""
    weights = weights * cases["government"].is_not_null().to_numpy()
    table = cases.select("country", "genre", "government", truth=truth, weight=weights)
    both = pl.col("government", "truth").cast(pl.Float64).fill_null(0)
    mean = (both * pl.col("weight")).sum() / pl.col("weight").sum().clip(1e-9)
    office, position = table.select(both - mean.over("country", "genre")).to_numpy().T
    office = office - position * (weights @ (office * position)) / max(weights @ position**2, 1e-9)
    return np.asarray(weights * office / max(weights @ office**2, 1e-9))
