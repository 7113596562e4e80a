import io
import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import polars as pl
import pytest
import stamina
from hypothesis import settings

from chat import chat_server
from hemicycle.cli.main import main
from samples import write_toy_sources

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the research data in ../shared/data")
    return folder


@pytest.fixture(scope="session")
def downloaded():
    """Fetch a public model's files, or skip."""

    def download(name):
        from huggingface_hub import snapshot_download

        needed = ["*.json", "*.model", "*.txt", "model.safetensors"]
        try:
            return snapshot_download(name, allow_patterns=needed, ignore_patterns="*/*")
        except Exception as error:
            pytest.skip(f"needs {name} from the Hugging Face hub: {type(error).__name__}")

    return download


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HEMICYCLE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HEMICYCLE_DATA", str(tmp_path / "data"))


@pytest.fixture
def run(capsys, monkeypatch):
    """Run the command line in this process, and read its output as a table."""

    def run(*arguments, stdin=b"", terminal=False):
        monkeypatch.setattr(sys, "argv", ["hemicycle", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
        monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
        with pytest.raises(SystemExit) as stop:
            main()
        out, err = capsys.readouterr()
        table = pl.read_csv(out.encode()) if out and not terminal else None
        return SimpleNamespace(code=stop.value.code or 0, out=out, err=err, table=table)

    return run


@pytest.fixture
def server(monkeypatch):
    """A local server. `pages` maps a path to its body, its status, or a list of those in turn.

    A status may come in a pair with headers.
    """
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("hemicycle.sources.bundestag.PAUSE_SECONDS", 0)
    state = SimpleNamespace(pages={}, requests=[])

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            state.requests.append(self.path)
            page = state.pages.get(self.path, 404)
            page = page.pop(0) if isinstance(page, list) else page
            page, headers = page if isinstance(page, tuple) else (page, {})
            self.send_response(page if isinstance(page, int) else 200)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(b"" if isinstance(page, int) else page)

        def log_message(self, *_):
            pass

    without_pauses = stamina.set_testing(True, attempts=3, cap=True)
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd, without_pauses:
        threading.Thread(target=httpd.serve_forever, args=(0.01,), daemon=True).start()
        state.url = f"http://127.0.0.1:{httpd.server_port}"
        yield state
        httpd.shutdown()


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """Toy sources, the options that name them, and a model trained on them up to 2024."""
    folder = tmp_path_factory.mktemp("toy")
    write_toy_sources(folder)
    files = {
        "bundestag": "protocols",
        "wahlomat": "elections",
        "manifestos": "manifestos.csv",
        "political": "political.csv",
        "outlets": "news.csv",
        "ratings": "ratings.csv",
    }
    options = [f"--{option}={folder / name}" for option, name in files.items()]
    with pytest.MonkeyPatch.context() as patch, pytest.raises(SystemExit) as stop:  # noqa: PT012
        arguments = ["train", *options, "--until", "2024-09-27", "-o", str(folder / "model")]
        patch.setattr(sys, "argv", ["hemicycle", *arguments])
        main()
    assert not stop.value.code
    return SimpleNamespace(folder=folder, options=options, model=folder / "model")


@pytest.fixture
def chat(monkeypatch):
    monkeypatch.setattr("hemicycle.models.llm.client.RETRIES", 2)
    with chat_server() as state:
        yield state


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """The address of `hemicycle serve`, in a process of its own."""
    command = [sys.executable, "-m", "hemicycle", "serve", "--port", "0", "--no-browser"]
    command += ["--data-folder", tmp_path_factory.mktemp("data")]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.terminate()
        assert process.stderr.read() == "", "The server must log nothing."


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    """Chromium, with the extension."""
    from playwright.sync_api import sync_playwright

    if not (program := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH, or its path in CHROMIUM")
    extension = Path(__file__).parents[1] / "extension"
    with sync_playwright() as playwright:
        context = playwright.chromium.launch_persistent_context(
            tmp_path_factory.mktemp("profile"),
            executable_path=program,
            args=[f"--load-extension={extension}", "--enable-unsafe-extension-debugging"],
            ignore_default_args=["--disable-extensions"],
            locale="en",
        )
        yield context
        context.close()


@pytest.fixture
def page(browser):
    """It fails the test at a script's error, a dialog, or a request to another site."""
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
    is_own = re.compile(
        r"(file|data|blob|chrome-extension):|http://(127\.0\.0\.1|localhost):"
    ).match
    page.on("request", lambda request: is_own(request.url) or problems.append(request.url))
    yield page
    page.close()
    assert problems == []


@pytest.fixture(scope="session")
def real_llm(downloaded, tmp_path_factory):
    """A small instruction model behind `transformers serve`, on loopback."""
    model = downloaded("HuggingFaceTB/SmolLM2-135M-Instruct")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = Path(sys.executable).with_name("transformers")
    command = [program, "serve", model, "--host=127.0.0.1", f"--port={port}", "--dtype=float32"]
    log = tmp_path_factory.mktemp("llm") / "log"
    with log.open("w") as sink, subprocess.Popen(command, stdout=sink, stderr=sink) as process:
        try:
            deadline = time.monotonic() + 180
            while "Uvicorn running" not in log.read_text():
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield SimpleNamespace(url=f"http://127.0.0.1:{port}/v1", model=model)
        finally:
            process.kill()
