"""What a notebook needs: progress, going on, and results that show well."""

import re
import shlex
import sys
from itertools import pairwise

import polars as pl
import pytest

import hemicycle
from hemicycle.io import limits
from pages import ROOT
from samples import LEFT, RIGHT

MARKUP = "<img src=x>"
ARTICLES = pl.read_csv(ROOT / "examples" / "commentaries.csv").with_columns(
    pl.col("outlet").replace("Der Stadtbote", MARKUP)
)
RATINGS = pl.DataFrame(
    {"outlet": ["Die Solidarische", MARKUP, "Der Bewahrer"], "rating": [-1, 0, 1]}
)
RUNS = pl.DataFrame(
    {"method": MARKUP, "party": ["SPD", "AfD"] * 2, "stem": [0, 0, 1, 1], "position": [-1, 1, 0, 3]}
)
RESULTS = {
    "scale": lambda: hemicycle.fit_scale("ca", ARTICLES, by="outlet"),
    "calibration": lambda: hemicycle.calibrate(ARTICLES, RATINGS, min_texts=5),
    "sensitivity": lambda: hemicycle.sensitivity(RUNS, parameters="stem", draws=20),
}
TABLES = {
    "groups": lambda: hemicycle.summarise(ARTICLES.to_pandas(), "outlet"),
    "trends": lambda: hemicycle.summarise(ARTICLES.to_pandas(), "outlet", every="month"),
    "shares": lambda: hemicycle.code_topics(ARTICLES, by="outlet"),
    "positions": lambda: RESULTS["scale"]().positions,
}


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_shows_as_tables_with_the_users_text_escaped(name):
    result = RESULTS[name]()
    html = result._repr_html_()
    assert ("<table" in html, "&lt;img src=x&gt;" in html, MARKUP in html) == (True, True, False)
    assert MARKUP in repr(result)
    assert len(repr(result)) < 6000


def test_a_model_and_an_explanation_show_briefly():
    model, found = hemicycle.load_model(), hemicycle.explain(LEFT)
    assert ("2025-11-28" in model._repr_html_(), len(repr(model)) < 1000) == (True, True)
    assert f"Position {found.position:+.2f}" in found._repr_html_()


@pytest.mark.parametrize("name", RESULTS | TABLES)
def test_every_result_has_a_report(name, tmp_path):
    report = hemicycle.make_report((RESULTS | TABLES)[name](), tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert ("<svg" in page, "&lt;img src=x&gt;" in page, MARKUP in page) == (True, True, False)
    assert report._repr_html_().startswith("<iframe sandbox")


def test_a_report_from_python_is_the_command_lines(run, tmp_path):
    ARTICLES.write_csv(path := tmp_path / "articles.csv")
    run("score", path, "--by", "outlet", "--report", tmp_path / "report.html")
    command = shlex.join(sys.argv)
    page = hemicycle.make_report(hemicycle.score(path), by="outlet", command=command).html()
    written = (tmp_path / "report.html").read_text("utf-8")
    written = re.sub(r"(?s)<details><summary>Inputs.*</details>\n", "", written)
    assert page == re.sub(r"A text counted as political .*? 0\.8\. ", "", written)


def test_progress_is_silent_unless_it_is_asked_for(capsys):
    hemicycle.score_files(ARTICLES)
    assert capsys.readouterr() == ("", "")
    hemicycle.score_files(ARTICLES, progress=True)
    shown = capsys.readouterr().err
    assert ("Scoring:" in shown, "1 of 18 not_political" in shown) == (True, True)


def test_an_interrupted_call_goes_on(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(limits, "BATCH_BYTES", 5000)
    table = pl.DataFrame({"text": [f"{text} {n}" for n in range(200) for text in (LEFT, RIGHT)]})
    table.write_parquet(source := tmp_path / "texts.parquet")
    shares = []

    def interrupt(step, done, total):
        shares.append(done / total)
        if done > total / 2:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        hemicycle.score_files(source, output=tmp_path / "out.parquet", progress=interrupt)
    assert len(shares) > 3
    assert all(before < after for before, after in pairwise(shares))
    with caplog.at_level("INFO", "hemicycle"):
        assert hemicycle.score_files(source, output=tmp_path / "out.parquet") is None
    assert "Going on after" in caplog.text
    assert pl.read_parquet(tmp_path / "out.parquet").equals(hemicycle.score(table))
