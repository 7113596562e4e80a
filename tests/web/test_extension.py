import hashlib
import json

from playwright.sync_api import expect

import hemicycle
from pages import ROOT

ARTICLES = hemicycle.read(ROOT / "examples" / "commentaries.csv")

expect.set_options(timeout=30_000)


def test_the_extension_places_the_open_article_and_keeps_the_sites_mean(browser, page, served):
    digest = hashlib.sha256(str((ROOT / "extension").resolve()).encode()).hexdigest()[:32]
    popup = browser.new_page()
    name = digest.translate(str.maketrans("0123456789abcdef", "abcdefghijklmnop"))
    popup.goto(f"chrome-extension://{name}/popup.html")
    popup.evaluate("port => localStorage.setItem('port', port)", served.rpartition(":")[2])
    texts = [ARTICLES["text"][0], ARTICLES["text"][-1]]
    positions = hemicycle.score(texts)["position"]
    for number, count in ((0, 1), (1, 2), (1, 2)):
        html = (
            "<meta charset=utf-8><nav>Start Sport "
            f"Wetter</nav><article><p>{texts[number]}</p></article>"
        )
        page.route(
            "**/*", lambda route, _, html=html: route.fulfill(body=html, content_type="text/html")
        )
        # Under another name, for which the extension has no permission until it is clicked.
        page.goto(f"{served.replace('127.0.0.1', 'localhost')}/article/{number}")
        page.bring_to_front()
        session = browser.browser.new_browser_cdp_session()
        tabs = session.send("Target.getTargets", {"filter": [{"type": "tab"}]})["targetInfos"]
        tab = next(tab["targetId"] for tab in tabs if "/article/" in tab["url"])
        session.send("Extensions.triggerAction", {"id": name, "targetId": tab})
        popup.reload()
        expect(popup.locator("#position")).to_have_text(f"Position {positions[number]:+.2f}")
        expect(popup.locator("#mean")).to_contain_text(
            f"mean {positions[:count].mean():+.2f} over {count} "
        )


def test_the_extension_does_nothing_until_it_is_clicked():
    manifest = json.loads((ROOT / "extension" / "manifest.json").read_text())
    assert not {"content_scripts", "background", "web_accessible_resources"} & set(manifest)
    assert manifest["permissions"] + manifest["host_permissions"] == [
        "activeTab",
        "scripting",
        "http://127.0.0.1/*",
    ]
