"""The paragraph on methods, and the short line on the model under each chart."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import polars as pl

from hemicycle.report.facts import PLACED, ScoringFacts
from hemicycle.scoring.loading import MULTILINGUAL, AnyModel
from hemicycle.scoring.model import Model
from hemicycle.text.translator import Translator, sentences

DRAWS = r"^(\w+_)?draw_\d+$"
"""No table of a page shows these columns."""


def scoring_methods(t: Translator, facts: ScoringFacts) -> str:
    """The sample, its dates, the exclusions and the model."""
    n, days, where = sum(facts.statuses.values()), facts.days, facts.where
    dated = {"first": days.min(), "last": days.max()}
    parts = [
        selection(t, list(map(str, where.conditions)), where.n_left_out) if where else "",
        t("methods.dated_sample", n=n, **dated) if days.count() else t("methods.sample", n=n),
        exclusions(t, facts.statuses),
        t("methods.threshold", value=facts.min_political) * (facts.min_political is not None),
        t("methods.quotes") * (facts.quotes == "exclude"),
    ]
    if n_uncertain := facts.statuses.get("uncertain"):
        parts.append(t("methods.uncertain", n=n_uncertain))
    if facts.model:
        parts.append(model_methods(t, facts.model))
    if facts.model and not isinstance(facts.model, Model) and facts.languages is not None:
        found = set(facts.languages.drop_nulls().unique())
        untested = found - set(facts.model.settings.validated)
        for key, codes in (("languages", found), ("untested", untested)):
            names = sorted(map(t.language_name, codes))
            parts.append(t(f"methods.{key}", names=names) * bool(names))
    return sentences(parts)


def selection(t: Translator, conditions: Sequence[str], n_left_out: int) -> str:
    return t("methods.selected", conditions=list(conditions), n=n_left_out) * bool(conditions)


def year_span(t: Translator, years: Sequence[object]) -> str:
    if not (names := sorted(map(str, years))):
        return ""
    key = "methods.year" if names[0] == names[-1] else "methods.years"
    return t(key, first=names[0], last=names[-1])


def draw_methods(t: Translator, table: pl.DataFrame) -> str:
    n = table.select(r"^draw_\d+$").width
    return t("methods.draws", n=n) * bool(n)


def exclusions(t: Translator, statuses: Mapping[str, int]) -> str:
    """How many have a position, and why the others have none."""
    names = t.names("statuses")
    reasons = [
        t("methods.reason", n=n, status=names.get(status, status))
        for status, n in sorted(statuses.items(), key=lambda pair: (-pair[1], str(pair[0])))
        if status not in PLACED and n
    ]
    placed = t("methods.placed", n=sum(statuses.get(status, 0) for status in PLACED))
    return sentences([placed, t("methods.excluded", reasons=reasons) * bool(reasons)])


def model_methods(t: Translator, model: AnyModel) -> str:
    until = model.settings.trained_until
    trained = t("methods.trained", day=until) * bool(until)
    if not isinstance(model, Model):
        sources = t("methods.multilingual_sources") * (model.source == MULTILINGUAL)
        return sentences([t("methods.multilingual", name=model_name(t, model)), sources, trained])
    names = {party.key: party.name for party in model.system.parties}
    angles = [f"{names[key]} {t.format_field(a, 'signed')}" for key, a in model.angles.items()]
    return sentences([t("methods.parties", name=model_name(t, model), angles=angles), trained])


def group_methods(t: Translator, facts: ScoringFacts | None) -> str:
    """What an interval of a group's mean holds."""
    model = facts and facts.model
    margin = t("methods.margin", value=model.margin) if isinstance(model, Model) else ""
    return sentences([t("methods.groups"), margin])


def scoring_basis(t: Translator, facts: ScoringFacts | None) -> str:
    if facts is None:
        return ""
    first, last = facts.days.min(), facts.days.max()
    return sentences(
        [
            t("page.placed", placed=facts.n_placed, n=sum(facts.statuses.values())),
            t("page.days", first=first, last=last) if first else "",
            t("page.model", name=model_name(t, facts.model)) if facts.model else "",
        ]
    )


def model_name(t: Translator, model: AnyModel) -> str:
    return Path(model.source).name or t("methods.own_model")
