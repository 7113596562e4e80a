"""Plausible values of a scale's positions."""

import numpy as np
import polars as pl

from hemicycle.io.columns import OUTLET, PARTY, renames_for
from hemicycle.stats.draws import Z, draw_columns, shared_normals


def with_draws(positions: pl.DataFrame, draws: int, seed: int) -> pl.DataFrame:
    """Normal, and as wide as each row's interval. The rows' order changes none.

    Where a method has a `model_error`, that part is the same for all rows of an outlet or party.
    """
    random, shape = np.random.default_rng(seed), (len(positions), draws)
    sources = [own for role in (OUTLET, PARTY) for own in role.candidates(positions.columns)]
    source = pl.coalesce(pl.col(*sources[:1], "id").cast(pl.String))
    places = positions.select(
        (own.fill_null("").rank("dense") - 1).alias(name)
        for name, own in (("id", pl.col("id")), ("source", source))
    )
    rows, columns = np.arange(len(positions)), []
    for name in positions.select(r"^position(_\d+)?$").columns:
        margin = (positions[name.replace("position", "high")] - positions[name]).to_numpy()
        shared = np.zeros(len(positions))
        if "model_error" in positions.columns:
            shared = np.minimum(positions["model_error"].to_numpy(), margin)
        parts = {"id": np.sqrt(margin**2 - shared**2), "source": shared}
        errors = sum(
            own[:, None] / Z * shared_normals(rows, places[cause].to_numpy(), shape, random)
            for cause, own in parts.items()
        )
        prefix = "" if name == "position" else f"{name}_"
        columns += draw_columns(prefix, positions[name].to_numpy()[:, None] + errors)
    renames = renames_for(positions.columns, [own.name for own in columns])
    return positions.rename(renames).hstack(columns)
