"""The words behind a scale."""

from dataclasses import replace

import numpy as np
import polars as pl

from hemicycle.report.chart import NARROW, Chart, Spec
from hemicycle.report.plots.labels import row_keys
from hemicycle.report.plots.marks import FAINT, INK, Axis, Row, layer, padded, view
from hemicycle.report.plots.rankings import bars
from hemicycle.report.plots.scatter import labelled
from hemicycle.report.tables import translated
from hemicycle.text.language import main_language
from hemicycle.text.stop_words import is_stop_word, stop_word_languages
from hemicycle.text.translator import Translator

_A_SIDE, _COMMONEST, _BACKGROUND_WORDS = 15, 200, 1200


def telling(words: pl.DataFrame, language: str | None = None) -> pl.DataFrame:
    """The words that are both far from the average word and frequent, from each side in turn.

    Function words would win by their frequency alone, so they are left out, and no count weighs
    more than that of an ordinary frequent word.
    """
    words = words.filter(pl.col("count") > 0, pl.col("weight").is_finite())
    if words.is_empty():
        return words
    commonest = words.top_k(_COMMONEST, by=["count", "term"]).sort("term")
    language = language or main_language(commonest["term"].str.join(" "))
    centre = np.average(words["weight"], weights=words["count"])
    if language in stop_word_languages():
        parts = words.select(part=pl.col("term").str.split("_"), term="term").explode("part")
        words = words.join(parts.filter(~is_stop_word(parts["part"], language)), "term", "semi")
    pull = (pl.col("weight") - centre) * pl.col("count").clip(
        None, pl.lit(commonest["count"]).min()
    ).sqrt()
    place = pull.abs().rank("ordinal", descending=True).over(pull > 0)
    return words.sort("term").filter(place <= _A_SIDE).sort(place, "weight")


def weights(t: Translator, shown: pl.DataFrame) -> Chart:
    chart = bars(
        t, shown.select("term", "weight"), "weight", t("scale.telling"), t("scale.weight_axis")
    )
    return replace(chart, subtitle=t("count.words", n=len(shown)), note=t("chart.telling"))


def word_map(t: Translator, words: pl.DataFrame, shown: pl.DataFrame) -> Chart:
    """The words that are `shown` have labels. A sample of the others shows the whole shape."""
    words = words.filter(pl.col("count") > 0, pl.col("weight").is_finite())
    # Evenly by the logarithm of the rank, so that the few frequent words are all there.
    ranks = np.unique(np.geomspace(1, max(len(words), 1), 2 * _BACKGROUND_WORDS).astype(int)) - 1
    drawn = words.sort("count", "term", descending=True)[ranks[: len(words)]]
    place = {"x": pl.col("weight"), "y": pl.col("count").log10()}
    cloud = drawn.select(**place).to_dicts()
    named = shown.select("count", label="term", keys=row_keys(shown, ["term"]), **place)
    marks: list[Row] = [
        row | {"description": t("mark.word", **row), "colour": INK} for row in named.to_dicts()
    ]
    spans = [padded(row[name] for row in (*cloud, *marks)) for name in "xy"]

    def plot(width: int) -> Spec:
        counts = [step * 10**power for power in range(10) for step in (1, 3)]
        ticks = {"values": np.log10(counts).tolist(), "tickCount": len(counts)}
        ticks["labelExpr"] = "format(pow(10, datum.value), ',.0f')"
        x = Axis(spans[0], width - 84, t("scale.weight_axis"))
        y = Axis(spans[1], 420, t("scale.count_axis"), ticks)
        others = layer("circle", cloud, {"x": x("x"), "y": y("y")}, color=FAINT, size=12)
        first = marks[: 16 if width == NARROW else None]
        return view([others, *labelled(first, x, y, width, 35)], x, y)

    data = pl.concat([shown, drawn]).unique("term", maintain_order=True)
    return Chart(
        t,
        t("scale.word_map"),
        plot,
        translated(data.select("term", "weight", "count"), t),
        t("count.words", n=len(words)),
        [t("legend.telling"), t("legend.other_words")],
        t("chart.word_sample", n=len(drawn)) * (len(drawn) < len(words)),
    )
