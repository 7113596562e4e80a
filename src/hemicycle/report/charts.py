"""Altair charts of hemicycle's tables. They show in a notebook, and `save` writes them."""

from collections.abc import Sequence
from typing import Any

from hemicycle.errors import HemicycleError
from hemicycle.io.frames import Frame, as_table
from hemicycle.records import refuse_unknown
from hemicycle.report.groups import chart_title
from hemicycle.report.plots import grids, rankings, scatter, series, texts
from hemicycle.report.plots.estimates import estimates
from hemicycle.report.plots.words import telling, weights
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.frames import ScoredTable, angles_behind
from hemicycle.scoring.loading import DEFAULT_MODEL, open_model
from hemicycle.scoring.model import Model
from hemicycle.scoring.summary import summary_dimensions
from hemicycle.text.translator import Locale, translator

AltairChart = Any
"""Altair has no one type for layered and faceted charts."""

__all__ = [
    "agreement",
    "confusion",
    "half_circle",
    "landscape",
    "plane",
    "profile",
    "ranking",
    "topic_shares",
    "trends",
    "word_weights",
]


def half_circle(scores: Frame, model: Model | None = None, *, locale: Locale = "en") -> AltairChart:
    """Draw each party's arrow as long as its score, and the mean position as a needle.

    Args:
        scores: The result of `score`.
        model: The model that made it, unless that is the default one.
        locale: As in `make_report`.

    Returns:
        An Altair chart.

    Examples:
        >>> charts.half_circle(hemicycle.score("Die Steuern müssen sinken.")).save("text.svg")
    """
    scores, model = as_table(scores), open_model(model or DEFAULT_MODEL)
    if not ScoredTable(scores).parties:
        raise HemicycleError("These scores have no parties to draw. `charts.profile` shows them.")
    model = model.with_angles(angles_behind(scores, model))
    return texts.half_circle(translator(locale), scores, model).altair()


def profile(scores: Frame, *, locale: Locale = "en") -> AltairChart:
    """Draw the texts' mean on each dimension, between its two poles.

    Args:
        scores: The result of `score` with `dimensions`.
        locale: As in `make_report`.

    Returns:
        An Altair chart.

    Examples:
        >>> charts.profile(hemicycle.score(articles, dimensions="all")).save("profile.svg")
    """
    scored = ScoredTable(as_table(scores))
    table = scored.table.with_columns(scored.scores)
    return texts.profile(translator(locale), table, scored.dimensions).altair()


def ranking(
    table: Frame,
    columns: Sequence[str] = ("position", "low", "high"),
    title: str = "Position",
    span: tuple[float, float] | None = None,
    *,
    locale: Locale = "en",
) -> AltairChart:
    """Draw a point and its interval for each row, named by the first columns.

    For the result of `summarise`, a diamond marks the adjusted position.

    Args:
        table: The result of `summarise` or `scale`, or any table with such columns.
        columns: The columns of the value and of the two ends of its interval.
        title, span: The title and the two ends of the axis.
        locale: As in `make_report`.

    Returns:
        An Altair chart.

    Examples:
        >>> charts.ranking(hemicycle.summarise(articles, by="outlet")).save("outlets.svg")
    """
    t, table = translator(locale), as_table(table)
    is_usual = (tuple(columns), title, span) == ((POSITION, "low", "high"), "Position", None)
    if is_usual and "n_scored" in table.columns:
        return rankings.group_ranking(t, table, POSITION, chart_title(t, table, POSITION)).altair()
    rows = estimates(t, table, columns)
    return rankings.ranking(t, rows, title, title, t("legend.estimate"), span).altair()


def plane(
    groups: Frame, x: str = "economic", y: str = "cultural", *, locale: Locale = "en"
) -> AltairChart:
    """Draw the largest groups on two dimensions at once, with their intervals on both.

    Args:
        groups: The result of `summarise` with `dimensions`.
        x, y: The dimensions of the two axes.
        locale: As in `make_report`.

    Returns:
        An Altair chart.

    Examples:
        >>> outlets = hemicycle.summarise(articles, by="outlet", dimensions="all")
        >>> charts.plane(outlets, "economic", "immigration").save("plane.svg")
    """
    return scatter.plane(translator(locale), as_table(groups), x, y).altair()


def trends(
    groups: Frame, dimension: str = POSITION, *, window: int = 1, locale: Locale = "en"
) -> AltairChart:
    """Draw a panel over time for each source. A triangle marks a flagged period.

    Args:
        groups: The result of `summarise` with `every`.
        dimension: The one to draw.
        window: The one that `summarise` was given.
        locale: As in `make_report`.

    Returns:
        An Altair chart.

    Examples:
        >>> charts.trends(hemicycle.summarise(articles, "outlet", every="week")).save("weeks.svg")
    """
    t, groups = translator(locale), as_table(groups)
    refuse_unknown([dimension], summary_dimensions(groups), "The groups have no dimension")
    return series.trends(t, groups, dimension, chart_title(t, groups, dimension), window).altair()


def word_weights(words: Frame, *, locale: Locale = "en") -> AltairChart:
    """Draw the words that tell most, by weight and frequency, without function words.

    Args:
        words: The `words` of a fitted scale.
        locale: As in `make_report`.

    Returns:
        An Altair chart.

    Examples:
        >>> charts.word_weights(hemicycle.fit_scale("ca", articles).words).save("words.svg")
    """
    return weights(translator(locale), telling(as_table(words))).altair()


def topic_shares(groups: Frame, *, locale: Locale = "en") -> AltairChart:
    """Draw each group's shares of the domains.

    Args:
        groups: The result of `code_topics` with `by`.
        locale: As in `make_report`.

    Returns:
        An Altair chart.

    Examples:
        >>> charts.topic_shares(hemicycle.code_topics(articles, by="outlet")).save("topics.svg")
    """
    return grids.topic_shares(translator(locale), as_table(groups)).altair()


def agreement(phi: Frame, *, locale: Locale = "en") -> AltairChart:
    """Draw how often each two parties agree.

    Args:
        phi: The result of `datasets.bundestag` or `datasets.wahlomat` with `agreement`.
        locale: As in `make_report`.

    Returns:
        An Altair chart.

    Examples:
        >>> phi = hemicycle.datasets.bundestag("protocols", agreement=True)
        >>> charts.agreement(phi).save("agreement.svg")
    """
    return grids.agreement(translator(locale), as_table(phi), "phi").altair()


def confusion(cells: Frame, *, locale: Locale = "en") -> AltairChart:
    """Draw where a topic model puts each of the coders' domains. Each row sums to 100%.

    Args:
        cells: One test's rows on domains, from the `confusion` of `evaluate`.
        locale: As in `make_report`.

    Returns:
        An Altair chart.

    Examples:
        >>> cells = {"coded": "economy", "predicted": ["economy", "welfare"], "n": [9, 1]}
        >>> charts.confusion(pl.DataFrame(cells)).save("confusion.svg")
    """
    return grids.confusion(translator(locale), as_table(cells)).altair()


def landscape(places: Frame, *, locale: Locale = "en") -> AltairChart:
    """Draw where the parties stand under each value of a parameter.

    Args:
        places: One method, corpus and parameter from the `landscapes` of `sensitivity`.
        locale: As in `make_report`.

    Returns:
        An Altair chart.

    Examples:
        >>> row = {"party": "SPD", "value": "stems", "score": -0.5, "lowest": -1, "highest": 0}
        >>> charts.landscape(pl.DataFrame(row)).save("landscape.svg")
    """
    t = translator(locale)
    return rankings.landscape(t, as_table(places), t("scale.positions")).altair()
