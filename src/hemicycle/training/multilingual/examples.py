"""Passages with what the network should say of them. NaN stands for a label that is not known."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import vstack

from hemicycle.arrays import Float32Array, Float64Array, IndexArray
from hemicycle.io.limits import batch_slices
from hemicycle.models.static.network import N_OUTPUTS, POLITICAL, RELEVANCE, SPOKEN, STANCE
from hemicycle.models.static.passages import Bags, PassageReader
from hemicycle.resources import RESOURCES
from hemicycle.scoring.dimensions import DIMENSIONS, POSITION
from hemicycle.text.language import EUROPEAN_LANGUAGES
from hemicycle.topics.dataset import code_numbers
from hemicycle.training.data import read_written

_PAIR_WEIGHT = 3.0  # Only they show what "more" and "less" do.


@dataclass(frozen=True)
class Examples:
    bags: Bags
    labels: Float32Array
    """A column for each logit of the network, from 0 to 1."""
    weights: Float64Array
    """How often a row is drawn."""
    code_of: IndexArray | None = None

    @classmethod
    def unlabelled(cls, bags: Bags, weights: Float64Array) -> Self:
        return cls(bags, np.full((bags.shape[0], N_OUTPUTS), np.nan, np.float32), weights)


def read_bags(texts: pl.Series, read: PassageReader, *, split: bool) -> tuple[Bags, IndexArray]:
    """And the number of passages in each text."""
    parts = [read(texts[rows], split=split) for rows in batch_slices(texts)]
    counts = np.concatenate([np.diff(own.bounds) for own in parts])
    return vstack([own.bags for own in parts], format="csr"), counts


def own_statements() -> pl.DataFrame:
    """The model-written `text`, with its `language`, `dimension`, `side` and `kind`.

    A tenth `is_held` out. The two sides of a pair stay together.
    """
    tables = [
        read_written(f"multilingual/{language}").with_columns(language=pl.lit(language))
        for language in EUROPEAN_LANGUAGES
    ]
    german = (
        read_written("statements-").select(text=pl.concat_list("left", "right")).explode("text")
    )
    known = {"kind": pl.lit("pair"), "dimension": pl.lit("any"), "language": pl.lit("de")}
    tables.append(german.with_columns(side=pl.int_range(pl.len()) % 2 * 2 - 1, **known))
    number = pl.int_range(pl.len()).over("kind") // (1 + (pl.col("kind") == "pair"))
    return pl.concat(tables, how="diagonal").with_columns(is_held=number % 10 == 0)


def everyday_texts() -> pl.DataFrame:
    names = ("remarks", "sentences")
    return pl.concat(read_written(name).select("text", "political") for name in names)


def statement_examples(table: pl.DataFrame, read: PassageReader) -> Examples:
    subject, kind = table["dimension"].to_numpy(), table["kind"].to_numpy()
    weights = np.where((kind == "pair") & (subject != "any"), _PAIR_WEIGHT, 1)
    found = Examples.unlabelled(read_bags(table["text"], read, split=False)[0], weights)
    relevance, stance = found.labels[:, RELEVANCE], found.labels[:, STANCE]
    side = (table["side"].to_numpy() + 1) / 2
    for at, name in enumerate(DIMENSIONS):
        rules = _label_rules()["statements"][name]
        bears = np.isin(subject, rules["sides"])
        stance[bears, at], stance[subject == "neutral", at] = side[bears], 0.5
        if name != POSITION:
            relevance[:, at] = np.where(np.isin(subject, rules["unknown"]), np.nan, bears)
    is_other = subject == "other"
    found.labels[:, POLITICAL] = np.where(is_other | (kind != "phrase"), ~is_other, np.nan)
    return found


def coded_examples(table: pl.DataFrame, read: PassageReader) -> Examples:
    """Small languages are drawn somewhat more often than their share."""
    weights = table.select(pl.len().over("language") ** -0.3).to_series().to_numpy()
    found = Examples.unlabelled(read_bags(table["text"], read, split=False)[0], weights)
    relevance, stance = found.labels[:, RELEVANCE], found.labels[:, STANCE]
    codes = table["cmp_code"].str.replace(r"[_,]", ".").str.replace(r"\.0$", "").to_numpy()
    for at, name in enumerate(DIMENSIONS):
        rules = _label_rules()["codes"][name]
        low, high, unknown = (np.isin(codes, rules[key]) for key in ("low", "high", "unknown"))
        stance[low, at], stance[high, at] = 0, 1
        if name != POSITION:
            relevance[:, at] = np.where(unknown, np.nan, low | high)
    return Examples(found.bags, found.labels, weights, code_numbers(table))


def genre_examples(table: pl.DataFrame, read: PassageReader) -> Examples:
    """Each language has as much of either genre, so that the language says nothing of it."""
    bags, counts = read_bags(table["text"], read, split=True)
    table = table.with_columns(count=counts)
    share = pl.col("count").sum().over("language", "is_speech")
    has_both = pl.col("is_speech").n_unique().over("language") == 2
    weights = table.select((has_both + 0.1) / share).to_series().to_numpy()
    found = Examples.unlabelled(bags, np.repeat(weights, counts))
    found.labels[:, SPOKEN] = np.repeat(table["is_speech"].to_numpy(), counts)
    found.labels[:, POLITICAL] = 1
    return found


def filter_examples(table: pl.DataFrame, read: PassageReader) -> Examples:
    bags, counts = read_bags(table["text"], read, split=True)
    found = Examples.unlabelled(bags, np.repeat(counts**-0.7, counts))
    found.labels[:, POLITICAL] = np.repeat(table["political"].to_numpy(), counts)
    return found


def translated_pairs(table: pl.DataFrame, read: PassageReader, seed: int) -> tuple[Bags, Bags]:
    """Each sentence beside one of its translations. Every `source` gives as many as the largest."""
    largest = table.group_by("source").len()["len"].to_numpy().max()
    rows = pl.concat(
        own.sample(fraction=1, shuffle=True, seed=seed + repeat).with_columns(repeat=repeat)
        for own in table.with_row_index().sort("source").partition_by("source")
        for repeat in range(largest // len(own))
    )
    pairs = rows.select("index", other=pl.col("index").shift().over("source", "id", "repeat"))
    bags, _ = read_bags(table["text"], read, split=False)
    first, second = (column.to_numpy() for column in pairs.drop_nulls())
    return bags[first], bags[second]


@cache
def _label_rules() -> dict[str, dict[str, dict[str, list[str]]]]:
    return tomllib.loads((RESOURCES / "training/multilingual/labels.toml").read_text("utf-8"))
