"""Whether two halves of the vocabulary give the same positions."""

from collections.abc import Callable

import numpy as np
import polars as pl

from hemicycle.arrays import BoolArray, Float64Array
from hemicycle.errors import HemicycleError
from hemicycle.parallel.threads import thread_map
from hemicycle.text.counts import Counts

_FEWEST_TERMS = 40


def half_positions(counts: Counts, place: Callable[[Counts], Float64Array]) -> Float64Array | None:
    """A column for each half, with NaN where it gives no position. Terms alternate by frequency."""
    if len(counts.terms) < _FEWEST_TERMS:
        return None
    is_first = np.argsort(np.argsort(-counts.frequencies, kind="stable")) % 2 == 0
    try:
        halves = thread_map(lambda kept: place(_only(counts, kept)), (is_first, ~is_first))
    except HemicycleError:  # Half of the words are too few for a scale.
        return None
    return np.column_stack(halves)


def _only(counts: Counts, kept: BoolArray) -> Counts:
    """The other terms keep their columns, so that the words' vectors need not be learnt again."""
    matrix = counts.matrix.copy()
    matrix.data *= kept[matrix.indices]
    matrix.eliminate_zeros()
    return Counts(matrix, counts.terms)


def held_scores(counts: Counts, words: pl.DataFrame) -> Float64Array:
    """Each row's mean weight."""
    known = counts.renamed(counts.terms, words["term"])
    lengths = np.where(known.lengths > 0, known.lengths, np.nan)
    return np.asarray(known.matrix @ words["weight"].to_numpy() / lengths)
