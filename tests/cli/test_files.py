"""Folders in, and every kind of file out."""

import json
import os
from datetime import date, datetime
from decimal import Decimal
from zoneinfo import ZoneInfo

import openpyxl
import polars as pl
import pytest

from documents import page, pdf, workbook
from hemicycle.io import limits, workbooks
from hemicycle.io.formats import blocks
from samples import LEFT, RIGHT


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    return tmp_path / "in"


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(blocks, "_FIRST_BLOCK_BYTES", 100)
    monkeypatch.setattr(limits, "BATCH_BYTES", 1000)


def test_a_broken_file_gets_a_row_and_the_rest_is_scored(run, folder):
    (folder / "a.txt").write_text(LEFT, "utf-8")
    (folder / "b.pdf").write_bytes(pdf([None]))
    (folder / "c.csv").write_text(f'file,reason,inhalt\nalt,weil,"{RIGHT}"\n', "utf-8")
    (folder / "d.html").write_text(page([LEFT, LEFT[::-1]]), "utf-8")
    (folder / "d-Dateien").mkdir()
    for name in ("d-Dateien/werbung.html", ".DS_Store", "~$c.xlsx", "foto.jpg"):
        (folder / name).write_text("x")
    (folder / "e.txt").symlink_to("nowhere")
    (folder / "loop").symlink_to(folder)
    result = run("score", "in", "in/a.txt")
    assert result.code == 1
    assert result.table["file"].to_list() == [
        f"in/{name}" for name in ("a.txt", "b.pdf", "c.csv", "d.html", "e.txt")
    ]
    assert result.table["status"].gather([0, 1, 2, 4]).to_list() == ["ok", "unreadable"] * 2
    assert "scanned" in result.table["reason"][1]
    assert result.table.select("input_file", "input_reason", "text").row(2) == (
        "alt",
        "weil",
        RIGHT,
    )
    assert "Passed over, as not text: in/foto.jpg." in result.err


def test_a_folder_of_only_broken_files_still_has_its_rows(run, folder):
    (folder / "a.pdf").write_bytes(b"")
    result = run("score", "in", "--explain", terminal=True)
    assert (result.code, "unreadable" in result.out) == (1, True)


def test_a_file_that_breaks_half_way_is_one_row(run, folder, small_batches):
    rows = f'taz,"{LEFT}"\n' * 20
    (folder / "a.csv").write_text(f"outlet,text\n{rows}x,y,z\n{rows}x,y,z\n", "utf-8")
    (folder / "b.csv").write_text(f"outlet,text\n{rows}", "utf-8")
    assert run("score", "in").table["status"].to_list() == ["unreadable"] + ["ok"] * 20
    assert run("score", "in", "--by", "outlet").table.select("outlet", "n").rows() == [
        ("taz", 20),
        (None, 1),
    ]


def test_many_documents_are_read_in_processes_and_keep_their_order(run, folder, small_batches):
    for number in range(6):
        (folder / f"{number}.pdf").write_bytes(pdf([[RIGHT if number % 2 else LEFT]]))
    assert (run("score", "in").table["position"] > 0).to_list() == [False, True] * 3


def test_groups_span_files_that_name_their_columns_differently(run, folder):
    (folder / "a.csv").write_text(f'Outlet;Datum;Text\ntaz;31.12.2024;"{LEFT}"\n', "utf-8")
    rows = [["outlet", "date", "text"], ["taz ", date(2024, 12, 1), LEFT]]
    (folder / "b.xlsx").write_bytes(workbook(Blatt=rows))
    table = run("score", "in", "--by", "outlet", "--every", "month").table
    assert table.select("outlet", "month", "n").rows() == [("taz", "2024-12-01", 2)]


def test_a_late_date_settles_the_order_of_all(run, folder, small_batches):
    path = folder / "a.csv"
    path.write_text("date,text\n" + f'01/02/2024,"{LEFT}"\n' * 30, "utf-8")
    refused = run("score", path, "--every", "month")
    assert refused.code == 2
    assert "row 1: '01/02/2024' could have the day or the month first" in refused.err
    chosen = run("score", path, "--every", "month", "--date-order", "mdy")
    assert chosen.table["month"].to_list() == ["2024-01-01"]
    assert "Going on after 30 rows" in chosen.err
    path.write_text(path.read_text("utf-8") + "13/02/2024,\n", "utf-8")
    assert run("score", path, "--every", "month").table.select("month", "n").rows() == [
        ("2024-02-01", 31)
    ]


def test_the_output_never_replaces_a_file_in_an_input_folder(run, folder):
    (folder / "a.csv").write_text("text\nEins\n")
    os.link(folder / "a.csv", "twin.csv")
    for output in ("in/a.csv", "twin.csv"):
        result = run("score", "in", "-o", output)
        assert (result.code, "also an input" in result.err) == (2, True)
    assert (folder / "a.csv").read_text() == "text\nEins\n"


KINDS = pl.DataFrame(
    {
        "=id": ["007"],
        "post": [1874000000000000001],
        "change": [-1.5],
        "price": [Decimal("1.10")],
        "day": [date(2024, 12, 31)],
        "seen": [datetime(2024, 12, 31, 23, 30, tzinfo=ZoneInfo("Europe/Berlin"))],
        "tags": [["a", "ä"]],
        "raw": [b"\xff"],
        "^.*$": ["<r>roh</r>"],
        "text": [f"=1+1 {LEFT}"],
    }
)


@pytest.mark.parametrize("suffix", ["parquet", "xlsx", "jsonl", "tsv"])
def test_all_columns_come_out_as_they_went_in(run, folder, suffix):
    KINDS.write_parquet("a.parquet")
    output = folder / f"out.{suffix}"
    assert run("score", "a.parquet", "-o", output).code == 0
    assert sorted(folder.iterdir()) == [output, folder / f"{output.name}.record.json"]
    text, zoned = KINDS["text"][0], "2024-12-31 23:30:00+01:00"
    if suffix == "parquet":
        assert pl.read_parquet(output).row(0)[:10] == KINDS.row(0)
    elif suffix == "xlsx":
        header, row = openpyxl.load_workbook(output).active.rows
        assert {cell.data_type for cell in (*header, row[0], row[1], row[9])} == {"s"}
        assert [cell.value for cell in row[:10]] == [
            *("007", "1874000000000000001", -1.5, 1.1, datetime(2024, 12, 31), zoned),
            *('["a","ä"]', "ff", "<r>roh</r>", text),
        ]
    elif suffix == "jsonl":
        assert list(json.loads(output.read_bytes()).values())[:10] == [
            *("007", 1874000000000000001, -1.5, "1.10", "2024-12-31", zoned.replace(" ", "T")),
            *(["a", "ä"], "ff", "<r>roh</r>", text),
        ]
    else:
        row = pl.read_csv(output, separator="\t", infer_schema=False).row(0, named=True)
        assert (row["'=id"], row["change"], row["text"]) == ("007", "-1.5", f"'{text}")


def test_a_text_too_long_for_an_excel_cell_goes_on_in_further_columns(run, folder):
    text = f"{LEFT} 😀" * 500
    (folder / "a.txt").write_text(text, "utf-8")
    run("score", "in", "-o", "out.xlsx")
    row = dict(zip(*openpyxl.load_workbook("out.xlsx").active.values, strict=True))
    pieces = [value for name, value in row.items() if name.startswith("text")]
    assert "".join(pieces) == text
    assert max(len(piece.encode("utf-16-le")) for piece in pieces) <= 2 * 32_767


def test_too_many_rows_for_excel_leave_the_old_file(run, folder, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_ROWS", 1)
    (folder / "out.xlsx").write_text("old")
    result = run("score", "-t", LEFT, "-t", RIGHT, "-o", "in/out.xlsx")
    assert (result.code, "Excel holds 1 rows" in result.err) == (2, True)
    assert [path.read_text() for path in folder.iterdir()] == ["old"]


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "jsonl"])
def test_a_table_without_rows_gives_one_without_rows(run, folder, suffix):
    (folder / "a.csv").write_text("outlet,text\n")
    for options in ((), ("--by", "outlet")):
        result = run("score", "in/a.csv", *options, "-o", f"out.{suffix}")
        assert (result.code, "Wrote 0 rows" in result.err) == (0, True)
