"""Tables of numbers as shaded grids. Each cell also has its number."""

import json
from collections.abc import Sequence
from dataclasses import replace

import polars as pl

from hemicycle.report.chart import NARROW, Chart, Spec
from hemicycle.report.plots.labels import (
    LETTER,
    key_columns,
    naming,
    row_keys,
    row_labels,
    shortened,
)
from hemicycle.report.plots.marks import Axis, keyed, layer, text, view
from hemicycle.report.plots.rankings import MAX_ROWS
from hemicycle.report.tables import distinct, party_names
from hemicycle.text.translator import Translator, sentences
from hemicycle.topics.scheme import DOMAINS

_Values = Sequence[Sequence[float | None]]


def agreement(t: Translator, pairs: pl.DataFrame, column: str) -> Chart:
    """`column` has each pair's correlation. A party without any keeps its row and column."""
    keys = pl.concat([pairs["party"], pairs["other"]]).unique(maintain_order=True).to_list()
    found = {frozenset(pair): value for *pair, value in pairs["party", "other", column].rows()}
    found |= {frozenset([key]): 1.0 for key in keys}
    values = [[found.get(frozenset((row, column))) for column in keys] for row in keys]
    names = [party_names().get(key, key) for key in keys]
    shades = {"scheme": "purpleorange", "domain": [-1.9, 1.9]}
    chart = _grid(t, t("texts.agreement"), names, names, values, "signed", shades)
    note = sentences(
        [t("chart.correlation"), t("chart.no_correlation") * pairs[column].has_nulls()]
    )
    return replace(chart, note=note)


def topic_shares(t: Translator, groups: pl.DataFrame) -> Chart:
    keys = key_columns(groups)
    every = groups.select(list(DOMAINS)).with_columns(
        label=row_labels(t, groups, keys), keys=row_keys(groups, keys), n=groups["n"]
    )
    is_shown = every["n"].rank("ordinal", descending=True) <= MAX_ROWS
    rows, names = every.filter(is_shown), [t(f"domains.{key}") for key in DOMAINS]
    chart = _grid(
        t,
        t("topics.shares"),
        rows["label"].to_list(),
        names,
        rows.select(list(DOMAINS)).rows(),
        "percent",
        {"scheme": "blues", "domain": [0, 1.1]},
        [[json.loads(own) | {"topic": key} for key in DOMAINS] for own in rows["keys"]],
    )
    smaller = naming(t, "chart.smaller", every.filter(~is_shown)["label"].to_list())
    return replace(
        chart,
        data=_table(t, every["label"].to_list(), names, every.select(list(DOMAINS)).rows(), 100),
        subtitle=t("count.units", n=rows["n"].sum()),
        note=sentences([t("chart.shares"), smaller]),
    )


def confusion(t: Translator, cells: pl.DataFrame) -> Chart:
    shares = cells.select("coded", "predicted", pl.col("n") / pl.col("n").sum().over("coded"))
    found = {(coded, predicted): share for coded, predicted, share in shares.rows()}
    coded = [key for key in DOMAINS if key in shares["coded"]]
    values = [[found.get((row, column), 0) for column in DOMAINS] for row in coded]
    rows, columns = ([t(f"domains.{key}") for key in own] for own in (coded, DOMAINS))
    shades = {"scheme": "blues", "domain": [0, 1.7]}
    chart = _grid(t, t("transfer.confusion"), rows, columns, values, "percent", shades)
    return replace(chart, subtitle=t("count.units", n=cells["n"].sum()), note=t("chart.confusion"))


def _grid(
    t: Translator,
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    values: _Values,
    number: str,
    shades: Spec,
    keys: Sequence[Sequence[dict[str, str]]] = (),
) -> Chart:
    """The shades end beyond the values, so that black numbers stay legible."""
    cells = []
    for row, own in enumerate(values):
        for column, value in enumerate(own):
            label = "–" if value is None else t.format_field(value, number)
            cells.append(
                {"x": column, "x2": column + 1, "y": row, "y2": row + 1, "value": value}
                | {"across": column + 0.5, "down": row + 0.5, "label": label}
                | {"description": f"{rows[row]}, {columns[column]}: {label}"}
                | {"keys": json.dumps(keys[row][column] if keys else {})}
            )

    def plot(width: int) -> Spec:
        is_narrow = width == NARROW
        names = shortened(rows, 13 if is_narrow else 28)
        gutter = 10 + LETTER * max(map(len, names), default=0)
        room = width - gutter - (16 if is_narrow else 80)
        x = Axis((0, len(columns)), min(room, 64 * len(columns)))
        y = Axis((len(rows), 0), 26 * max(len(rows), 1))
        box = {"x": x("x"), "x2": {"field": "x2"}, "y": y("y"), "y2": {"field": "y2"}}
        box["color"] = {"field": "value", "type": "quantitative", "scale": shades, "legend": None}
        known = [cell for cell in cells if cell["value"] is not None]
        shaded = layer("rect", known, box, stroke="white")
        side, top = (
            [{"label": name, "at": at + 0.5} for at, name in enumerate(own)]
            for own in (names, columns)
        )
        layers = [
            keyed(shaded) if keys else shaded,
            text(cells, {"x": x("across"), "y": y("down")}, fontSize=10 if is_narrow else 11),
            text(side, {"x": {"value": -6}, "y": y("at")}, align="right"),
            text(
                top,
                {"x": x("at"), "y": {"value": -8}},
                align="left",
                angle=270 if is_narrow else 315,
            ),
        ]
        return view(layers, x, y)

    return Chart(
        t, title, plot, _table(t, rows, columns, values, 100 if number == "percent" else 1)
    )


def _table(
    t: Translator, rows: Sequence[str], columns: Sequence[str], values: _Values, factor: int
) -> pl.DataFrame:
    """A `factor` of 100 gives percentages."""
    label, *names = distinct([t("columns.label"), *(n + " (%)" * (factor > 1) for n in columns)])
    numbers = pl.DataFrame(values, dict.fromkeys(names, pl.Float64), orient="row") * factor
    return numbers.insert_column(0, pl.Series(label, rows, pl.String))
