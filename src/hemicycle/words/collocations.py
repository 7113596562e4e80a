"""Words that stand together more often than chance would have it (Blaheta and Johnson 2001).

Lambda is the highest interaction in the saturated log-linear model of the table that sorts all
sequences of so many tokens by whether each place has the collocation's word.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hemicycle.arrays import IndexArray
from hemicycle.text.preprocessing import Preprocessing
from hemicycle.words.corpus import WordCorpus, beside
from hemicycle.words.tokens import TokenReader

SIZES = (2, 3)

_SMOOTHING = 0.5
# A sequence with a gap counts in the tables, but is no collocation. None reaches across a break.
_GAP, _BREAK = 0, -1


def find_collocations(
    corpus: WordCorpus, steps: Preprocessing, sizes: Sequence[int]
) -> pl.DataFrame:
    """Within each group, or else in all texts together."""
    texts, steps = corpus.texts(steps)
    group_of = corpus.documents.document_of * bool(corpus.by)
    order = np.argsort(group_of, kind="stable")
    sequence, bounds, terms = _sequence(texts.gather(order), TokenReader(steps))
    firsts = group_of[order].searchsorted(np.arange(1, group_of.max() + 1))
    tables = [
        pl.concat(_scored(own, terms, size, steps.min_count) for size in sizes).sort(
            "z", "collocation", descending=[True, False]
        )
        for own in np.split(sequence, bounds[firsts])
    ]
    groups = np.repeat(np.arange(len(tables)), list(map(len, tables)))
    found = pl.concat(tables)
    return beside(corpus.details.select(corpus.by)[groups], found) if corpus.by else found


def _sequence(
    texts: pl.Series, reader: TokenReader
) -> tuple[NDArray[np.int32], IndexArray, pl.Series]:
    """The tokens as places in the terms, with a break after each text; its bounds; the terms."""

    def of_batch(rows: slice) -> tuple[NDArray[np.int32], IndexArray, pl.Series]:
        tokens, kinds, _ = reader.marked(reader.tokenise(texts[rows]))
        numbers = np.choose(kinds, [tokens.type_of.astype(np.int32) + 1, _GAP, _BREAK])
        return np.insert(numbers, tokens.bounds[1:], _BREAK), np.diff(tokens.bounds), tokens.types

    sequences, lengths, types = zip(*reader.map(of_batch, texts), strict=True)
    stems = reader.preprocessing.stems_of(max(types, key=len))
    terms = pl.concat([pl.Series([None], dtype=pl.String), stems.unique().sort()])
    term_of = np.array([_GAP, *stems.rank("dense").to_numpy(), _BREAK], dtype=np.int32)
    bounds = np.append(0, np.cumsum(np.concatenate(lengths) + 1))
    return term_of[np.concatenate(sequences)], bounds, terms


def _scored(
    sequence: NDArray[np.int32], terms: pl.Series, size: int, min_count: int
) -> pl.DataFrame:
    # Words that are too rare become gaps, which lets three numbers fit into one.
    is_common = np.bincount(sequence[sequence > _GAP], minlength=len(terms)) >= min_count
    names = terms.gather([_GAP, *np.flatnonzero(is_common)])
    numbers = np.append(np.cumsum(is_common) * is_common, _BREAK).astype(np.int32)[sequence]
    shifted = [numbers[at:][: max(len(numbers) - size + 1, 0)] for at in range(size)]
    is_whole = np.logical_and.reduce([place != _BREAK for place in shifted])
    places = [place[is_whole] for place in shifted]

    def keys(words: Sequence[NDArray[np.integer]]) -> IndexArray:
        return np.asarray(np.ravel_multi_index(tuple(words), (len(names),) * len(words)))

    cells, counts = np.unique(keys(places), return_counts=True)
    words = np.array(np.unravel_index(cells[counts >= min_count], (len(names),) * size))
    is_gapless = (words != _GAP).all(axis=0)
    words, counts = words[:, is_gapless], counts[counts >= min_count][is_gapless]

    # First the sequences that agree in at least these places, and then in exactly these.
    table = np.empty((*(2,) * size, len(counts)))
    for agrees in product((0, 1), repeat=size):
        own = np.flatnonzero(agrees)
        if len(own) in (0, size):
            table[agrees] = counts if len(own) else len(places[0])
        elif len(own) == 1:
            table[agrees] = np.bincount(places[own[0]], minlength=len(names))[words[own[0]]]
        else:
            table[agrees] = _occurrences(keys(list(words[own])), keys([places[at] for at in own]))
    for axis in range(size):
        view = np.moveaxis(table, axis, 0)
        view[0] -= view[1]
    table = table.reshape(2**size, -1) + _SMOOTHING
    signs = np.array([(-1) ** agrees.count(0) for agrees in product((0, 1), repeat=size)])
    lambdas = (signs[:, None] * np.log(table)).sum(axis=0)
    written = pl.select(pl.concat_str([names.gather(own) for own in words], separator=" "))
    return pl.DataFrame(
        {
            "collocation": written.to_series(),
            "count": counts,
            "length": np.full(len(counts), size),
            "lambda": lambdas,
            "z": lambdas / np.sqrt((1 / table).sum(axis=0)),
        }
    )


def _occurrences(wanted: IndexArray, among: IndexArray) -> IndexArray:
    distinct, place_of = np.unique(wanted, return_inverse=True)
    among.sort()
    return (among.searchsorted(distinct, "right") - among.searchsorted(distinct))[place_of]
