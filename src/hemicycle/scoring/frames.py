"""What can be told about a table of scores. No model ever stands in for the one that made it."""

from functools import partial

import numpy as np
import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.columns import TEXT, ColumnSpec, find_column
from hemicycle.io.frames import Frame, as_frame, as_table, names_of
from hemicycle.io.merging import Rows
from hemicycle.io.text_column import texts_of
from hemicycle.parties import Angles, germany
from hemicycle.scoring.dimensions import (
    DIMENSIONS,
    POSITION,
    Dimensions,
    parse_dimensions,
    pull_columns,
)
from hemicycle.scoring.geometry import project
from hemicycle.scoring.grouping import margin_traits, text_traits
from hemicycle.scoring.loading import (
    DEFAULT_MODEL,
    MULTILINGUAL,
    PARTY_MODELS,
    AnyModel,
    open_any_model,
    open_model,
    shipped_settings,
)
from hemicycle.scoring.measures import Measure, measure_of
from hemicycle.scoring.model import UNTESTED_MARGIN, Model
from hemicycle.scoring.scorer import Quotes
from hemicycle.scoring.task import score_texts
from hemicycle.text.keywords import topic_shares

_OTHER_MODEL = (
    "These scores come from another model, or from other angles. Give the one that made them as "
    "`model=`, from `hemicycle.load_model`."
)
PULL_COLUMNS = [name for dimension in DIMENSIONS for name in pull_columns(dimension)]
_TOLERANCE = 0.03  # bfloat16 moves a position by up to 0.01.
_TEXTS_TRIED = 8
_STATUSES = {
    "ok",
    "uncertain",
    "not_political",
    "other_language",
    "empty",
    "unreadable",
    "only_quotes",
}


def has_scores(frame: Frame, *, is_model_named: bool) -> bool:
    """A column `position` may also be the user's own, such as a rank or an expert's rating."""
    names = names_of(as_frame(frame))
    if "position" not in names:
        return False
    table = as_table(frame, ColumnSpec(("position", "status")))
    if not _are_scores(table["position"]):
        return False
    has_status = "status" in names and set(table["status"].unique()) <= _STATUSES
    if has_status or "political" in names or not TEXT.candidates(names):
        return True
    if is_model_named:
        return False
    raise HemicycleError(
        "The table has texts and a column 'position', but no 'status' from `hemicycle.score`. To "
        "use these positions, keep that column or drop the texts. To score them, name `model=`."
    )


def _are_scores(column: pl.Series) -> bool:
    is_number = column.dtype.is_float() or not column.count()
    return is_number and not (column.cast(pl.Float64).fill_nan(None).abs() > 1).any()


class ScoredTable:
    """A result of `score` that may have lost or gained columns, and the model if one is named."""

    def __init__(
        self, table: pl.DataFrame, model: AnyModel | None = None, dimensions: Dimensions = None
    ) -> None:
        self.table = table.rename({find_column(table.columns, POSITION): POSITION})
        self._model, names = model, self.table.columns
        self.parties = _party_columns(names, model if isinstance(model, Model) else None)
        own = [] if self.parties else _further_dimensions(self.table)
        self.dimensions = (POSITION, *own) if dimensions is None else parse_dimensions(dimensions)
        self._refuse_mixed()
        for name in self.dimensions[1:]:
            if self.parties or name not in names or not _are_scores(table[name]):
                raise HemicycleError(
                    f"These scores have no dimension {name!r}. Score the texts with "
                    f"`dimensions={name!r}`, or give them without their scores."
                )
        has_further = bool(own) or len(self.dimensions) > 1
        has_languages = not self.parties and _has_language_codes(table)
        if isinstance(model, Model):
            if has_further or (has_languages and "political" in names):
                raise HemicycleError(_OTHER_MODEL)
            self._is_multilingual = False
        elif model and self.parties:
            raise HemicycleError(_OTHER_MODEL)
        else:
            self._is_multilingual = bool(model) or has_further or has_languages

    @property
    def scores(self) -> pl.DataFrame:
        return self.table.select(*self.dimensions, *self.parties).cast(pl.Float64).fill_nan(None)

    def rows(self, text_column: str | None) -> Rows:
        """The results have a `language` only if it is the model's."""
        column = texts_of(self.table.drop(PULL_COLUMNS, strict=False), text_column).name
        others = [] if self._is_multilingual and _has_language_codes(self.table) else ["language"]
        results = self.table.drop(column, *others, strict=False).with_columns(self.scores)
        return Rows(self.table, results, column)

    def traits(self, texts: pl.Series | None) -> pl.DataFrame:
        """For `group_texts`. Without the texts, a copy shows only in having the same scores."""
        scores = self.scores
        if self._is_multilingual:
            measure = self._multilingual()
            topics, margins = measure.topic_shares, measure.margin_traits(self.table)
        else:
            model = None if self._model is None else open_model(self._model)
            language = (model.system if model else germany()).language
            topics = partial(topic_shares, language=language)
            margins = margin_traits(
                pl.repeat(language, len(scores), eager=True),
                {POSITION: np.full(len(scores), _margin_behind(scores, model))},
            )
        if texts is not None:
            return text_traits(texts, scores[POSITION], topics).hstack(margins)
        marks = pl.int_range(len(scores), eager=True)
        if "political" in self.table.columns:
            marks = scores.with_columns(self.table["political"]).hash_rows()
        return text_traits(marks, scores[POSITION], None).hstack(margins)

    def measure(self, texts: pl.Series) -> Measure:
        """That which made the scores. A model with parties must give some of them again."""
        if self._is_multilingual:
            return self._multilingual()
        model = open_model(self._model or DEFAULT_MODEL)
        return measure_of(_model_behind(texts, self.table.with_columns(self.scores), model))

    def _multilingual(self) -> Measure:
        return measure_of(open_any_model(self._model or MULTILINGUAL), self.dimensions)

    def _refuse_mixed(self) -> None:
        """Where two models' results were stacked, some rows lack the other's parties."""
        scored = self.table.select(POSITION, *self.parties).cast(pl.Float64).fill_nan(None)
        scored = scored.drop_nulls(POSITION)
        if any(scored[party].has_nulls() for party in self.parties):
            raise HemicycleError(
                "Some of these positions come from one model and some from another, so they are "
                "on two scales. Score all texts in one call, or name the same `model=` in each."
            )


def _party_columns(names: list[str], model: Model | None) -> list[str]:
    """`score` puts them between `political` and `position`."""
    start = names.index("political") + 1 if "political" in names else len(names)
    between = names[start : names.index("position")]
    if model and between and not set(between) <= set(model.system.keys):
        raise HemicycleError(_OTHER_MODEL)
    return between or [key for key in (model.system if model else germany()).keys if key in names]


def _has_language_codes(table: pl.DataFrame) -> bool:
    if "language" not in table.columns or table["language"].dtype.is_nested():
        return False
    return table["language"].cast(pl.String).str.contains("^[a-z]{2,3}$").all()


def _further_dimensions(table: pl.DataFrame) -> list[str]:
    """`score` puts them after `position`, and a user's own `economic` before it."""
    after = table.columns[table.columns.index(POSITION) + 1 :]
    return [name for name in DIMENSIONS if name in after and _are_scores(table[name])]


def angles_behind(scores: pl.DataFrame, model: Model) -> Angles:
    """Those of the model's sets of angles that lead from the parties' columns to `position`."""
    for angles in (model.angles, *model.named_angles.values()):
        if set(angles) <= set(model.angles):
            complete = model.system.complete_angles(angles)
            if _lead_to_positions(complete, scores):
                return complete
    raise HemicycleError(_OTHER_MODEL)


def _margin_behind(scores: pl.DataFrame, model: Model | None) -> float:
    """The error of the model that made the scores. Bare positions count as the default model's."""
    if scores.width == 1 or (model and _lead_to_positions(model.angles, scores)):
        return (model or open_model()).margin
    for settings in [model.settings] if model else map(shipped_settings, PARTY_MODELS):
        if _lead_to_positions(settings.default_angles, scores):
            return settings.margin_under(settings.default_angles)
    return UNTESTED_MARGIN


def _lead_to_positions(angles: Angles, scores: pl.DataFrame) -> bool:
    if not set(angles) <= set(scores.columns):
        return False
    rows = scores.select("position", *angles).fill_nan(None).drop_nulls().to_numpy()
    return np.allclose(project(rows[:, 1:], list(angles.values())), rows[:, 0], 0, 1e-3)


def _model_behind(texts: pl.Series, scores: pl.DataFrame, model: Model) -> Model:
    """The model with the angles that were used, if it gives some of these scores again."""
    model = model.with_angles(angles_behind(scores, model))
    known = scores.select(*model.angles, text=texts).drop_nulls()
    is_own = "own_position" in scores.columns and scores["own_position"].equals(scores["position"])
    quotes: Quotes = "exclude" if is_own else "ignore"
    tried = known.bottom_k(_TEXTS_TRIED, by=pl.col("text").str.len_bytes())
    again = score_texts(tried["text"], model, min_political=0, quotes=quotes).select(
        list(model.angles)
    )
    if not np.allclose(again.to_numpy(), tried.drop("text").to_numpy(), 0, _TOLERANCE):
        raise HemicycleError(_OTHER_MODEL)
    return model
