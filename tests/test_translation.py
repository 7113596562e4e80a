import subprocess
import sys

import polars as pl
import pytest
from hypothesis import given, strategies as st

import hemicycle
from hemicycle.api.frontend import HemicycleError, translate
from hemicycle.io.columns import DATE
from programmes import speeches


def control(name, _):
    return f"[{name}]"


def refusal(call, *arguments):
    with pytest.raises(HemicycleError) as caught:
        call(*arguments)
    return str(caught.value)


@pytest.mark.parametrize(
    ("name", "content", "german", "english"),
    [
        ("a.xlsx", b"no workbook", "Die Datei ist beschädigt", "Save or export it again."),
        ("Rede: 1. Teil.pdf", b"%PDF-", "Die Datei ist beschädigt", "Save or export it again."),
        ("a.xml", b"<rss><item>", "Die Datei ist kein gültiges XML.", "export it again."),
        ("a.csv", b'text,n\n"a"b,1', "Zeile 2 lässt sich nicht", "and separators."),
        ("a.csv", b"Nr. 1,Nr. 2\n1,2", "Keine Spalte", "Choose one with [text_column]."),
    ],
)
def test_a_broken_file_is_explained_without_the_exceptions_text(
    tmp_path, monkeypatch, name, content, german, english
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_bytes(content)
    message = refusal(hemicycle.read, name)
    assert translate(message, "de", control).startswith(f"{name}: {german}")
    assert translate(message, "en", control).endswith(english)


@pytest.mark.filterwarnings("ignore::hemicycle.HemicycleWarning")
def test_a_stored_rows_reason_and_status_are_translated_afterwards(tmp_path):
    (tmp_path / "a.txt").write_text("Die Steuern müssen sinken.", "utf-8")
    (tmp_path / "b.csv").write_text("text,n\n" + "Mieten runter,1\n" * 1200 + "a,b,c\n")
    hemicycle.score(tmp_path).write_parquet(stored := tmp_path / "scores.parquet")
    row = pl.read_parquet(stored).filter(status="unreadable").row(0, named=True)
    assert translate(row["status"], "de") == "nicht lesbar"
    assert translate(row["reason"], "de").startswith("Zeile 1.202 hat 3 Zellen")
    assert translate(row["reason"], "en").startswith("Line 1,202 has 3 cells")


@given(st.lists(st.text("ab .:,'{}\n1", min_size=1, max_size=12), min_size=1, max_size=40))
def test_the_users_names_stay_as_they_are(columns):
    listed = ", ".join(map(repr, columns))
    assert translate(refusal(DATE.find, columns), "de", control) == (
        f"Keine Spalte ist als Datum zu erkennen. Die Spalten heißen: {listed}. "
        "Wählen Sie eine mit [date_column]."
    )


@pytest.mark.filterwarnings("ignore::hemicycle.HemicycleWarning")
def test_a_scales_summary_is_translated_line_by_line_or_whole():
    lines = hemicycle.fit_scale("ca", speeches("de")).summary()
    german = [translate(line, "de") for line in lines]
    assert len(lines) > 3
    assert not set(german) & set(lines)
    assert translate("\n".join(lines), "de") == "\n".join(german)


def test_an_unknown_message_stays_whole_with_its_parameters_spelt():
    assert translate("Odd: try `sheet=`.", "de", control) == "Odd: try [sheet]."


def test_the_command_line_loads_no_catalogue():
    code = "import sys, hemicycle.cli.main; sys.exit('babel' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
