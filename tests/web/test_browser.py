"""The page in Chromium. axe checks it for accessibility on the way."""

import os
import re
from pathlib import Path

import polars as pl
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

import hemicycle
from analyses import ARCHIVE, ARTICLES, StoredAnalysis, make_endless, scored
from documents import pdf, workbook
from hemicycle.web.messages import CONTROLS
from programmes import LEFT, RIGHT, speeches
from samples import RECIPE

MARKUP = "<img src=x onerror=alert(1)>"
PHONE = {"width": 360, "height": 700}
DROP = """files => {
  const dataTransfer = new DataTransfer();
  for (const [name, data] of files) dataTransfer.items.add(new File([new Uint8Array(data)], name));
  document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""

expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def archive(api):
    table = ARCHIVE.with_columns(
        pl.col("Blatt").replace("Der Stadtbote", MARKUP), Titel=pl.lit(MARKUP)
    )
    return scored(api, {"archiv.csv": table.write_csv()})


@pytest.fixture
def visit(page, served):
    def visit(address="", language="en"):
        page.goto(f"{served}/health")
        page.evaluate("code => localStorage.setItem('language', code)", language)
        page.goto(f"{served}/#/{address}")
        expect(page.locator("h1")).to_be_visible()

    return visit


def check(page):
    """Once all is loaded, nothing is inaccessible, too wide, or left without words."""
    expect(page.locator("[aria-busy]")).to_have_count(0)
    found = Axe().run(page)
    assert found.violations_count == 0, found.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert not re.search(r"undefined|NaN|\bnull\b|\[object", page.inner_text("body"))


def tab_to(page, selector):
    for _ in range(60):
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"The Tab key does not reach {selector}.")


def press(page, selector):
    expect(page.locator(selector).first).to_be_visible()
    tab_to(page, selector)
    page.keyboard.press("Enter")


def saved(page, name):
    with page.expect_download() as download:
        page.get_by_role("button", name=name).first.click()
    return download.value.suggested_filename, download.value.path().read_bytes()


def test_from_a_workbook_to_a_chart_and_its_texts_by_keyboard_on_a_phone(page, visit, tmp_path):
    book = tmp_path / "Export 2025.xlsx"
    book.write_bytes(
        workbook(Notiz=[["Inhalt"], [RECIPE]], Export=[ARCHIVE.columns, *ARCHIVE.rows()])
    )
    page.set_viewport_size(PHONE)
    visit(language="de")
    with page.expect_file_chooser() as chooser:
        press(page, "#file-button")
    chooser.value.set_files(book)
    expect(page.locator("#file-status")).to_contain_text("1 Datei, 18 Texte")
    chosen = [page.input_value(f"#{name}") for name in ("sheet", "group", "date")]
    assert chosen == ["Export", "Blatt", "Erschienen"]
    check(page)
    tab_to(page, "#sheet")
    page.keyboard.press("ArrowUp")
    expect(page.locator("#file-status p").first).to_have_text("1 Datei, 1 Text")
    page.keyboard.press("ArrowDown")
    expect(page.locator("#group")).to_have_value("Blatt")
    press(page, "#start")

    expect(page.locator("#counts")).to_contain_text("18 Texte, 17 mit Position")
    expect(page.locator("#counts")).to_contain_text("nur das Tabellenblatt „Export“")
    expect(page.locator("#numbers td:nth-child(3)")).to_have_text(["6", "5", "6"])
    assert not re.search(r"\d\.\d\d\b", page.inner_text("#numbers") + page.text_content(".chart"))
    assert page.locator(".chart svg").bounding_box()["width"] > 300
    check(page)
    tab_to(page, ".selectable")
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("dialog li")).to_have_count(6)
    expect(page.locator("dialog li").last).to_contain_text("Der Bewahrer")
    check(page)
    press(page, "dialog li button")
    expect(page.locator("#sentences mark").first).to_be_visible()
    for left in (1, 0):
        page.keyboard.press("Escape")
        expect(page.locator("dialog")).to_have_count(left)
    expect(page.locator(".selectable").last).to_be_focused()


@pytest.mark.parametrize("view", ["trend", "compare", "topics", "scale"])
def test_a_click_on_a_point_lists_its_texts(page, visit, archive, view):
    visit(f"{archive.id}/{view}")
    if view in ("topics", "scale"):
        page.click("#begin")
    point = page.locator(f".selectable[data-keys*='{MARKUP}']").first
    point.click()
    expect(page.locator("dialog li h3").first).to_have_text(MARKUP)
    expect(page.locator("dialog li")).to_have_count(3 if view == "trend" else 6)
    page.get_by_role("button", name="Close").click()
    expect(page.locator("#command")).to_contain_text("archiv.csv --by Blatt")
    check(page)


def test_two_dimensions_are_a_click_away_from_a_model_that_has_one(page, visit, api):
    visit(f"{scored(api, {'reden.csv': speeches('de').write_csv()}).id}/plane")
    page.get_by_role("button", name="Use the multilingual model").click()
    expect(page.locator("#counts")).to_contain_text("Model: multilingual")
    page.select_option("#y", label="Immigration")
    expect(page.locator(".chart")).to_contain_text("restrictive")
    page.locator(".selectable[data-keys*=Reds]").click()
    expect(page.locator("dialog [role=status]").first).to_contain_text("10 texts")


def test_each_download_is_what_its_button_says(page, visit, archive):
    visit(archive.id, "de")
    for button, name, start in (
        ("Alle Zeilen als CSV", "Test – Ergebnisse.csv", b"\xef\xbb\xbfNr;Erschienen;"),
        ("Alle Zeilen als Excel", "Test – Ergebnisse.xlsx", b"PK"),
        ("SVG", "Test – Gruppen.svg", b"<svg"),
        ("PNG", "Test – Gruppen.png", b"\x89PNG"),
        ("CSV für Datawrapper", "Test – Gruppen.csv", b"\xef\xbb\xbf"),
    ):
        found, content = saved(page, button)
        assert (found, content[: len(start)]) == (name, start)


def test_results_follow_the_menus_whenever_replies_come_and_after_a_reload(page, visit, archive):
    visit(archive.id)
    expect(page.locator("#numbers tbody tr")).to_have_count(3)
    expect(page.locator("#by option[value=Erschienen]")).to_have_text("Erschienen (see “Trend”)")
    held = []
    page.route("**/view?*by=Titel*", lambda route: held.append(route))
    with page.expect_request("**/view?*by=Titel*"):
        page.select_option("#by", "Titel")
    expect(page.locator(".chart, #numbers")).to_have_count(0)
    page.select_option("#by", "Nr")
    expect(page.locator("#numbers tbody tr")).to_have_count(18)
    held[0].fulfill(json=archive.view(by="Titel"))
    page.click("#tab-trend")
    page.go_back()
    page.click("#language")
    page.reload()
    expect(page.get_by_label("Gruppieren nach")).to_have_value("Nr")
    expect(page.locator("#numbers tbody tr")).to_have_count(18)


def test_a_date_that_cannot_be_read_is_named_and_can_be_done_without(page, visit, api):
    late = ARCHIVE.head(1).with_columns(Erschienen=pl.lit("o. D."))
    visit(scored(api, {"a.csv": pl.concat([ARCHIVE, ARCHIVE, late]).write_csv()}).id, "de")
    expect(page.get_by_role("alert")).to_contain_text("Zeile 37")
    page.locator("#view").get_by_role("link").click()
    with page.expect_response("**/roles*"):
        page.select_option("#date", label="Keine")
    page.get_by_role("link", name="Ergebnisse").click()
    expect(page.locator("#numbers tbody tr")).to_have_count(3)


def test_a_long_list_is_read_page_by_page(page, visit, archive):
    visit(f"{archive.id}/texts")
    page.click("#texts-next")
    expect(page.locator("#texts")).to_contain_text("11–18 of 18")
    expect(page.locator("#texts-previous")).to_be_focused()
    expect(page.locator("#texts li").last).to_contain_text("not political")


def test_dropped_pdfs_keep_their_names_and_get_a_half_circle(page, visit):
    files = {"Rede (links).pdf": ARTICLES["text"][0], "Größe.pdf": ARTICLES["text"][-1]}
    visit()
    page.evaluate(DROP, [[name, list(pdf([text.split(". ")]))] for name, text in files.items()])
    page.click("#start")
    expect(page.locator("#numbers tbody th")).to_have_text(list(files))
    page.get_by_role("button", name="Größe.pdf", exact=True).click()
    expect(page.locator("dialog .chart")).to_contain_text("AfD")
    expect(page.locator("dialog mark.right").first).to_be_visible()


def test_a_folder_is_read_with_its_subfolders(page, visit, tmp_path):
    for name in ("Reden/a/eins.txt", "Reden/zwei.txt"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(RIGHT["de"][0], "utf-8")
    visit()
    page.set_input_files("#folder", tmp_path / "Reden")
    expect(page.locator("#file-status")).to_contain_text("Reden/a/eins.txt, Reden/zwei.txt")


def test_a_file_can_be_chosen_again_after_it_was_repaired_or_saved(page, visit, tmp_path):
    (file := tmp_path / "daten.csv").write_bytes(b"")
    visit(language="de")
    page.set_input_files("#file", file)
    expect(page.get_by_role("alert")).to_contain_text("leer")
    ARTICLES.head(2).write_csv(file)
    page.set_input_files("#file", file)
    expect(page.locator("#file-status")).to_contain_text("2 Texte")
    ARTICLES.write_csv(file)
    os.utime(file, (0, 1e9))
    page.click("#start")
    expect(page.get_by_role("alert")).to_contain_text("gespeichert oder verschoben: daten.csv")
    page.set_input_files("#file", file)
    expect(page.locator("#file-status")).to_contain_text("18 Texte")


def test_a_run_survives_a_reload_and_can_be_cancelled_and_deleted(page, visit, api):
    analysis = StoredAnalysis(api, {"a.csv": ARCHIVE.write_csv()}, MARKUP)
    analysis.preview()
    make_endless(analysis.folder / "files" / "a.csv")
    visit(analysis.id)
    page.click("#start")
    expect(page.get_by_role("progressbar")).to_be_visible()
    page.reload()
    page.click("#cancel")
    expect(page.locator(".notice")).to_contain_text("cancelled")
    page.get_by_role("link", name="All analyses").click()
    page.get_by_role("button", name=f"Delete: {MARKUP}").click()
    page.get_by_role("button", name="Delete for good").click()
    expect(page.get_by_role("link", name=MARKUP)).to_have_count(0)
    assert not analysis.folder.exists()


@pytest.mark.parametrize("language", ["es", "de"])
def test_a_pasted_text_shows_each_dimension_with_its_passages(page, visit, language):
    text = f"{LEFT[language][0]} {RIGHT[language][2]}"
    value = hemicycle.score(text, dimensions="all")["immigration"].item()
    page.set_viewport_size(PHONE)
    visit()
    tab_to(page, "#text")
    page.keyboard.insert_text(text)
    press(page, "#place")
    expect(page.locator("#verdict")).to_contain_text(f"{hemicycle.score(text)['position'][0]:+.2f}")
    expect(page.locator("#dimensions > *")).to_have_count(5)
    assert ("AfD" in page.text_content(".chart")) == (language == "de")
    page.get_by_text(f"Immigration: {value:+.2f}").click()
    expect(page.locator("details[open] mark.right")).to_have_text(RIGHT[language][2])
    check(page)
    page.click("#language")
    expect(page.locator("#dimensions")).to_contain_text("restriktiv")
    page.fill("#text", "Ein anderer Text")
    expect(page.locator("#verdict")).to_have_count(0)


def test_a_text_that_is_not_political_can_be_placed_anyway(page, visit):
    visit(language="de")
    page.fill("#text", f"{RECIPE} „Das schmeckt uns allen sehr gut“, sagte {MARKUP} dazu.")
    page.click("#place")
    page.get_by_role("button", name="Trotzdem einordnen").click()
    expect(page.locator("#sentences .quoted")).to_contain_text("Das schmeckt")
    expect(page.locator(".chart")).to_contain_text("unsicher")
    assert saved(page, "SVG")[1].startswith(b"<svg")


def test_the_page_asks_for_a_token_and_sends_it(page, served):
    def guard(route):
        is_known = route.request.headers.get("authorization") == "Bearer secret"
        route.continue_() if is_known else route.fulfill(status=401, json={})

    page.route("**/api/**", guard)
    page.goto(served)
    page.fill("#token", "secret")
    page.keyboard.press("Enter")
    expect(page.locator("#analyses")).not_to_have_attribute("aria-busy", "true")
    expect(page.get_by_role("alert")).to_have_count(0)


def test_both_languages_have_every_word_and_the_controls_that_messages_name(page, visit):
    visit()
    keys = """async code => {
      const { default: words } = await import(`./js/words/${code}.js`);
      const inner = (key, value) => key !== "ownColumns" && Object.keys(value).filter(isNaN);
      return Object.entries(words).map(([key, value]) => [key, typeof value, inner(key, value)]);
    }"""
    assert page.evaluate(keys, "de") == page.evaluate(keys, "en")
    for at, code in enumerate(("en", "de")):
        words = Path(hemicycle.__file__).with_name("web") / f"static/js/words/{code}.js"
        assert [
            own for own in CONTROLS.values() if f'"{own[at]}"' not in words.read_text("utf-8")
        ] == []


def test_the_api_documentation_needs_no_other_site(page, served):
    page.goto(f"{served}/docs")
    expect(page.get_by_role("heading", name="POST /api/score")).to_be_visible()
