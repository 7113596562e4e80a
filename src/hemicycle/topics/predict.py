"""What is kept of the units' probabilities, and the columns made of it."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hemicycle.arrays import Float32Array, IndexArray
from hemicycle.topics.model import TopicModel
from hemicycle.topics.scheme import CODES, DOMAIN_OF, DOMAINS, IN_DOMAIN, TITLES
from hemicycle.topics.shares import row_sums

_PICKS = ("domain", "code", "probability", "code_probability")


@dataclass(frozen=True)
class TopicOutputs:
    units: bool
    shares: bool
    probabilities: bool


def likeliest_codes(codes: Float32Array, domain: IndexArray) -> IndexArray:
    """Within the given domain, so that the two never disagree."""
    return np.asarray(np.where(domain[:, None] == DOMAIN_OF, codes, -1).argmax(axis=1))


def outcomes(
    found: Float32Array, counts: IndexArray, model: TopicModel, wanted: TopicOutputs
) -> pl.DataFrame:
    """For rows with so many units: each unit's `picks`, and the `sums` that shares are made of."""
    domains = found @ IN_DOMAIN.astype(np.float32) if model.has_codes else found
    codes = found if model.has_codes else np.full((len(found), len(CODES)), np.nan, np.float32)
    columns = {}
    if wanted.units:
        domain, units = domains.argmax(axis=1), np.arange(len(found))
        code = likeliest_codes(codes, domain)
        picks = [domain, code, domains[units, domain], codes[units, code]]
        picks += [domains, codes] * wanted.probabilities
        columns["picks"] = packed(np.column_stack(picks).astype(np.float32), counts)
    if wanted.shares:
        sums = row_sums(domains, codes, counts, model.settings.correction, wanted.probabilities)
        columns["sums"] = packed(sums, np.ones_like(counts))
    return pl.DataFrame(columns)


def packed(values: NDArray[Any], counts: IndexArray) -> pl.Series:
    """So many rows of the array in each cell."""
    bounds = np.append(0, np.cumsum(counts)).tolist()
    return pl.Series([values[start:end].tobytes() for start, end in pairwise(bounds)])


def unpacked(cells: pl.Series, dtype: type[np.floating[Any]], width: int) -> NDArray[Any]:
    return np.frombuffer(b"".join(cells.drop_nulls().to_list()), dtype).reshape(-1, width)


def unit_results(picks: pl.Series, status: pl.Series, *, probabilities: bool) -> pl.DataFrame:
    """`picks` are those of the units whose status is `ok`."""
    names = [*_PICKS, *(f"p_{name}" for name in (*DOMAINS, *CODES) if probabilities)]
    values = np.full((len(names), len(status)), np.nan)
    values[:, (status == "ok").to_numpy()] = unpacked(picks, np.float32, len(names)).T
    found = pl.DataFrame(dict(zip(names, values.round(4), strict=True)), nan_to_null=True)
    domain = found["domain"].cast(pl.Int64)
    code = found["code"].cast(pl.Int64).set(found["code_probability"].is_null(), None)
    return found.select(
        domain,
        pl.Series("topic", list(DOMAINS.values())).gather(domain),
        pl.Series("code", CODES).gather(code),
        "probability",
        status.alias("status"),
        pl.Series("code_title", TITLES).gather(code),
        *names[len(_PICKS) - 1 :],
    )
