"""How well the multilingual model agrees with experts, through the calls that users make.

    python benchmarks/multilingual_validity.py parties TABLE
    python benchmarks/multilingual_validity.py translations TABLE

For `parties`, the table is like the `texts` of `train-multilingual`, and may have a column `rile`.
For `translations`, it has `text`, `language` and an `id` that a text shares with its translations,
and `original_language`.
"""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

import hemicycle
from hemicycle.scoring.dimensions import DIMENSIONS, column_of
from hemicycle.topics.scheme import DOMAINS

CASE = ["genre", "country", "party", "year", "government"]
MIN_SPEECHES, MIN_PARTIES = 20, 5


def parties(table: pl.DataFrame, model: str) -> None:
    table = table.with_columns(case=pl.struct(CASE).rank("dense"))
    known = pl.selectors.by_name(*DIMENSIONS, "rile", require_all=False)
    experts = table.group_by("case").agg(pl.col(CASE).first(), known.mean().name.prefix("true "))
    scored = hemicycle.score(table.select("text", "case"), model=model, dimensions="all")
    cases = experts.join(hemicycle.summarise(scored, by="case", model=model), on="case")
    cases = cases.filter((pl.col("genre") == "programme") | (pl.col("n") >= MIN_SPEECHES))
    print(pl.concat(_agreement(cases, name) for name in DIMENSIONS).sort("genre"))

    r = pl.corr("position", "true position")
    rated = cases.drop_nulls(["position", "true position"])
    by_country = rated.group_by("genre", "country").agg(n=pl.len(), r=r)
    print(by_country.filter(pl.col("n") >= MIN_PARTIES).sort("genre", "country"))
    if len(in_office := rated.drop_nulls("government")):
        print("Governing moves a party's position by {:+.3f} ± {:.3f}".format(*_office(in_office)))
    topics = hemicycle.code_topics(table.select("text", "case"), by="case", split=True)
    print(_across_genres(cases.join(topics.select("case", "rile", *DOMAINS), on="case")))


def _agreement(cases: pl.DataFrame, name: str) -> pl.DataFrame:
    """Over all countries, and after taking off each country's mean."""
    found, true = pl.col(name), pl.col(f"true {name}")
    within = (own - own.mean().over("country") for own in (found, true))
    low, high = (pl.col(column_of(name, end)) for end in ("low", "high"))
    rile = pl.col("true rile") if "true rile" in cases.columns else pl.lit(None, pl.Float64)
    both = rile.is_not_null() & true.is_not_null()
    return (
        cases.drop_nulls([name, f"true {name}"])
        .with_columns(a=next(within), b=next(within), rile=rile)
        .group_by("genre")
        .agg(
            dimension=pl.lit(name),
            n=pl.len(),
            r=pl.corr(found, true),
            within=pl.corr("a", "b"),
            coverage=true.is_between(low, high).mean(),
            half_width=((high - low) / 2).median(),
            n_rile=both.sum(),
            r_there=pl.corr(found.filter(both), true.filter(both)),
            r_rile=pl.corr("rile", true),
        )
    )


def _office(cases: pl.DataFrame) -> tuple[float, float]:
    """Its effect at the same experts' position and in the same parliament, with a 95% margin."""
    dummies = cases.select(pl.format("{} {}", "country", "genre")).to_dummies()
    design = cases.select("government", "true position").hstack(dummies).cast(pl.Float64).to_numpy()
    effects, (squares,), *_ = np.linalg.lstsq(design, cases["position"].to_numpy())
    variance = squares / (len(design) - design.shape[1]) * np.linalg.inv(design.T @ design)[0, 0]
    return effects[0], 1.96 * np.sqrt(variance)


def _across_genres(cases: pl.DataFrame) -> pl.DataFrame:
    """Each party's speeches against its programme of the nearest year, within the countries."""
    speeches, programmes = (cases.filter(genre=own).sort("year") for own in ("speech", "programme"))
    both = speeches.join_asof(
        programmes, on="year", by=["country", "party"], strategy="nearest", check_sortedness=False
    ).drop_nulls("position_right")
    centred = pl.selectors.float() - pl.selectors.float().mean().over("country")
    agreement = (pl.corr(name, f"{name}_right") for name in (*DIMENSIONS, "rile", *DOMAINS))
    return both.with_columns(centred).select(pl.len(), *agreement).unpivot()


def translations(table: pl.DataFrame, model: str) -> None:
    scored = hemicycle.score(table["text"], model=model, dimensions="all").select(DIMENSIONS)
    is_original = pl.col("language") == pl.col("original_language")
    values = pl.col(DIMENSIONS)
    gaps = table.hstack(scored).with_columns(values - values.filter(is_original).first().over("id"))
    print(
        gaps.filter(~is_original).select(pl.col("position").count().alias("n"), values.abs().mean())
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", choices=["parties", "translations"])
    parser.add_argument("table", type=Path)
    parser.add_argument("--model", default="multilingual")
    options = parser.parse_args()
    pl.Config(tbl_rows=-1, tbl_cols=-1, tbl_width_chars=200, float_precision=3)
    test = parties if options.test == "parties" else translations
    test(hemicycle.read(options.table), options.model)
