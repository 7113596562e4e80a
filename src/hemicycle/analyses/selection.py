"""The texts behind a mark of a chart, or a row of a table."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import polars as pl

from hemicycle.analyses.scores import ROW, StoredScores
from hemicycle.analyses.views import View, ViewSource
from hemicycle.errors import HemicycleError
from hemicycle.io.columns import ColumnSpec
from hemicycle.io.names import name_keys
from hemicycle.scaling.result import Scale
from hemicycle.scoring.dimensions import POSITION
from hemicycle.text.documents import as_ids
from hemicycle.topics.scheme import DOMAINS

Keys = Mapping[str, str | tuple[float, float] | None]
"""As in a mark's `data-keys`."""
Order = Literal["ascending", "descending", "file", "topic"]


@dataclass(frozen=True)
class Selection:
    rows: pl.Series
    """Whether each text belongs to it."""
    topic: str | None = None
    term: str | None = None
    """The pattern of a word that the texts have."""


def selected(source: ViewSource, view: View, keys: Keys) -> Selection:
    own, stored = source.settings, source.stored
    if own.kind == "scale":
        return _on_scale(source, keys)
    rows, values = stored.every_row(), [keys.get(name) for name in view.keys]
    if any(isinstance(value, tuple) for value in values):
        raise HemicycleError("The value of 'keys' is not allowed.")
    if by := own.topics_by if own.kind == "topics" else own.by:
        rows &= _in_groups(stored, by, values[:1]) if stored.has_column(by) else rows
    if own.period:
        periods = stored.grouped(source.grouping).by_period(own.period)[0]["period"]
        rows &= periods.cast(pl.String).eq_missing(values[-1])
    if own.kind == "topics" and (topic := keys.get("topic")) in DOMAINS:
        return Selection(rows, topic=str(topic))
    return Selection(rows)


def ordered(source: ViewSource, selection: Selection, order: Order) -> pl.DataFrame:
    """Each text's `row`, its `value` on the view's dimension, and its `share` of any topic."""
    scores = source.stored.scores()
    table = scores.select(value=source.settings.dimensions[0], share=pl.lit(None, pl.Float64))
    if selection.topic:
        shares = pl.read_parquet(source.folder.topics(ROW), glob=False).sort(ROW)
        table = table.with_columns(table["share"].scatter(shares[ROW], shares[selection.topic]))
    table = table.with_row_index("row").filter(selection.rows)
    by = {"file": "row", "topic": "share"}.get(order, "value")
    is_descending = order in ("descending", "topic")
    return table.sort(by, descending=is_descending, nulls_last=True, maintain_order=True)


def _in_groups(stored: StoredScores, by: str, names: Sequence[object]) -> pl.Series:
    """In any spelling. A scale writes a spreadsheet's 2021.0 as 2021, and the means do not."""
    column = group_column(stored, by)
    wanted = name_keys(pl.Series(names, dtype=pl.String)).implode()
    plain, as_id = (name_keys(own) for own in (column.cast(pl.String), as_ids(column)))
    return plain.is_in(wanted, nulls_equal=True) | as_id.is_in(wanted, nulls_equal=True)


def group_column(stored: StoredScores, by: str) -> pl.Series:
    spec, details = ColumnSpec((by,)), stored.details()
    if stored.outcome.has_files:
        return spec.gather(details, by)
    return spec.gather(details.select(pl.selectors.by_name(spec.find(details.columns, by))), by)


def _on_scale(source: ViewSource, keys: Keys) -> Selection:
    stored = source.stored
    if isinstance(term := keys.get("term"), str):
        pattern = r"(?i)\b" + r"\W+".join(re.findall(r"[^\W_]+", term)) + r"\b"
        return Selection(stored.containing(pattern), term=pattern)
    positions = Scale.load(source.folder.scale(source.settings)).positions
    if isinstance(band := keys.get(POSITION), tuple):
        is_last = band[1] >= positions.select(pl.max(POSITION)).item()
        is_chosen = positions[POSITION].is_between(*band, "both" if is_last else "left")
    else:
        is_chosen = positions["id"].eq_missing(keys.get("id"))
    is_chosen = is_chosen.fill_null(False)
    if by := source.settings.by:
        return Selection(_in_groups(stored, by, positions["id"].filter(is_chosen).to_list()))
    return Selection(is_chosen)  # There is a document for each text, in their order.
