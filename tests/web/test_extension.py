import json
import os
import re
import shutil
import socket
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

import hemicycle
from hemicycle.web.guard import OUR_EXTENSION
from pages import ROOT

EXTENSION = ROOT / "extension"
TEXTS = hemicycle.read(ROOT / "examples" / "commentaries.csv")["text"]
LEFT, RIGHT = TEXTS[0], TEXTS[-1]
NEUTRAL = (
    "Der Bundestag hat am Donnerstag in zweiter Lesung über den Haushalt der Regierung beraten."
)
FRONT = "".join(f"<h2><a href='/{n}'>Streit im Rat</a></h2><p>{LEFT[:150]}</p>" for n in range(9))

expect.set_options(timeout=30_000)


def article(text):
    return f"<nav>Start Sport Wetter</nav><article><p>{text}</p></article>"


class Reader:
    """Someone who opens pages and clicks the extension's icon."""

    def __init__(self, context, served):
        self.context, self.port = context, served.rpartition(":")[2]
        self.session = context.browser.new_browser_cdp_session()
        self.page, self.popup = context.new_page(), context.new_page()
        self.page.route(
            "**/*", lambda route: route.fulfill(body=self.html, content_type="text/html")
        )

    def install(self, folder):
        self.id = self.session.send("Extensions.loadUnpacked", {"path": str(folder)})["id"]
        self.popup.goto(f"chrome-extension://{self.id}/popup.html")
        self.set_port(self.port)

    def set_port(self, port):
        self.popup.evaluate("port => { localStorage.clear(); localStorage.port = port }", port)

    def check(self, html, path="/"):
        """The popup is opened as a tab too, as Playwright cannot see into the real one."""
        self.html = f"<meta charset=utf-8>{html}"
        # Under another name, for which the extension has no permission until it is clicked.
        self.page.goto(f"http://localhost:{self.port}{path}")
        self.page.bring_to_front()
        tabs = self.session.send("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]
        tab = next(tab["targetId"] for tab in tabs if "//localhost" in tab["url"])
        self.session.send("Extensions.triggerAction", {"id": self.id, "targetId": tab})
        self.popup.reload()
        return self.popup.locator


@contextmanager
def reading(playwright, language, served):
    if not (program := os.environ.get("CHROMIUM") or shutil.which("chromium")):
        pytest.skip("needs chromium on the PATH, or its path in CHROMIUM")
    with playwright.chromium.launch_persistent_context(
        "",
        executable_path=program,
        args=["--enable-unsafe-extension-debugging", f"--lang={language}"],
        ignore_default_args=["--disable-extensions"],
        env=os.environ | {"LANGUAGE": language},
        locale=language,
    ) as context:
        reader = Reader(context, served)
        reader.install(EXTENSION)
        yield reader


@pytest.fixture(scope="module")
def playwright():
    with sync_playwright() as playwright:
        yield playwright


@pytest.fixture(scope="module")
def english(playwright, served):
    with reading(playwright, "en", served) as reader:
        yield reader


@pytest.fixture
def reader(english):
    english.set_port(english.port)
    return english


def test_it_places_articles_and_counts_each_once(reader):
    assert f"chrome-extension://{reader.id}" == OUR_EXTENSION
    left, right = hemicycle.score([LEFT, RIGHT])["position"]
    shown = reader.check(article(LEFT), "/news?id=1")
    expect(shown("#verdict")).to_have_text("This article leans left")
    expect(shown("#meaning")).to_contain_text(f"Its position is {left:+.2f}.")
    expect(shown("#needle")).not_to_have_class("uncertain")
    home = "<link rel=canonical href=/>"
    for path, head in (("/news?id=2", ""), ("/news?utm_source=mail&id=2&fbclid=x#comments", home)):
        shown = reader.check(head + article(RIGHT), path)
        expect(shown("#verdict")).to_have_text("This article leans right")
        mean = (
            f"The 2 articles that you checked on localhost have a mean of {(left + right) / 2:+.2f}"
        )
        expect(shown("#mean")).to_contain_text(mean)


def test_an_uncertain_article_gets_no_side(reader):
    assert hemicycle.score(NEUTRAL)["status"].item() == "uncertain"
    shown = reader.check(article(NEUTRAL))
    expect(shown("#verdict")).to_have_text("No clear side")
    expect(shown("#needle")).to_have_class("uncertain")


def test_it_shows_that_it_waits_and_then_that_no_server_answers(reader):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        reader.set_port(port := silent.getsockname()[1])
        shown = reader.check(article(LEFT))
        expect(shown("#verdict")).to_have_text("Placing the article …")
        expect(shown("#waiting")).to_be_visible()
    expect(shown("#command")).to_have_text(f"hemicycle serve --port {port}")
    expect(shown("#waiting")).to_be_hidden()


def test_in_german_a_front_page_and_an_unpaired_copy_are_refused(playwright, served, tmp_path):
    shutil.copytree(EXTENSION, copy := tmp_path / "copy")
    manifest = json.loads((copy / "manifest.json").read_text())
    del manifest["key"]
    (copy / "manifest.json").write_text(json.dumps(manifest))
    with reading(playwright, "de", served) as reader:
        shown = reader.check(FRONT)
        expect(shown("#verdict")).to_have_text("Kein Artikel zum Einordnen")
        expect(shown("#meaning")).to_contain_text("Start- oder Übersichtsseite")
        expect(shown("#scale")).to_be_hidden()
        reader.install(copy)
        shown = reader.check(article(LEFT))
        expect(shown("#verdict")).to_have_text("Der Server kennt diese Erweiterung nicht")
        expect(shown("#command")).to_have_text(
            f"hemicycle serve --port {reader.port} --extension chrome-extension://{reader.id}"
        )
        get = "address => fetch(address).then(reply => reply.status)"
        assert reader.popup.evaluate(get, f"{served}/api/dimensions") == 403
        reader.popup.goto(served)
        assert reader.popup.evaluate(get, "/api/dimensions") == 200


def test_both_languages_have_every_message():
    english, german = (
        {
            name: sorted(re.findall(r"\$\d", entry["message"]))
            for name, entry in json.loads(path.read_text("utf-8")).items()
        }
        for path in (EXTENSION / "_locales" / own / "messages.json" for own in ("en", "de"))
    )
    assert english == german
    source = "".join(path.read_text("utf-8") for path in EXTENSION.glob("popup.*"))
    used = set(re.findall(r'(?:say\(|Problem\(|data-message=)"(\w+)"', source))
    assert len(used) > 15
    assert used <= set(english)


def test_it_does_nothing_until_it_is_clicked():
    manifest = json.loads((EXTENSION / "manifest.json").read_text())
    assert not {"content_scripts", "background", "web_accessible_resources"} & set(manifest)
    assert manifest["permissions"] == ["activeTab", "scripting"]
    assert manifest["host_permissions"] == ["http://127.0.0.1/*"]
