"""Altair charts of hemicycle's tables. They show in a notebook, and `save` writes SVG or PNG.

The user's values go into fields with fixed names, never into a field's name or an expression.
"""

from hemicycle.report.charts.grids import agreement, confusion, topic_shares
from hemicycle.report.charts.groups import (
    MAX_PANELS as MAX_PANELS,
    MAX_POINTS as MAX_POINTS,
    plane,
    trends,
)
from hemicycle.report.charts.rankings import (
    bars as bars,
    calibration as calibration,
    landscape,
    ranking,
    word_weights,
)
from hemicycle.report.charts.style import MAX_ROWS as MAX_ROWS, Chart as Chart
from hemicycle.report.charts.texts import half_circle, histogram as histogram, profile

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
