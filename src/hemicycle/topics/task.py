"""Coding as the work of a job. Another process is sent the model's name, and loads it there."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial
from importlib.metadata import version

import numpy as np
import polars as pl

from hemicycle.arrays import IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.io.merging import text_name, unreadable_rows
from hemicycle.text.documents import factorize
from hemicycle.text.sentences import sentences_by_language
from hemicycle.topics.documents import DocumentIndex
from hemicycle.topics.model import AnyTopicModel, TopicModel, load_topic_model
from hemicycle.topics.predict import TopicOutputs, outcomes, packed

_loading = threading.Lock()


@dataclass(frozen=True)
class TopicModelAddress:
    source: str
    remote_code: bool
    labels: tuple[str, ...]
    fingerprint: str


def fingerprint_of(model: AnyTopicModel) -> str:
    return " ".join([version("hemicycle"), *(part.fingerprint() for part in model.parts)])


@dataclass(frozen=True, repr=False)
class CodingTask:
    """Gives a row for each of the batch's.

    `part` is the place of its model in `model.parts`, and `n` its number of coded units. If its
    document goes on in another batch, it has the document's number in `cut` and the units'
    `logits`, and `results.py` adds the context. Otherwise it has its `outcomes`.
    """

    model: AnyTopicModel
    address: TopicModelAddress
    documents: DocumentIndex
    wanted: TopicOutputs

    def __call__(self, table: pl.DataFrame) -> pl.DataFrame:
        given = self.documents.rows(table)
        rows = given.with_columns(self.model.tokens.normalise(given["text"]).alias("text"))
        rows = rows.with_columns(language=self.documents.languages(rows))
        units = _units(rows).with_columns(
            has_words=pl.col("text").str.contains(r"\p{L}").fill_null(False)
        )
        shown = given["text"].gather(units["row"]).zip_with(~units["is_split"], units["text"])
        lists = (
            units.with_columns(text=shown)
            .group_by("row", maintain_order=True)
            .agg("has_words", *["text"] * self.wanted.units)
        )
        parts = {language: self._part(language) for language in rows["language"].unique()}
        places = {name: at for at, name in enumerate(self.documents.cut)}
        has_words = pl.col("has_words").list.any()
        part = pl.col("language").replace_strict(parts, default=None, return_dtype=pl.Int8)
        found = lists.hstack(rows.select("document", "language")).with_columns(
            part=pl.when(has_words).then(part),
            cut=pl.col("document").replace_strict(places, default=None, return_dtype=pl.Int64),
        )
        is_coded = pl.col("part").is_not_null()
        name = text_name(table.columns)
        is_broken = unreadable_rows(table, name) if name else True
        found = found.with_columns(
            n=is_coded * pl.col("has_words").list.sum().cast(pl.Int64),
            status=pl.when(is_broken)
            .then(pl.lit("unreadable"))
            .when(is_coded)
            .then(pl.lit("ok"))
            .when(has_words)
            .then(pl.lit("other_language"))
            .otherwise(pl.lit("empty")),
            **dict.fromkeys(("logits", "picks", "sums"), pl.lit(None, pl.Binary)),
        )
        for (at, is_whole), own in found.filter(is_coded).group_by("part", pl.col("cut").is_null()):
            coded = _code(self.model.parts[at], own, units, self.wanted if is_whole else None)
            found = found.update(coded, on="row")
        return found.drop("row", "document")

    def _part(self, language: str) -> int | None:
        if self.documents.options.language and isinstance(self.model, TopicModel):
            return 0
        own = self.model.for_language(language)
        return next((at for at, part in enumerate(self.model.parts) if part is own), None)

    def __repr__(self) -> str:
        return repr((self.address, self.documents, self.wanted))

    def __reduce__(self) -> tuple[Callable[..., object], tuple[object, ...]]:
        return partial, (_run_remotely, self.address, self.documents, self.wanted)


def _units(rows: pl.DataFrame) -> pl.DataFrame:
    """A row without a sentence stays, as one unit."""
    rows = rows.with_row_index("row")
    long = rows.filter("is_split")
    found = sentences_by_language(long["text"], long["language"])
    split = long.select("row", "is_split")[found["text"]].with_columns(text=found["sentence"])
    whole = rows.select(split.columns).join(split, "row", "anti")
    return pl.concat([split, whole]).sort("row", maintain_order=True)


def _code(
    model: TopicModel, rows: pl.DataFrame, units: pl.DataFrame, wanted: TopicOutputs | None
) -> pl.DataFrame:
    """Without `wanted`, only the logits."""
    names = rows["document"]
    key = np.where(names.is_null(), len(rows) + np.arange(len(rows)), factorize(names)[1])
    rows = rows.with_columns(key=key).sort("key", maintain_order=True)
    texts = rows.select("row").join(units.filter("has_words"), "row", maintain_order="left_right")
    counts = rows["n"].to_numpy()
    bounds = bounds_of_runs(rows["key"].to_numpy(), counts)
    logits = model.logits(texts["text"], bounds)
    if not wanted:
        return rows.select("row", logits=packed(logits, counts))
    return rows.select("row").hstack(
        outcomes(model.in_context(logits, bounds), counts, model, wanted)
    )


def bounds_of_runs(keys: IndexArray, counts: IndexArray) -> IndexArray:
    """Where the units of each run of equal keys begin, and where the last end."""
    starts = np.append(0, np.cumsum(counts))
    return np.append(starts[np.flatnonzero(np.diff(keys, prepend=-1))], starts[-1])


def _run_remotely(
    address: TopicModelAddress, documents: DocumentIndex, wanted: TopicOutputs, table: pl.DataFrame
) -> pl.DataFrame:
    with _loading:
        model = _loaded(address)
    return CodingTask(model, address, documents, wanted)(table)


@lru_cache(maxsize=1)
def _loaded(address: TopicModelAddress) -> AnyTopicModel:
    model = load_topic_model(address.source, address.remote_code, address.labels)
    if fingerprint_of(model) != address.fingerprint:
        raise HemicycleError(
            f"A worker has another release of hemicycle, or another model {address.source!r}."
        )
    return model
