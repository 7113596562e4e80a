"""Scale the parties by their speeches in each Bundestag, beside the Chapel Hill experts.

Usage: python examples/bundestag.py SPEECHES CHES_2019.csv CHES_2024.csv [METHOD...]

SPEECHES is from `hemicycle data bundestag`. The 19th Bundestag is compared with the survey of 2019,
and the later ones with that of 2024. Each second figure leaves out the anchors, Linke and AfD.
"""

import sys
import time

import polars as pl

import hemicycle
from programmes import PARTY, experts

SPEECHES_A_PERIOD = 4000
RUNS = {
    "tbip": ("tbip", {}),
    "tbip, odd sittings": ("tbip", {}),
    "tbip, strongest": ("tbip", {"direction": "strongest"}),
    "cptm": ("cptm", {}),
    "party-embeddings": ("party-embeddings", {}),
    "party-embeddings, pca": ("party-embeddings", {"projection": "pca"}),
    "semscale": ("semscale", {"by": "party"}),
    "semscore": ("semscore", {"by": "party"}),
    "semantic-scaling": ("semantic-scaling", {"max_sentences": 30}),
    "score": ("score", {"by": "party"}),
}


def main(speeches: str, earlier: str, later: str, *names: str) -> None:
    table = (
        hemicycle.read(speeches)
        .select("text", "period", "sitting", party="group")
        .with_columns(PARTY)
    )
    surveys = {19: experts(earlier, "3"), 20: experts(later, "ge"), 21: experts(later, "ge")}
    known = table.drop_nulls("party")
    poles = {"left": "linke", "right": "afd"}

    def agreement(found: pl.DataFrame, period: int) -> str:
        both = found.join(surveys[period], left_on="id", right_on="party")
        inner = both.filter(~pl.col("id").is_in(list(poles.values())))
        r = [rows.select(pl.corr("position", "expert")).item() for rows in (both, inner)]
        return f"{r[0]:6.2f} {r[1]:5.2f}"

    for name in names or [*RUNS, "tv-tbip"]:
        chosen = known.filter(pl.col("sitting") % 2 == 1) if "odd sittings" in name else known
        periods = {p: chosen.filter(period=p) for p in surveys}
        samples = {p: t.sample(min(SPEECHES_A_PERIOD, len(t)), seed=0) for p, t in periods.items()}
        start = time.perf_counter()
        if name == "tv-tbip":
            found = hemicycle.fit_scale(name, pl.concat(samples.values()), **poles).positions
            fits = {p: found.filter(period=str(p)).with_columns(id="actor") for p in surveys}
        else:
            method, options = RUNS[name]
            fits = {
                period: hemicycle.fit_scale(method, sample, **poles, **options).positions
                for period, sample in samples.items()
            }
        seconds = (time.perf_counter() - start) / len(surveys)
        print(
            f"{name:22}",
            *(agreement(f, p) for p, f in fits.items()),
            f"{seconds:5.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
