"""An analysis from its files to its deletion."""

import json
import stat
import subprocess
import sys
import time
from contextlib import suppress
from functools import partial
from pathlib import Path

import polars as pl
import psutil
import pytest
from hypothesis import given, strategies as st

import hemicycle
from analyses import ARCHIVE, ARTICLES, GERMAN, StoredAnalysis, make_endless, scored
from documents import pdf, workbook
from hemicycle.analyses.columns import columns_of, likely_roles
from hemicycle.analyses.scores import StoredScores, score_inputs
from hemicycle.analyses.store import AnalysisFolder, AnalysisStore
from hemicycle.api.analyses import ReadSettings, ScoreSettings, Workbench
from hemicycle.progress import showing
from hemicycle.scoring.loading import SHIPPED_FOLDER
from samples import LEFT, RECIPE, RIGHT

DAYS = [f"{n % 28 + 1}.{n // 28 % 12 + 1}.{2020 + n // 336}" for n in range(400)]
CSV = {"archiv.csv": ARCHIVE.write_csv()}


def names(analysis, kind):
    return [own["name"] for own in analysis["preview"]["columns"] if own["kind"] == kind]


def test_the_preview_finds_what_each_column_is_for(api):
    found = StoredAnalysis(api, CSV).preview()
    assert (names(found, "text"), names(found, "date")) == (["Volltext"], ["Erschienen"])
    roles = {"group": "Blatt", "date": "Erschienen", "date_order": None, "author": None}
    assert (found["roles"], found["preview"]["n_rows"]) == (roles, 18)
    assert found["preview"]["rows"][0][:4] == ["1", "08.01.2025", "Die Solidarische", "Mieten"]


@pytest.mark.parametrize(
    ("columns", "n_files", "expected"),
    [
        ({"Nr": range(400), "Datum": DAYS}, 1, (None, "Datum")),
        ({"Stand": ["3. März 2024", "1. Mai 2024"], "Partei": ["A", "B"]}, 1, ("Partei", "Stand")),
        ({"on": ["12/31/2024", "01/02/2025"], "Seite": ["1-2", "3-4"]}, 1, (None, "on")),
        ({"Medium": ["A"] * 4, "Ressort": ["Sport", "Politik"] * 2}, 1, ("Ressort", None)),
        ({"file": ["a.pdf", "b.pdf"]}, 2, ("file", None)),
        ({"file": ["a.pdf", "b.pdf"]}, 5000, (None, None)),
    ],
)  # fmt: skip
def test_no_number_or_date_is_the_default_group(columns, n_files, expected):
    table = pl.DataFrame(columns).with_columns(text=pl.lit(LEFT))
    roles = likely_roles(table, columns_of(table, "text"), n_files)
    assert (roles.group, roles.date) == expected


def test_a_sheet_and_a_column_are_guessed_and_can_be_changed(api):
    book = workbook(
        Notizen=[["Inhalt"], [RECIPE]],
        Export=[["Vorspann", "Wortlaut"], [RIGHT, LEFT + LEFT[:50]], [LEFT, RIGHT + RIGHT[:50]]],
        Zweitexport=[["Inhalt"], [LEFT], [RIGHT], [RECIPE], [LEFT]],
    )
    analysis = StoredAnalysis(api, {"Mappe.xlsx": book})
    found = analysis.preview()
    assert found["preview"]["sheets"] == ["Notizen", "Export", "Zweitexport"]
    assert (found["reading"]["sheet"], found["preview"]["n_rows"]) == ("Zweitexport", 4)
    assert analysis.preview(sheet="Export")["reading"]["text_column"] == "Wortlaut"
    analysis.preview(sheet="Export", text_column="Vorspann")
    analysis.run()
    values = [text["value"] for text in analysis.texts(order="file")["texts"]]
    assert values == hemicycle.score([RIGHT, LEFT])["position"].to_list()
    assert analysis.preview(sheet="Notizen")["outcome"] is None


def test_each_of_many_files_keeps_its_name_and_a_broken_one_says_why(api):
    files = {"Reden/Größe #1 (100%).PDF": pdf([[LEFT]]), "Reden/b.pdf": pdf([[RIGHT]])}
    analysis = StoredAnalysis(api, files | {"kaputt.xlsx": b"no workbook", "logo.png": b"\x89PNG"})
    preview = analysis.preview(GERMAN)["preview"]
    assert (preview["passed_over"], preview["unreadable"][0]["file"]) == (
        ["logo.png"],
        "kaputt.xlsx",
    )
    assert "beschädigt" in preview["unreadable"][0]["reason"]
    assert analysis.run()["outcome"]["statuses"] == {"ok": 2, "unreadable": 1}
    texts = analysis.texts()["texts"]
    assert [text["title"] for text in texts] == [*files, "kaputt.xlsx"]
    whole = analysis.get(f"texts/{texts[0]['row']}").json()
    assert ("Linke" in whole["svg"], min(s["side"] for s in whole["sentences"])) == (True, -1)


@pytest.mark.parametrize("name", ["Bericht", "a.b.c d", "Notizen (alt).xyz~", "~root", "leer.csv"])
def test_a_file_that_cannot_be_read_gets_plain_german(api, name):
    problem = StoredAnalysis(api, {name: b""}).preview(GERMAN)["preview"]["problem"]
    assert any(word in problem for word in ("Datei", "leer"))
    assert not any(sign in problem for sign in ("--", "`", "^", "/"))


@given(st.lists(st.sampled_from(["..", ".", "/", "\\", "~", "C:", " ", "a", "\0"])).map("".join))
def test_no_name_leads_out_of_the_analysis(name):
    folder = AnalysisFolder(Path("/data/analysis"))
    with suppress(hemicycle.HemicycleError):
        inside = folder.file(name).resolve().relative_to(folder.files)
        assert inside.parts
        assert inside.expanduser() == inside


def test_a_repaired_file_replaces_the_broken_one_and_its_results(api):
    analysis = scored(api, {"a.csv": f'text\n"{RECIPE}"\n'})
    analysis.add("a.csv", f'text\n"{LEFT}"\n"{RIGHT}"\n')
    assert (analysis.read()["outcome"], analysis.get("view").status_code) == (None, 400)
    assert analysis.run()["outcome"]["statuses"] == {"ok": 2}


def test_only_the_user_can_read_it_and_deleting_leaves_nothing(api):
    analysis = scored(api, CSV)
    for folder in (analysis.folder, analysis.folder.parent):
        assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    assert Workbench(folder=analysis.folder.parents[1]).get(analysis.id).outcome.n_texts == 18
    assert api.delete(analysis.path).status_code == 204
    assert (analysis.folder.exists(), api.get(analysis.path).status_code) == (False, 404)
    assert analysis.add("late.csv", b"text").status_code == 404
    assert api.delete("/analyses/%2e%2e").status_code == 404


def test_a_job_can_be_cancelled_and_started_again_and_goes_with_its_analysis(api):
    analysis = StoredAnalysis(api, CSV)
    mend = make_endless(analysis.folder / "files" / "archiv.csv")
    assert api.post(f"{analysis.path}/scoring", json={}).json()["job"]["state"] == "running"
    assert api.post(f"{analysis.path}/scoring", json={}).status_code == 409
    assert analysis.add("more.csv", b"text").status_code == 409
    assert api.delete(f"{analysis.path}/job").json()["job"]["state"] == "cancelled"
    mend()
    assert analysis.run()["outcome"]["n_texts"] == 18
    make_endless(analysis.folder / "files" / "archiv.csv")
    api.post(f"{analysis.path}/scoring", json={})
    assert (api.delete(analysis.path).status_code, analysis.folder.exists()) == (204, False)


def test_a_run_whose_server_was_killed_is_interrupted_and_can_go_on(api):
    analysis = StoredAnalysis(api, CSV)
    mend = make_endless(file := analysis.folder / "files" / "archiv.csv")
    script = (
        "import sys; from hemicycle.api.analyses import *; "
        "Workbench(folder=sys.argv[1]).start_scoring(sys.argv[2], ScoreSettings())"
    )
    command = [sys.executable, "-c", script, analysis.folder.parents[1], analysis.id]
    with subprocess.Popen(command) as other, file.open("wb"):  # It opens once the job reads.
        assert analysis.read()["job"]["state"] == "running"
        assert api.delete(analysis.path).status_code == 409
        (worker,) = psutil.Process(other.pid).children()
        other.kill()
        other.wait()
        with suppress(psutil.NoSuchProcess):
            while worker.status() != psutil.STATUS_ZOMBIE:
                psutil.wait_procs([worker], 0.05)
    assert analysis.read()["job"]["state"] == "interrupted"
    mend()
    assert analysis.run()["outcome"]["n_texts"] == 18


def test_scoring_goes_on_where_it_stopped(tmp_path, monkeypatch, caplog):
    def stop_half_way(step, done, total):
        if step == "Scoring" and done > 0.5:
            raise KeyboardInterrupt

    monkeypatch.setattr("hemicycle.io.limits.BATCH_BYTES", 1000)
    folder = AnalysisStore().create("Test")
    ARTICLES.write_parquet(folder.files / "a.parquet", row_group_size=2)
    monkeypatch.chdir(folder.files)
    score = partial(score_inputs, folder.results, ReadSettings(), ScoreSettings(), "fast")
    with pytest.raises(KeyboardInterrupt), showing(stop_half_way):
        score()
    folder.clear_results()  # As each start does.
    with caplog.at_level("INFO", "hemicycle"):
        scores = StoredScores(folder.results, score()).scores()
    assert "Going on after" in caplog.text
    assert scores["position"].equals(hemicycle.score(ARTICLES)["position"])


def test_an_analysis_of_a_later_release_is_listed_and_can_be_deleted(api):
    analysis = StoredAnalysis(api, {})
    record = analysis.folder / "analysis.json"
    record.write_text(json.dumps(json.loads(record.read_text()) | {"format_version": 99}))
    (entry,) = (own for own in api.get("/analyses").json() if own["id"] == analysis.id)
    assert "format version 99" in entry["problem"]
    assert api.delete(analysis.path).status_code == 204


@pytest.mark.parametrize("model", ["some/hub-id", str(SHIPPED_FOLDER / "fast")])
def test_a_request_gets_only_the_models_of_the_menu(api, model):
    analysis = StoredAnalysis(api, CSV)
    for path, body in ((f"{analysis.path}/scoring", {}), ("/explain", {"text": LEFT})):
        refused = api.post(path, json=body | {"model": model})
        assert (refused.status_code, "fast, accurate, multilingual" in refused.text) == (400, True)


def test_the_model_that_the_server_was_given_scores_its_analyses(tmp_path):
    model = hemicycle.load_model(angles="paper")
    workbench = Workbench(model)
    id = workbench.create("Test").id
    with workbench.receiving(id, "a.csv") as stream:
        ARTICLES.write_csv(stream)
    workbench.start_scoring(id, ScoreSettings())
    while workbench.get(id).job.state == "running":
        time.sleep(0.05)
    workbench.close()
    stored = workbench.scores(id)
    assert stored.results.is_relative_to(tmp_path / "data")
    assert stored.scores()["position"].equals(hemicycle.score(ARTICLES, model=model)["position"])
    with pytest.raises(hemicycle.HemicycleError, match="Score the texts again"):
        Workbench().models.behind(stored.outcome)
