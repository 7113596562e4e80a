"""What the ICC cannot see: the parties' order, the scale's direction, and whether it is right."""

from collections.abc import Iterable
from itertools import product

import numpy as np
import polars as pl
from scipy.stats import rankdata

from hemicycle.arrays import Float64Array
from hemicycle.parties import germany
from hemicycle.text.documents import factorize

_USUAL_POLES = (
    ("gruene", "afd"),
    *product(("d", "democrat", "democrats", "democratic"), ("r", "republican", "republicans")),
)


def party_key(name: str) -> str:
    return germany().key_of(name) or name.casefold()


def usual_poles(parties: Iterable[str]) -> tuple[str, str] | None:
    known = set(map(party_key, parties))
    return next((poles for poles in _USUAL_POLES if known.issuperset(poles)), None)


def directions(cells: pl.DataFrame, poles: dict[str, tuple[str, str]]) -> pl.DataFrame:
    """Each run's `sign`, which is 0 where its poles are tied or missing.

    In a corpus without poles, most runs point the right way.
    """
    found = []
    for (corpus,), own in cells.group_by("corpus", maintain_order=True):
        runs, parties, matrix = _by_party(own)
        keys = np.array([party_key(party) for party in parties])
        if sides := poles.get(corpus) or usual_poles(parties):
            left, right = (_row_means(matrix[:, keys == party_key(side)]) for side in sides)
            leaning = np.nan_to_num(right - left)
        else:
            centred = np.nan_to_num(matrix - _row_means(matrix)[:, None])
            centred /= np.linalg.norm(centred, axis=1, keepdims=True).clip(min=1e-300)
            leaning = centred @ np.linalg.svd(centred, full_matrices=False)[2][0]
            leaning *= -1 if np.sign(leaning).sum() < 0 else 1
        found.append(pl.DataFrame({"run": runs, "sign": np.sign(leaning.round(12))}))
    return pl.concat(found)


def rank_agreement(cells: pl.DataFrame, least_parties: int) -> float | None:
    """The mean Spearman correlation of the parties' order, between profiles on the same corpus."""
    means = []
    for _, own in cells.group_by("corpus", maintain_order=True):
        runs, _, matrix = _by_party(own)
        matrix = matrix[:, np.isnan(matrix).mean(axis=0) <= 0.5]
        if matrix.shape[1] < least_parties:
            continue
        profile = runs.to_frame().join(own.unique("run"), on="run", maintain_order="left")[
            "profile"
        ]
        total = pairs = 0.0
        # Runs that lack the same parties are compared with all others at once.
        patterns, pattern_of = np.unique(np.isnan(matrix), axis=0, return_inverse=True)
        for first, second in zip(*np.triu_indices(len(patterns)), strict=True):
            if (is_shared := ~(patterns[first] | patterns[second])).sum() >= least_parties:
                a, b = (
                    _rank_sums(
                        matrix[pattern_of == at][:, is_shared],
                        profile.to_numpy()[pattern_of == at],
                        int(profile.to_numpy().max()) + 1,
                    )
                    for at in (first, second)
                )
                products = (a.sum(axis=0) * b.sum(axis=0) - (a * b).sum(axis=0)) * (
                    1 + (first != second)
                )
                total, pairs = total + products[:-1].sum(), pairs + products[-1]
        if pairs:
            means.append(total / pairs)
    return float(np.mean(means)) if means else None


def _by_party(cells: pl.DataFrame) -> tuple[pl.Series, list[str], Float64Array]:
    runs, run_of = factorize(cells["run"])
    parties, party_of = factorize(cells["party"])
    sums, counts = np.zeros((2, len(runs), len(parties)))
    np.add.at(sums, (run_of, party_of), cells["position"].to_numpy())
    np.add.at(counts, (run_of, party_of), 1)
    return runs, parties.to_list(), sums / np.where(counts, counts, np.nan)


def _row_means(matrix: Float64Array) -> Float64Array:
    counts = np.isfinite(matrix).sum(axis=1)
    return np.asarray(np.nansum(matrix, axis=1) / np.where(counts, counts, np.nan))


def _rank_sums(matrix: Float64Array, profile_of: np.ndarray, n_profiles: int) -> Float64Array:
    """For each profile, its runs' summed ranks of length one, and last the number of those runs."""
    ranks = rankdata(matrix, axis=1) - (matrix.shape[1] + 1) / 2
    lengths = np.linalg.norm(ranks, axis=1, keepdims=True)
    sums = np.zeros((n_profiles, matrix.shape[1] + 1))
    np.add.at(sums, profile_of, np.hstack([ranks / lengths.clip(min=1e-300), lengths > 0]))
    return sums
