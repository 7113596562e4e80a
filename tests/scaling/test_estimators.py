"""The estimators take texts, frames and matrices, and work inside scikit-learn."""

import doctest

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

import hemicycle
from corpora import long_table, simulate
from hemicycle import HemicycleError
from hemicycle.scaling.methods import CorrespondenceAnalysis, Wordfish, Wordscores, Wordshoal
from simulated import programmes

MATRIX, _ = simulate(0, documents=8, terms=40)
IDS, TERMS = [f"d{row}" for row in range(8)], [f"w{column}" for column in range(40)]
NAMES, POLES = {"ids": IDS, "terms": TERMS}, {"left": "d0", "right": "d7"}
WIDE = pd.DataFrame(MATRIX, IDS, TERMS)
INPUTS = {
    "numpy": (MATRIX, {"ids": np.array(IDS), "terms": np.array(TERMS)}),
    "csr_matrix": (sparse.csr_matrix(MATRIX), NAMES),
    "coo_array": (sparse.coo_array(MATRIX), NAMES),
    "unnamed terms": (MATRIX, {"ids": IDS}),
    "long polars": (long_table(MATRIX), {}),
    "long pandas": (long_table(MATRIX).to_pandas(), {}),
    "wide polars": (pl.DataFrame(MATRIX, TERMS).with_columns(doc_id=pl.Series(IDS)), {}),
    "wide pandas": (WIDE, {}),
    "unnamed pandas": (pd.DataFrame(MATRIX), {"ids": IDS}),
    "sparse pandas": (WIDE.astype(pd.SparseDtype(int, 0)), {}),
    "terms like columns": (
        WIDE.rename(columns={"w0": "text", "w1": "term", "w2": "count", "w3": "id"}),
        {},
    ),
}


def assert_same(found, expected):
    assert_frame_equal(pl.DataFrame(found), expected, rel_tol=0, abs_tol=1e-6)


@pytest.mark.parametrize("kind", INPUTS)
@pytest.mark.parametrize("method", [Wordscores, CorrespondenceAnalysis, Wordfish])
def test_every_form_of_counts_gives_the_same_positions(method, kind):
    given, names = INPUTS[kind]
    expected = hemicycle.fit_scale(method.name, long_table(MATRIX), counts=True, **POLES)
    placed = hemicycle.place(expected, long_table(MATRIX), counts=True)
    estimator = method().fit(given, **names, **POLES)
    # The jackknife behind some intervals groups equally frequent terms by their names.
    columns = (
        ["id", "position"] if kind.startswith(("unnamed", "terms")) else expected.positions.columns
    )
    assert_same(estimator.positions_[columns], expected.positions[columns])
    assert_same(
        hemicycle.scale(method.name, given, **names, **POLES)[columns], expected.positions[columns]
    )
    assert_same(estimator.predict(given, **names), placed)
    assert_same(hemicycle.place(estimator.scale_, given, **names), placed)


def test_texts_give_what_fit_scale_gives():
    table = programmes(30)
    expected = hemicycle.fit_scale("wordfish", table, left="d0", right="d11", stem=True).positions
    for given in (table, table.to_pandas()):
        fitted = Wordfish().fit(given, left="d0", right="d11", preprocessing={"stem": True})
        assert isinstance(fitted.positions_, type(given))
        assert_same(pl.DataFrame(fitted.positions_).cast(expected.schema), expected)
    listed = Wordfish().fit(table["text"].to_list(), left=1, right=12, preprocessing={"stem": True})
    assert_same(listed.positions_.drop("id"), expected[listed.positions_.columns].drop("id"))


def test_it_follows_a_vectorizer_in_a_pipeline():
    pipeline = clone(make_pipeline(CountVectorizer(), Wordscores()))
    pipeline.fit(["tax tax", "tax cut", "cut cut"], [-1, np.nan, 3])
    assert pipeline.predict(["cut cut cut tax", "other"])["position"].to_list() == [2, None]


def test_new_columns_are_matched_by_name_or_else_by_place():
    fitted = Wordscores().fit(MATRIX, **NAMES, **POLES)
    expected = fitted.positions_.drop("reference")
    assert_same(fitted.predict(MATRIX, ids=IDS), expected)
    assert_same(fitted.predict(MATRIX[:, ::-1], ids=IDS, terms=TERMS[::-1]), expected)
    with pytest.raises(HemicycleError, match="39 columns, but there are 40 terms"):
        fitted.predict(MATRIX[:, 1:])
    with pytest.raises(HemicycleError, match="same columns as in the fit"):
        hemicycle.place(hemicycle.fit_scale("ca", MATRIX), MATRIX[:, 1:])


def test_a_matrix_takes_its_metadata_by_row_or_by_id():
    known = pl.DataFrame({"doc": IDS, "actor": list("aabbccdd"), "debate": [1, 2] * 4})
    expected = Wordshoal().fit(long_table(MATRIX).join(known, on="doc")).positions_.sort("id")
    by_row = Wordshoal().fit(MATRIX, terms=TERMS, documents=known.drop("doc"))
    by_id = Wordshoal().fit(MATRIX, **NAMES, documents=known.reverse())
    assert_same(by_row.positions_, expected)
    assert_same(by_id.positions_, expected)


def test_a_matrix_that_would_not_fit_in_memory_stays_sparse_and_unchanged():
    size = 200_000
    matrix = sparse.eye_array(size, format="csr")
    matrix.data[2] = 0
    found = Wordscores().fit(matrix, left=1, right=2).positions_
    assert found["status"][:4].to_list() == ["uncertain", "uncertain", "empty", "unknown_words"]
    assert matrix.nnz == size


@pytest.mark.parametrize(
    ("given", "options", "cause"),
    [
        (np.array([[1, 2], [-3, 4]]), {}, "-3 in row 2, column 1 .* no count"),
        (sparse.csc_array([[1, 0.5], [3, 4]]), {}, "0.5 in row 1, column 2 .* no count"),
        (pl.DataFrame({"a": [1, None], "b": [1, 2]}), {}, "nan in row 2, column 1"),
        (MATRIX[0], {}, r"shape \(40,\)"),
        (MATRIX[:0], {}, "no rows"),
        (MATRIX.T, NAMES, "40 rows, but there are 8 ids"),
        (MATRIX, {"ids": ["a"] * 8}, "listed twice"),
        (MATRIX, {"y": [0, 1]}, "each of the 8 documents"),
        (pl.DataFrame({"id": [1, 2], "a": [1, 2]}), {}, "'id' could hold ids"),
        (["tax", "cut"], {"ids": ["a", "b"]}, "for a document-term matrix"),
        (MATRIX, {"preprocessing": {"stemm": True}}, "Did you mean 'stem'"),
    ],
)
def test_wrong_input_is_refused(given, options, cause):
    with pytest.raises(HemicycleError, match=cause):
        Wordscores().fit(given, **options)


def test_a_clone_has_the_settings_and_not_the_fit():
    copy = clone(Wordfish(prior_sd=0.5).fit(MATRIX))
    assert copy.prior_sd == 0.5
    with pytest.raises(HemicycleError, match="not fitted yet"):
        copy.predict(MATRIX)


@pytest.mark.parametrize("function", [Wordfish.fit, Wordfish.predict])
def test_the_docstrings_example_runs(function):
    (example,) = doctest.DocTestFinder().find(function, globs={"pl": pl})
    assert tuple(doctest.DocTestRunner().run(example)) == (0, len(example.examples))
    assert example.examples
