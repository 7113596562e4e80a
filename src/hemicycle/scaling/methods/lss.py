"""Latent Semantic Scaling: Watanabe (2021). Words near the seeds take their side."""

import unicodedata
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import Field

from hemicycle.arrays import Float64Array
from hemicycle.compiling import vectorised
from hemicycle.errors import HemicycleError
from hemicycle.scaling.averaging import WordIntervals, mean_weights, rescaled
from hemicycle.scaling.data import PreparedCorpus, content_keys
from hemicycle.scaling.estimator import Anchors, Estimate, Method, Placement
from hemicycle.scaling.lanczos import leading_eigenvectors
from hemicycle.scaling.passages import with_passage_errors
from hemicycle.scaling.result import PositionEstimates, word_table
from hemicycle.scaling.row_blocks import RowBlocks
from hemicycle.stats.fightin_words import fightin_words
from hemicycle.text.counts import Counts, SparseMatrix


@dataclass(kw_only=True)
class LatentSemanticScaling(Method):
    name = "lss"
    summary = "sentences; seed words, or `left=` and `right=`"
    has_own_sign = True
    needs_sentences = True
    text_defaults: ClassVar[dict[str, Any]] = {"numbers": False, "stop_words": None, "min_count": 5}

    left_seeds: tuple[str, ...] = ()
    right_seeds: tuple[str, ...] = ()
    n_seeds: Annotated[int, Field(ge=1)] = 30
    """For each pole, if they are found by Fightin' Words."""
    k: Annotated[int, Field(ge=1, le=2000)] = 300
    weighting: Literal["count", "binary", "log"] = "count"
    min_n: Annotated[int, Field(ge=0)] = 0
    standardise: bool = True
    intervals: WordIntervals = "auto"

    @property
    def needs_anchors(self) -> bool:
        return not (self.left_seeds or self.right_seeds)

    @property
    def inactive(self) -> tuple[str, ...]:
        return () if self.needs_anchors else ("n_seeds",)

    @property
    def resamples(self) -> bool:
        return self.intervals != "independent"

    def _estimate(self, data: PreparedCorpus, anchors: Anchors) -> Estimate:
        assert data.sentences is not None
        seeds, notes = self._seeds(data, anchors)
        sentences, key = data.sentences, ("singular vectors", self.weighting, self.k)
        vectors = data.workspace.once(key, lambda: {"v": self._word_vectors(sentences)})["v"]
        lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        vectors = vectors * (lengths > 1e-8) / lengths.clip(min=1e-8)

        def weights_from(seeds: pl.DataFrame) -> Float64Array:
            places = data.counts.terms.search_sorted(seeds["term"]).to_numpy()
            return np.asarray(vectors @ (seeds["share"].to_numpy() @ vectors[places]))

        weights = weights_from(seeds)
        # A word that no chain of sentences links to a seed has no side, and is not neutral.
        is_linked = np.abs(weights) > 1e-11
        counts, weights = data.counts.of_terms(is_linked), weights[is_linked]
        if seeds.filter(seeds["term"].is_in(counts.terms.implode()))["share"].sign().n_unique() < 2:
            raise HemicycleError(
                "A pole's seeds are the other's, or never occur beside other words."
            )
        words = word_table(counts, weights[:, None])

        status, rows = data.scorable(counts)
        raw = mean_weights(counts.matrix[rows], words, self.intervals, self.min_n)

        def refit(half: SparseMatrix) -> Float64Array:
            again = weights
            if self.needs_anchors:
                used = Counts(half, counts.terms).of_rows(np.arange(len(rows)))
                with suppress(HemicycleError):  # A half may be too short to find seeds in.
                    found = self._found_seeds(ids, used, anchors)[0]
                    again = weights_from(found)[is_linked]
            return np.asarray(half @ again / half.sum(axis=1))[:, None]

        if self.resamples:
            # With few documents for each dimension, their noise also enters the words' vectors.
            raw = replace(raw, errors=raw.errors * (1 + min(1, vectors.shape[1] / len(rows))))
            ids, scored = (
                data.documents["id"].gather(rows),
                Counts(counts.matrix[rows], counts.terms),
            )
            given = [*anchors.left, *anchors.right] if self.needs_anchors else []
            raw = with_passage_errors(raw, data, rows, scored, refit, given=given)
        constants = {"slope": 1.0, "intercept": 0.0}
        if self.standardise:
            if len(rows) < 2 or (spread := raw.positions.std(ddof=1)) < 1e-12:
                raise HemicycleError(
                    "The scores do not differ, so they have no z-score. Use `standardise=False`."
                )
            constants = {"slope": 1 / spread, "intercept": -raw.positions.mean() / spread}
        if vectors.shape[1] < self.k:
            notes += (f"The corpus is too small for k={self.k}, so it has {vectors.shape[1]}.",)
        diagnostics = {
            "k": vectors.shape[1],
            "sentences": data.sentences.shape[0],
            "seed words": len(seeds),
        }
        placed = rescaled(raw, **constants)
        return Estimate(
            status, rows, placed, words, True, diagnostics, constants, notes, {"seeds": seeds}
        )

    def _place(self, new: Placement) -> PositionEstimates:
        return rescaled(
            mean_weights(new.counts.matrix, new.words, self.intervals, self.min_n),
            **new.constants,
        )

    def _word_vectors(self, sentences: SparseMatrix) -> Float64Array:
        """The right singular vectors. With one for each word, none would be near another."""
        matrix = sentences[np.argsort(content_keys(sentences), kind="stable")]
        if self.weighting != "count":
            matrix.data = (
                np.sign(matrix.data) if self.weighting == "binary" else np.log1p(matrix.data)
            )
        count = max(1, min(self.k, matrix.shape[0], matrix.shape[1] // 2))
        blocks = RowBlocks(matrix)
        squares, vectors = leading_eigenvectors(
            lambda vectors: blocks.summed(lambda block, _: _gram_times(block, vectors)),
            matrix.shape[1],
            count,
            lambda: (matrix.T @ matrix).toarray(),
        )
        return vectors[:, squares > 1e-11 * squares[0]]

    def _seeds(
        self, data: PreparedCorpus, anchors: Anchors
    ) -> tuple[pl.DataFrame, tuple[str, ...]]:
        """Each matched `term` with its `share`. A pattern's share is split among its matches."""
        if not (self.left_seeds or self.right_seeds):
            return self._found_seeds(data.documents["id"], data.counts, anchors)
        rows, missing = [], []
        for side, sign, patterns in (("left", -1, self.left_seeds), ("right", 1, self.right_seeds)):
            matches = {pattern: _matches(pattern, data) for pattern in patterns}
            if not any(matches.values()):
                raise HemicycleError(
                    f"No {side} seed word is among the terms: {', '.join(patterns) or 'none'}."
                )
            missing += [pattern for pattern, terms in matches.items() if not terms]
            rows += [
                (term, sign / len(matches) / len(terms))
                for terms in matches.values()
                for term in terms
            ]
        notes = (f"Seed words that are not among the terms: {', '.join(missing)}.",) * bool(missing)
        return pl.DataFrame(rows, ["term", "share"], orient="row"), notes

    def _found_seeds(
        self, ids: pl.Series, counts: Counts, anchors: Anchors
    ) -> tuple[pl.DataFrame, tuple[str, ...]]:
        if not anchors.left:
            raise HemicycleError(
                "LSS needs seed words (`seeds=`), or `left=` and `right=` to find them by."
            )
        masks = (ids.is_in(list(side)).fill_null(False) for side in (anchors.left, anchors.right))
        left, right = (mask.to_numpy() @ counts.matrix for mask in masks)
        if not (left.any() and right.any()) or len(counts.terms) < 2:
            raise HemicycleError("`left=` or `right=` has too few words left to find seeds in.")
        scores = fightin_words(right, left, counts.frequencies)
        poles = []
        for sign in (-1, 1):
            best = np.argsort(-sign * scores, kind="stable")[: self.n_seeds]
            if not len(best := best[sign * scores[best] > 1e-9]):
                raise HemicycleError(
                    "`left=` and `right=` use the same words, so they give no seeds."
                )
            poles.append(
                pl.DataFrame({"term": counts.terms.gather(best), "share": sign / len(best)})
            )
        return pl.concat(poles), (
            "The seeds come from `left=` and `right=`, so those two prove nothing.",
        )


def _gram_times(matrix: SparseMatrix, vectors: Float64Array) -> Float64Array:
    """`matrix.T @ (matrix @ vectors)`, without a row of the inner product for every sentence."""
    product, row = np.zeros_like(vectors), np.empty(vectors.shape[1])
    _add_gram_product(matrix.data, matrix.indices, matrix.indptr, vectors, row, product)
    return product


@vectorised
def _add_gram_product(
    counts: Float64Array,
    terms: NDArray[np.integer],
    bounds: NDArray[np.integer],
    vectors: Float64Array,
    row: Float64Array,
    product: Float64Array,
) -> None:
    for sentence in range(len(bounds) - 1):
        row[:] = 0
        for cell in range(bounds[sentence], bounds[sentence + 1]):
            count, term = counts[cell], np.uint64(terms[cell])
            for at in range(len(row)):
                row[at] += count * vectors[term, at]
        for cell in range(bounds[sentence], bounds[sentence + 1]):
            count, term = counts[cell], np.uint64(terms[cell])
            for at in range(len(row)):
                product[term, at] += count * row[at]


def _matches(pattern: str, data: PreparedCorpus) -> list[str]:
    """`*` stands for any letters. A phrase matches its n-gram."""
    words = unicodedata.normalize("NFC", pattern).split()
    if "*" not in pattern:
        words = data.preprocessing.stems_of(
            pl.Series([w.lower() if data.is_text else w for w in words], dtype=pl.String)
        ).to_list()
    expression, terms = (
        ".*".join(map(pl.escape_regex, "_".join(words).split("*"))),
        data.counts.terms,
    )
    return terms.filter(terms.str.contains(f"(?i)^{expression}$")).to_list()
