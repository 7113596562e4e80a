"""The Python interface. pandas in gives pandas out; a list or polars gives polars."""

import warnings
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from hemicycle.corpus.cells import series_of
from hemicycle.corpus.columns import DATE, TEXT, find_column, renames_for
from hemicycle.corpus.dates import DateOrder
from hemicycle.corpus.parts import Wanted
from hemicycle.corpus.reading import from_paths, read_all
from hemicycle.errors import HemicycleError
from hemicycle.parties.system import Angles
from hemicycle.spectrum.explanation import Explanation, explain_text, explanation_columns
from hemicycle.spectrum.loading import DEFAULT_MODEL, load_model
from hemicycle.spectrum.model import Model
from hemicycle.spectrum.scoring import MIN_POLITICAL, score_texts
from hemicycle.spectrum.summary import Grouping, Period, Summary

__all__ = ["explain", "load_model", "read", "score", "summarise"]

Frame = Any
"""A pandas or polars frame. pandas is no dependency, so its type cannot be named."""


def read(
    *paths: str | Path,
    text_column: str | None = None,
    sheet: str | None = None,
    lines: bool = False,
) -> pl.DataFrame:
    """Read files, folders and archives as the command line does, into memory.

    Among several files, one that is broken gives a row without text and with a `reason`.
    """
    wanted = Wanted(column=text_column, sheet=sheet, lines=lines)
    return read_all(from_paths([Path(path).expanduser() for path in paths], wanted))[0]


def score(
    texts: str | Iterable[str | None] | Frame,
    *,
    model: str | Path | Model = DEFAULT_MODEL,
    angles: str | Path | Angles | None = None,
    filter: str | Path | None = None,
    min_political: float = MIN_POLITICAL,
    text_column: str | None = None,
    explain: bool = False,
) -> Frame:
    """Place each text between left (-1) and right (+1).

    Returns the input's columns, then `political`, each party's probability, `position` and
    `status`. Every row comes back, in its order.
    """
    loaded = _noted(load_model(model, angles=angles, filter=filter))
    frame = _as_frame(texts)
    column = _as_polars(frame, TEXT.find(_names(frame), text_column))
    scores = score_texts(column, loaded, min_political=min_political)
    if explain:
        scores = scores.hstack(explanation_columns(column, scores["position"], loaded))
    kept = frame.rename(renames_for(_names(frame), scores.columns))
    return kept.with_columns(_like(frame, series) for series in scores).to_native()


def summarise(
    texts: str | Iterable[str | None] | Frame,
    by: str | Sequence[str] = (),
    *,
    every: Period | None = None,
    date_column: str | None = None,
    date_order: DateOrder | None = None,
    model: str | Path | Model = DEFAULT_MODEL,
) -> Frame:
    """Each group's mean position, with its 95% interval.

    Takes the result of `score`. Other texts are scored first, with the default settings.
    """
    parties = load_model(model).system.keys
    frame = _as_frame(texts)
    if not {"position", "status", *parties} <= set(frame.columns):
        frame = _as_frame(score(frame.to_native(), model=model))
    needed = [find_column(_names(frame), name) for name in ([by] if isinstance(by, str) else by)]
    dates = [DATE.find(_names(frame), date_column)] if every else []
    table = pl.DataFrame([_as_polars(frame, name) for name in dict.fromkeys(needed + dates)])
    scores = pl.DataFrame(
        [_as_polars(frame, name).cast(pl.Float64) for name in ("position", *parties)]
    )
    grouping = Grouping(needed, every, date_column, date_order)
    sums = Summary(grouping, parties)
    sums.add(grouping.keys(table), scores)
    summary = sums.table()
    if frame.implementation.is_polars():
        return summary
    columns = {series.name: _like(frame, series) for series in summary}
    return nw.from_dict(columns, backend=frame.implementation).to_native()


def explain(
    text: str,
    *,
    model: str | Path | Model = DEFAULT_MODEL,
    angles: str | Path | Angles | None = None,
    min_political: float = MIN_POLITICAL,
) -> Explanation:
    """Split a text's position into the pull of each word and of each sentence."""
    loaded = _noted(load_model(model, angles=angles))
    texts = series_of("text", [text])
    result = score_texts(texts, loaded, min_political=min_political).row(0, named=True)
    if result["position"] is None:
        raise HemicycleError(f"This text has no position to explain: it is {result['status']}.")
    return explain_text(texts[0], loaded)


def _noted(model: Model) -> Model:
    for note in model.notes:
        warnings.warn(note, stacklevel=3)
    return model


def _as_frame(texts: str | Iterable[str | None] | Frame) -> nw.DataFrame[Any]:
    native = nw.from_native(texts, pass_through=True, allow_series=True)
    if isinstance(native, nw.LazyFrame):
        return native.collect()
    if isinstance(native, nw.DataFrame):
        return native
    if isinstance(native, nw.Series):
        return native.alias("text").to_frame()
    if isinstance(texts, Path):
        raise HemicycleError("This takes texts. Read the file first, with hemicycle.read(path).")
    values = [texts] if isinstance(texts, str) else list(texts)
    for index, value in enumerate(values):
        if not isinstance(value, str | None):
            raise HemicycleError(f"Item {index} is of type {type(value).__name__}, not a text.")
    return nw.from_native(series_of("text", values).cast(pl.String).to_frame())


def _names(frame: nw.DataFrame[Any]) -> list[str]:
    return [name for name in frame.columns if isinstance(name, str)]  # pandas allows others.


def _as_polars(frame: nw.DataFrame[Any], name: str) -> pl.Series:
    """Through a list, as pandas' own conversion would need pyarrow."""
    column = frame[name]
    if frame.implementation.is_polars():
        return pl.Series(column.to_native())
    if column.dtype == nw.Datetime:
        column = column.dt.replace_time_zone(None)
    values = zip(column.to_list(), column.is_null().to_list(), strict=True)
    return series_of(name, (None if missing else value for value, missing in values))


def _like(frame: nw.DataFrame[Any], series: pl.Series) -> nw.Series[Any]:
    if frame.implementation.is_polars():
        return nw.from_native(series, series_only=True)
    return nw.new_series(series.name, series.to_numpy(), backend=frame.implementation)
