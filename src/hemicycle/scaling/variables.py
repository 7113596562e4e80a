"""What the input says of each document or actor, for the columns beside its position."""

from collections.abc import Sequence
from contextlib import suppress
from datetime import date

import numpy as np
import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.cells import as_flat
from hemicycle.io.columns import DATE, OUTLET, PARTY, TEXT, ColumnSpec, renames_for
from hemicycle.io.dates import as_dates, day_texts
from hemicycle.io.names import as_names
from hemicycle.io.text_column import sample_of, text_candidates
from hemicycle.scaling.anchors import Anchors
from hemicycle.scaling.corpus import Corpus
from hemicycle.scaling.data import PreparedCorpus
from hemicycle.scaling.result import StudyDesign
from hemicycle.scaling.units import Units
from hemicycle.text.documents import COUNT, DOC, METADATA, TERM, as_ids

_YEAR = r"^(?:1[5-9]|20)\d\d$"


def unit_variables(corpus: Corpus, data: PreparedCorpus, units: Units) -> pl.DataFrame:
    """The columns that are constant within each unit, with their types. The keys come first.

    The party is always kept, and is empty for an actor who has changed it.
    """
    rows, unit_of = _described_rows(corpus), units.of_document[data.document_of]
    firsts = np.unique(unit_of, return_index=True)[1]
    keys = _key_columns(rows.columns, corpus)
    roles = {own for role in METADATA.values() for own in role.candidates(rows.columns)}
    has_id, found = units.ids.is_not_null(), []
    for name in dict.fromkeys([*keys, *rows.columns]):
        column = rows[name].alias("values")  # polars takes some names for patterns.
        column = as_flat(column) if column.dtype.is_nested() else column
        column = as_names(column) if name in (*keys, *roles) else column
        own = column.gather(firsts)
        differs = own.gather(unit_of).ne_missing(column).to_numpy()
        is_mixed = has_id & pl.Series(np.bincount(unit_of, differs) > 0)
        is_id = name not in keys and as_ids(own).equals(units.ids)
        if not is_id and (not is_mixed.any() or PARTY.candidates([name])):
            found.append(own.zip_with(has_id & ~is_mixed, own.clear(len(own))).alias(name))
    return pl.DataFrame(found)


def with_variables(
    positions: pl.DataFrame, variables: pl.DataFrame, data: PreparedCorpus, units: Units
) -> pl.DataFrame:
    """After the columns that it has. One of the user's that is named like ours gets a prefix."""
    sizes = {"n_texts": np.bincount(units.of_document[data.document_of])}
    if len(data.counts.terms):
        sizes["n_tokens"] = np.bincount(units.of_document, data.counts.lengths).astype(np.int64)
    ours = positions.with_columns(**sizes)
    theirs = variables.drop(units.table.columns[1:], strict=False)
    return ours.hstack(theirs.rename(renames_for(theirs.columns, ours.columns)).get_columns())


def naming_columns(variables: pl.DataFrame, corpus: Corpus) -> list[pl.Series]:
    """Those by whose values an anchor can name several units."""
    roles = (PARTY, METADATA["actor"], OUTLET)
    names = [own for role in roles for own in role.candidates(variables.columns)]
    names += _key_columns(variables.columns, corpus)
    return [as_ids(variables[name]) for name in dict.fromkeys(names)]


def unit_years(corpus: Corpus, data: PreparedCorpus, units: Units) -> pl.Series | None:
    """The year in the middle of each unit's texts."""
    if (years := _row_years(corpus)) is None:
        return None
    rows = pl.DataFrame({"unit": units.of_document[data.document_of], "year": years})
    return rows.group_by("unit").median().sort("unit")["year"]


def _row_years(corpus: Corpus) -> pl.Series | None:
    """Each row's year, from its date or else its period."""
    rows = corpus.rows()
    if (days := _days(rows)) is not None:
        return days.dt.year()
    for name in METADATA["period"].candidates(rows.columns, corpus.columns.period)[:1]:
        if (years := as_ids(rows[name])).str.contains(_YEAR).all():
            return years.cast(pl.Int32)
    return None


def study_design(corpus: Corpus, anchors: Anchors) -> StudyDesign:
    return StudyDesign(
        by=corpus.columns.by,
        left=tuple(anchors.left),
        right=tuple(anchors.right),
        references=dict(anchors.references),
        where=tuple(map(str, corpus.where.conditions)),
        n_left_out=corpus.where.n_left_out,
        dates=_time_span(corpus),
    )


def _time_span(corpus: Corpus) -> tuple[date, date] | tuple[int, int] | None:
    """The first and the last day, or else year."""
    days = _days(corpus.rows())
    times = _row_years(corpus) if days is None else days
    if times is None or not times.count():
        return None
    ordered = times.drop_nulls().sort()
    return ordered[0], ordered[-1]


def _days(rows: pl.DataFrame) -> pl.Series | None:
    with suppress(HemicycleError):  # It is no fault of a fit to have no dates.
        written = day_texts(DATE.gather(rows))
        return written.replace_strict(own := written.unique(), as_dates(own), return_dtype=pl.Date)
    return None


def _described_rows(corpus: Corpus) -> pl.DataFrame:
    """Without the texts or counts themselves."""
    rows, table = corpus.rows(), corpus.table
    if not corpus.is_counts:
        chosen = corpus.columns.text
        own = TEXT.candidates(rows.columns, chosen) if chosen else text_candidates(sample_of(rows))
    elif corpus.matrix is None:
        name = DOC.find(table.columns, corpus.columns.id)
        own = [role.find(table.columns) for role in (TERM, COUNT)]
        further = table.drop(own).columns
        own += [n for n in further if n != name and table.n_unique([name, n]) > len(rows)]
    else:
        own = []
    return rows.drop(own).select(pl.exclude(pl.Object, pl.Null))


def _key_columns(names: Sequence[str], corpus: Corpus) -> list[str]:
    """`by` may name a role, such as "period" for the column `year`."""
    found = []
    for key in corpus.columns.by:
        role = METADATA.get(key, ColumnSpec((key,)))
        chosen = getattr(corpus.columns, key) if key in METADATA else key
        found += (role.candidates(names, key) or role.candidates(names, chosen))[:1]
    return found
