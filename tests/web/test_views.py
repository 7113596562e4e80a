"""The views of an analysis give the command line's numbers, and lead to the right texts."""

import html
import io
import json
import re
import shlex
import shutil
from datetime import date, timedelta
from pathlib import Path

import openpyxl
import polars as pl
import pytest

import hemicycle
from analyses import ARCHIVE, GERMAN, scored
from hemicycle.api import selections, views
from hemicycle.api.analyses import ViewSettings, Workbench
from programmes import speeches
from samples import LEFT, RECIPE, RIGHT

SPEECHES = speeches("de")
POLES = {"by": "party", "left": "Reds", "right": "Blues"}
QUOTING = f"Die Steuern müssen sinken, und Leistung muss sich lohnen. „{LEFT}“ Das ist der Plan."


@pytest.fixture(scope="module")
def archive(api):
    return scored(api, {"Mein Archiv.csv": ARCHIVE.write_csv()})


@pytest.fixture(scope="module")
def parties(api):
    return scored(api, {"reden.csv": SPEECHES.write_csv()}, model="multilingual")


@pytest.fixture(scope="module")
def days(api):
    """With 310 days, and names that a spreadsheet or a page could take for something else."""
    table = pl.DataFrame(
        {
            "Datum": [date(2024, 1, 1) + timedelta(n) for n in range(310)],
            "position": ["=1+1", "<b>", "taz", " TAZ", None] * 62,
            "text": [QUOTING, RECIPE, *([LEFT, RIGHT] * 154)],
        }
    )
    return scored(api, {"tage.csv": table.write_csv()})


def marks(section):
    return [
        json.loads(html.unescape(m)) for m in re.findall('data-keys="(.*?)"', section["svg"] or "")
    ]


def column(view, name):
    at = [own["name"] for own in view["table"]["columns"]].index(name)
    return [row["cells"][at] for row in view["table"]["rows"]]


@pytest.mark.parametrize(
    ("which", "query", "name"),
    [
        ("archive", {"kind": "groups", "by": "Blatt"}, "low"),
        ("archive", {"kind": "trend", "by": "Blatt"}, "high"),
        ("archive", {"kind": "compare", "by": "Blatt", "reference": "Der Bewahrer"}, "difference"),
        ("archive", {"kind": "compare", "every": "month"}, "raw_difference"),
        ("archive", {"kind": "topics", "by": "Blatt"}, "rile"),
        ("archive", {"kind": "topics"}, "economy"),
        ("archive", {"kind": "scale", "method": "ca"}, "position"),
        ("parties", {"kind": "scale", "method": "wordscores", **POLES}, "position"),
        ("parties", {"kind": "groups", "by": "party", "dimension": "eu"}, "eu_low"),
        ("parties", {"kind": "plane", "by": "party", "x": "position", "y": "eu"}, "eu"),
    ],
)  # fmt: skip
def test_the_command_repeats_the_view(request, run, monkeypatch, tmp_path, which, query, name):
    analysis = request.getfixturevalue(which)
    view = analysis.view(**query)
    monkeypatch.chdir(shutil.copytree(analysis.folder / "files", tmp_path / "files"))
    words = shlex.split(view["command"])
    assert words[-2:] == ["--report", "report.html"]
    repeated = run(*words[1:-2]).table[name]
    assert sorted(column(view, name), key=str) == sorted(repeated, key=str)
    assert repeated.count() > 0
    assert all(section["reading"] for section in view["sections"] if section["svg"])
    assert ("hemicycle" in view["methods"], bool(view["sections"][0]["svg"])) == (True, True)


@pytest.mark.parametrize("kind", ["groups", "trend"])
def test_each_row_and_mark_leads_to_the_texts_that_it_counts(days, kind):
    query = {"kind": kind, "by": "position", "every": "year"}
    view = days.view(**query)
    keys = [row["keys"] for row in view["table"]["rows"]]
    assert (len(keys), all(own in keys for own in marks(view["sections"][0]))) == (4, True)
    found = [days.texts(view=query, keys=own) for own in keys]
    assert [own["total"] for own in found] == column(view, "n")
    assert [own["n_scored"] for own in found] == column(view, "n_scored")
    assert sum(column(view, "n_scored")) == days.read()["outcome"]["n_scored"] == 309


def test_a_long_table_and_a_long_list_have_all_their_rows_in_pages(days):
    query = {"kind": "trend", "every": "day"}
    last = days.get("view/table", offset=300, **query).json()
    assert (last["total"], last["rows"][-1]["cells"][0]) == (310, "2024-11-05")
    assert len(pl.read_csv(days.get("view/file", format="csv", **query).content)) == 310
    (text,) = days.texts(view=query, keys=last["rows"][-1]["keys"])["texts"]
    assert (text["row"], text["day"]) == (309, "2024-11-05")
    assert [own["row"] for own in days.texts(order="file", offset=305)["texts"]] == [
        *range(305, 310)
    ]
    assert [own["row"] for own in days.texts(status="not_political")["texts"]] == [1]


def test_a_quoted_passage_is_marked_and_counts_only_if_quotations_do(api, days):
    sentences = days.get("texts/0").json()["sentences"]
    quoted = [own for own in sentences if own["is_quoted"]]
    assert " ".join(own["sentence"] for own in quoted).strip("„“ ") == LEFT
    assert min(own["side"] for own in quoted) == -1
    (own,) = scored(api, {"a.txt": QUOTING}, quotes="exclude").texts()["texts"]
    assert own["value"] == hemicycle.score(QUOTING, quotes="exclude")["position"].item() > 0
    assert [(own["side"], own["is_quoted"]) for own in own["passages"]][:1] == [(1, False)]


def test_a_topic_a_document_and_a_word_lead_to_their_texts(archive):
    query = {"kind": "topics", "by": "Blatt"}
    keys = {"Blatt": "Die Solidarische", "topic": "welfare"}
    assert keys in marks(archive.view(**query)["sections"][0])
    texts = archive.texts(view=query, keys=keys, order="topic")["texts"]
    shares = [text["topic_share"] for text in texts]
    own = (
        hemicycle.code_topics(ARCHIVE, by="Nr", split=True)
        .filter(pl.col("Nr") <= 6)
        .sort("welfare", descending=True)
    )
    assert [text["row"] + 1 for text in texts] == own["Nr"].to_list()
    assert shares == pytest.approx(own["welfare"].to_list(), abs=1e-4)
    assert texts[0]["passages"][0]["sentence"] in ARCHIVE["Volltext"][texts[0]["row"]]

    query = {"kind": "scale", "method": "ca"}
    drawn = [own for section in archive.view(**query)["sections"] for own in marks(section)]
    sections = {key: own for own in drawn for key in own}
    (text,) = archive.texts(view=query, keys=sections["id"])["texts"]
    assert text["row"] + 1 == int(sections["id"]["id"])
    term, found = sections["term"]["term"], archive.texts(view=query, keys=sections["term"])
    assert found["total"] == ARCHIVE["Volltext"].str.contains(rf"(?i)\b{term}\b").sum() > 0
    assert all(term in text["passages"][0]["sentence"].lower() for text in found["texts"])


def test_the_users_own_topics_can_be_the_groups_of_ours(api):
    analysis = scored(api, {"a.csv": ARCHIVE.rename({"Blatt": "topic"}).write_csv()})
    query = {"kind": "topics", "by": "topic"}
    first = marks(analysis.view(**query)["sections"][0])[0]
    assert analysis.texts(view=query, keys=first)["total"] == 6


def test_a_german_reader_gets_german_words_and_her_own_controls(archive, parties):
    view = archive.view(GERMAN, kind="compare", by="Blatt")
    assert "Abstand" in [own["label"] for own in view["table"]["columns"]]
    assert all(re.search(r"\d,\d\d", own) for own in view["sentences"])
    assert view["command"].endswith("--locale de")
    assert any(
        "„Steht sicher links“" in own
        for own in archive.view(GERMAN, kind="scale", method="ca")["notes"]
    )
    refused = archive.get("view", GERMAN, kind="compare", by="Blatt", reference="Niemand").json()
    assert (refused["parameter"], "„Bezugsgruppe“" in refused["detail"]) == ("reference", True)
    found = parties.view(kind="compare", by="party", dimension="economic")
    assert [own[:8] for own in found["sentences"]] == ["Economy:"]


def test_downloads_suit_the_readers_spreadsheet_and_run_no_formula(days):
    content = days.get("results", GERMAN, format="csv").content
    assert content.startswith(b"\xef\xbb\xbfDatum;position;text;")
    table = pl.read_csv(content, separator=";", decimal_comma=True)
    assert (table["position"][0], table["Status"][1], len(table)) == (
        "'=1+1",
        "nicht politisch",
        310,
    )
    assert table["Position"][2] == hemicycle.score(LEFT)["position"].item()
    cell = openpyxl.load_workbook(io.BytesIO(days.get("results", format="xlsx").content)).active[
        "B2"
    ]
    assert (cell.value, cell.data_type) == ("=1+1", "s")
    assert b"'=1+1" in days.get("view/chart", by="position", format="csv").content
    assert list((days.folder / "scratch").glob("*.csv")) == []


@pytest.mark.parametrize(
    ("kind", "start"), [("svg", b"<svg"), ("png", b"\x89PNG"), ("pdf", b"%PDF")]
)
def test_a_chart_is_saved_with_its_source(api, archive, kind, start):
    api.put(f"{archive.path}/labels", json={"name": "Test", "credit": "Hausarchiv"})
    content = archive.get("view/chart", by="Blatt", format=kind).content
    api.put(f"{archive.path}/labels", json={"name": "Test"})
    assert content.startswith(start)
    assert kind != "svg" or b"Hausarchiv" in content


@pytest.mark.parametrize("rows", ["", f'A,2024-01-01,"{RECIPE}"\n', f'A,gestern,"{LEFT}"\n'])
def test_too_little_to_show_is_no_error_of_the_server(api, rows):
    analysis = scored(api, {"a.csv": f"outlet,date,text\n{rows}"}, model="multilingual")
    for kind in ("groups", "trend", "compare", "plane"):
        reply = analysis.get("view", kind=kind, by="outlet")
        assert reply.status_code == 200 if kind == "groups" else reply.status_code in (200, 400)
    assert analysis.texts()["total"] == bool(rows)
    assert analysis.get("results", format="csv").text.count("\n") == 1 + bool(rows)


def test_an_analysis_of_format_1_opens_whole(tmp_path):
    workbench = Workbench(
        folder=shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "1")
    )
    (entry,) = workbench.entries()
    expected = json.loads((tmp_path / "1" / "expected.json").read_text("utf-8"))
    for kind, cells in expected.items():
        source = workbench.source(entry.id, view := ViewSettings(kind=kind, by="outlet"))
        (first, *_) = views.table_page(source, "en", 0).rows
        assert first.cells[: len(cells)] == pytest.approx(cells)
        request = selections.TextsRequest(view=view, keys=first.keys)
        assert selections.list_texts(source, request, "en").total > 0


def test_the_topics_table_says_that_it_counts_passages_and_cites_the_scheme(archive):
    page = archive.view(GERMAN, kind="topics", by="Blatt")
    labels = {column["name"]: column["label"] for column in page["table"]["columns"]}
    assert labels["n"] == "Textstellen"
    assert "Mapping Policy Preferences" in json.dumps(page)
