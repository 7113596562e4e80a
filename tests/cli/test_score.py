import subprocess
import sys
from pathlib import Path

import polars as pl
import pytest

import hemicycle
from samples import LEFT, PARTIES, RECIPE, RIGHT, protocol, speaker, words

EXAMPLE = Path(__file__).parents[2] / "examples" / "commentaries.csv"


@pytest.fixture
def articles(tmp_path):
    table = pl.DataFrame(
        {"id": ["007", "008", "009"], "status": "neu", "text": [LEFT, RECIPE, RIGHT]}
    )
    table.write_csv(tmp_path / "articles.csv")
    return tmp_path / "articles.csv"


def test_every_kind_of_input_gives_the_same_position(run, tmp_path):
    pl.DataFrame({"text": [LEFT]}).write_parquet(tmp_path / "a.parquet")
    (tmp_path / "a.txt").write_text(LEFT, "cp1252")
    (tmp_path / "a.xml").write_bytes(protocol([speaker("Erste Rednerin", "SPD"), words(LEFT)]))
    results = [
        run("score", "-t", LEFT),
        run("score", stdin=LEFT.encode()),
        run("score", "-", stdin=f'id;text\n1;"{LEFT}"\n'.encode()),
        run("score", "--lines", stdin=f"{LEFT}\n{RIGHT}".encode()),
        *(run("score", tmp_path / f"a.{suffix}") for suffix in ("parquet", "txt", "xml")),
    ]
    assert {result.table["position"][0] for result in results} == {
        hemicycle.score(LEFT)["position"][0]
    }


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_output_files_keep_the_input_columns(run, articles, name):
    target = articles.with_name(name)
    assert run("score", articles, "-o", target).out == ""
    table = pl.read_csv(target, infer_schema=False) if "csv" in name else pl.read_parquet(target)
    assert table.columns == [
        "id",
        "input_status",
        "text",
        "political",
        *PARTIES,
        "position",
        "status",
        *("quoted_share", "own_position", "quoted_position"),
    ]
    assert table.select("id", "input_status", "status").row(1) == ("008", "neu", "not_political")


def test_the_example_by_outlet(run):
    table = run("score", EXAMPLE, "--by", "Outlet").table
    assert table.select("outlet", "n", "n_scored").rows() == [
        ("Die Solidarische", 6, 6),
        ("Der Stadtbote", 6, 5),
        ("Der Bewahrer", 6, 6),
    ]
    assert table["high"][0] < 0 < table["low"][2]
    monthly = run("score", EXAMPLE, "--by", "outlet", "--every", "month").table
    assert monthly["month"].to_list() == ["2025-01-01", "2025-02-01"] * 3


def test_between_selects_texts_or_groups(run, articles):
    assert run("score", articles, "--between", -1, -0.3).table["text"].to_list() == [LEFT]
    groups = run("score", EXAMPLE, "--by", "outlet", "--between", 0.3, 1).table
    assert groups.select("outlet", "n").rows() == [("Der Bewahrer", 6)]


def test_explain_adds_columns_to_a_pipe_and_paragraphs_to_a_terminal(run, articles):
    table = run("score", articles, "--explain").table
    assert "Vermögensteuer (-" in table["left_words"][0]
    assert table["left_words"][1] is None
    assert "Illegale Migration muss" in table["right_sentences"][2]
    assert "Words pulling right" in run("score", articles, "--explain", terminal=True).out


def test_a_terminal_shows_markup_as_text_and_all_parties_or_none(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    out = run("score", "-t", f"[/b]\x1b[2J {LEFT}", terminal=True).out
    assert "[/b] [2J" in out
    assert all(party in out for party in PARTIES)
    monkeypatch.setenv("COLUMNS", "60")
    assert not any(party in run("score", "-t", LEFT, terminal=True).out for party in PARTIES)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["artikel.csv"], "Its folder holds: articles.csv"),
        (["articles.csv", "--by", "outlet"], "'id', 'status', 'text'"),
        (["articles.csv", "--text-column", "body"], "no column 'body'"),
        (["articles.csv", "--every", "week"], "--date-column"),
        (["articles.csv", "-o", "articles.csv"], "also an input"),
        (["articles.csv", "-o", "out.doc"], ".csv, .tsv, .xlsx"),
        (["articles.csv", "-o", "no/out.csv"], "does not exist"),
        (["articles.csv", "--between", "1", "0"], "lower end"),
        (["articles.csv", "--min-political", "80"], "from 0 to 1"),
        (["articles.csv", "--model", "slow"], "no model 'slow'"),
        (["articles.csv", "--angles", "mine"], "calibrated"),
        (["articles.csv", "-t", "Text"], "only one"),
        ([], "Nothing to score"),
    ],
)
def test_mistakes_exit_with_2_and_a_remedy(run, articles, monkeypatch, arguments, message):
    monkeypatch.chdir(articles.parent)
    result = run("score", *arguments)
    assert (result.code, result.out) == (2, "")
    assert message in result.err


def test_help_loads_no_numerical_library():
    code = "import sys, hemicycle.cli.main; print({'numpy', 'polars'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_a_german_sentence_loads_neither_scipy_nor_numba():
    code = (
        "import sys, hemicycle; hemicycle.score('Wir wollen nicht mehr Steuern zahlen.'); "
        "print({'scipy', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"


def test_real_outlets_come_out_in_a_plausible_order(run, shared):
    table = run("score", shared / "german" / "news.parquet", "--by", "outlet").table
    means = dict(table.select("outlet", "position").rows())
    assert table["n"].sum() == 4898
    assert means["neues deutschland"] < means["tagesschau"] < means["junge freiheit"]
    assert means["taz"] < 0 < means["compact"]
