"""Do two groups differ, or do they only write about different things at different times?"""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.columns import OUTLET, PARTY, free_name, quoted
from hemicycle.scoring.covariates import covariates, periods_of
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.grouping import (
    UNIT,
    GroupedTexts,
    Grouping,
    model_error,
    numbered,
    without_copies,
)
from hemicycle.scoring.scorer import DECIMALS
from hemicycle.scoring.verdicts import REFERENCE, Finding, verdict
from hemicycle.stats.adjustment import FixedEffects, overlap
from hemicycle.stats.intervals import clustered_margins
from hemicycle.text.translator import Locale

ADJUSTMENTS = ("topic", "period")
MAX_GROUPS = 2000
MIN_TEXTS_A_TOPIC = 5
MIN_OVERLAP = 0.2
"""With less in common, the adjusted difference would speak for few of the texts."""

_NUMBERS = ("raw_difference", "difference", "low", "high", "sampling_low", "sampling_high")
_SCHEMA = {
    "n": pl.Int64,
    **dict.fromkeys((*_NUMBERS, "topic_overlap"), pl.Float64),
    **dict.fromkeys(("reference", "status", "sentence"), pl.String),
}
_TOPIC_SCHEMA = {
    "topic": pl.String,
    **dict.fromkeys(("n", "n_reference"), pl.Int64),
    **dict.fromkeys(_NUMBERS[1:], pl.Float64),
}


def compare_groups(
    texts: GroupedTexts,
    grouping: Grouping,
    reference: object,
    adjust: Collection[str],
    *,
    per_topic: bool = False,
    locale: Locale = "en",
) -> pl.DataFrame:
    """The last key's groups, or the periods, are compared within each value of the other keys.

    Each dimension has its own rows, and all have the same reference.
    """
    every = grouping.every
    rows, keys, names = texts.on(POSITION).by_period(every)
    if texts.is_by_topic:
        adjust = [name for name in adjust if name != "topic"]
    topics = rows["topic"].filter(rows[POSITION].is_not_null())
    if (per_topic or "topic" in adjust) and len(topics) and not topics.count():
        raise HemicycleError(
            "Topics are found only in German texts, or by the multilingual model. Name a column "
            "of topics with `topic_column=`, or do without them: `adjust='period'`."
        )
    groups = rows.select(keys).unique().sort(keys, nulls_last=True)
    if len(groups) > MAX_GROUPS:
        raise HemicycleError(f"There are {len(groups):,} groups. The limit is {MAX_GROUPS:,}.")
    groups = groups.with_columns(
        label=_labels(groups[keys[-1]], every),
        within=pl.concat_str(
            *map(pl.col, keys[:-1]), pl.lit(None), separator=", ", ignore_nulls=True
        ),
    ).with_row_index("group")
    own = _by_group(rows, groups, keys)
    starts = pl.Series([part["day"].min() for part in own], dtype=pl.Date)
    groups = groups.with_columns(n=pl.Series(map(len, own)), start=starts)
    is_timeline = bool(every) or _are_periods(groups[keys[-1]], own, names[-1])
    # The model errs on each voice in its own way. On one source at two times, that cancels out.
    is_voice = UNIT.candidates(names[-1:]) or not (is_timeline or "source" in texts.columns)
    families = [
        (siblings, _reference(siblings, reference, is_timeline, groups["label"], names[-1]))
        for siblings in groups.partition_by("within")
    ]

    found = []
    for dimension in texts.dimensions:
        if dimension != POSITION:
            own = _by_group(texts.on(dimension).by_period(every)[0], groups, keys)
        voiced = [part.with_columns(source="group") for part in own] if is_voice else own
        for row, base, pair in _pairs(families, voiced):
            row["dimension"] = dimension
            is_base = row["group"] == base["group"]
            if per_topic:
                found += [row | topic for topic in pair.by_topic() if not is_base]
                continue
            finding = REFERENCE if is_base else pair.finding(adjust, is_timeline)
            sentence = verdict(
                finding, row["label"], base["label"], row["within"], is_timeline, dimension, locale
            )
            found.append(row | vars(finding) | {"reference": base["label"], "sentence": sentence})
    schema: dict[str, Any] = {"dimension": pl.String} if len(texts.dimensions) > 1 else {}
    schema |= _TOPIC_SCHEMA if per_topic else _SCHEMA
    table = pl.DataFrame(found, {key: groups.schema[key] for key in keys} | schema)
    table = table.with_columns(pl.col(n).round(DECIMALS) for n in schema if schema[n] == pl.Float64)
    return table.rename({k: free_name(n, list(schema)) for k, n in zip(keys, names, strict=True)})


def _by_group(rows: pl.DataFrame, groups: pl.DataFrame, keys: list[str]) -> list[pl.DataFrame]:
    """Each group's stories."""
    stories = without_copies(rows, keys)
    numbers = stories.select(keys).join(
        groups.select(*keys, "group"), keys, "left", nulls_equal=True, maintain_order="left"
    )
    # Joining the whole table would copy it once more.
    stories = stories.drop(keys).with_columns(numbers["group"])
    parts = stories.partition_by("group", as_dict=True)
    return [parts.get((at,), stories.clear()) for at in groups["group"]]


def _pairs(
    families: list[tuple[pl.DataFrame, dict[str, Any]]], own: list[pl.DataFrame]
) -> Iterator[tuple[dict[str, Any], dict[str, Any], "Pair"]]:
    """Each group's row, its reference's, and their texts. The reference comes last."""
    for siblings, base in families:
        first = own[0].clear() if base["group"] is None else own[base["group"]]
        reference_last = siblings.sort(pl.col("group").eq_missing(base["group"]), "group")
        for row in reference_last.iter_rows(named=True):
            texts = own[row["group"]]
            yield row | {"n": len(texts)}, base, Pair(first, texts)


class Pair:
    """The texts of the reference and of one other group."""

    def __init__(self, reference: pl.DataFrame, other: pl.DataFrame) -> None:
        self._rows = pl.concat(
            [reference.with_columns(other=False), other.with_columns(other=True)]
        )

    def finding(self, adjust: Collection[str], is_timeline: bool) -> Finding:
        rows = self._rows.with_columns(period=periods_of(self._rows["day"]))
        is_other = rows["other"].to_numpy()
        if is_other.all() or not is_other.any():
            return Finding("no_texts")
        raw = self._difference(rows, [])["difference"]
        shared = overlap(is_other, numbered(rows, "topic"))
        known: dict[str, Any] = {"raw_difference": raw}
        if rows["topic"].count():
            known["topic_overlap"] = shared
        if "topic" in adjust and shared < MIN_OVERLAP:
            return Finding("few_shared_topics", **known)
        factors = ["topic"] * ("topic" in adjust)
        is_dated = "period" in adjust and not is_timeline and rows["period"].n_unique() > 1
        if is_dated and overlap(is_other, numbered(rows, *factors, "period")) >= MIN_OVERLAP:
            factors.append("period")
        return Finding(
            "ok",
            **known | self._difference(rows, factors),
            adjusted_for=tuple(factors),
            is_of_other_times=is_dated and "period" not in factors,
            topic_signs=self._topic_signs(),
        )

    def _topic_signs(self) -> tuple[float, ...]:
        ours, theirs = (
            pl.col("position").filter(pl.col("other") == side) for side in (True, False)
        )
        topics = self._rows.group_by("topic").agg(
            sign=(ours.mean() - theirs.mean()).sign(), n=pl.min_horizontal(ours.len(), theirs.len())
        )
        return tuple(topics.filter(pl.col("n") >= MIN_TEXTS_A_TOPIC)["sign"])

    def by_topic(self) -> Iterator[dict[str, Any]]:
        for rows in self._rows.sort(-pl.len().over("topic").cast(pl.Int64), "topic").partition_by(
            "topic"
        ):
            n = int(rows["other"].sum())
            counts = {"topic": rows["topic"][0], "n": n, "n_reference": len(rows) - n}
            yield counts | (self._difference(rows, []) if 0 < n < len(rows) else {})

    def _difference(self, rows: pl.DataFrame, factors: list[str]) -> dict[str, Any]:
        values, group = rows["position"].to_numpy(), numbered(rows, "other")
        weights, residuals = FixedEffects(group, covariates(rows, factors, 2), values).difference()
        terms = rows.select(
            "cluster", "source", estimate=0, group=group, weight=weights, residual=residuals
        )
        margin = clustered_margins(terms)[0]
        total = np.hypot(margin, _model_error(rows.with_columns(weight=weights)))
        difference = float(weights @ values)
        ends = np.clip(difference + np.array([-total, total, -margin, margin]), -2, 2)
        return dict(zip(_NUMBERS[1:], [difference, *ends.tolist()], strict=True))


def _model_error(rows: pl.DataFrame) -> float:
    """It cancels out within one source, but only as far as its texts are in the same language."""
    rows = rows.with_columns(pl.col(" short").mean())

    def summed_over(*voice: str) -> float:
        voices = rows.group_by(voice).agg(pl.col("weight").sum(), pl.mean(" margin", " short"))
        return float(np.linalg.norm(voices.select(pl.col("weight") * model_error())))

    return max(summed_over("source"), summed_over("source", " language"))


def _labels(values: pl.Series, every: str | None) -> pl.Series:
    layout = {"year": "%Y", "month": "%Y-%m"}.get(str(every))
    return (values.dt.strftime(layout) if layout else values.cast(pl.String)).fill_null("(none)")


def _are_periods(values: pl.Series, groups: list[pl.DataFrame], name: str) -> bool:
    """Years or dates, or groups that follow one another in time and are no outlets or parties."""
    if values.cast(pl.String).str.contains(r"^(19|20)\d\d($|[-/ ]?[QHW]\d|-\d\d)").all():
        return True
    if any(role.candidates([name]) for role in (OUTLET, PARTY, UNIT)):
        return False
    days = [own["day"].drop_nulls().to_physical().to_numpy() for own in groups]
    spans = np.array(sorted((own.min(), own.max()) for own in days if len(own))).ravel()
    return len(spans) > 2 and bool((spans[2::2] > spans[1:-1:2]).all())


def _reference(
    groups: pl.DataFrame, chosen: object, is_timeline: bool, labels: pl.Series, name: str
) -> dict[str, Any]:
    """By default the first period, or else the group with the most texts."""
    if labels.n_unique() < 2:
        raise HemicycleError(f"A comparison needs two groups, but {name!r} has fewer.")
    if chosen is None:
        order = [pl.col("n") == 0, "start"] if is_timeline else [-pl.col("n")]
        return groups.sort(*order, "group", nulls_last=True).row(0, named=True)
    wanted = str(chosen).strip().casefold()
    if wanted not in [label.casefold() for label in labels]:
        raise HemicycleError(
            f"`reference=` is {str(chosen)!r}, but {name!r} has "
            f"{quoted(labels.unique(maintain_order=True).head(40).to_list())}."
        )
    rows = (row for row in groups.iter_rows(named=True) if row["label"].casefold() == wanted)
    return next(rows, {"group": None, "label": str(chosen)})
