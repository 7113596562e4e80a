"""Documents that are in another language than a scale, or have too few of its words."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from hemicycle.arrays import BoolArray, Float64Array
from hemicycle.scaling.result import Scale
from hemicycle.scaling.row_blocks import RowBlocks
from hemicycle.text.counts import Counts, SparseMatrix, row_sums
from hemicycle.text.language import identify_languages, is_surely_not, main_language

# Only a document whose words are this much rarer than usual has its language identified.
_UNFAMILIAR = 0.7
_LEAST_COVERAGE = 1 / 3  # Of the share of its tokens that a new text would be expected to have.
_TELLING_TERMS = 200


def stray_documents(counts: Counts, texts: pl.DataFrame, language: str | None) -> BoolArray:
    """`counts` are untrimmed, and `texts` has each `text` with the row of its `document`."""
    blocks, lengths = RowBlocks(counts.matrix), counts.lengths
    has_words, lengths = lengths > 0, lengths.clip(min=1)
    totals = blocks.transposed_times(1 / lengths)

    def familiarities(block: SparseMatrix, rows: slice) -> Float64Array:
        shares = block.data / np.repeat(lengths[rows], np.diff(block.indptr))
        weighted = shares * np.sqrt((totals[block.indices] - shares).clip(min=0))
        return row_sums(csr_array((weighted, block.indices, block.indptr), block.shape))

    familiarity = blocks.stacked(familiarities)
    if has_words.sum() < 3:
        return np.zeros_like(has_words)
    is_odd = has_words & (familiarity < _UNFAMILIAR * np.quantile(familiarity[has_words], 0.75))
    if not is_odd.any():
        return np.zeros_like(has_words)
    usual = texts.filter(~is_odd[texts["document"].to_numpy()])["text"]
    return _in_other_language(texts, is_odd, language or main_language(usual))


def foreign_to(scale: Scale, known: Counts, whole: Counts, texts: pl.DataFrame | None) -> BoolArray:
    """`known` has the new documents' counts of the scale's terms, and `whole` those of all."""
    steps, counts = scale.provenance.preprocessing, scale.words["count"].to_numpy()
    shares = counts / counts.sum()
    familiarity = known.matrix @ np.sqrt(shares) / whole.lengths.clip(min=1)
    usual = shares @ np.sqrt(shares) * _expected_coverage(scale)
    is_odd: BoolArray = (whole.lengths > 0) & (familiarity < _UNFAMILIAR * usual)
    if texts is None or steps.other_languages or not is_odd.any():
        return np.zeros_like(is_odd)
    commonest = scale.words.sort("count", "term", descending=True)["term"].head(_TELLING_TERMS)
    return _in_other_language(texts, is_odd, steps.language or main_language(commonest))


def has_few_known_words(scale: Scale, known: Counts, whole: Counts) -> BoolArray:
    """Most n-grams of any text are new, so only single words count."""

    def words(counts: Counts) -> Float64Array:
        is_phrase = counts.terms.str.contains("_") & (scale.provenance.preprocessing.ngrams > 1)
        return counts.of_terms(~is_phrase.to_numpy()).lengths

    return words(known) < _LEAST_COVERAGE * _expected_coverage(scale) * words(whole)


def _expected_coverage(scale: Scale) -> float:
    """Good and Turing's estimate: a word that occurred once stands for those that are new."""
    about, counts = scale.provenance, scale.words["count"].to_numpy()
    repeated = counts[counts > 1].sum() / (counts.sum() + about.dropped.get("tokens", 0))
    return float(repeated) * about.diagnostics.get("share of tokens scored", 1)


def _in_other_language(texts: pl.DataFrame, is_asked: BoolArray, language: str) -> BoolArray:
    asked = texts.filter(is_asked[texts["document"].to_numpy()])
    whole = asked.group_by("document").agg(pl.col("text").sort().str.join("\n"))
    found = np.zeros_like(is_asked)
    # All at once is quicker, and leaves few to be asked about singly.
    for row, text in whole.filter(
        identify_languages(whole["text"]).ne_missing(language)
    ).iter_rows():
        found[row] = is_surely_not(language, text)
    return found
