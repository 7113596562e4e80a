"""Replication records, and repeating a result from one."""

import hashlib
import inspect
import json
import logging
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given, strategies as st

import hemicycle
from chat import completion
from hemicycle import HemicycleError
from hemicycle.cli.main import app
from hemicycle.io.replication import parameters
from hemicycle.io.replication.digests import TableDigester, table_digest
from hemicycle.progress import log
from pages import ROOT, reference

pytestmark = pytest.mark.filterwarnings("ignore::hemicycle.HemicycleWarning")

ARTICLES = pl.read_csv(ROOT / "examples" / "commentaries.csv")
POLES = ("--left", "Die Solidarische", "--right", "Der Bewahrer")


@pytest.fixture(autouse=True)
def _in_an_archive(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("archive/out").mkdir(parents=True)
    ARTICLES.write_csv("archive/in.csv")


def read(path):
    return json.loads(Path(path).read_text("utf-8"))


def tamper(path, **arguments):
    record = read(path)
    record["arguments"] |= arguments
    Path(path).write_text(json.dumps(record), "utf-8")
    return path


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "option", "name"),
    [
        (["score", "--model", "fast", "--angles", "paper"], "-o", "a.xlsx"),
        (["score", "--by", "outlet", "--where", "date > 2000"], "-o", "a.csv"),
        (["compare", "--by", "outlet"], "-o", "a.parquet"),
        (["scale", "ca", "--by", "outlet"], "--words", "a.csv"),
        (["scale", "wordscores", "--by", "outlet", *POLES], "--save", "scale"),
        (["scale", "ca", "--by", "outlet"], "--report", "a.html"),
    ],
)
def test_a_moved_archive_gives_the_same_numbers_and_stays_as_it_is(command, option, name, run):
    here = Path("archive").absolute()
    assert run(*command, here / "in.csv", option, here / "out" / name).code == 0
    shutil.move("archive", "moved")
    (record,) = Path("moved").rglob("*.record.json")
    assert str(here) not in record.read_text("utf-8")
    assert ARTICLES["text"][0][:20] not in record.read_text("utf-8")
    digest = hashlib.sha256(Path("moved/in.csv").read_bytes()).hexdigest()
    assert [own["sha256"] for own in read(record)["inputs"]] == [digest]
    before = files()
    again = run("rerun", f"moved/out/{name}", terminal=True)
    assert (again.code, again.out) == (0, "The numbers are the same.\n")
    assert files() == before


def test_a_record_has_the_settings_the_model_and_the_versions(run):
    run("scale", "score", "archive/in.csv", "--by", "outlet", "--seed", 7, "-o", "a.csv")
    record = read("a.csv.record.json")
    assert {"seed": 7, "by": ["outlet"], "min_political": 0.8}.items() <= record[
        "arguments"
    ].items()
    assert record["versions"]["polars"] == pl.__version__
    run("score", "archive/in.csv", "--angles", "paper", "-o", "b.csv", "--report", "b.html")
    (other,) = read("b.csv.record.json")["models"].values()
    assert record["models"]["fast"] != other
    assert other in Path("b.html").read_text("utf-8")


def test_anchors_that_are_files_move_with_them(monkeypatch):
    Path("archive/texts").mkdir()
    for number, text in enumerate(ARTICLES["text"]):
        Path(f"archive/texts/{number}.txt").write_text(text, "utf-8")
    poles = {"left": "archive/texts/0.txt", "right": "archive/texts/17.txt"}
    hemicycle.fit_scale("wordscores", Path("archive/texts"), **poles).save("archive/scale")
    monkeypatch.chdir(shutil.move("archive", "moved"))
    assert hemicycle.rerun("scale").differences.is_empty()


def test_a_chain_of_calls_in_python_is_repeated():
    scores = hemicycle.score(hemicycle.read("archive/in.csv"))
    hemicycle.write(hemicycle.summarise(scores, "outlet"), "a.csv")
    assert hemicycle.rerun("a.csv").differences.is_empty()
    hemicycle.write(scores.head(3), "b.csv")
    with pytest.raises(HemicycleError, match="has no record"):
        hemicycle.rerun("b.csv")


@pytest.mark.parametrize(
    "texts",
    [
        ARTICLES.to_pandas(),
        ARTICLES["text"].to_list(),
        np.random.default_rng(0).poisson(3, (6, 30)),
    ],
)
def test_texts_in_memory_are_hashed_and_asked_for(texts):
    hemicycle.fit_scale("ca", texts, save="scale")
    assert ARTICLES["text"][0][:20] not in Path("scale/hemicycle.record.json").read_text("utf-8")
    with pytest.raises(HemicycleError, match="`input=`"):
        hemicycle.rerun("scale")
    assert hemicycle.rerun("scale", input=texts).differences.is_empty()
    assert {"input", "table"} <= set(hemicycle.rerun("scale", input=texts[1:]).differences["kind"])


def test_standard_input_is_repeated_from_a_file(run):
    run("score", "-o", "a.csv", stdin=Path("archive/in.csv").read_bytes())
    assert hemicycle.rerun("a.csv", input="archive/in.csv").differences.is_empty()


@pytest.mark.parametrize("copies", [1, 20])
def test_what_differs_is_named_with_the_largest_gap(copies, run):
    many = pl.concat([ARTICLES] * copies)
    many.write_csv("in.csv")
    run("score", "in.csv", "-o", "a.csv")
    many.with_columns(many["text"].scatter(0, many["text"][-1])).write_csv("in.csv")
    record = read("a.csv.record.json")
    record["versions"]["numpy"] = "1.0"
    Path("a.csv.record.json").write_text(json.dumps(record))
    positions = pl.read_csv("a.csv")["position"]
    gap = hemicycle.rerun("a.csv").differences.filter(name="result: position")["gap"].item()
    assert gap == pytest.approx(abs(positions[0] - positions[-1]), abs=1e-5)
    again = run("rerun", "a.csv", terminal=True)
    assert again.code == 1
    assert "Input in.csv has changed." in again.out
    assert "Version numpy was 1.0" in again.out


def test_a_result_that_was_edited_is_not_the_same():
    hemicycle.score_files("archive/in.csv", output="a.csv")
    pl.read_csv("a.csv").with_columns(position=0).write_csv("a.csv")
    found = hemicycle.rerun("a.csv")
    assert (found.is_same, found.differences["kind"].to_list()) == (False, ["output"])


def test_a_sweep_is_repeated_into_a_store_of_its_own():
    Path("archive/grid.toml").write_text(
        '[corpora.c]\npath = "in.csv"\nparty_column = "outlet"\n[methods.ca]\n'
    )
    hemicycle.sweep("archive/grid.toml", "archive/runs.sqlite", jobs=1)
    record = read("archive/runs.sqlite.record.json")
    assert [own["path"] for own in record["inputs"]] == ["grid.toml", "in.csv"]
    assert record["tables"]["estimates"]["n_rows"] == len(ARTICLES)
    assert hemicycle.rerun("archive/runs.sqlite").differences.is_empty()


def test_a_record_is_no_input_and_can_be_turned_off(monkeypatch):
    hemicycle.score_files("archive/in.csv", output="archive/out/a.csv")
    assert hemicycle.read("archive/out")["file"].unique().to_list() == ["archive/out/a.csv"]
    monkeypatch.setenv("HEMICYCLE_RECORDS", "0")
    hemicycle.score_files("archive/in.csv", output="b.csv")
    assert not Path("b.csv.record.json").exists()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"output": "mine.csv"}, "no record may"),
        ({"output": {"$output": "/../../mine.csv"}}, "no record may"),
        ({"report": "mine.html"}, "no record may"),
        ({"cluster": "anything"}, "no record may"),
        ({"model": {"$call": "load_model", "arguments": {"trust_remote_code": True}}}, "no record"),
        ({"model": {"$call": "train", "arguments": {}}}, "no workflow 'train'"),
        ({"model": {"$call": "write", "arguments": {}}}, "no workflow 'write'"),
        ({"model": "someone/model"}, "`download=True`"),
        ({"inputs": [{"$path": "/in.csv"}]}, "not relative"),
        ({"inputs": [{"$path": "gone.csv"}]}, "does not exist"),
        ({"between": 1}, "a value of the wrong kind"),
        ({"unheard_of": 1}, "does not suit this release"),
    ],
)
def test_a_record_is_only_data(arguments, message):
    hemicycle.score_files("archive/in.csv", output="a.csv")
    record, before = tamper("a.csv.record.json", **arguments), files()
    with pytest.raises(HemicycleError, match=message):
        hemicycle.rerun(record)
    assert files() == before


def test_a_newer_record_asks_for_an_upgrade(run):
    Path("a.record.json").write_text('{"format_version": 2}')
    again = run("rerun", "a.record.json")
    assert (again.code, "Upgrade hemicycle" in again.err) == (2, True)


def test_a_server_is_asked_only_if_the_user_names_it(chat, monkeypatch):
    chat.reply = lambda body: completion(json.dumps({"score": len(str(body)) % 100}))
    monkeypatch.setenv("HEMICYCLE_LLM_KEY", "secret-key")
    monkeypatch.setenv("HEMICYCLE_LLM_URL", chat.url)
    hemicycle.fit_scale("ask-and-average", Path("archive/in.csv"), llm="m", unit="text", save="s")
    assert not [path for path in Path("s").iterdir() if b"secret" in path.read_bytes()]
    chat.bodies.clear()
    with pytest.raises(HemicycleError, match="`url=`"):
        hemicycle.rerun("s")
    shutil.copy("s/hemicycle.record.json", "s/silent.record.json")
    with pytest.raises(HemicycleError, match="`url=`"):
        hemicycle.rerun(tamper("s/silent.record.json", url=None))
    Path("grid.toml").write_text(f'[corpora.c]\npath = "c"\n[methods.lamp]\nurl = "{chat.url}"\n')
    sweep = {"workflow": "sweep", "arguments": {"grid": "grid.toml"}}
    Path("b.record.json").write_text(json.dumps(read("s/hemicycle.record.json") | sweep))
    with pytest.raises(HemicycleError, match="The grid asks"):
        hemicycle.rerun("b.record.json")
    assert chat.bodies == []
    assert hemicycle.rerun("s", url=chat.url).is_same
    assert chat.bodies


def test_the_record_knows_every_parameter_that_names_a_place():
    """Or a rerun would follow a stranger's record there."""
    known = {*parameters.SAVED, *parameters.UNRECORDED, *parameters.FILES, *parameters.TEXTS}
    taken = {
        name
        for function in reference().functions().values()
        if hasattr(function, "is_recorded")
        for name in inspect.signature(function).parameters
    }
    options = [own for command in app.commands.values() for own in command.params]
    places = [
        own
        for own in options
        if own.name in taken and (own.type.name == "path" or "FOLDER" in (own.metavar or ""))
    ]
    assert {own.name for own in places} <= known
    assert {own.name for own in places if own.panel == "Output"} <= set(parameters.SAVED)


@given(st.lists(st.floats(-1, 1) | st.none(), max_size=500), st.integers(1, 300))
def test_batches_do_not_change_a_digest(values, size):
    table = pl.DataFrame({"x": values}, {"x": pl.Float64}).with_columns(pl.col("x").round(3))
    table, digester = table.with_columns(name=pl.col("x").cast(pl.String)), TableDigester()
    for rows in [table.clear(), *table.iter_slices(size)]:
        digester.add(rows)
    parts, whole = digester.digest().columns, table_digest(table).columns
    assert (parts["name"], parts["x"].sha256) == (whole["name"], whole["x"].sha256)
    found, expected = (list(map(float, own["x"].sums.split())) for own in (parts, whole))
    assert found == pytest.approx(expected, abs=1e-9)


def test_results_saved_among_their_inputs_are_no_inputs(run):
    outputs = ("-o", "archive/a.csv", "--report", "archive/out/a.html")
    assert run("score", "archive", "--by", "outlet", *outputs).code == 0
    assert hemicycle.rerun("archive/a.csv").summary() == ["The numbers are the same."]
    assert hemicycle.rerun("archive/out/a.html").summary() == ["The numbers are the same."]
    ARTICLES.head(3).write_csv("archive/new.csv")
    assert "Input new.csv was not used then." in hemicycle.rerun("archive/a.csv").summary()


def test_the_temporary_files_are_not_announced():
    hemicycle.score_files("archive/in.csv", where="year > 2000", output="a.csv")
    said, level = [], log.level
    log.setLevel(logging.INFO)
    log.addHandler(handler := logging.Handler())
    handler.emit = lambda message: said.append(message.getMessage().split()[0])
    try:
        hemicycle.rerun("a.csv")
    finally:
        log.removeHandler(handler)
        log.setLevel(level)
    assert "Kept" in said
    assert "Wrote" not in said
