"""After a fit: what its axis goes with, and which other fit may suit the corpus better."""

import numpy as np

from hemicycle.arrays import Float64Array
from hemicycle.scaling.advice import better_fits
from hemicycle.scaling.corpus import Corpus
from hemicycle.scaling.data import (
    PreparedCorpus,
)
from hemicycle.scaling.diagnostics import agreement, association_table, associations, verdict
from hemicycle.scaling.factors import factor_columns, row_factors, unit_factors
from hemicycle.scaling.result import (
    Scale,
)
from hemicycle.scaling.units import Units


def with_axis_checks(
    scale: Scale,
    corpus: Corpus,
    data: PreparedCorpus,
    units: Units,
    halves: Float64Array | None,
    *,
    is_guided: bool,
) -> Scale:
    """`halves` are positions from each half of the words. A guided method knows left and right."""
    table, unit_of = corpus.rows(), units.of_document[data.document_of]
    named = factor_columns(table, corpus.columns)
    rows = row_factors(table, named, units.ids.gather(unit_of))
    lengths = np.bincount(units.of_document, data.lengths).astype(float)
    factors = unit_factors(rows, unit_of, lengths)
    found = associations(scale.positions["position"].to_numpy(), factors) + agreement(halves)
    has_parties = "party" in factors.columns and factors["party"].drop_nulls().n_unique() > 1
    doubt = verdict(found, needs_proof=has_parties and not is_guided)
    method = scale.provenance.method
    notes = (f"{doubt} {better_fits(method, corpus, named, rows)}",) if doubt else ()
    return scale.with_tables({"axis": association_table(found)}, notes)
