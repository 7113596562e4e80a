"""What `analysis.json` holds. Messages are kept in English, and translated when they are shown."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import Field

from hemicycle.io.dates import DateOrder
from hemicycle.records import Record
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.grouping import Period
from hemicycle.scoring.scorer import MIN_POLITICAL


class ReadSettings(Record):
    """What is not set is found as the command line finds it."""

    sheet: str | None = None
    text_column: str | None = None
    encoding: str | None = None


class ScoreSettings(Record):
    model: str | None = None
    """A name from the menu of models. Without one, the language of the texts decides."""
    dimensions: str | None = None
    """The default is all that the model has."""
    quotes: Literal["include", "exclude"] = "include"
    min_political: Annotated[float, Field(ge=0, le=1)] = MIN_POLITICAL


class ViewSettings(Record):
    """The menus of a view. They are not stored."""

    kind: Literal["groups", "trend", "compare", "plane", "topics", "scale"] = "groups"
    by: str | None = None
    """The column of groups."""
    dimension: str = POSITION
    every: Period | None = None
    """For a trend, whose default is months, and for a comparison of periods."""
    reference: str | None = None
    x: str = "economic"
    y: str = "cultural"
    method: Literal["wordfish", "ca", "wordscores"] = "wordfish"
    left: str | None = None
    right: str | None = None

    @property
    def period(self) -> Period | None:
        if self.kind == "trend":
            return self.every or "month"
        return self.every if self.kind == "compare" else None

    @property
    def dimensions(self) -> tuple[str, ...]:
        if self.kind in ("topics", "scale"):
            return (POSITION,)
        return (self.x, self.y) if self.kind == "plane" else (self.dimension,)

    @property
    def topics_by(self) -> str:
        """Shares are always those of some group."""
        return self.by or "file"


class ColumnRoles(Record):
    """They bear on no score, so they may change after the run."""

    group: str | None = None
    date: str | None = None
    date_order: DateOrder | None = None
    author: str | None = None


class Column(Record):
    name: str
    kind: Literal["text", "date", "other"]


class UnreadableFile(Record):
    file: str
    reason: str


class FilePreview(Record):
    """What a sample of the files holds."""

    files: tuple[str, ...]
    """The first of `n_files`."""
    n_files: int
    sheets: tuple[str, ...] = ()
    columns: tuple[Column, ...] = ()
    rows: tuple[tuple[str | None, ...], ...] = ()
    """The start of each cell, in the first rows."""
    n_rows: int | None = None
    """Unless the files are too large to count them now."""
    unreadable: tuple[UnreadableFile, ...] = ()
    passed_over: tuple[str, ...] = ()
    problem: str | None = None
    """Why nothing could be read."""


class ScoringOutcome(Record):
    finished: datetime
    release: str
    model: str
    fingerprint: str
    dimensions: tuple[str, ...]
    parties: tuple[str, ...]
    has_files: bool
    columns: tuple[Column, ...]
    n_texts: int
    n_scored: int
    """Those with a position, which the means are made of."""
    statuses: dict[str, int]
    unreadable: tuple[UnreadableFile, ...]
    """The first few. `statuses` counts all."""
    passed_over: tuple[str, ...]

    @property
    def text_column(self) -> str:
        return next(column.name for column in self.columns if column.kind == "text")


class JobState(Record):
    task: Literal["score", "topics", "scale"]
    state: Literal["running", "done", "failed", "cancelled", "interrupted"] = "running"
    problem: str | None = None
    step: str | None = None
    share: float | None = None
    """How much of the step is done, if that is known."""


class Analysis(Record):
    format_version: Literal[1] = 1
    id: str
    name: str
    credit: str | None = None
    """The source of the texts, for the line under each chart."""
    created: datetime
    reading: ReadSettings = ReadSettings()
    scoring: ScoreSettings = ScoreSettings()
    roles: ColumnRoles = ColumnRoles()
    preview: FilePreview | None = None
    outcome: ScoringOutcome | None = None
    job: JobState | None = None
    """The latest."""
