"""The terms and passages that set a band of the spectrum apart from the rest."""

import re
from collections.abc import Iterable, Sequence
from statistics import NormalDist

import numpy as np
import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.merging import Rows
from hemicycle.progress import log
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.grouping import Grouping
from hemicycle.stats.fightin_words import fightin_words
from hemicycle.stats.sampling import content_hashes, drawn_by_batch, stratified_sample
from hemicycle.text.language import main_language
from hemicycle.text.normalisation import normalise
from hemicycle.text.preprocessing import Preprocessing, count_terms
from hemicycle.text.sentences import split_sentences
from hemicycle.text.words import CURRENT_RULES, clean

MAX_TEXTS = 20_000

_TERMS, _PASSAGE_CHARACTERS, _KEPT_CHARACTERS = 30, 300, 10_000
_HEADING = 40
_CHANCE, _ONE_TEST, _FEWEST_TEXTS = 0.05, 1.96, 5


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
    hashes, groups = zip(*pairs, strict=True)
    by_batch = drawn_by_batch(hashes, np.concatenate(groups), MAX_TEXTS)
    # Joined to nothing, so that the start of a text no longer holds its whole batch in memory.
    start = pl.col("text").str.head(_KEPT_CHARACTERS) + ""
    return pl.concat(
        scored(rows).filter(drawn).drop(" group").with_columns(start)
        for rows, drawn in zip(batches, by_batch, strict=True)
    )


def thinned(sample: pl.DataFrame, size: int) -> pl.DataFrame:
    """At most so many of its texts, whatever their order."""
    return sample[stratified_sample(content_hashes(sample["text"]), np.zeros(len(sample)), size)]


def contrast_dimensions(
    scored: pl.DataFrame, band: tuple[float, float], language: str | None, dimensions: Sequence[str]
) -> pl.DataFrame:
    """Several get the column `dimension`. One with no text inside, or none outside, is left out."""
    contrasts = Contrasts(scored, language)
    if len(dimensions) == 1:
        return contrasts.of_band(band, dimensions[0])
    tables, problems = [], []
    for name in dimensions:
        try:
            own = contrasts.of_band(band, name)
            tables.append(own.select(pl.repeat(name, len(own)).alias("dimension"), pl.all()))
        except HemicycleError as error:
            problems.append(error)
    if not tables:
        raise problems[0]
    for problem in problems:
        log.info(problem)
    return pl.concat(tables, how="diagonal")


class Contrasts:
    """By Fightin' Words, where a text counts a term once. `scored` has `text` and the dimensions.

    Without a `language`, a column of that name keeps the languages apart. The terms would
    otherwise only tell which of them is more common in the band.
    """

    def __init__(self, scored: pl.DataFrame, language: str | None) -> None:
        has_own = "language" in scored.columns and not language
        own = pl.col("language") if has_own else pl.lit(language)
        self._scored = scored.with_columns(language=own.cast(pl.String))
        self._counted: dict[str | None, _CountedTexts] = {}

    def of_band(
        self,
        band: tuple[float, float],
        dimension: str = POSITION,
        n_terms: int = _TERMS,
        *,
        only_clear: bool = False,
    ) -> pl.DataFrame:
        """A clear term sets the band apart from each side, by more than chance among so many."""
        rows = self._scored.select("language", inside=pl.col(dimension).is_between(*band))
        rows = rows.drop_nulls("inside")
        divided = rows.filter(pl.col("inside").n_unique().over("language") > 1)["language"]
        if divided.is_empty():
            value = "a position" if dimension == POSITION else f"a value on {dimension!r}"
            raise HemicycleError(
                f"{rows['inside'].sum():,} of the {len(rows):,} texts with {value} lie between "
                f"{band[0]} and {band[1]}. A contrast needs some inside and some outside"
                f"{', in the same language' * (rows['language'].n_unique() > 1)}."
            )
        parts = map(self._in_language, divided.unique().sort())
        terms = pl.concat(part.terms(band, dimension, n_terms, only_clear) for part in parts)
        terms = terms.sort("z", descending=True, maintain_order=True).head(n_terms)
        return terms if self._scored["language"].n_unique() > 1 else terms.drop("language")

    def _in_language(self, language: str | None) -> "_CountedTexts":
        if language not in self._counted:
            own = self._scored.filter(pl.col("language").eq_missing(pl.lit(language, pl.String)))
            self._counted[language] = _CountedTexts(own, language)
        return self._counted[language]


class _CountedTexts:
    """Those of one language. They are counted once for all bands and dimensions."""

    def __init__(self, scored: pl.DataFrame, language: str | None) -> None:
        self._scored, self._texts = scored, normalise(scored["text"])
        self._language = language or main_language(self._texts, likely=["de"])
        steps = Preprocessing(stop_words=None, numbers=False).in_language(self._language)
        counts = count_terms(self._texts, steps)
        self._terms, self._counts = counts.terms, counts.matrix
        self._has_term = counts.matrix.sign()

    def terms(
        self, band: tuple[float, float], dimension: str, n_terms: int, only_clear: bool
    ) -> pl.DataFrame:
        positions = self._scored[dimension].fill_null(np.inf).to_numpy()
        is_inside = (positions >= band[0]) & (positions <= band[1])
        is_outside = np.isfinite(positions) & ~is_inside
        inside, outside = is_inside @ self._has_term, is_outside @ self._has_term
        used = np.flatnonzero(inside + outside)
        inside, outside = inside[used], outside[used]
        scores = fightin_words(inside, outside, inside + outside)
        is_kept = scores > 0
        if only_clear:
            n_tried = max(1, int((inside + outside >= _FEWEST_TEXTS).sum()))
            least = NormalDist().inv_cdf(1 - _CHANCE / n_tried)
            for side in (positions < band[0], is_outside & (positions > band[1])):
                if side.sum() >= _FEWEST_TEXTS:
                    others = (side @ self._has_term)[used]
                    is_kept &= fightin_words(inside, others, inside + outside) > _ONE_TEST
            is_kept &= scores > least
        best = np.argsort(-scores, kind="stable")
        best = best[is_kept[best]][:n_terms]
        # The example is from the text that uses the term most, and so is about it. Among equals,
        # it is the one nearest to the band's middle.
        nearness = 1 / (2 + np.abs(positions - np.mean(band)))
        uses = self._counts[:, used[best]].toarray().T
        rows = ((uses + nearness) * is_inside).argmax(axis=1)
        terms = self._terms.gather(used[best])
        examples = zip(self._texts.gather(rows), terms, strict=True)
        passages = [_passage(text, term, self._language) for text, term in examples]
        return pl.DataFrame(
            {
                "term": terms,
                "z": scores[best].round(2),
                "share_inside": (inside[best] / is_inside.sum()).round(4),
                "share_outside": (outside[best] / is_outside.sum()).round(4),
                "passage": pl.Series(passages, dtype=pl.String),
                "language": pl.repeat(self._language, len(best), eager=True),
            }
        )


def _passage(text: str, term: str, language: str) -> str | None:
    sentences = split_sentences(clean([text]), language)[0]
    having = sentences.filter(CURRENT_RULES.split_lower(sentences).list.contains(term))
    if having.is_empty():
        return None
    # One that is undamaged and can be shown whole, and is no mere heading.
    sentence: str = min(
        having, key=lambda own: ("\ufffd" in own, not _HEADING < len(own) <= _PASSAGE_CHARACTERS)
    )
    # Gender forms are counted in another spelling, and Chinese words have no boundary.
    found = re.search(rf"\b{re.escape(term)}\b", sentence.lower())
    at = found.start() if found else sentence.lower().find(term[:5])
    start = max(0, min(at - _PASSAGE_CHARACTERS // 2, len(sentence) - _PASSAGE_CHARACTERS))
    end = start + _PASSAGE_CHARACTERS
    return "…" * bool(start) + sentence[start:end].strip() + "…" * (end < len(sentence))
