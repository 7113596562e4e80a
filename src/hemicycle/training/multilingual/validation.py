"""What the fits without each country say about the model's error."""

from typing import Any

import numpy as np
import polars as pl

from hemicycle.scoring.dimensions import DIMENSIONS, POSITION
from hemicycle.training.multilingual.regression import MAIN_GENRES, MIN_PASSAGES

_ENOUGH_SPEECH = 400  # Passages, which are about 20 speeches.
_MIN_PARTIES, _MIN_CORRELATION = 5, 0.75


def validation_settings(cases: pl.DataFrame, values: pl.DataFrame) -> dict[str, Any]:
    """The margins, the validated languages and the metrics.

    Held-out countries can validate their language, but the margins are not fitted to them.
    """
    fewest = pl.when(genre="speech").then(_ENOUGH_SPEECH).otherwise(MIN_PASSAGES)
    table = cases.hstack(values.select(pl.all().name.prefix("found "))).filter(
        pl.col("genre").is_in(MAIN_GENRES), pl.col("passages") >= fewest
    )
    margins, metrics = {}, {}
    for name in DIMENSIONS:
        known = table.filter(~pl.col("is_held")).drop_nulls(name)
        by_genre = known.group_by("genre").agg(
            r=pl.corr(name, f"found {name}"),
            margin=(pl.col(name) - pl.col(f"found {name}")).abs().quantile(0.95, "higher"),
        )
        # A text does not say which genre it is, so the less exact one decides.
        margins[name] = float(np.max(by_genre["margin"].to_numpy(), initial=0) or 1)
        for genre, r in by_genre.drop_nans("r").sort("genre").select("genre", "r").iter_rows():
            metrics[f"{name}, {genre}, cross-validated r"] = r
    by_language = (
        table.drop_nulls(POSITION)
        .group_by("language", "country", "genre")
        .agg(r=pl.corr(POSITION, f"found {POSITION}"), n=pl.col("party").n_unique())
        .filter(pl.col("n") >= _MIN_PARTIES)
        .group_by("language")
        .agg(pl.col("r").fill_nan(0).mean())
    )
    validated = by_language.filter(pl.col("r") >= _MIN_CORRELATION)["language"].sort()
    return {"margins": margins, "validated": tuple(validated), "metrics": metrics}
