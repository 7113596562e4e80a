"""Topics as people read them."""

import numpy as np
import polars as pl

from hemicycle.scaling.topic_models.allocation import Singles

_WORDS_SHOWN = 8


def topic_table(terms: pl.Series, shares: Singles, **strengths: Singles) -> pl.DataFrame:
    """Largest first. Each keyword is a column with the terms that are strongest in it."""
    columns = {
        name: [", ".join(terms.gather(np.argsort(-own)[:_WORDS_SHOWN])) for own in strength.T]
        for name, strength in strengths.items()
    }
    table = pl.DataFrame({"share": (shares / shares.sum()).astype(float), **columns})
    return table.with_row_index("topic", 1).sort("share", descending=True, maintain_order=True)
