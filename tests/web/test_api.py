import base64
import io
import json
import re
import threading

import httpx
import polars as pl
import pytest
from fastapi.testclient import TestClient

import hemicycle
from documents import word
from hemicycle.web.app import create_app
from pages import ROOT
from programmes import LEFT, RIGHT, speeches

ARTICLES = ROOT / "examples" / "commentaries.csv"
ONE = {"texts": ["Die Steuern müssen sinken."]}


@pytest.fixture
def api(served):
    with httpx.Client(base_url=served, trust_env=False, timeout=60) as client:
        yield client


def test_it_returns_what_the_command_line_does(api, run):
    expected = run("score", ARTICLES).table.drop("outlet", "date", "title")
    reply = api.post("/api/score", json={"texts": [*expected["text"], None]}).json()["results"]
    assert reply[:-1] == expected.to_dicts()
    assert reply[-1]["status"] == "empty"
    assert api.post("/api/score", json={"texts": []}).json() == {"results": []}
    assert "/api/score" in api.get("/openapi.json").json()["paths"]
    assert api.get("/health").status_code == 200


def test_limits_and_mistakes(api):
    assert api.post("/api/score", json={"texts": ["a" * 2_000_001]}).status_code == 413
    assert api.post("/api/score", json={"texts": ["a"] * 1001}).status_code == 413
    assert api.post("/api/score", content=iter([b" " * 10**6] * 3)).status_code == 413
    refused = api.post("/api/score", json=ONE | {"model": "/private/folder"})
    assert (refused.status_code, "private" in refused.text) == (422, False)
    assert api.post("/api/columns?suffix=/../x.csv", content=b"text\na").status_code == 422
    assert api.post("/api/columns?suffix=.xlsx", content=b"no workbook").status_code == 400
    halved = b'{"texts": ["Die Steuern \\ud83d senken"]}'
    assert (
        api.post(
            "/api/score", content=halved, headers={"Content-Type": "application/json"}
        ).status_code
        == 200
    )


def test_a_file_whose_texts_have_an_unusual_name(api, run):
    content = (
        hemicycle.read(ARTICLES)
        .rename({"text": "Wortlaut"})
        .write_csv(separator=";")
        .encode("cp1252")
    )
    found = api.post("/api/columns?suffix=.csv", content=content).json()
    assert found == {
        "columns": ["outlet", "date", "title", "Wortlaut"],
        "text_column": "Wortlaut",
        "rows": 18,
    }
    reply = api.post("/api/file?suffix=.csv&text_column=Wortlaut", content=content)
    *progress, result = map(json.loads, reply.text.splitlines())
    assert progress[-1] == {"done": 18, "total": 18}
    assert pl.read_csv(io.BytesIO(base64.b64decode(result["file"])))["position"].equals(
        run("score", ARTICLES).table["position"]
    )
    assert (
        result["groups"][0]["rows"]
        == run("score", ARTICLES, "--by", "outlet").table.rename({"outlet": "group"}).to_dicts()
    )


def test_a_press_export_is_grouped_by_outlet(api):
    lines = [
        f"<w:p><w:r><w:t>{line}</w:t></w:r></w:p>"
        for outlet in ("Bote", "Kurier")
        for line in ("Titel", outlet, "Length: 4 words", "Body", *ONE["texts"], "End of Document")
    ]
    reply = api.post("/api/file?suffix=.docx&text_column=text", content=word("".join(lines)))
    groups = json.loads(reply.text.splitlines()[-1])["groups"]
    rows = next(group["rows"] for group in groups if group["column"] == "outlet")
    assert sorted(row["group"] for row in rows) == ["Bote", "Kurier"]


@pytest.mark.parametrize("asked", [{}, {"dimensions": "all"}, {"dimensions": ["eu"]}])
def test_a_request_gets_the_model_and_the_dimensions_that_python_gives(api, asked):
    texts = [LEFT["de"][0], *RIGHT["es"]]
    reply = api.post("/api/score", json={"texts": texts, **asked}).json()["results"]
    assert reply == hemicycle.score(texts, model="multilingual", **asked).to_dicts()


def test_a_server_that_was_given_a_model_keeps_to_it():
    client = TestClient(create_app(hemicycle.load_model()), "http://localhost")
    assert list(client.get("/api/dimensions").json()) == ["position"]
    results = client.post("/api/score", json={"texts": RIGHT["es"]}).json()["results"]
    assert results[0]["status"] == "other_language"
    refused = client.post("/api/score", json=ONE | {"dimensions": "all"})
    assert (refused.status_code, "“Model: multilingual”" in refused.text) == (400, True)


def test_a_file_is_grouped_on_each_dimension(api):
    table = speeches("es")
    address = "/api/file?suffix=.csv&text_column=text&dimensions=all"
    result = json.loads(api.post(address, content=table.write_csv()).text.splitlines()[-1])
    expected = hemicycle.summarise(table, "party", dimensions="all").rename({"party": "group"})
    assert result["groups"][0]["rows"] == expected.to_dicts()


def test_every_reply_has_a_schema_or_is_a_file(api):
    for path, methods in api.get("/openapi.json").json()["paths"].items():
        for route in methods.values():
            code, reply = next(iter(route["responses"].items()))
            schema = reply.get("content", {}).get("application/json", {"schema": "a file"})[
                "schema"
            ]
            assert code == "204" or (schema and "true" not in json.dumps(schema)), path


@pytest.mark.parametrize(
    ("options", "display", "opens"),
    [
        ([], ":0", True),
        ([], "", False),
        (["--no-browser"], ":0", False),
    ],
)
def test_serve_opens_the_browser_where_there_is_one(run, monkeypatch, options, display, opens):
    opened = []
    monkeypatch.setattr("sys.platform", "linux")
    monkeypatch.setenv("DISPLAY", display)
    monkeypatch.delenv("WAYLAND_DISPLAY", raising=False)
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setattr("uvicorn.Server.run", lambda *_: None)
    told = run("serve", "--port", "0", *options).err
    for thread in threading.enumerate():
        if thread.name == "browser":
            thread.join()
    assert opened == re.findall(r"http://\S+", told) * opens
