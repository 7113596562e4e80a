"""A table's rows, or their sentences, with their topics."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import polars as pl

from hemicycle.arrays import BoolArray, Float32Array, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.io.columns import renames_for
from hemicycle.io.limits import as_texts
from hemicycle.io.merging import unreadable_rows
from hemicycle.io.planning import DOCUMENT_SUFFIXES
from hemicycle.io.text_column import texts_of
from hemicycle.text.documents import as_ids, factorize
from hemicycle.text.language import identify_languages, main_language
from hemicycle.text.sentences import split_sentences
from hemicycle.topics.dataset import DOCUMENT
from hemicycle.topics.model import AnyTopicModel, TopicModel
from hemicycle.topics.rile import RileCorrection
from hemicycle.topics.scheme import CODES, DOMAIN_OF, DOMAINS, IN_DOMAIN, TITLES

LONG_ROW = 800
"""Characters. One coded unit in ten thousand is longer."""

_SURE_OF_LANGUAGE = 300  # Characters.
_LIKELY = ("de", "en")  # For a few words that could be anything.
_UNITS_AT_ONCE = 100_000


@dataclass(frozen=True)
class CodingOptions:
    """How the table is to be read."""

    text_column: str | None = None
    document_column: str | None = None
    language: str | None = None
    split: bool = False


@dataclass(frozen=True)
class TopicPredictions:
    units: pl.DataFrame
    """The input's columns, with a row for each unit."""
    row_of: IndexArray
    status: pl.Series
    domains: Float32Array
    """Each unit's probabilities; zeros unless it is `ok`."""
    codes: Float32Array | None
    corrections: list[tuple[BoolArray, RileCorrection]]

    @property
    def is_corrected(self) -> bool:
        return all(own.documents for _, own in self.corrections)

    def table(self, *, probabilities: bool = False) -> pl.DataFrame:
        results = self.results(probabilities=probabilities)
        return self.units.rename(renames_for(self.units.columns, results.columns)).hstack(results)

    def results(self, *, probabilities: bool = False) -> pl.DataFrame:
        domain, rows = self.domains.argmax(axis=1), np.arange(len(self.status))
        codes = np.zeros((len(rows), len(CODES)), np.float32) if self.codes is None else self.codes
        code = likeliest_codes(codes, domain)
        is_ok = pl.lit(self.status == "ok")
        has_code = is_ok & (self.codes is not None)

        def rounded(values: Float32Array) -> pl.Series:
            return pl.Series(values.astype(float).round(4))

        every = dict(zip(DOMAINS, self.domains.T, strict=True)) | dict(
            zip(CODES, codes.T, strict=True)
        )
        return pl.select(
            pl.when(is_ok).then(pl.Series(domain)).alias("domain"),
            pl.when(is_ok).then(pl.Series(list(DOMAINS.values())).gather(domain)).alias("topic"),
            pl.when(has_code).then(pl.Series(CODES).gather(code)).alias("code"),
            pl.when(is_ok).then(rounded(self.domains[rows, domain])).alias("probability"),
            self.status.alias("status"),
            pl.when(has_code).then(pl.Series(TITLES).gather(code)).alias("code_title"),
            pl.when(has_code).then(rounded(codes[rows, code])).alias("code_probability"),
            *[pl.Series("row", self.row_of + 1)] * bool((np.diff(self.row_of) == 0).any()),
            *(
                pl.when(is_ok if name in DOMAINS else has_code)
                .then(rounded(values))
                .alias(f"p_{name}")
                for name, values in every.items()
                if probabilities
            ),
        )


def likeliest_codes(codes: Float32Array, domain: IndexArray) -> IndexArray:
    """Within the given domain, so that the two never disagree."""
    return np.asarray(np.where(domain[:, None] == DOMAIN_OF, codes, -1).argmax(axis=1))


def code_table(
    table: pl.DataFrame, options: CodingOptions, model: AnyTopicModel
) -> TopicPredictions:
    name = texts_of(table, options.text_column).name
    given = as_texts(table[name])
    texts = model.tokens.normalise(given)
    language = options.language or (
        main_language(texts, _LIKELY) if texts.str.contains(r"\p{L}").any() else "de"
    )
    is_split = (texts.str.len_chars() > LONG_ROW).fill_null(False) | options.split
    if "file" in table.columns:
        suffix = table["file"].cast(pl.String).str.to_lowercase().str.extract(r"\.\w+$", 0)
        is_split |= suffix.is_in(DOCUMENT_SUFFIXES).fill_null(False) & table["file"].is_unique()
    units, row_of = _units(texts, is_split.to_numpy(), language)
    document_of = _documents(table, options, is_split.to_numpy())[row_of]

    has_words = units.str.contains(r"\p{L}").fill_null(False).to_numpy()
    status = pl.Series("status", np.where(has_words, "other_language", "empty"), dtype=pl.String)
    status.scatter(unreadable_rows(table, name).gather(row_of).arg_true(), "unreadable")
    domains = np.zeros((len(units), len(DOMAINS)), dtype=np.float32)
    codes = np.zeros((len(units), len(CODES)), np.float32) if model.has_codes else None
    if options.language and isinstance(model, TopicModel):
        parts = [(model, has_words)]
    elif options.language:
        parts = _models_by_language(pl.repeat(language, len(units), eager=True), has_words, model)
    else:
        languages = _document_languages(units, has_words, document_of, language)
        parts = _models_by_language(languages, has_words, model)
    corrections = []
    for own, is_own in parts:
        for rows, bounds in _batches(np.flatnonzero(is_own), document_of):
            found = own.probabilities(units.gather(rows), bounds)
            domains[rows] = found if codes is None else found @ IN_DOMAIN
            if codes is not None:
                codes[rows] = found
        status.scatter(np.flatnonzero(is_own), "ok")
        corrections.append((is_own, own.settings.correction))
    # Emptied first, or every sentence would get a copy of its whole text.
    repeated = table.with_columns(pl.lit(None).alias(name))[row_of]
    shown = units.zip_with(is_split.gather(row_of), given.gather(row_of))
    return TopicPredictions(
        repeated.with_columns(shown.alias(name)), row_of, status, domains, codes, corrections
    )


def _units(texts: pl.Series, is_split: BoolArray, language: str) -> tuple[pl.Series, IndexArray]:
    """A row without a sentence stays, as one unit."""
    sentences, text_of = split_sentences(texts.filter(is_split), language)
    has_text = sentences.str.contains(r"\S").to_numpy()
    sentence_rows = np.flatnonzero(is_split)[text_of[has_text].astype(np.intp)]
    whole_rows = np.setdiff1d(np.arange(len(texts)), sentence_rows)
    rows = np.concatenate([whole_rows, sentence_rows])
    units = pl.concat([texts.gather(whole_rows), sentences.filter(has_text).str.strip_chars()])
    order = np.argsort(rows, kind="stable")
    return units.gather(order), rows[order]


def _documents(table: pl.DataFrame, options: CodingOptions, is_split: BoolArray) -> IndexArray:
    """A row that names no document is alone. Without that column, so is one that was split."""
    if options.document_column or DOCUMENT.candidates(table.columns):
        names = as_ids(DOCUMENT.gather(table, options.document_column))
        is_alone = names.is_null().to_numpy()
    else:
        names = table["file"] if "file" in table.columns else pl.zeros(len(table), eager=True)
        is_alone = is_split
    return np.where(is_alone, len(table) + np.arange(len(table)), factorize(names)[1])


def _document_languages(
    units: pl.Series, has_words: BoolArray, document_of: IndexArray, main: str
) -> pl.Series:
    """For each unit. A short document is taken to be in the main language."""
    rows = pl.DataFrame({"text": units, "document": document_of})
    documents = rows.filter(has_words).group_by("document").agg(pl.col("text").str.join(" "))
    long = documents.filter(pl.col("text").str.len_chars() >= _SURE_OF_LANGUAGE)
    languages = identify_languages(long["text"])
    return rows["document"].replace_strict(long["document"], languages, default=pl.lit(main))


def _models_by_language(
    languages: pl.Series, has_words: BoolArray, model: AnyTopicModel
) -> list[tuple[TopicModel, BoolArray]]:
    found: dict[int, tuple[TopicModel, BoolArray]] = {}
    for language in languages.filter(has_words).unique().sort():
        if own := model.for_language(language):
            rows = found.setdefault(id(own), (own, np.zeros_like(has_words)))[1]
            rows |= has_words & (languages == language).to_numpy()
    if has_words.any() and not found:
        known = model.settings.languages or [str(model.settings.language)]
        raise HemicycleError(
            f"The texts are in {languages.filter(has_words).mode().min()!r}, and the model knows "
            f"{', '.join(map(repr, known))}. If the language was misread, name `language=`."
        )
    return list(found.values())


def _batches(rows: IndexArray, document_of: IndexArray) -> Iterator[tuple[IndexArray, IndexArray]]:
    """Whole documents, each in its order, and where they begin."""
    rows = rows[np.argsort(document_of[rows], kind="stable")]
    starts = np.flatnonzero(np.diff(document_of[rows], prepend=-1))
    cuts = starts[np.flatnonzero(np.diff(starts // _UNITS_AT_ONCE)) + 1]
    for own in filter(len, np.split(rows, cuts)):
        yield own, np.append(np.flatnonzero(np.diff(document_of[own], prepend=-1)), len(own))
