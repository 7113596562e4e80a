"""The reports of `topics`, `evaluate` and `sensitivity`."""

from collections.abc import Mapping

import polars as pl

from hemicycle.evaluation.transfer import TransferResults
from hemicycle.report import charts
from hemicycle.report.page import Report, Section
from hemicycle.report.positions import method_of
from hemicycle.scoring.model import Model
from hemicycle.sweeps.sensitivity.analysis import Sensitivity

_TEST = ["model", "test", "language", "tested_on"]


def predictions_report(
    groups: pl.DataFrame, model: object, n_units: int, *, is_corrected: bool
) -> Report:
    name = model or "the built-in multilingual model, with their neighbours as context"
    correction = (
        "It was rescaled to the coders' spread on held-out programmes, whose errors give the "
        "intervals."
        if is_corrected
        else "It is not corrected, and its intervals rest on an assumed error."
    )
    return topics_report(groups, f" by {name}", correction, n_units)


def topics_report(
    groups: pl.DataFrame, model: str = "", correction: str = "", n_units: int | None = None
) -> Report:
    text = f"{groups['n'].sum():,}{f' of {n_units:,}' if n_units else ''} units were coded."
    sections = [Section("Topic shares", text, charts.topic_shares(groups), groups)]
    if groups["rile"].count():
        title = "RILE, from left (-100) to right (+100)"
        chart = charts.ranking(groups, ("rile", "rile_low", "rile_high"), title)
        text = "Each 95% interval is to hold what human coders would find."
        sections.append(Section("RILE", text, chart))
    methods = (
        f"Sentences were coded into the Manifesto Project's scheme{model}. Shares are means of "
        "the probabilities. RILE is the percentage in the 13 right codes less that in the 13 left "
        f"ones. {correction}"
    )
    return Report("Manifesto topics", sections, methods)


def units_report(units: pl.DataFrame) -> Report:
    counts = units["topic"].drop_nulls().value_counts(sort=True, name="n")
    chart = charts.bars(counts, "n", "Units")
    text = f"{counts['n'].sum():,} of {len(units):,} units were coded."
    methods = "Each unit counts for its likeliest domain in the Manifesto Project's scheme."
    return Report("Manifesto topics", [Section("Likeliest topics", text, chart, counts)], methods)


def transfer_report(found: TransferResults) -> Report:
    sections = [Section("Accuracy and macro-F1", table=found.summary)]
    for key, cells in found.confusion.filter(level="domain").group_by(_TEST, maintain_order=True):
        classes = found.classes.filter(level="domain", **dict(zip(_TEST, key, strict=True))).drop(
            *_TEST, "level"
        )
        sections.append(
            Section(
                ", ".join(key[1:]),
                f"Where {key[0]} puts each of the coders' domains.",
                charts.confusion(cells),
                classes,
            )
        )
    methods = (
        "The tests follow Aßenmacher, Sauter and Heumann (2023). Unless a model was "
        "given, it was trained afresh "
        "for each, without any sentence that is tested. Macro-F1 is over the classes "
        "that were coded or predicted."
    )
    return Report("How the topic coding transfers", sections, methods)


def evaluation_report(table: pl.DataFrame, models: Mapping[str, Model]) -> Report:
    names = [name for name in table.columns[2:] if name != "n" and not name.startswith("n_")]
    values = table.unpivot(names, index=["test", "measure"], variable_name="model", value_name=" ")
    rows = values.select("test", "measure", *["model"] * (len(names) > 1), n=0, value=" ")
    chart = charts.bars(rows, "value", "Value")
    methods = " ".join(f"{name}: {method_of(model)}" for name, model in models.items())
    text = "Texts that a model is known to have seen are left out."
    return Report(
        "Evaluation",
        [Section("Results", text, table=table), Section("At a glance", chart=chart)],
        methods,
    )


def sensitivity_report(found: Sensitivity) -> Report:
    summary = found.summary
    sections = [
        Section(
            "Variance between profiles",
            "With 95% intervals. The ICC sees only shifts of all parties together.",
            charts.ranking(summary, ("icc", "icc_low", "icc_high"), "ICC", (0, 1)),
            summary,
        ),
        Section(
            "The parties' order",
            "At 1, all profiles put the parties in the same order. Flipped runs lower it.",
            charts.bars(summary, "rank_stability", "Mean rank correlation", (-1, 1)),
        ),
    ]
    if summary["validity"].count():
        chart = charts.ranking(
            summary,
            ("validity", "validity_low", "validity_high"),
            "Correlation with the experts",
            (-1, 1),
        )
        sections.append(
            Section(
                "Validity",
                "The mean, and the range from the worst profile to the best.",
                chart,
                found.validity,
            )
        )
    for method, main, fit in (
        summary.drop_nulls("main_parameter")
        .select("method", "main_parameter", "adjusted_r2")
        .iter_rows()
    ):
        shares = found.shares.filter(method=method).drop("method")
        text = (
            f"The parameters explain {max(fit or 0, 0):.0%} of what the context leaves. The "
            "shares divide only that."
        )
        sections.append(
            Section(
                f"{method}: SHAP shares",
                text,
                charts.ranking(shares, ("share", "low", "high"), "Share", (0, 1)),
                shares,
            )
        )
        places = found.landscapes.filter(method=method, parameter=main.split(" + ")[0])
        corpus = places["corpus"].mode().min()
        text = f"On {corpus!s}. Lines span the profiles, and are no confidence intervals."
        sections.append(
            Section(
                f"{method}: parties by {main}", text, charts.landscape(places.filter(corpus=corpus))
            )
        )
    methods = (
        "Following Parschan (2026), each run was reduced to party means, which were "
        "standardised for each method by median and "
        "interquartile range. The ICC is the share of variance between profiles of "
        "choices, by REML with the context as fixed "
        "effects and a bootstrap over profiles. SHAP shares are those of a linear model "
        "of the parameters."
    )
    return Report("Sensitivity to the researcher's choices", sections, methods)
