"""What a printed chart shows, read from its SVG."""

import json
import re
from datetime import date, timedelta
from itertools import combinations, pairwise

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings, strategies as st
from lxml import etree

import hemicycle
from hemicycle.api.reports import text_section
from hemicycle.report import charts
from hemicycle.report.plots.labels import LETTER, shortened
from hemicycle.report.plots.series import time_axis
from hemicycle.text.translator import translator
from pages import ROOT
from samples import LEFT


def groups(n=20, position=0.25, margin=0.3, **keys):
    """A result of `summarise`."""
    own = {"n": n, "n_scored": n, "position": position, "margin": margin}
    middle, reach = pl.col("position"), pl.col("margin")
    return pl.DataFrame(keys | own).select(
        pl.exclude("margin"),
        low=(middle - reach).clip(-1, 1),
        high=(middle + reach).clip(-1, 1),
        adjusted=middle,
        n_distinct="n",
    )


def section(result, name, **options):
    return next(s for s in hemicycle.make_report(result, **options).sections if s.name == name)


def drawn(result, name, size="wide", **options):
    return etree.fromstring(section(result, name, **options).chart.svg(size))


def words(svg):
    return " ".join(" ".join(svg.itertext()).split())


def marks(svg):
    return [(json.loads(own.get("data-keys")), own) for own in svg.xpath("//*[@data-keys]")]


def ticks(svg):
    return [own.text for own in svg.xpath("//*[contains(@class, 'role-axis-label')]/*")]


def lines(svg):
    return [own.get("d") for own in svg.xpath("//*[contains(@class, 'mark-line')]/*")]


@pytest.mark.parametrize(
    ("locale", "expected", "tick"),
    [
        ("en", ["by outlet", "1,234 texts", "95% interval", "left (-1)", "Source: Genios."], "0.5"),
        ("de", ["nach Medium", "1.234 Texte", "Intervall", "links (-1)", "Quelle: Genios."], "0,5"),
    ],
)
def test_a_chart_has_all_that_print_needs(locale, expected, tick):
    table = groups(outlet=["A", "B"], n=[1200, 34])
    svg = drawn(table, "groups", locale=locale, credit="Genios")
    assert [own for own in expected if own not in words(svg)] == []
    assert {tick, f"-{tick}"} <= set(ticks(svg))


def test_marks_carry_their_keys_whatever_the_names():
    names = ['"><a x="', "__proto__", "*", "a\x00b\ufffe\u2063", "", None]
    days = [date(2025, 1, 1)] * len(names)
    table = groups(**{"^x.*$": names}, month=days)
    svg = drawn(table, "trends")
    assert "*" in pl.read_csv(section(table, "trends").chart.csv()).columns
    assert {keys["^x.*$"] for keys, _ in marks(svg)} == set(names)
    assert {keys["month"] for keys, _ in marks(svg)} == {"2025-01-01"}
    assert all("Jan 2025: +0.25, from -0.05" in own.get("aria-label") for _, own in marks(svg))


@pytest.mark.parametrize("margin", [2, 0.1, None], ids=["article", "long article", "no interval"])
def test_a_month_of_one_text_is_hollow_and_no_line_crosses_it_or_a_gap(margin):
    months = [date(2025, month, 1) for month in (1, 2, 3, 4, 5, 7, 8)]
    table = groups(month=months, n=[9, 9, 1, 9, 9, 9, 9], margin=[0.3, 0.3, margin, *[0.3] * 4])
    svg = drawn(table.drop("adjusted"), "trends")
    hollow = [keys["month"] for keys, own in marks(svg) if own.get("fill") == "white"]
    assert hollow == ["2025-03-01"]
    assert [own.count("L") for own in lines(svg)] == [1, 1, 1]


def test_groups_that_are_each_one_programme_keep_their_intervals():
    table = groups(party=["SPD", "AfD"], n=1, position=[-0.5, 0.8])
    assert "white" not in [own.get("fill") for _, own in marks(drawn(table, "groups"))]


def test_what_a_chart_leaves_out_it_names():
    names = [f"Blatt {at:03}" for at in range(103)]
    sizes, positions = list(range(200, 97, -1)), [None, *np.linspace(-0.5, 0.5, 102)]
    svg = drawn(groups(outlet=names, n=sizes, position=positions), "groups")
    assert len(marks(svg)) == 100
    assert "smallest: Blatt 101 and Blatt 102. Without a value: Blatt 000." in words(svg)
    days = [*[date(2025, 1, 1)] * 37, None]
    svg = drawn(groups(outlet=names[:38], month=days, n=sizes[:38]), "trends")
    assert [name for name in names[:38] if name not in words(svg)] == []
    assert "163 texts without a date" in words(svg)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.text("ab/ ", max_size=70), max_size=8, unique=True), st.integers(8, 40))
def test_shortened_labels_stay_distinct(labels, letters):
    short = shortened(labels, letters)
    assert len(set(short)) == len(labels)
    assert max(map(len, short), default=0) <= letters + len(" [8]")


def test_long_paths_keep_what_tells_them_apart():
    folder = "/home/user/projects/elections/programmes/federal"
    short = shortened([f"{folder}/{name}/programme.pdf" for name in ("spd", "sozial")], 36)
    assert short == ["…spd/programme.pdf", "…sozial/programme.pdf"]


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.sets(st.integers(0, 9000), min_size=1, max_size=40), st.integers(1, 100), st.booleans())
def test_date_labels_have_room(offsets, squeeze, is_german):
    days = pl.Series([date(2001, 1, 1) + timedelta(own // squeeze) for own in offsets])
    axis = time_axis(translator("de" if is_german else "en"), days, "day", 180)
    names = json.loads(axis.style["labelExpr"].removesuffix("[datum.value]"))
    assert len(set(names.values())) == len(names) > 0
    for one, other in pairwise(names):
        room = axis.to_pixels(int(other)) - axis.to_pixels(int(one))
        assert room > 0.9 * LETTER * len(names[one])


def test_a_phone_gets_a_chart_of_its_own_width():
    table = groups(outlet=[f"Eine Zeitung mit langem Namen {n}" for n in range(4)])
    dated = table.insert_column(1, pl.Series("month", [date(2025, 1, 1)] * 4))
    for own, name in ((dated.drop("month"), "groups"), (dated, "trends")):
        assert float(drawn(own, name, "narrow", locale="de").get("width")) <= 360


def estimates(ids, **more):
    position = np.linspace(-1, 1, len(ids))
    ends = {"low": position - 0.1, "high": position + 0.1}
    return pl.DataFrame(
        {"id": ids, "position": position, "se": 0.05, **ends, "status": "ok"} | more
    )


@pytest.mark.parametrize("layout", ["{} {}", "texts/2021/{}_{}.pdf"])
def test_parties_over_time_differ_without_colour(layout):
    parties = ["SPD", "Die Linke", "CDU/CSU" if "/" not in layout else "CDU"]
    ids = [layout.format(party, year) for party in parties for year in (2013, 2017, 2021)]
    svg = drawn(estimates(ids), "timeline")
    assert set(parties) <= set(svg.itertext())
    assert {keys["id"] for keys, _ in marks(svg)} == set(ids)
    assert len({own.get("d") for _, own in marks(svg)}) == 3
    assert len(set(svg.xpath("//*[contains(@class, 'mark-line')]/*/@stroke-dasharray"))) == 3


def test_scores_by_party_and_year_are_drawn_over_time():
    table = groups(party=["SPD", "SPD", "AfD"], year=[2017, 2021, 2021], position=[-0.5, -0.4, 0.5])
    data = pl.read_csv(section(table, "timeline").chart.csv())
    assert data.select("Year", "AfD", "SPD").rows() == [(2017, None, -0.5), (2021, 0.5, -0.4)]


def test_yearly_means_of_articles_are_not_joined_across_an_empty_year():
    years = [date(year, 1, 1) for year in (2019, 2020, 2023, 2024)]
    for n, expected in ((20, [1, 1]), (1, [3])):
        svg = drawn(groups(outlet="A", year=years, n=n), "timeline")
        assert [own.count("L") for own in lines(svg)] == expected


def test_estimates_against_experts_give_fishers_interval():
    experts = [1, 3, 2, 5, 4, 7, 6, None]
    table = estimates(list("abcdefgh"), expert=experts)
    svg = drawn(table, "experts")
    # r is 25/28, and tanh(atanh(r) ± 1.96 / 2) runs from 0.43 to 0.98.
    assert "r = 0.89, 95% interval 0.43 to 0.98, 7 positions" in words(svg)
    assert "expert's position: h." in words(svg)


def test_labels_of_crowded_points_do_not_overlap():
    rng = np.random.default_rng(0)
    table = estimates([f"Party {n}" for n in range(30)], expert=rng.normal(size=30))
    labels = drawn(table, "experts").xpath("//*[starts-with(text(), 'Party') and not(@stroke)]")
    boxes = []
    for own in labels:
        x, y = map(float, re.findall(r"-?[\d.]+", own.get("transform")))
        shift = {"start": 0, "middle": 0.5, "end": 1}[own.get("text-anchor")]
        boxes.append((x - 42 * shift, y))
    assert len(boxes) == 30
    assert all(abs(a[0] - b[0]) > 42 or abs(a[1] - b[1]) > 11 for a, b in combinations(boxes, 2))


def test_an_uncertain_text_has_no_needle_and_the_percentages_are_explained():
    scores = hemicycle.score(LEFT)
    sure, unsure = (
        text_section(scores.with_columns(status=pl.lit(s))) for s in ("ok", "uncertain")
    )
    assert ("stroke-dasharray" in sure.chart.svg(), "left of centre" in sure.text) == (True, True)
    assert "stroke-dasharray" not in unsure.chart.svg()
    assert "cannot tell on which side" in unsure.text
    assert re.search(r"“\w+ \d+%” is the model's estimate of how likely", sure.text)
    assert (
        "nicht von Politik" in text_section(hemicycle.score("Der Kuchen ist gut."), None, "de").text
    )


def test_the_chart_of_agreement_has_every_party():
    scores = hemicycle.score(hemicycle.read(ROOT / "examples" / "commentaries.csv"))
    data = section(scores, "agreement").chart.data
    assert data["Name"].to_list() == ["Linke", "Grüne", "SPD", "FDP", "CDU/CSU", "AfD"]
    assert data["SPD"][3] == pytest.approx(scores.select(pl.corr("spd", "fdp")).item())


def test_the_data_opens_in_german_excel_and_runs_no_formula():
    table = groups(outlet=["=1+1", "Süd;West"], position=[-0.25, 0.5], margin=0.25)
    content = section(table, "groups", locale="de").chart.csv().decode()
    assert content.splitlines() == [
        "\ufeffName;Position;Intervall von;Intervall bis;Bereinigt;Texte",
        "'=1+1;-0,25;-0,5;0,0;-0,25;20",
        '"Süd;West";0,5;0,25;0,75;0,5;20',
    ]


def test_altair_charts_can_be_changed_and_combined(tmp_path):
    chart = charts.ranking(groups(outlet=["A", "B"]))
    (chart.properties(width=200, title="Mine") | chart).save(tmp_path / "both.svg")
    assert "Mine" in (tmp_path / "both.svg").read_text("utf-8")
