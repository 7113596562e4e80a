"""The command line, Python and the web app are one product."""

import ast
import base64
import inspect
import io
import json
import re
import warnings
from pathlib import Path

import click
import httpx
import polars as pl
import pytest

import hemicycle
from documents import page, pdf, workbook, zipped
from hemicycle import HemicycleError, IncompleteWarning
from hemicycle.cli.main import app
from hemicycle.cli.messages import spelled
from pages import ROOT, reference
from samples import ENGLISH, LEFT, RECIPE, RIGHT

TABLE = f"outlet;text\ntaz;{LEFT}\nwelt;{RIGHT}\ntaz ;{RECIPE}\nwelt;{ENGLISH}\n;{LEFT}\ntaz;\n"
BROKEN = {"b.pdf": b"%PDF-1.4 torn", "c.pdf": pdf([None]), "d.doc": b"old", "e.xlsx": b"no zip"}
SOUND = {
    "a.csv": TABLE,
    "f.pdf": pdf([[RIGHT]]),
    "g.html": page([LEFT, LEFT[::-1]]),
    "h.xlsx": workbook(Blatt=[["outlet", "Inhalt", "reason"], ["taz", LEFT, "weil"]]),
}
UPLOADS = {
    "table": ("upload.csv", TABLE.encode("cp1252"), 0),
    "no rows": ("upload.csv", b"outlet,text\n", 0),
    "document": ("upload.pdf", SOUND["f.pdf"], 0),
    "sound and broken": ("upload.zip", zipped(SOUND | BROKEN), 4),
    "all broken": ("upload.zip", zipped(BROKEN), 4),
}


@pytest.fixture(autouse=True)
def _in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def upload(served, name):
    address = f"{served}/api/file?suffix={Path(name).suffix}&text_column="
    reply = httpx.post(address, content=Path(name).read_bytes(), trust_env=False, timeout=120)
    return json.loads(reply.text.splitlines()[-1])


def as_written(table):
    hemicycle.write(table, "python.csv")
    return Path("python.csv").read_text("utf-8")


@pytest.mark.parametrize("kind", UPLOADS)
def test_all_three_give_the_same_rows(kind, run, served):
    name, content, n_broken = UPLOADS[kind]
    Path(name).write_bytes(content)
    printed, sent = run("score", name), upload(served, name)
    with warnings.catch_warnings(record=True, action="always") as caught:
        from_python = [
            hemicycle.score_files(name),
            hemicycle.score(Path(name)),
            hemicycle.score(hemicycle.read(name)),
            hemicycle.score(hemicycle.read(name).to_pandas()),
        ]
    assert (printed.table["status"] == "unreadable").sum() == n_broken
    assert printed.code == int(n_broken > 0)
    assert sum(own.category is IncompleteWarning for own in caught) == 4 * n_broken
    assert base64.b64decode(sent["file"]).decode() == printed.out
    assert [as_written(table) for table in from_python] == [printed.out] * 4


@pytest.mark.filterwarnings("ignore::hemicycle.IncompleteWarning")
@pytest.mark.parametrize("kind", ["table", "sound and broken"])
def test_all_three_give_the_same_groups(kind, run, served):
    name, content, _ = UPLOADS[kind]
    Path(name).write_bytes(content)
    printed = run("score", name, "--by", "outlet")
    (sent,) = (own["rows"] for own in upload(served, name)["groups"] if own["column"] == "outlet")
    assert set(printed.table["outlet"]) == {"taz", "welt", None}
    assert sent == printed.table.rename({"outlet": "group"}).to_dicts()
    assert as_written(hemicycle.score_files(name, by="outlet")) == printed.out
    assert as_written(hemicycle.summarise(hemicycle.read(name), "outlet")) == printed.out


@pytest.mark.filterwarnings("ignore::hemicycle.HemicycleWarning")
def test_a_broken_file_is_unreadable_in_every_workflow(run):
    texts = pl.read_csv(ROOT / "examples" / "commentaries.csv")["text"]
    Path("in.zip").write_bytes(zipped({f"{n}.txt": t for n, t in enumerate(texts)} | BROKEN))
    table = hemicycle.read("in.zip")
    for command, found in (
        (["topics"], hemicycle.code_topics(table)),
        (["scale", "ca"], hemicycle.scale("ca", table)),
    ):
        assert as_written(found) == run(*command, "in.zip").out
        assert (found["status"] == "unreadable").sum() == len(BROKEN)


def test_a_column_of_the_users_own_reasons_marks_no_file_as_broken():
    table = pl.DataFrame({"file": "a", "reason": "weil", "text": [LEFT, None]})
    assert hemicycle.score(table)["status"].to_list() == ["ok", "empty"]


def test_each_front_end_spells_the_parameter_of_an_error(run, served):
    Path("upload.csv").write_text(f"inhalt,artikel\n{RECIPE[:9]},{RECIPE[:9]}\n")
    with pytest.raises(HemicycleError, match=r"Name one with `text_column=`\.$") as raised:
        hemicycle.read("upload.csv")
    assert raised.value.parameter == "text_column"
    assert run("score", "upload.csv").err.endswith("Name one with --text-column.\n")
    sent = upload(served, "upload.csv")
    assert sent["detail"].endswith("Choose one with “Column of texts”.")
    assert sent["parameter"] == "text_column"


@pytest.mark.parametrize(
    ("command", "message", "expected"),
    [
        ("score", "`periods=` needs `flag=0.3`", "--for needs --flag 0.3"),
        ("score", "`explain=True`, `by='a b'`", "--explain, --by 'a b'"),
        ("scale", "`by=['actor', 'period']`", "--by actor --by period"),
        ("scale", "`stop_words=False`, `classes=`", "--set stop_words=false, --set classes=..."),
        ("scale", "`hemicycle.methods(copy_defaults=...)`", "`hemicycle methods --copy-defaults`"),
        ("score", "the column '`a=b c`'", "the column '`a=b c`'"),
    ],
)
def test_the_command_line_spells_values_and_settings(command, message, expected):
    assert spelled(message, app.commands[command]) == expected


def test_no_text_of_the_library_names_a_flag():
    source = Path(hemicycle.__file__).parent
    strings = [
        (path.name, node.value)
        for path in source.rglob("*.py")
        if path.relative_to(source).parts[0] not in ("cli", "web")
        for node in ast.walk(ast.parse(path.read_text("utf-8")))
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    ]
    assert len(strings) > 1000
    assert [pair for pair in strings if re.search(r"(^|[\s(`'\"])--[a-z]", pair[1])] == []


# Each command's functions, and the options that only say where the command puts a result.
WORKFLOWS = {
    "score": (["score_files", "load_model"], ["text"]),
    "topics": (["code_topics"], ["inputs", "text"]),
    "serve": (["serve"], []),
    "compare": (["compare"], ["inputs", "output"]),
    "models": (["list_models"], ["output"]),
    "scale": (
        ["fit_scale", "make_report"],
        [
            "inputs",
            "output",
            "report",
            "words",
            "topics",
            "document_column",
            "seed",
            "url",
            "llm",
            "validity",
        ],
    ),
    "place": (["place"], ["folder", "inputs", "output"]),
    "methods": (["methods"], ["output"]),
    "words count": (["count_words"], ["inputs", "text", "output", "wide", "documents"]),
    "words top": (["top_words"], ["inputs", "text", "output"]),
    "words dictionary": (["apply_dictionary"], ["inputs", "text", "output"]),
    **{
        f"words {name}": ([name], ["inputs", "text", "output"])
        for name in ("collocations", "keyness", "kwic")
    },
    "sweep": (["sweep"], []),
    "sensitivity": (
        ["sensitivity", "make_report"],
        ["output", "report", "shares", "landscapes", "validity"],
    ),
    "rerun": (["rerun"], []),
    "enrich": (["enrich"], ["output"]),
    "train": (["train"], []),
    "train-multilingual": (["train_multilingual"], []),
    "distil": (["distil"], []),
    "calibrate": (["calibrate", "make_report"], ["output", "report"]),
    "evaluate": (["evaluate"], ["output", "classes", "confusion"]),
    **{f"data {n}": ([f"datasets.{n}"], ["output"]) for n in hemicycle.datasets.__all__},
}


@pytest.mark.parametrize(("name", "command"), reference().commands().items())
def test_python_has_every_option_with_the_same_default(name, command):
    functions, exempt = WORKFLOWS[name.removeprefix("hemicycle ")]
    parameters = {}
    for function in reversed(functions):
        parameters |= inspect.signature(reference().functions()[f"hemicycle.{function}"]).parameters
    for option in (own for own in command.params if own.name not in exempt):
        assert option.name in parameters
        if isinstance(option.default, str | int | float):
            assert option.default == parameters[option.name].default, option.name


@pytest.mark.parametrize("name", reference().commands())
def test_help_groups_its_options_and_shows_no_python_type(name, run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    out = click.unstyle(run(*name.split()[1:], "--help", terminal=True).out)
    assert "Usage:" in out
    assert not re.search(r"<\w+(\[\w+\])?>|Sentinel", out)
    panels = [panel.count(" --") for panel in out.split("╭─")[1:]]
    assert 0 < max(panels) <= 15


def test_a_stream_is_read_like_standard_input(run):
    found = hemicycle.score_files(io.BytesIO(TABLE.encode()))
    assert as_written(found) == run("score", stdin=TABLE.encode()).out
