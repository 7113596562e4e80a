"""Fit the network's political filter again, on whole texts.

Nearly all labelled texts that are not political are German, so the network at first takes German
for a sign of that. Here both kinds weigh the same in German, and the same in the other languages.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from sklearn.linear_model import LogisticRegression

from hemicycle.arrays import Float32Array
from hemicycle.io.limits import batch_slices
from hemicycle.models.static.network import POLITICAL, StaticNetwork
from hemicycle.models.static.passages import PassageReader
from hemicycle.models.static.positions import Evidence
from hemicycle.scoring.scorer import MIN_POLITICAL
from hemicycle.text.language import identify_languages
from hemicycle.training.multilingual.examples import own_statements
from hemicycle.training.multilingual.sources import Sources

_TEXTS_A_LANGUAGE, _CHARACTERS, _STRENGTH = 400, 4000, 0.02


def with_filter(network: StaticNetwork, sources: Sources, seed: int) -> StaticNetwork:
    """At the default threshold, a political text is lost as seldom as another gets through."""
    labelled = sources.political.filter(~pl.col("is_held"))
    statements = own_statements().filter(
        ~pl.col("is_held"), (pl.col("kind") == "sentence") | (pl.col("dimension") == "other")
    )
    parties = sources.texts.filter(~pl.col("is_held"))
    parties = parties.filter(
        pl.int_range(pl.len()).shuffle(seed).over("language") < _TEXTS_A_LANGUAGE
    )
    tables = (
        labelled.select("text", "political", language=identify_languages(labelled["text"])),
        statements.select("text", political=pl.col("dimension") != "other", language="language"),
        parties.select(pl.col("text").str.tail(_CHARACTERS), political=True, language="language"),
    )
    table = pl.concat(own.with_columns(source=at) for at, own in enumerate(tables))
    side = (pl.col("language").eq_missing("de"), pl.col("political"))
    # Within a side, each source counts by the root of its size.
    weight = pl.len().over(*side, "source") ** -0.5
    weights = table.select(*side, weight=weight).select(
        pl.col("weight") / pl.col("weight").sum().over("language", "political") * pl.len() / 4
    )
    fit = LogisticRegression(C=_STRENGTH, max_iter=1000).fit(
        _mean_features(network, table["text"]), table["political"], weights["weight"].to_numpy()
    )
    head, bias = network.head.copy(), network.bias.copy()
    head[:, POLITICAL] = fit.coef_[0]
    bias[POLITICAL] = fit.intercept_.item() + np.log(MIN_POLITICAL / (1 - MIN_POLITICAL))
    return replace(network, head=head, bias=bias)


def _mean_features(network: StaticNetwork, texts: pl.Series) -> Float32Array:
    read = PassageReader(network.lexicon)
    batches = (Evidence(network, read(texts[rows])) for rows in batch_slices(texts))
    return np.vstack([own.text_means(own.features) for own in batches])
