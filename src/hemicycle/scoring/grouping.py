"""Which texts belong together: by group, period, author, topic and wording."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, get_args

import numpy as np
import polars as pl

from hemicycle.arrays import Float64Array, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.io.cells import as_flat
from hemicycle.io.columns import DATE, OUTLET, PARTY, ColumnSpec, free_name
from hemicycle.io.dates import DateOrder, as_dates, day_texts
from hemicycle.io.limits import batch_slices
from hemicycle.io.merging import Rows
from hemicycle.io.names import as_names, tidy_names
from hemicycle.parallel.cores import trim_memory
from hemicycle.progress import log
from hemicycle.scoring.dimensions import DIMENSIONS, POSITION
from hemicycle.stats import duplicates
from hemicycle.text.keywords import OTHER, topic_shares
from hemicycle.text.normalisation import normalise

Period = Literal["day", "week", "month", "year"]
TopicFinder = Callable[[pl.Series], tuple[pl.Series, Float64Array]]

INTERVALS = {"day": "d", "week": "w", "month": "mo", "year": "y"}
MAX_WINDOW = 366
NONE = "none"

UNIT = ColumnSpec(
    ("speaker_id", "author_id", "author", "authors", "autor", "autorin", "autoren", "verfasser",
     "byline", "journalist", "creator", "speaker", "redner", "rednerin", "sprecher", "username",
     "user", "screen_name", "account"),
    "unit",
)  # fmt: skip
TOPIC = ColumnSpec(("topic", "thema"), "topic_column")

_YEAR = ColumnSpec(("year", "jahr"))
_MAX_TOPICS = 300
_COPIES_AT_ONCE = 100_000
_SHORT_CHARACTERS, _LONG_CHARACTERS = 400, 40_000
_SHORT_TEXT_MARGIN = 0.4
"""Posts and teasers show less of a side. Measured on parties' tweets and on outlets' teasers."""


@dataclass(frozen=True)
class Grouping:
    by: Sequence[str] = ()
    every: Period | None = None
    date_column: str | None = None
    date_order: DateOrder | None = None
    window: int = 1
    """Each period takes in so many, up to itself."""
    flag: float | None = None
    periods: int | None = None
    unit: str | None = None
    topic_column: str | None = None
    with_years: bool = False
    """Whether a column of years is kept, for `group_years`."""

    def __post_init__(self) -> None:
        if not 1 <= self.window <= (MAX_WINDOW if self.every else 1):
            raise HemicycleError(f"`window=` takes 1 to {MAX_WINDOW} periods, and needs `every=`.")
        if self.periods is not None and (self.flag is None or self.periods < 1):
            raise HemicycleError("`periods=` takes 1 or more, and needs a threshold: `flag=0.3`.")
        if self.flag is not None and not (self.every and 0 <= self.flag < 1):
            raise HemicycleError("`flag=` takes a threshold from 0 to 1, and needs `every=`.")
        for value, kind in ((self.every, Period), (self.date_order, DateOrder)):
            if value not in (None, *get_args(kind)):
                raise HemicycleError(f"{value!r} is none of {', '.join(get_args(kind))}.")

    def keys(self, table: pl.DataFrame, *, several_files: bool = False) -> list[pl.Series]:
        """Each row's group."""
        columns = (_column(table, ColumnSpec((name,)), name, several_files) for name in self.by)
        return list({key.name: tidy_names(key) for key in columns}.values())

    def background(
        self, table: pl.DataFrame, *, several_files: bool = False
    ) -> dict[str, pl.Series]:
        """The `day`, `unit`, `topic` and `source`, as far as there are columns for them.

        The day stays text, as its order may depend on rows yet to come.
        """
        roles = {
            "day": (DATE, self.date_column),
            "unit": (UNIT, self.unit),
            "topic": (TOPIC, self.topic_column),
            "source": (OUTLET if OUTLET.candidates(table.columns) else PARTY, None),
        }
        roles |= {"year": (_YEAR, None)} if self.with_years else {}
        found = {}
        for kind, (role, chosen) in roles.items():
            if chosen == NONE:
                continue
            if chosen or (kind == "day" and self.every):
                found[kind] = _column(table, role, chosen, several_files)
            elif names := role.candidates(table.columns):
                found[kind] = _column(table, role, names[0], several_files)
        return {
            kind: day_texts(column) if kind == "day" else tidy_names(column.cast(pl.String))
            for kind, column in found.items()
        }

    def check(self, table: pl.DataFrame) -> None:
        self.keys(table)
        self.background(table)


def _column(table: pl.DataFrame, role: ColumnSpec, chosen: str | None, several: bool) -> pl.Series:
    return (
        role.gather(table, chosen) if several else as_flat(table[role.find(table.columns, chosen)])
    )


def text_traits(texts: pl.Series, positions: pl.Series, topics: TopicFinder | None) -> pl.DataFrame:
    """All that groups need to know of a text, so that the text itself need not be kept.

    Without a way to find topics, the texts are mere marks, which tell only what is a copy.
    """
    scored, parts = texts.cast(pl.String).set(positions.is_null(), ""), []
    for rows in batch_slices(scored):
        plain = normalise(scored[rows])
        topic, shares = topics(plain) if topics else topic_shares(plain, "")
        signature = duplicates.signatures(plain, positions[rows].to_numpy())
        # The root lets a topic count that is only touched on.
        mix = np.round(255 * np.sqrt(shares)).astype(np.uint8)
        is_short = (plain.str.len_chars() < _SHORT_CHARACTERS) & bool(topics)
        traits = {" signature": signature, " topic": topic, "mix": mix, " short": is_short}
        traits[" long"] = plain.str.len_chars() >= _LONG_CHARACTERS
        parts.append(pl.DataFrame(traits).cast({" short": pl.Float32}))
    return pl.concat(parts)


def margin_traits(languages: pl.Series, margins: Mapping[str, Float64Array]) -> pl.DataFrame:
    """Each text's language, and the model's own error for it on each dimension."""
    own = (pl.Series(f" margin {name}", values, pl.Float32) for name, values in margins.items())
    return pl.DataFrame([languages.alias(" language"), *own])


@dataclass(frozen=True)
class GroupedTexts:
    rows: pl.DataFrame
    """The `keys`, the scores, `day`, `topic` and `source`, and the numbers `story` and `cluster`.

    Copies of a text have one story. A cluster is an author, or a story without one. Where the
    topics are ours, `mix` says how much the text has of each.
    """
    names: list[str]
    """What the user calls the keys."""
    columns: dict[str, str]
    """The user's name for each background column that is used."""
    dimensions: Sequence[str]
    parties: Sequence[str]

    def on(self, dimension: str) -> "GroupedTexts":
        """With that dimension alone, as `position`, and the model's error there as ` margin`."""
        rows = self.rows.select(
            pl.exclude(*self.dimensions, "^ margin .*$"),
            pl.col(f" margin {dimension}").alias(" margin"),
            position=dimension,
        )
        return replace(self, rows=rows, dimensions=[dimension])

    @property
    def keys(self) -> list[str]:
        return [f"key {at}" for at in range(len(self.names))]

    @property
    def is_by_topic(self) -> bool:
        """Then the topic is what tells the groups apart, and nothing to adjust for."""
        return self.columns.get("topic") in self.names

    def by_period(self, every: Period | None) -> tuple[pl.DataFrame, list[str], list[str]]:
        """The rows, keys and names, with any period's first day as the last key."""
        if not every:
            return self.rows, self.keys, self.names
        rows = self.rows.with_columns(period=pl.col("day").dt.truncate(f"1{INTERVALS[every]}"))
        names = [free_name(name, [every]) for name in self.names]
        return rows, [*self.keys, "period"], [*names, every]


def group_texts(
    batches: Iterable[Rows], grouping: Grouping, parties: Sequence[str], several_files: bool
) -> GroupedTexts:
    """The results have `text_traits` and `margin_traits`."""
    parts, signatures, names, columns = [], [], list[str](), dict[str, str]()
    for batch in batches:
        keys = grouping.keys(batch.given, several_files=several_files)
        background = grouping.background(batch.given, several_files=several_files)
        names, columns = [key.name for key in keys], {k: c.name for k, c in background.items()}
        dimensions = [name for name in DIMENSIONS if f" margin {name}" in batch.results.columns]
        absent = dict.fromkeys(("day", "unit", "topic", "source"), pl.lit(None, pl.String))
        part = batch.results.select(
            *(key.alias(f"key {at}") for at, key in enumerate(keys)),
            pl.when(pl.col(POSITION).is_not_null()).then(pl.col(dimensions)).name.keep(),
            pl.col(*parties, " topic", "mix", " short", " long", " language"),
            pl.col("^ margin .*$"),
            **absent | background,
        )
        # Every row is kept, so it takes little room, and holds no part of its batch in memory.
        parts.append(
            part.with_columns(pl.col(*absent, " topic", " language").cast(pl.Categorical)).rechunk()
        )
        signatures.append(batch.results.drop_nulls("position")[" signature"].to_numpy().copy())
    rows = pl.concat(parts)
    del parts
    story = np.arange(len(rows)) + len(rows)
    story[rows["position"].is_not_null().to_numpy()] = duplicates.number_copies(
        np.concatenate(signatures), rows["position"].drop_nulls().to_numpy()
    )
    del signatures
    trim_memory()
    for column in rows.select(r"^key \d+$", "unit", "topic", "source"):
        is_key = column.name.startswith("key")
        own = as_names(column) if is_key else as_names(column.cast(pl.String)).cast(pl.Categorical)
        rows = rows.with_columns(own)

    keys_of = pl.struct(pl.col(r"^key \d+$"), pl.lit(0))
    if rows.select(pl.col("unit").drop_nulls().n_unique().over(keys_of).max() < 2).item():
        columns.pop("unit", None)  # The groups are the authors themselves.
    elif "unit" in columns and not grouping.unit:
        log.info(f"The intervals allow for texts with the same {columns['unit']!r} being alike.")
    if (n_topics := rows["topic"].n_unique()) > _MAX_TOPICS and grouping.topic_column:
        raise HemicycleError(
            f"`topic_column=` has {n_topics:,} topics. The limit is {_MAX_TOPICS}."
        )
    if not grouping.topic_column and (n_topics > _MAX_TOPICS or not rows["topic"].count()):
        columns.pop("topic", None)  # It has titles, or nothing.
    unit = pl.col("unit") if "unit" in columns else pl.lit(None, pl.Categorical)
    found = rows.with_columns(
        story=story, day=_days(rows["day"].cast(pl.String), grouping, columns)
    ).with_columns(
        cluster=(-unit.rank("dense").cast(pl.Int64)).fill_null(pl.col("story")),
        topic=pl.col("topic").fill_null(OTHER) if "topic" in columns else " topic",
    )
    unused = [" topic", "unit", *["mix"] * ("topic" in columns)]
    return GroupedTexts(found.drop(unused), names, columns, dimensions, parties)


def _days(texts: pl.Series, grouping: Grouping, columns: dict[str, str]) -> pl.Series:
    firsts = texts.arg_unique()
    distinct = texts.gather(firsts).alias(columns.get("day", "day"))
    try:
        days = as_dates(distinct, grouping.date_order, firsts)
    except HemicycleError as error:
        if grouping.every or grouping.date_column:
            raise
        log.info(f"Nothing is adjusted for the period. {error}")
        return texts.clear(len(texts)).cast(pl.Date)
    return texts.replace_strict(distinct, days, return_dtype=pl.Date).cast(pl.Date)


def group_years(groups: pl.DataFrame, texts: GroupedTexts) -> pl.Series:
    """The year in the middle of each group's texts. The groups' first columns are the keys."""
    written = pl.col("^year$").cast(pl.Float64, strict=False)
    year = pl.coalesce(pl.col("day").dt.year(), written).median()
    if not texts.keys:
        return texts.rows.select(year).to_series().new_from_index(0, len(groups))
    keys = pl.DataFrame(dict(zip(texts.keys, groups, strict=False)))
    years = texts.rows.group_by(texts.keys).agg(year)
    return keys.join(years, texts.keys, "left", nulls_equal=True, maintain_order="left")["day"]


def without_copies(rows: pl.DataFrame, keys: Sequence[str]) -> pl.DataFrame:
    """One row for each story of a group that has a position, with the mean of its scores."""
    numbers = pl.selectors.float() - pl.selectors.by_name(keys)
    is_scored = rows["position"].is_not_null()
    # Counting takes far less memory than hashing.
    story = rows["story"].to_numpy()
    is_copied = is_scored & pl.Series(np.bincount(story, is_scored.to_numpy())[story] > 1)
    singles = rows.filter(is_scored & ~is_copied)
    if not is_copied.any():
        return singles
    n_parts = 1 + int(is_copied.sum()) // _COPIES_AT_ONCE
    merged = (
        rows.filter(is_copied & (pl.col("story") % n_parts == part))
        .sort("day", "cluster", "position", nulls_last=True)
        .group_by(*keys, "story")
        .agg(numbers.mean(), (~numbers - pl.selectors.by_name(*keys, "story")).first())
        .select(rows.columns)
        for part in range(n_parts)
    )
    return pl.concat([singles, *merged])


def model_error() -> pl.Expr:
    """Given some texts' mean ` margin`, and the share of them that is ` short`."""
    margin, short = (pl.col(name).cast(pl.Float64) for name in (" margin", " short"))
    return (margin**2 + (_SHORT_TEXT_MARGIN * short) ** 2).sqrt()


def numbered(rows: pl.DataFrame, *names: str) -> IndexArray:
    """From 0 up, in the order of the values. Null is a value too."""
    if not names:
        return np.zeros(len(rows), np.intp)
    return rows.select(pl.struct(names).rank("dense") - 1).to_series().to_numpy().astype(np.intp)
