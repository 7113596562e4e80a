import re

import polars as pl
import pytest

import hemicycle
from hemicycle.report.plots.rankings import landscape
from hemicycle.text.translator import translator
from manifestos import coded
from pages import ROOT
from programmes import speeches

MARKUP = "<img src=x onerror=alert(1)>"


@pytest.fixture
def commands(tmp_path, toy):
    articles = hemicycle.read(ROOT / "examples" / "commentaries.csv")
    articles = articles.with_columns(pl.col("outlet").replace("Der Stadtbote", MARKUP))
    articles.rename({"outlet": f"{MARKUP}.[0]"}).write_csv(texts := tmp_path / "texts.csv")
    coded().with_columns(pl.col("country").replace("A", MARKUP)).write_csv(tmp_path / "coded.csv")
    runs = {
        "method": MARKUP,
        "party": ["SPD", "AfD", MARKUP] * 2,
        MARKUP: list("aaabbb"),
        "position": [0, 3, 1, 2, 6, 3],
    }
    pl.DataFrame(runs).write_csv(tmp_path / "runs.csv")
    by = ["--by", f"{MARKUP}.[0]"]
    return {
        "text": ["score", "-t", f"Reiche sollen mehr Steuern zahlen. {MARKUP}"],
        "unscored": ["score", "-t", "Good morning to all of you.", "--model", "fast"],
        "groups": ["score", texts, *by],
        "trends": ["score", texts, *by, "--every=week", "--window=4", "--flag=0.3", "--for=2"],
        "topics": ["topics", texts, *by, "--split"],
        "all topics": ["topics", texts],
        "scale": ["scale", "wordfish", texts, *by],
        "sensitivity": ["sensitivity", tmp_path / "runs.csv", "--parameters", MARKUP],
        "transfer": ["evaluate", "--coded", tmp_path / "coded.csv", "--test", "country"],
        "evaluate": ["evaluate", "--wahlomat", toy.folder / "elections", "--model", toy.model],
        "calibrate": [
            "calibrate",
            toy.folder / "news.csv",
            "--ratings",
            toy.folder / "ratings.csv",
            "--model",
            toy.model,
        ],
    }


@pytest.mark.parametrize(
    ("name", "n_charts", "shown"),
    [
        ("text", 1, MARKUP),
        ("unscored", 0, "1 as “in another language”"),
        ("groups", 4, MARKUP),
        ("trends", 4, MARKUP),
        ("topics", 2, MARKUP),
        ("all topics", 2, "All texts"),
        ("scale", 3, MARKUP),
        ("sensitivity", 4, MARKUP),
        ("transfer", 2, MARKUP),
        ("evaluate", 3, "theses"),
        ("calibrate", 1, "Rating"),
    ],
)
def test_a_report_works_offline_and_keeps_markup_as_text(
    name, n_charts, shown, commands, run, page, tmp_path
):
    result = run(*commands[name], "--report", tmp_path / "r.html")
    assert result.code == 0, result.err
    page.set_viewport_size({"width": 380, "height": 700})
    page.goto((tmp_path / "r.html").as_uri())
    assert page.locator("figure > svg:visible").count() == n_charts
    assert page.locator("img, script, link, a").count() == 0
    assert shown in page.locator("main").text_content()
    assert "Computed with hemicycle" in page.locator("main > p").last.text_content()
    assert page.evaluate("document.documentElement.scrollWidth") <= 380


@pytest.mark.parametrize(
    ("name", "shown"),
    [
        ("sensitivity", ["Stabilität der Rangfolge", "Korpus: alle"]),
        ("transfer", ["Trefferquote</th>", "<h2>Land, ", "Präzision"]),
        ("evaluate", ["Fälle</th>", "Test: Thesen", "passieren den Filter"]),
        ("calibrate", ["Vor der Anpassung"]),
    ],
)
def test_the_tables_of_a_study_are_in_the_readers_language(name, shown, commands, run, tmp_path):
    result = run(*commands[name], "--report", tmp_path / "r.html", "--locale", "de")
    assert result.code == 0, result.err
    html = (tmp_path / "r.html").read_text("utf-8")
    assert [own for own in shown if own not in html] == []
    assert re.findall(r'<th scope="col">([a-z]\w+)<', html) == []


def test_a_landscape_orders_numeric_settings_as_numbers():
    places = pl.DataFrame({"value": ["10", "none", "5", "1"]}).with_columns(
        party=pl.lit("SPD"), score=0.0, lowest=-1.0, highest=1.0
    )
    labels = landscape(translator("en"), places, "").data["Name"]
    assert labels.to_list() == ["1, SPD", "5, SPD", "10, SPD", "none, SPD"]


def test_charts_are_saved_for_a_paper_and_shown_in_notebooks(run, tmp_path):
    from hemicycle.report import charts

    assert run("score", "-t", "Reiche sollen mehr Steuern zahlen.", "--charts", tmp_path).code == 0
    assert "Linke" in (tmp_path / "01-the-half-circle.svg").read_text("utf-8")
    assert (tmp_path / "01-the-half-circle.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "01-the-half-circle.pdf").read_bytes().startswith(b"%PDF")
    assert pl.read_csv(tmp_path / "01-the-half-circle.csv")["Party"][0] == "Linke"
    assert (
        "text/html"
        in charts.half_circle(hemicycle.score("Die Steuern müssen sinken."))._repr_mimebundle_()
    )


def test_a_report_never_replaces_its_input(run, tmp_path):
    (page := tmp_path / "article.html").write_text("<p>Die Steuern müssen sinken.</p>", "utf-8")
    for command in (["score"], ["topics"], ["scale", "ca"]):
        assert "also an input" in run(*command, page, "--report", page).err


@pytest.mark.parametrize(
    ("options", "shown"),
    [
        (["score"], ["Economy and Immigration", "Immigration, from open (-1) to restrictive (+1)"]),
        (["score", "--every=month"], ["Economy: over time", "from open (-1) to restrictive (+1)"]),
        (["compare"], ["Economy: in words", "towards openness (-) or towards restriction (+)"]),
    ],
)
def test_a_report_has_each_dimension_with_its_poles(options, shown, run, page, tmp_path):
    table = speeches("es").with_columns(pl.col("party").replace("Reds", MARKUP))
    table.write_csv(path := tmp_path / "speeches.csv")
    asked = ["--by=party", "--dimensions=economic,immigration", "--report", tmp_path / "r.html"]
    assert run(*options, path, *asked).code == 0
    page.goto((tmp_path / "r.html").as_uri())
    text = " ".join(page.locator("p, h2, tspan, text").all_text_contents())
    assert [own for own in [*shown, MARKUP] if own not in text] == []
    assert "half circle" not in text
    assert page.locator("img, script").count() == 0


def test_a_report_tells_the_multilingual_model_from_its_scores():
    scores = hemicycle.score(speeches("es"), dimensions="eu")
    report = hemicycle.make_report(scores, by="party")
    assert "model “multilingual”" in report.methods
    for own in (report, hemicycle.make_report(hemicycle.summarise(scores, "party"))):
        headings = [section.heading for section in own.sections]
        assert "Position and European Union" in headings
        assert "European Union: from pro-integration to anti-integration" in headings
