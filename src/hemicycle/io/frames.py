"""Lists, pandas and polars frames, in and out."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.cells import series_of
from hemicycle.io.columns import ColumnSpec
from hemicycle.io.text_column import SAMPLE_ROWS, Sample

Frame = Any
"""A pandas or polars frame. pandas is no dependency, so its type cannot be named."""
Texts = str | Iterable[str | None] | Path | Iterable[Path] | Frame
"""Here a string is a text, and only a `Path` names a file."""
Table = str | Path | Frame
"""A frame, or the path of a file or folder that holds a table."""
ExpertSource = Mapping[Any, float] | Table | Sequence[Table]
"""Known positions by name, or one or more tables of them."""


def as_frame(texts: Texts) -> nw.DataFrame[Any]:
    native = nw.from_native(texts, pass_through=True, allow_series=True)
    if isinstance(native, nw.LazyFrame):
        return native.collect()
    if isinstance(native, nw.DataFrame):
        return native
    if isinstance(native, nw.Series):
        return native.alias("text").to_frame()
    if isinstance(texts, str) and re.fullmatch(r".{1,250}\.\w+", texts) and os.path.isfile(texts):  # noqa: PTH113
        raise HemicycleError(
            f"{texts!r} is the name of a file, but a string counts as a text. Give it as a Path."
        )
    values = list(texts) if isinstance(texts, Iterable) and not isinstance(texts, str) else [texts]
    for index, value in enumerate(values):
        if not isinstance(value, str | None):
            raise HemicycleError(f"Item {index} is of type {type(value).__name__}, not a text.")
    return nw.from_native(series_of("text", values).cast(pl.String).to_frame())


def names_of(frame: nw.DataFrame[Any]) -> list[str]:
    return [name for name in frame.columns if isinstance(name, str)]  # pandas allows others.


def as_polars(frame: nw.DataFrame[Any], name: str) -> pl.Series:
    """Through a list, as pandas' own conversion would need pyarrow."""
    column = frame[name]
    if frame.implementation.is_polars():
        return pl.Series(column.to_native())
    if column.dtype == nw.Datetime:
        column = column.dt.replace_time_zone(None)
    values = zip(column.to_list(), column.is_null().to_list(), strict=True)
    return series_of(name, (None if missing else value for value, missing in values))


def as_table(texts: Texts, *wanted: ColumnSpec) -> pl.DataFrame:
    """All columns, or only those that may be one of the `wanted`."""
    frame = as_frame(texts)
    names = [
        n for n in names_of(frame) if not wanted or any(spec.candidates([n]) for spec in wanted)
    ]
    return pl.DataFrame([as_polars(frame, name) for name in names])


def frame_sample(frame: nw.DataFrame[Any]) -> Sample:
    columns = {name: frame[name].drop_nulls().head(SAMPLE_ROWS) for name in names_of(frame)}
    return {name: column.to_list() for name, column in columns.items()}


def series_like(frame: nw.DataFrame[Any] | nw.Series[Any], series: pl.Series) -> nw.Series[Any]:
    if frame.implementation.is_polars():
        return nw.from_native(series, series_only=True)
    return nw.new_series(series.name, series.to_numpy(), backend=frame.implementation)


def frame_like(given: object, table: pl.DataFrame) -> Frame:
    """The table as a pandas frame if `given` is pandas' own, and else as it is."""
    frame = nw.from_native(given, pass_through=True, allow_series=True)
    if not isinstance(frame, nw.DataFrame | nw.Series) or frame.implementation.is_polars():
        return table
    columns = {series.name: series_like(frame, series) for series in table}
    return nw.from_dict(columns, backend=frame.implementation).to_native()
