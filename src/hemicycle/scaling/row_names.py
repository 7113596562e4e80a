"""Documents that have only a number keep the columns that say whose they are."""

from dataclasses import replace

from hemicycle.scaling.corpus import Corpus
from hemicycle.scaling.factors import factor_columns
from hemicycle.scaling.result import Scale


def with_row_names(scale: Scale, corpus: Corpus) -> Scale:
    """The ids stay numbers, as anchors and references may name them."""
    positions, rows = scale.positions, corpus.rows()
    if corpus.columns.by or not positions["id"].str.contains(r"^\d+$").all():
        return scale
    named = factor_columns(rows, corpus.columns)
    kept = [named[role] for role in ("party", "period") if role in named]
    if "party" not in named or len(rows) != len(positions):
        return scale
    columns = [rows[name] for name in kept if name not in positions.columns]
    return replace(scale, tables=scale.tables | {"positions": positions.hstack(columns)})
