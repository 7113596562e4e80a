"""Each method's sensitivity, in five tables."""

from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar

import numpy as np
import polars as pl

from hemicycle.arrays import Float64Array
from hemicycle.display import Displayed
from hemicycle.errors import HemicycleError, warn
from hemicycle.experts.reading import Experts, read_experts
from hemicycle.scaling.methods import METHODS
from hemicycle.stats.icc import icc
from hemicycle.sweeps.sensitivity import order
from hemicycle.sweeps.sensitivity.estimates import MethodEstimates
from hemicycle.sweeps.sensitivity.shares import shares
from hemicycle.sweeps.sensitivity.validity import over_profiles, profile_validity
from hemicycle.text.documents import factorize

MAX_CONTEXT_LEVELS = 300


def _schema(texts: str, numbers: str) -> dict[str, Any]:
    return dict.fromkeys(texts.split(), pl.String) | dict.fromkeys(numbers.split(), pl.Float64)


_SUMMARY = _schema(
    "method",
    "icc icc_low icc_high rank_stability rank_stability_aligned flipped unoriented icc_aligned "
    "icc_unaligned validity validity_low validity_high adjusted_r2 main_share seconds",
) | {"main_parameter": pl.String, "profiles": pl.Int64, "runs": pl.Int64, "failed": pl.Int64}
_SHARES = _schema("method parameter", "share low high")
_LANDSCAPES = _schema("method corpus parameter value party", "score lowest highest")
_VALIDITY = _schema("method corpus year", "r lowest highest low high") | {"n": pl.Int64}


@dataclass(frozen=True)
class SensitivityOptions:
    draws: int = 1000
    seed: int = 0
    context_first: bool = False
    negate: bool = False
    poles: tuple[str, str] | None = None
    experts: Experts = field(default_factory=Experts)


@dataclass(frozen=True, repr=False)
class Sensitivity(Displayed):
    caveat: ClassVar[str] = (
        "The ICC sees only shifts of all parties together. Read rank_stability and flipped too."
    )

    summary: pl.DataFrame
    shares: pl.DataFrame
    landscapes: pl.DataFrame
    validity: pl.DataFrame
    validity_by_year: pl.DataFrame

    def _overview(self) -> tuple[str, dict[str, pl.DataFrame]]:
        return self.caveat, {"summary": self.summary, "shares": self.shares}


def analyse(methods: Iterable[MethodEstimates], options: SensitivityOptions) -> Sensitivity:
    methods = list(methods)
    known = {
        order.party_key(n)
        for own in methods
        for c in ("party", "actor")
        for n in own.rows[c].drop_nulls().unique()
    }
    for name in options.poles or ():
        if order.party_key(name) not in known:
            raise HemicycleError(
                f"There is no party {name!r}. There are: {', '.join(sorted(known)[:20])}."
            )
    notes = list[str]()
    if not (parts := [_analyse(own, options, notes) for own in methods]):
        raise HemicycleError("The table has no rows.")
    if options.experts and not any(len(part.validity) for part in parts):
        raise HemicycleError("The experts' positions name fewer than 3 of the parties or actors.")
    for note in dict.fromkeys(notes) if options.experts else ():
        warn(note)
    return Sensitivity(
        *(pl.concat(getattr(p, table.name) for p in parts) for table in fields(Sensitivity))
    )


def validity_of(methods: Iterable[MethodEstimates]) -> pl.DataFrame:
    """Only the tables of validity, as one."""
    parts = [pl.DataFrame(schema=_VALIDITY)]
    for own in (own for own in methods if len(own.rows)):
        cells = _cells(own)[0]
        profiles, _ = _validity(own, cells, _signs(own, cells, None), SensitivityOptions())
        parts.append(over_profiles(own.method, profiles))
    return pl.concat(parts)


def _analyse(own: MethodEstimates, options: SensitivityOptions, notes: list[str]) -> Sensitivity:
    """What the experts lack is added to the `notes`."""
    found: dict[str, Any] = {
        "method": own.method,
        "runs": len(own.runs),
        "failed": own.n_failed,
        "seconds": own.seconds,
    }
    by_parameter, landscapes, by_year = (
        pl.DataFrame(schema=s) for s in (_SHARES, _LANDSCAPES, _VALIDITY)
    )
    if own.rows.is_empty():
        return Sensitivity(
            pl.DataFrame([found], _SUMMARY), by_parameter, landscapes, by_year.drop("year"), by_year
        )
    cells, profiles = _cells(own)
    found["profiles"] = int(cells["profile"].n_unique())
    scores = _standardised(cells["position"].to_numpy())
    if scores is not None and found["profiles"] > 1:
        cells = cells.with_columns(score=scores)
        estimated, by_parameter = _variance(own.method, cells, profiles, options)
        found |= estimated
        landscapes = _landscapes(own.method, cells, profiles)

    signs = _signs(own, cells, options.poles)
    oriented = cells.join(signs.filter(pl.col("sign") != 0), on="run", maintain_order="left")
    aligned = oriented.with_columns(position=_flipped(own, options))
    native = order.rank_agreement(cells, 3)
    found |= {
        "rank_stability": order.rank_agreement(cells, 2) if native is None else native,
        "rank_stability_aligned": order.rank_agreement(aligned, 3),
        "flipped": (signs["sign"].filter(signs["sign"] != 0) < 0).mean(),
        "unoriented": (signs["sign"] == 0).mean(),
        "icc_aligned": _plain_icc(aligned, options),
        "icc_unaligned": _plain_icc(oriented, options),
    }

    correlations, unmatched = _validity(own, cells, signs, options)
    notes += unmatched
    r, is_overall = pl.col("r"), pl.col("year").is_null()
    by_profile = correlations.filter(is_overall).group_by("profile").agg(r.mean())
    overall = by_profile.select(validity=r.mean(), validity_low=r.min(), validity_high=r.max())
    found |= overall.row(0, named=True)
    validity = over_profiles(own.method, correlations)
    return Sensitivity(
        pl.DataFrame([found], _SUMMARY).fill_nan(None),
        by_parameter,
        landscapes,
        validity.filter(is_overall).drop("year"),
        validity.remove(is_overall),
    )


def _signs(
    own: MethodEstimates, cells: pl.DataFrame, poles: tuple[str, str] | None
) -> pl.DataFrame:
    given = dict.fromkeys(cells["corpus"].unique(), poles) if poles else {}
    return order.directions(cells, own.poles | given)


def _flipped(own: MethodEstimates, options: SensitivityOptions) -> pl.Expr:
    midpoint = METHODS[own.method].midpoint if own.method in METHODS and not options.negate else 0
    return midpoint + (pl.col("position") - midpoint) * pl.col("sign")


def _validity(
    own: MethodEstimates, cells: pl.DataFrame, signs: pl.DataFrame, options: SensitivityOptions
) -> tuple[pl.DataFrame, list[str]]:
    """Of the runs whose direction is known, once they are aligned."""
    runs = cells.select("run", "corpus", "profile").unique().join(signs.remove(sign=0), "run")
    rows = own.rows.join(runs, "run").with_columns(position=_flipped(own, options))
    experts = {
        corpus: options.experts or read_experts(own.experts.get(corpus))
        for corpus in runs["corpus"].unique()
    }
    return profile_validity(rows, own.runs, experts)


def _cells(own: MethodEstimates) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A mean for each run, party and period; and each profile's parameters."""
    runs, profiles = own.runs.with_columns(profile=pl.lit(0, pl.Int64)), own.parameters
    if profiles.width:
        ranks = profiles.select(pl.struct(pl.all()).rank("dense")).to_series()
        runs = runs.with_columns(profile=ranks.cast(pl.Int64))
        profiles = profiles.with_columns(pl.Series(" profile", runs["profile"])).unique()
    keys = [name for name in ("run", "party", "period") if name in own.rows.columns]
    means = own.rows.group_by(keys).agg(pl.col("position").mean())
    cells = means.join(runs, on="run").sort("profile", *keys)
    if not profiles.width:
        return cells, profiles
    used = profiles.filter(pl.col(" profile").is_in(cells["profile"].implode())).sort(" profile")
    return cells.with_columns(profile=factorize(cells["profile"])[1]), used.drop(" profile")


def _standardised(positions: Float64Array) -> Float64Array | None:
    low, median, high = np.quantile(positions, [0.25, 0.5, 0.75])
    return (positions - median) / (high - low) if high > low else None


def _context(cells: pl.DataFrame) -> Float64Array:
    """An orthonormal basis of the main effects. A table's corpus only joins its other context."""
    factors = cells.select(r"^(party|period|context .*)$")
    if "period" in cells.columns:
        factors = factors.with_columns(cells["corpus"])
    codes = [factorize(factor)[1] for factor in factors]
    if sum(code.max() + 1 for code in codes) > MAX_CONTEXT_LEVELS:
        raise HemicycleError(f"The parties and the context have over {MAX_CONTEXT_LEVELS} values.")
    dummies = np.hstack([np.eye(code.max() + 1)[code] for code in codes])
    values, vectors = np.linalg.eigh(dummies.T @ dummies)
    is_real = values > 1e-9 * values[-1]
    return np.asarray(dummies @ (vectors[:, is_real] / np.sqrt(values[is_real])))


def _icc(
    cells: pl.DataFrame, scores: Float64Array, options: SensitivityOptions
) -> tuple[float, float, float]:
    context = _context(cells)
    if options.context_first:
        scores = scores - context @ (context.T @ scores)
        context = np.full((len(scores), 1), len(scores) ** -0.5)
    return icc(scores, context, factorize(cells["profile"])[1])


def _plain_icc(cells: pl.DataFrame, options: SensitivityOptions) -> float | None:
    if cells.is_empty() or (scores := _standardised(cells["position"].to_numpy())) is None:
        return None
    return _icc(cells, scores, options)[0]


def _variance(
    method: str, cells: pl.DataFrame, profiles: pl.DataFrame, options: SensitivityOptions
) -> tuple[dict[str, Any], pl.DataFrame]:
    """The first row of weights is the data themselves, and the others are the draws."""
    size, scores, context = len(profiles), cells["score"].to_numpy(), _context(cells)
    draws = np.random.default_rng(options.seed).multinomial(
        size, np.ones(size) / size, options.draws
    )
    weights = np.vstack([np.ones(size), draws])
    found: dict[str, Any] = dict(
        zip(("icc", "icc_low", "icc_high"), _icc(cells, scores, options), strict=True)
    )
    split = shares(
        scores - context @ (context.T @ scores), cells["profile"].to_numpy(), profiles, weights
    )
    rows = [
        (method, name, *_with_interval(own))
        for name, own in zip(split.names, split.values.T, strict=True)
    ]
    table = pl.DataFrame(rows, _SHARES, orient="row").fill_nan(None).sort("share", descending=True)
    for name, share in table.drop_nulls("share").head(1).select("parameter", "share").iter_rows():
        found |= {"main_parameter": name, "main_share": share}
    return found | {"adjusted_r2": split.adjusted_r2}, table


def _with_interval(values: Float64Array) -> list[float]:
    draws = values[1:][np.isfinite(values[1:])]
    return [values[0], *(np.quantile(draws, [0.025, 0.975]) if len(draws) else [np.nan] * 2)]


def _landscapes(method: str, cells: pl.DataFrame, profiles: pl.DataFrame) -> pl.DataFrame:
    score = pl.col("score")
    means = cells.group_by("corpus", "profile", "party").agg(score.mean())
    return pl.concat(
        means.with_columns(
            method=pl.lit(method),
            parameter=pl.lit(column.name),
            value=column.gather(means["profile"]),
        )
        .drop_nulls("value")
        .group_by("method", "corpus", "parameter", "value", "party")
        .agg(score.mean(), lowest=score.min(), highest=score.max())
        for column in profiles
    ).sort("corpus", "parameter", "value", "party")
