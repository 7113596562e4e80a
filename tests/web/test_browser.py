import polars as pl
import pytest
from playwright.sync_api import expect

import hemicycle
from pages import ROOT
from programmes import LEFT, RIGHT, speeches

ARTICLES = hemicycle.read(ROOT / "examples" / "commentaries.csv")
MARKUP = "<img src=x onerror=alert(1)>"

expect.set_options(timeout=30_000)


def test_a_pasted_article_by_keyboard_on_a_phone(page, served):
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(served)
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    page.keyboard.insert_text(ARTICLES["text"][0] + MARKUP)
    for key in ("Tab", "Enter"):
        page.keyboard.press(key)
    position = hemicycle.score(ARTICLES["text"][0])["position"].item()
    expect(page.locator("#verdict")).to_have_text(f"Position: {position:.2f}".replace(".", ","))
    expect(page.get_by_role("heading", name="Ein Text")).to_be_visible()
    expect(page.locator("mark.left").first).to_be_visible()
    assert page.evaluate("document.getElementById('half-circle').decode().then(() => true)")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_file_is_scored_grouped_and_downloaded(page, served):
    table = ARTICLES.with_columns(pl.col("outlet").replace("Der Stadtbote", MARKUP)).rename(
        {"title": MARKUP}
    )
    page.goto(served)
    file = {"name": f"{MARKUP}.csv", "mimeType": "text/csv", "buffer": table.write_csv().encode()}
    page.set_input_files("#file", file)
    expect(page.locator("#file-status")).to_have_text(f"{MARKUP}.csv: 18 rows")
    page.get_by_role("button", name="Score the file").click()
    expect(page.locator("#groups td:first-child")).to_have_text(
        ["Die Solidarische", MARKUP, "Der Bewahrer"]
    )
    page.select_option("#by", label=MARKUP)
    expect(page.locator("#groups tr")).to_have_count(table[MARKUP].n_unique())
    with page.expect_download() as download:
        page.get_by_role("link", name="Download all results").click()
    assert pl.read_excel(download.value.path().read_bytes(), engine="openpyxl").shape == (18, 16)


def test_the_api_documentation_needs_no_other_site(page, served):
    page.goto(f"{served}/docs")
    expect(page.get_by_role("heading", name="POST /api/score")).to_be_visible()


@pytest.mark.parametrize("language", ["es", "de"])
def test_a_pasted_text_shows_each_dimension_with_its_passages(page, served, language):
    text = f"{LEFT[language][0]} {RIGHT[language][2]}"
    value = hemicycle.score(text, dimensions="all")["immigration"].item()
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(served)
    page.fill("#text", text)
    page.get_by_role("button", name="Place it").click()
    expect(page.locator("#dimensions > *")).to_have_count(5)
    expect(page.locator("#half-circle")).to_be_visible(visible=language == "de")
    page.get_by_text(f"Immigration: {value:+.2f}").click()
    expect(page.locator("details[open] mark.right")).to_have_text(RIGHT[language][2])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.click("#language")
    expect(page.locator("#dimensions")).to_contain_text("restriktiv")


def test_a_file_is_grouped_on_the_dimension_that_is_chosen(page, served):
    table = speeches("de")
    page.goto(served)
    file = {"name": "reden.csv", "mimeType": "text/csv", "buffer": table.write_csv().encode()}
    page.set_input_files("#file", file)
    page.check("#all")
    page.get_by_role("button", name="Score the file").click()
    page.select_option("#dimension", label="Economy")
    expect(page.locator("#axis")).to_have_text("state – market")
    row = hemicycle.summarise(table, "party", dimensions="all").row(0, named=True)
    shown = f"{row['economic_n']}/10{row['economic']:+.2f} ({row['economic_low']:+.2f}"
    expect(page.locator("#groups tr").first).to_contain_text(shown)
