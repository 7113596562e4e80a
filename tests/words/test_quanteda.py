"""The numbers of quanteda, which quanteda/compute.R wrote for texts of our own."""

import json
import re
from pathlib import Path

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import hemicycle
from hemicycle.io import limits

FOLDER = Path(__file__).with_name("quanteda")
TEXTS = pl.read_csv(FOLDER / "texts.csv")
EXPECTED = json.loads((FOLDER / "expected.json").read_text("utf-8").replace('"Inf"', "Infinity"))
COMPOUNDS = "welfare state,public health,health care,tax c*"

pytestmark = pytest.mark.filterwarnings("ignore::hemicycle.HemicycleWarning")


@pytest.fixture(autouse=True)
def _in_several_batches(monkeypatch):
    monkeypatch.setattr(limits, "BATCH_BYTES", 500)


def assert_same(found, name, renamed=None, tolerance=1e-5):
    """In the columns that were found, and in any order of the rows."""
    expected = pl.DataFrame(EXPECTED[name], strict=False).rename(renamed or {})
    expected = expected.select(found.columns).cast(found.schema)
    keys = [name for name, kind in found.schema.items() if not kind.is_float()]
    assert_frame_equal(found.sort(keys), expected.sort(keys), rel_tol=tolerance, abs_tol=1e-5)


def test_the_matrix_with_compounds():
    found = hemicycle.count_words(TEXTS, by="party", preset="quanteda", compounds=COMPOUNDS)
    assert_same(found.long(), "compounds")


def test_top_words():
    found = hemicycle.top_words(TEXTS, by="party", n=100, preset="quanteda")
    names = {"group": "party", "feature": "term", "frequency": "count", "docfreq": "texts"}
    assert_same(found.filter(pl.col("count") > 1).drop("share"), "top", names)


@pytest.mark.parametrize(
    ("name", "file", "options"),
    [
        ("yaml", "topics.yml", {}),
        ("yaml_levels", "topics.yml", {"levels": 1}),
        ("yaml_dropped", "topics.yml", {"remove": "the,and"}),
        ("yaml_compounds", "topics.yml", {"compounds": COMPOUNDS}),
        ("liwc", "topics.dic", {}),
    ],
)
def test_dictionaries(name, file, options):
    found = hemicycle.apply_dictionary(TEXTS, FOLDER / file, preset="quanteda", **options)
    cells = found.drop("party", "n_tokens", "status").rename({"id": "doc"})
    cells = cells.unpivot(index="doc", variable_name="term", value_name="count")
    assert_same(cells.filter(pl.col("count") > 0), name)


@pytest.mark.parametrize(
    ("name", "remove"), [("collocations", None), ("collocations_dropped", "the,and")]
)
def test_collocations(name, remove):
    assert_same(hemicycle.collocations(TEXTS, size=[2, 3], preset="quanteda", remove=remove), name)


@pytest.mark.parametrize("measure", ["chi2", "lr", "exact", "pmi"])
def test_keyness(measure):
    found = hemicycle.keyness(TEXTS, "B", by="party", measure=measure, preset="quanteda")
    # R stops its search for the odds ratio early, and its G2 is too large by 2e-9 a token.
    assert_same(found, measure, tolerance=1e-3 if measure in ("exact", "lr") else 1e-5)


def test_keywords_in_context():
    patterns = "tax*,tax cuts,welfare state,law and order,rich"
    found = hemicycle.kwic(TEXTS, patterns, window=3, preset="quanteda").drop("party")

    def without_punctuation(text):
        return " ".join(re.sub(r"[,;:!()]|\.(?!\w)", " ", text).split())

    contexts = (pl.Series(side, map(without_punctuation, found[side])) for side in ("pre", "post"))
    assert_same(found.with_columns(contexts), "kwic", {"docname": "id"})
