"""What reports say, in both languages."""

import base64
import re
import tomllib
from string import Formatter

import numpy as np
import polars as pl
import pytest

import hemicycle
from hemicycle.api import reports
from hemicycle.report.citations import references_in
from hemicycle.report.plots.words import telling
from hemicycle.resources import RESOURCES
from hemicycle.scaling.methods import METHODS
from hemicycle.scoring.contrast import Contrasts
from hemicycle.text.translator import translator
from pages import ROOT

EXAMPLE = ROOT / "examples" / "commentaries.csv"


@pytest.fixture(scope="module")
def scores():
    return hemicycle.score(hemicycle.read(EXAMPLE))


def entries(locale):
    """Each entry's fields, over all its plural forms."""
    tables = tomllib.loads((RESOURCES / f"reports/{locale}.toml").read_text("utf-8"))
    return {
        (table, key): {
            (name, spec)
            for form in (entry.values() if isinstance(entry, dict) else [entry])
            for _, name, spec, _ in Formatter().parse(form)
            if name
        }
        for table in tables.keys() - {"babel", "subjects", "study_terms"}
        for key, entry in tables[table].items()
    }


def test_both_languages_have_the_same_entries_and_every_method():
    assert entries("de") == entries("en")
    for table in ("method_names", "method_descriptions"):
        assert set(translator("en").names(table)) == set(METHODS)
    subjects = tomllib.loads((RESOURCES / "languages/german_topics.toml").read_text("utf-8"))
    assert set(subjects) <= set(reports.value_labels("topic", "de"))


@pytest.mark.parametrize("locale", ["en", "de"])
def test_every_reference_is_cited_and_found(locale):
    t = translator(locale)
    prose = [own for name in ("methods", "method_descriptions") for own in t.names(name).values()]
    found = {reference for own in prose for reference in references_in(str(own))}
    listed = tomllib.loads((RESOURCES / "reports/references.toml").read_text("utf-8"))
    assert found == set(listed.values())


def test_plurals_and_numbers_are_the_readers():
    de = translator("de")
    assert [de("count.texts", n=n) for n in (1, 1200)] == ["1 Text", "1.200 Texte"]
    assert [de.format_field(own, "signed") for own in (-0.256, -0.001)] == ["-0,26", "+0,00"]
    with pytest.raises(hemicycle.HemicycleError, match="`locale=`"):
        hemicycle.compare(["Text"], "text", locale="fr")


def test_the_methods_name_sample_dates_exclusions_model_and_intervals(scores):
    summary = hemicycle.summarise(scores, "outlet")
    for report in (
        hemicycle.make_report(scores, by="outlet"),
        hemicycle.make_report(summary, scores=scores),
    ):
        assert report.methods.startswith(
            "We analysed 18 texts, dated from 8 January 2025 to 28 February 2025. Of these, 17 "
            "received a position. We excluded 1 as “not political”."
        )
        assert "the model “fast”" in report.methods
        assert "95% interval combines the sampling error" in report.methods
        assert any("Ideology Prediction" in own for own in report.references)
    assert "“fast”" not in hemicycle.make_report(summary).methods


def test_a_german_comparison_is_german_throughout(run, tmp_path):
    page = tmp_path / "r.html"
    table = run("compare", EXAMPLE, "--by=outlet", "--locale=de", "--report", page).table
    assert re.search(r"\([+-]\d,\d\d; 95-%-Intervall", table["sentence"][0])
    html = page.read_text("utf-8").partition("<ul>")[0]
    shown = re.sub(r"<style>.*?</style>|<[^>]*>|hemicycle [\d.]+", " ", html, flags=re.DOTALL)
    assert re.findall(r"\b(?:the|and|of|with|texts?|low|high)\b|\d\.\d\d?\b", shown) == []
    assert "Modell: fast" in shown


def test_the_command_is_shown_without_a_servers_secret(run, tmp_path):
    page, credit = tmp_path / "r.html", "https://me:secret@example.org/a?key=secret"
    run("score", "-t", "Hello all.", "--model", "fast", "--report", page, "--credit", credit)
    command = re.search("<pre>(.*)</pre>", page.read_text("utf-8"))[1]
    assert command.startswith("hemicycle score -t &#x27;Hello all.&#x27; --model fast --report")
    assert command.endswith("--credit https://example.org/a")


def test_a_long_table_can_be_had_whole_and_shows_no_broken_characters():
    table = pl.DataFrame({"term": [f"w\ufffd\uf0b7\x00{n}" for n in range(700)]})
    html = reports.Report("", [reports.Section("Terms", table=table)], "").html()
    content = base64.b64decode(re.search(r'base64,([^"]*)', html)[1])
    assert pl.read_csv(content)["Term"].to_list() == table["term"].to_list()
    assert "Download all 700" in html
    assert not re.search("[\ufffd\uf0b7\x00]", html)


def test_the_words_that_tell_most_are_no_function_words():
    common = ["der", "die", "und", "in_der", "mit", "werden", "eine", "für"]
    words = pl.DataFrame(
        {
            "term": [*common, "mindestlohn", "grenzschutz", "die_grenze"],
            "weight": [*[5.4, 4.6] * 4, 3, 7, 6],
            "count": [*[90_000] * 8, 40, 40, 30],
        }
    )
    assert telling(words)["term"].to_list() == ["mindestlohn", "grenzschutz", "die_grenze"]


def test_documents_without_ids_are_labelled_by_their_party():
    texts = hemicycle.read(EXAMPLE).group_by("outlet").agg(pl.col("text").str.join(" "))
    table = texts.sort("outlet").select("text", Partei=pl.Series(["AfD", "SPD", "Linke"]))
    fitted = hemicycle.fit_scale("ca", table, left=3, right=1)
    chart = hemicycle.make_report(fitted).sections[0].chart
    by_position = fitted.positions.sort("position")["id"].cast(int) - 1
    assert chart.data["Name"].to_list() == table["Partei"].gather(by_position).to_list()
    assert "&quot;id&quot;: &quot;3&quot;" in chart.svg()


def test_articles_without_ids_are_labelled_by_their_outlet_and_row():
    articles = hemicycle.read(EXAMPLE).select("text", Zeitung="outlet")
    chart = (
        hemicycle.make_report(hemicycle.fit_scale("ca", articles, left=1, right=18))
        .sections[0]
        .chart
    )
    assert set(chart.data["Name"]) == {
        f"{own}, {n}" for n, own in enumerate(articles["Zeitung"], 1)
    }


def test_a_band_lists_only_terms_that_set_it_apart_from_both_sides():
    rng = np.random.default_rng(0)
    noise = [f"wort{a}{b}" for a in "abcdefghijklmnop" for b in "abcdefghijklmnop"]
    positions = np.repeat([-0.8, 0, 0.8], [400, 100, 100])
    # The middle shares "steuern" with the right, and so has it more than the rest as a whole.
    own = {-0.8: "", 0: "steuern sitzung", 0.8: "steuern"}
    texts = [f"{' '.join(rng.choice(noise, 30))} {own[at]}" for at in positions]
    contrasts = Contrasts(pl.DataFrame({"text": texts, "position": positions}), "de")
    assert contrasts.of_band((-0.33, 0.33), only_clear=True)["term"].to_list() == ["sitzung"]
    assert {"steuern", "sitzung"} < set(contrasts.of_band((-0.33, 0.33))["term"])


def test_a_terms_passage_is_from_a_text_about_it():
    aside = "Nebenbei ging es am Abend im Ausschuss auch noch um die Rente."
    best = "Die Rente muss steigen, damit im Alter niemand mehr arm ist."
    texts = [
        aside,
        f"Die Rente. Die Rente ist f\ufffdr alle da, die lange gearbeitet haben. {best}",
    ]
    table = pl.DataFrame({"text": [*texts, "Grenzen zu."], "position": [-0.5, -0.9, 0.9]})
    assert hemicycle.contrast(table, (-1, 0)).filter(term="rente")["passage"].item() == best
