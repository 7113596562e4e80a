"""The matrix, collocations, keyness and contexts, on the tokens that the methods use."""

import math
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from scipy.stats import chi2_contingency, fisher_exact
from scipy.stats.contingency import odds_ratio

import hemicycle
from hemicycle import HemicycleError
from hemicycle.words.keyness import keyness_of
from pages import ROOT

ARTICLES = ROOT / "examples" / "commentaries.csv"

pytestmark = pytest.mark.filterwarnings("ignore::hemicycle.HemicycleWarning")


@pytest.mark.parametrize("settings", [["preset=quanteda"], ["stem=true", "compounds=für alle"]])
def test_scale_reads_the_counts_back_to_the_same_result(settings, run, tmp_path):
    odd = ["", "NA null + = @wir 1.000 Summe und", "NA null + = @wir die"]
    odd = pl.DataFrame({"title": "Odd", "text": odd})
    pl.concat([pl.read_csv(ARTICLES), odd], how="diagonal").write_csv(texts := tmp_path / "in.csv")
    options = [f"--set={setting}" for setting in settings]
    counts, documents = tmp_path / "counts.csv", tmp_path / "documents.csv"
    run("words", "count", texts, "--method=ca", *options, "-o", counts, "--documents", documents)
    direct = run("scale", "ca", texts, *options).table.select("id", "position", "status")
    again = run("scale", "ca", counts, "--counts", "--documents", documents).table
    assert_frame_equal(again.select(direct.columns), direct)
    assert pl.read_csv(documents)["status"].equals(direct["status"])
    assert "empty" in direct["status"]


def test_the_three_forms_of_the_matrix_agree():
    table = pl.DataFrame({"side": ["l", None, "r", "l"], "text": ["b a", "c", "", "a doc_id"]})
    found = hemicycle.count_words(table.with_columns(year=2020), by="side", preset="quanteda")
    assert found.matrix.toarray().tolist() == [[2, 1, 1], [0, 0, 0]]
    assert found.long().rows() == [("l", "a", 2), ("l", "b", 1), ("l", "doc_id", 1), ("r", "a", 0)]
    assert found.wide().rows() == [("l", 2, 1, 1), ("r", 0, 0, 0)]
    assert found.documents.rows() == [
        ("l", "l", 2020, 4, "ok"),
        ("r", "r", 2020, 0, "empty"),
        (None, None, 2020, 0, "no_group"),
    ]


def test_top_words_of_all_texts():
    found = hemicycle.top_words(["b b a c", "a b d", ""], n=3)
    assert found.drop("share").rows() == [("b", 3, 1, 2), ("a", 2, 2, 2), ("c", 1, 3, 1)]
    assert found["share"][0] == pytest.approx(3 / 7)


def test_no_collocation_spans_punctuation_a_dropped_word_or_two_texts():
    texts = ["red tape, law and order. red", "tape; red tape, law and order red"]
    found = hemicycle.collocations(texts, size=[2, 3], remove="and")
    assert found.select("collocation", "count").rows() == [("red tape", 2)]
    # The other pairs are "law _" and "_ order" twice each, and "order red".
    assert found["lambda"].item() == pytest.approx(math.log(2.5 * 5.5 / 0.5**2))


def test_each_group_has_its_own_collocations():
    table = pl.read_csv(ARTICLES).sample(fraction=1, shuffle=True, seed=1)
    table = pl.concat([table, table.clear(1).with_columns(outlet=pl.lit("Leer"))])
    found = hemicycle.collocations(table, by="outlet", stem=True, min_count=1)
    alone = hemicycle.collocations(table.filter(outlet="Der Bewahrer"), stem=True, min_count=1)
    assert_frame_equal(found.filter(outlet="Der Bewahrer").drop("outlet"), alone)


def test_collocations_can_be_given_as_compounds(run, tmp_path):
    text = ["-t", "Red tape hurts. Cut red tapes!", "--set=stem=true", "--language=en"]
    run("words", "collocations", *text, "-o", path := tmp_path / "found.csv")
    found = run("words", "top", *text, f"--set=compounds={path}", "-n", 1).table
    assert found.select("term", "count").rows() == [("red_tape", 2)]


def test_keyness_agrees_with_scipy():
    rng = np.random.default_rng(0)
    sizes = (10 ** rng.uniform(1, 5, (2, 25))).astype(int)
    own = rng.binomial(sizes, 10 ** rng.uniform(-2.5, -0.5, 25) * rng.uniform(0.7, 1, (2, 25)))
    tables = np.array([own, sizes - own], dtype=float)[..., own.sum(axis=0) > 0]
    found = {measure: np.array(keyness_of(tables, measure)) for measure in ("exact", "chi2", "pmi")}
    for at, table in enumerate(np.moveaxis(tables, 2, 0).astype(int)):
        exact = odds_ratio(table).statistic, fisher_exact(table).pvalue
        assert found["exact"][:, at] == pytest.approx(exact, rel=1e-6)
        plain = chi2_contingency(table, correction=False)
        if plain.expected_freq.min() >= 5:
            assert np.abs(found["chi2"][:, at]) == pytest.approx(plain[:2])
    assert found["pmi"][1] == pytest.approx(found["chi2"][1])


@pytest.mark.parametrize(
    ("pattern", "options", "expected"),
    [
        ("steuer*", {}, (4, 4, "EU-Kommission: „", "Steuern", "“, liebe Bürger*innen,")),
        ("bürgerinnen", {"window": 1}, (6, 6, "liebe", "Bürger*innen", ", sind")),
        ("kommission", {"window": 0}, (3, 3, "", "EU-Kommission", ":")),
        (
            "recht_arbeit",
            {"remove": "auf,das"},
            (8, 9, "Bürger*innen, sind das", "Recht auf Arbeit", "!"),
        ),
        ("recht*", {"compounds": "recht auf"}, (9, 9, "sind das", "Recht auf", "Arbeit!")),
        ("Steuer", {"stem": True, "window": 0}, (4, 4, "„", "Steuern", "“,")),
    ],
)
def test_a_context_is_shown_as_it_was_written(pattern, options, expected):
    text = "Die EU-Kommission:\n„Steuern“,  liebe Bürger*innen, sind <a href=x>das</a> "
    text += "Recht auf Arbeit!"
    found = hemicycle.kwic([None, "Vorher", text, "Nachher"], pattern, **{"window": 2} | options)
    assert found.drop("pattern").rows() == [("3", *expected)]


def test_nothing_found_gives_the_columns_and_says_so(run):
    found = run("words", "kwic", "xyz", ARTICLES)
    assert found.out == "id,outlet,date,title,from,to,pre,keyword,post,pattern\n"
    assert "nothing matched 'xyz'" in found.err
    assert hemicycle.collocations(["", "one"], size=3).shape == (0, 5)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["keyness", "--by=outlet", "--target=Der Bewarer"], "Did you mean 'Der Bewahrer'?"),
        (
            ["keyness", "--by=outlet", "--target=Der Bewahrer", "--where=outlet=Der Bewahrer"],
            "both in --target",
        ),
        (["collocations", "--size=4"], "--size cannot be '4'"),
        (["collocations", "--set=ngrams=2"], "no setting 'ngrams'"),
        (["top", "--set=stop_words=true", "--language=mt"], "Use --set stop_words=false"),
        (["count", "--method=lamp"], "lamp counts no words"),
    ],
)
def test_mistakes_are_named_in_the_commands_own_words(arguments, message, run):
    found = run("words", *arguments, ARTICLES)
    assert (found.code, message in found.err) == (2, True), found.err


def test_a_large_matrix_is_not_made_wide(monkeypatch):
    monkeypatch.setattr("hemicycle.words.matrix.MAX_WIDE_CELLS", 3)
    with pytest.raises(HemicycleError, match="2 documents by 2 terms"):
        hemicycle.count_words(["a", "b"]).wide()


@pytest.mark.parametrize(
    "command",
    [
        ["words", "count", "--method=party-embeddings", "--set=remove=stop.txt"],
        ["words", "dictionary", "values.yml"],
        ["words", "collocations"],
        ["words", "kwic", "stop.txt"],
        ["topics", "--per-text"],
    ],
)
def test_a_record_repeats_the_result_without_its_lists_of_words(
    command, run, tmp_path, monkeypatch
):
    monkeypatch.chdir(shutil.copytree(ARTICLES.parent, tmp_path / "archive"))
    (listed := Path("stop.txt")).write_text("steuer*")
    assert run(*command, ARTICLES.name, "-o", "out.csv").code == 0
    listed.unlink()
    assert hemicycle.rerun("out.csv").is_same
    pl.read_csv(ARTICLES).head(9).write_csv(ARTICLES.name)
    assert not hemicycle.rerun("out.csv").is_same
