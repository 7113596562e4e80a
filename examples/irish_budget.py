"""Reproduce the published Wordfish positions of the Irish debate on the budget for 2010.

Usage: python examples/irish_budget.py SPEECHES

SPEECHES is the corpus of Lowe and Benoit (2013), with the columns `doc`, `party` and `text`. The
positions and standard errors below are those that the quanteda tutorials print for it.
"""

import sys
from pathlib import Path

import polars as pl

import hemicycle

PUBLISHED = {
    "Lenihan": (1.79403, 0.02007),
    "Bruton": (-0.62160, 0.02823),
    "Burton": (-1.13503, 0.01568),
    "Morgan": (-0.07841, 0.02896),
    "Cowen": (1.77846, 0.02330),
    "Kenny": (-0.75350, 0.02635),
    "ODonnell": (-0.47615, 0.04309),
    "Gilmore": (-0.58406, 0.02994),
    "Higgins": (-1.00383, 0.03964),
    "Quinn": (-0.92648, 0.04183),
    "Gormley": (1.18361, 0.07224),
    "Ryan": (0.14738, 0.06321),
    "Cuffe": (0.71541, 0.07291),
    "OCaolain": (-0.03982, 0.03878),
}

fitted = hemicycle.fit_scale(
    "wordfish", Path(sys.argv[1]), solver="quanteda", left="FG", right="FF"
)
rows = [(name, *values) for name, values in PUBLISHED.items()]
published = pl.DataFrame(rows, ["speaker", "published", "published_se"], orient="row")
both = fitted.positions.with_columns(speaker=pl.col("id").str.extract(r"^\w+", 0)).join(
    published, "speaker"
)
for row in both.sort("position").iter_rows(named=True):
    print("{id:26} {position:8.5f} (published {published:8.5f})".format(**row))
for ours, theirs in (("position", "published"), ("se", "published_se")):
    print(f"Largest gap in {ours}: {(both[ours] - both[theirs]).abs().max():.6f}")
