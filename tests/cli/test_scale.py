from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import hemicycle
from corpora import long_table, toy_matrix
from pages import ROOT

COMMENTARIES = ROOT / "examples" / "commentaries.csv"
POLES = ("--left", "Die Solidarische", "--right", "Der Bewahrer")


def test_groups_are_scaled_saved_and_placed_again(run, tmp_path):
    files = ("--save", tmp_path / "scale", "--words", tmp_path / "words.csv")
    options = ("--by", "outlet", *POLES, "--set", "stem=true")
    found = run("scale", "wordfish", COMMENTARIES, *options, *files)
    position = dict(found.table.select("id", "position").iter_rows())
    assert (len(position), position["Die Solidarische"] < position["Der Bewahrer"]) == (3, True)
    assert "language=de" in found.err
    assert hemicycle.load_scale(tmp_path / "scale").provenance.preprocessing.stem
    assert pl.read_csv(tmp_path / "words.csv")["weight"].is_sorted()
    placed = run("place", tmp_path / "scale", COMMENTARIES, "--by", "outlet").table
    assert placed["position"].to_list() == pytest.approx(
        found.table["position"].to_list(), abs=1e-4
    )
    assert "already exists" in run("scale", "ca", COMMENTARIES, *files).err


def test_a_german_excel_export_of_counts_gives_the_same(run, tmp_path):
    cells = long_table(toy_matrix(), [f"00{n}" for n in range(6)])
    cells.write_csv(tmp_path / "clean.csv")
    text = "Zählung\r\n\r\n" + cells.rename(str.upper).write_csv(
        separator=";", line_terminator="\r\n"
    )
    (tmp_path / "export.csv").write_bytes(text.encode("utf-16"))
    (tmp_path / "known.csv").write_text("id;position\n000;-1,5\n004;1,5\n005;\n")
    options = ("--counts", "--references", tmp_path / "known.csv")
    clean, export = (
        run("scale", "wordscores", tmp_path / n, *options) for n in ("clean.csv", "export.csv")
    )
    assert clean.out == export.out
    assert clean.out.splitlines()[1].startswith("000,-1.5")


def test_files_are_documents_and_a_broken_one_is_a_row(run, tmp_path):
    (folder := tmp_path / "texts").mkdir()
    for (outlet,), rows in pl.read_csv(COMMENTARIES).group_by("outlet"):
        (folder / f"{outlet}.txt").write_text(" ".join(rows["text"]), "utf-8")
    (folder / "torn.pdf").write_bytes(b"%PDF-")
    found = run("scale", "ca", folder)
    assert (found.code, found.table["status"].to_list()) == (1, ["ok", "ok", "ok", "unreadable"])
    assert Path(found.table["id"][0]).name == "Der Bewahrer.txt"


def test_details_of_a_count_table_may_lie_in_a_file_of_their_own(run, tmp_path):
    long_table(toy_matrix()).write_csv(tmp_path / "counts.csv")
    (tmp_path / "docs.csv").write_text("doc,party\nd0,A\nd1,A\nd2,B\nd3,C\nd4,C\n")
    options = ("--counts", "--documents", tmp_path / "docs.csv", "--by", "actor")
    found = run("scale", "ca", tmp_path / "counts.csv", *options).table
    assert found.select("id", "status").rows() == [
        ("A", "ok"),
        ("B", "ok"),
        ("C", "ok"),
        (None, "no_group"),
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["wordfisch"], "There is no method"),
        (["wordfish", "--set", "dimensions=0"], "dimensions='0' is not valid"),
        (["wordfish", "--set", "min_count=x"], "min_count='x' is not valid"),
        (["wordfish", "--set", "stem"], "KEY=VALUE"),
        (["wordfish", "--id-column", "outlet"], "--by outlet would merge"),
        (["wordshoal"], "--actor-column"),
        (["wordscores"], "--references"),
        (["lss", "--set", "min_count=1"], "--seeds"),
        (["wordfish", "-o", COMMENTARIES], "also an input"),
    ],
)
def test_mistakes_exit_with_2_and_a_remedy(arguments, cause, run):
    result = run("scale", arguments[0], COMMENTARIES, *arguments[1:])
    assert (result.code, cause in result.err) == (2, True)


def test_methods_lists_each_with_its_level(run):
    table = run("methods").table
    assert dict(table.select("method", "level").iter_rows())["wordshoal"] == "actor"


def test_pandas_gives_pandas_and_a_list_gets_ids():
    frame = pd.read_csv(COMMENTARIES)
    with pytest.warns(UserWarning, match="direction is arbitrary"):
        from_frame, from_list = (
            hemicycle.scale("ca", t) for t in (frame[["text"]], list(frame["text"]))
        )
    assert isinstance(from_frame, pd.DataFrame)
    assert from_list["id"].to_list()[:2] == ["1", "2"]
    assert from_frame["position"].tolist() == from_list["position"].to_list()
