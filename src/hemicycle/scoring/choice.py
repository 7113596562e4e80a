"""Which model scores a run for which none is named. One run has one model, and so one scale."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from hemicycle.errors import warn
from hemicycle.io.frames import Table
from hemicycle.io.limits import as_texts
from hemicycle.io.parts import ReadOptions
from hemicycle.io.preview import Preview, previewed
from hemicycle.io.reading import Input, open_input
from hemicycle.io.replication.recording import note_model
from hemicycle.parties import Angles
from hemicycle.progress import log
from hemicycle.scoring.dimensions import Dimensions, parse_dimensions
from hemicycle.scoring.loading import DEFAULT_MODEL, MULTILINGUAL, ModelChoice, open_any_model
from hemicycle.scoring.measures import Measure, measure_of
from hemicycle.stats.sampling import drawn_by_batch
from hemicycle.text.language import LanguageDetector, is_surely_not
from hemicycle.text.normalisation import normalise
from hemicycle.text.tokens import tokenise
from hemicycle.text.words import clean

_BATCHES, _TEXTS, _CHARACTERS = 16, 400, 2000
_SENTENCE_WORDS = 5
_CLEAR_LEAD = 0.3


@dataclass(frozen=True)
class ModelRequest:
    """What the user has said about the model."""

    model: ModelChoice | None = None
    dimensions: Dimensions = None
    angles: str | Path | Angles | None = None
    filter: str | Path | None = None

    def for_texts(self, texts: pl.Series) -> Measure:
        return _noted(self._settled() or _by_language(_foreign_share(lambda: [as_texts(texts)])))

    @contextmanager
    def for_input(
        self, source: Table, options: ReadOptions, output: Path | None = None
    ) -> Iterator[tuple[Measure, Input]]:
        if measure := self._settled():
            with open_input(source, replace(options, small_batches=measure.is_heavy)) as given:
                yield _noted(measure), given
        else:
            with open_input(source, options) as given, previewed(given, output) as preview:
                yield _noted(_by_language(_foreign_share_in(preview))), preview.input

    def _settled(self) -> Measure | None:
        """Nothing if the language of the texts is to decide."""
        model = self.model
        if model is None and len(parse_dimensions(self.dimensions)) > 1:
            model = MULTILINGUAL
        elif model is None and self.angles is None and self.filter is None:
            return None
        loaded = open_any_model(model or DEFAULT_MODEL, self.angles, self.filter)
        measure = measure_of(loaded, self.dimensions)
        if model is not self.model:
            log.info(f"All dimensions, the position too, come from the model {MULTILINGUAL!r}.")
        for note in measure.notes if isinstance(model, str | Path) else ():
            warn(note)
        return measure


def log_scored(statuses: Counter[str], measure: Measure, *, with_uncertain: bool) -> None:
    """How many texts have no position, or no side, and what would give them one."""
    notes = {
        "not_political": ": no position; `min_political=0` gives one anyway",
        "uncertain": ": a position, but too little evidence to name a side",
    }
    if measure.language:
        notes["other_language"] = f": no position; `model={MULTILINGUAL!r}` reads other languages"
    for status, count in statuses.most_common():
        if status != "ok" and (with_uncertain or status != "uncertain"):
            log.info(f"{count:,} of {statuses.total():,} {status}{notes.get(status, '')}.")


def _noted(measure: Measure) -> Measure:
    note_model(measure.model.source, measure.model.fingerprint)
    return measure


def _by_language(foreign_share: float) -> Measure:
    if foreign_share <= 0.5:
        return measure_of(open_any_model(DEFAULT_MODEL))
    log.info(f"Most texts are not German, so all are scored with the model {MULTILINGUAL!r}.")
    return measure_of(open_any_model(MULTILINGUAL))


def _foreign_share_in(preview: Preview) -> float:
    """A close call is made on all batches, and so comes out as it would for one table."""
    some = list(preview.texts(_BATCHES))
    share = _foreign_share(lambda: some)
    if len(preview) <= _BATCHES or abs(share - 0.5) >= _CLEAR_LEAD:
        return share
    return _foreign_share(partial(preview.texts, len(preview)))


def _foreign_share(batches: Callable[[], Iterable[pl.Series]]) -> float:
    """Of the texts with letters. It is 0 where they are too few and short to tell."""
    texts = normalise(_sample(batches))
    if texts.is_empty():
        return 0
    tokens, german = tokenise(texts), LanguageDetector("de")
    has_words = german.has_letters(tokens)
    foreign = texts.filter(has_words & ~german.matches(texts, tokens))
    if foreign.is_empty():
        return 0
    # A German slogan can look like anything, so slogans must be beyond doubt when taken together.
    n_words = clean(foreign).str.count_matches(r"\pL\S*").sum()
    are_slogans = n_words < _SENTENCE_WORDS * len(foreign)
    if are_slogans and not is_surely_not("de", foreign.str.join(" ").item()):
        return 0
    return len(foreign) / int(has_words.sum())


def _sample(batches: Callable[[], Iterable[pl.Series]]) -> pl.Series:
    """The middles of texts that their content picks, however they are sorted and cut in batches."""

    def filled() -> Iterator[pl.Series]:
        return (own.filter(own.str.contains(r"\pL")).alias("text") for own in batches())

    hashes = [own.hash().to_numpy().astype(np.uint32) for own in filled()]
    if not (total := sum(map(len, hashes))):
        return pl.Series(dtype=pl.String)
    by_batch = drawn_by_batch(hashes, np.zeros(total, bool), _TEXTS)
    text = pl.col("text")
    start = (text.str.len_chars().clip(_CHARACTERS) - _CHARACTERS) // 2
    # Joined to nothing, so that a text no longer holds its whole batch in memory.
    middle = text.str.slice(start, _CHARACTERS) + ""
    return pl.concat(
        own.filter(drawn).to_frame().select(middle)
        for own, drawn in zip(filled(), by_batch, strict=True)
    )["text"].sort()
