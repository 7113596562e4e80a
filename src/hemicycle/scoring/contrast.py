"""The terms and passages that set a band of the spectrum apart from the rest."""

import re
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.merging import Rows
from hemicycle.progress import log
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.grouping import Grouping
from hemicycle.stats.fightin_words import fightin_words
from hemicycle.stats.sampling import content_hashes, stratified_sample
from hemicycle.text.language import main_language
from hemicycle.text.normalisation import normalise
from hemicycle.text.preprocessing import Preprocessing, count_terms
from hemicycle.text.sentences import split_sentences
from hemicycle.text.words import CURRENT_RULES, clean

MAX_TEXTS = 20_000

_TERMS, _PASSAGE_CHARACTERS, _KEPT_CHARACTERS = 30, 300, 10_000


def sample_scored(batches: Iterable[Rows], grouping: Grouping, several_files: bool) -> pl.DataFrame:
    """The scores and the `text` of rows that have a position. The batches are read twice."""

    def scored(rows: Rows) -> pl.DataFrame:
        named = enumerate(grouping.keys(rows.given, several_files=several_files))
        keys = [key.alias(str(at)) for at, key in named]
        return rows.results.with_columns(
            rows.given[rows.text_column].cast(pl.String).alias("text"),
            (pl.DataFrame(keys).hash_rows() if keys else pl.lit(0)).alias(" group"),
        ).drop_nulls("position")

    pairs = [(content_hashes(t["text"]), t[" group"].to_numpy()) for t in map(scored, batches)]
    hashes, groups = (np.concatenate(parts) for parts in zip(*pairs, strict=True))
    is_drawn = np.zeros(len(hashes), dtype=bool)
    is_drawn[stratified_sample(hashes, groups, MAX_TEXTS)] = True
    by_batch = np.split(is_drawn, np.cumsum([len(own) for own, _ in pairs])[:-1])
    # Joined to nothing, so that the start of a text no longer holds its whole batch in memory.
    start = pl.col("text").str.head(_KEPT_CHARACTERS) + ""
    return pl.concat(
        scored(rows).filter(drawn).drop(" group").with_columns(start)
        for rows, drawn in zip(batches, by_batch, strict=True)
    )


def contrast_dimensions(
    scored: pl.DataFrame, band: tuple[float, float], language: str | None, dimensions: Sequence[str]
) -> pl.DataFrame:
    """Several get the column `dimension`. One with no text inside, or none outside, is left out."""
    if len(dimensions) == 1:
        return contrast_band(scored, band, language, dimensions[0])
    tables, problems = [], []
    for name in dimensions:
        try:
            own = contrast_band(scored, band, language, name)
            tables.append(own.select(pl.repeat(name, len(own)).alias("dimension"), pl.all()))
        except HemicycleError as error:
            problems.append(error)
    if not tables:
        raise problems[0]
    for problem in problems:
        log.info(problem)
    return pl.concat(tables, how="diagonal")


def contrast_band(
    scored: pl.DataFrame, band: tuple[float, float], language: str | None, dimension: str = POSITION
) -> pl.DataFrame:
    """By Fightin' Words, where a text counts a term once. `scored` has `text` and the dimension.

    Without a `language`, a column of that name keeps the languages apart. The terms would
    otherwise only tell which of them is more common in the band.
    """
    own = pl.col("language") if "language" in scored.columns and not language else pl.lit(language)
    rows = scored.select("text", language=own.cast(pl.String), position=dimension)
    rows = rows.drop_nulls("position").with_columns(inside=pl.col("position").is_between(*band))
    parts = rows.filter(pl.col("inside").n_unique().over("language") > 1).sort(
        "language", maintain_order=True
    )
    if parts.is_empty():
        value = "a position" if dimension == POSITION else f"a value on {dimension!r}"
        raise HemicycleError(
            f"{rows['inside'].sum():,} of the {len(rows):,} texts with {value} lie between "
            f"{band[0]} and {band[1]}. A contrast needs some inside and some outside"
            f"{', in the same language' * (rows['language'].n_unique() > 1)}."
        )
    terms = pl.concat(_terms(part, band) for part in parts.partition_by("language"))
    terms = terms.sort("z", descending=True, maintain_order=True).head(_TERMS)
    return terms if scored.select(own).n_unique() > 1 else terms.drop("language")


def _terms(scored: pl.DataFrame, band: tuple[float, float]) -> pl.DataFrame:
    positions, is_inside = scored["position"].to_numpy(), scored["inside"].to_numpy()
    texts = normalise(scored["text"])
    language = scored["language"][0] or main_language(texts, likely=["de"])
    steps = Preprocessing(stop_words=None, numbers=False).in_language(language)
    counts = count_terms(texts, steps)
    has_term = counts.matrix.sign()
    inside, outside = is_inside @ has_term, ~is_inside @ has_term
    scores = fightin_words(inside, outside, inside + outside)
    best = [at for at in np.argsort(-scores, kind="stable")[:_TERMS] if scores[at] > 0]
    # The example is from the text nearest to the band's middle.
    nearness = is_inside / (1e-9 + np.abs(positions - np.mean(band)))
    rows = [int((has_term[:, [at]].toarray()[:, 0] * nearness).argmax()) for at in best]
    terms = counts.terms.gather(best)
    passages = [_passage(texts[row], term, language) for row, term in zip(rows, terms, strict=True)]
    return pl.DataFrame(
        {
            "term": terms,
            "z": scores[best].round(2),
            "share_inside": (inside[best] / is_inside.sum()).round(4),
            "share_outside": (outside[best] / (~is_inside).sum()).round(4),
            "passage": pl.Series(passages, dtype=pl.String),
            "language": pl.repeat(language, len(best), eager=True),
        }
    )


def _passage(text: str, term: str, language: str) -> str | None:
    sentences = split_sentences(clean([text]), language)[0]
    having = sentences.filter(CURRENT_RULES.split_lower(sentences).list.contains(term))
    if having.is_empty():
        return None
    sentence: str = having[0]
    # Gender forms are counted in another spelling, and Chinese words have no boundary.
    found = re.search(rf"\b{re.escape(term)}\b", sentence.lower())
    at = found.start() if found else sentence.lower().find(term[:5])
    start = max(0, at + len(term) - _PASSAGE_CHARACTERS + 50)
    end = start + _PASSAGE_CHARACTERS
    return "…" * bool(start) + sentence[start:end].strip() + "…" * (end < len(sentence))
