"""Read the files of the Chapel Hill Expert Survey, those of Voteview, and plain tables."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.experts.names import (
    Key,
    country_key,
    fold,
    names_and_years,
    other_names,
    party_keys,
    person_keys,
)
from hemicycle.io.columns import PARTY, ColumnSpec, as_numbers, quoted, refuse
from hemicycle.io.frames import ExpertSource, Table
from hemicycle.io.names import tidy_names
from hemicycle.io.reading import name_of, read_table
from hemicycle.scoring.dimensions import DIMENSIONS, POSITION
from hemicycle.text.documents import ID, METADATA, as_ids

COUNTRY = ColumnSpec(("country", "countryname", "country_name"))
YEAR = ColumnSpec(("year", "jahr", "period"))
STATE = ColumnSpec(("state", "state_abbrev"))
CODES = {
    "icpsr": ColumnSpec(("icpsr", "icpsr_id")),
    "bioguide": ColumnSpec(("bioguide_id", "bioguide")),
    "party_id": ColumnSpec(("party_id", "ches_id")),
}
NAMES = (PARTY, METADATA["actor"], ColumnSpec(("name", "party_name", "bioname", "outlet")), ID)

_VALUE = ColumnSpec(
    (POSITION, "score", "reference", "expert", "rating", "left_right", "lrgen", "nominate_dim1"),
    "expert_column",
)
_CHAPEL_HILL = {
    POSITION: "lrgen",
    "economic": "lrecon",
    "cultural": "galtan",
    "immigration": "immigrate_policy",
    "environment": "environment",
    "eu": "eu_position",
}
_VOTEVIEW = {POSITION: "nominate_dim1", "economic": "nominate_dim1"}


@dataclass(frozen=True)
class Rating:
    name: str
    values: dict[str, float]
    """On each dimension that it has."""
    country: str | None = None
    year: float | None = None
    person: str | None = None
    state: str | None = None


@dataclass
class Experts:
    ratings: dict[Key, list[Rating]] = field(default_factory=lambda: defaultdict(list))
    countries: set[str] = field(default_factory=set)
    dimensions: set[str] = field(default_factory=set)
    is_dated: bool = False
    sources: set[str] = field(default_factory=set)
    """Of "chapel_hill" and "voteview", for a report to cite."""

    def __bool__(self) -> bool:
        return bool(self.ratings)

    def add(self, rating: Rating, keys: Sequence[Key]) -> None:
        if rating.values:
            for key in dict.fromkeys(keys):
                self.ratings[key].append(rating)
            self.countries |= {rating.country} if rating.country else set()
            self.dimensions |= set(rating.values)
            self.is_dated |= rating.year is not None


def read_experts(sources: ExpertSource | None, column: str | None = None) -> Experts:
    """`column` takes the place of the one that has the general position."""
    experts = Experts()
    listed = sources if isinstance(sources, list | tuple) else [] if sources is None else [sources]
    for source in listed:
        if isinstance(source, Mapping):
            pairs = [(str(name), float(value)) for name, value in source.items()]
            source = pl.DataFrame(pairs, {"id": pl.String, POSITION: pl.Float64}, orient="row")
        table = read_table(source, _VALUE, column)
        try:
            kind, ratings = _ratings(table, column, source)
            for rating, keys in ratings:
                experts.add(rating, keys)
            experts.sources |= {kind} if kind else set()
        except HemicycleError as error:
            raise HemicycleError(f"{name_of(source)}: {error}") from error
    return experts


def congress_years(congresses: pl.Series) -> pl.Series:
    """The middle of each one's two years."""
    return 1787.5 + 2 * as_numbers(congresses)


def _ratings(
    table: pl.DataFrame, column: str | None, source: Table
) -> tuple[str | None, Iterator[tuple[Rating, list[Key]]]]:
    chosen = {POSITION: _VALUE.find(table.columns, column)} if column else {}
    if _has(table, "lrgen") and _has(table, "party_id"):
        return "chapel_hill", _chapel_hill(table, chosen, source)
    if _has(table, "nominate_dim1") and _has(table, "bioname"):
        return "voteview", _voteview(table, _VOTEVIEW | chosen)
    named = {name: name for name in DIMENSIONS} | {POSITION: _VALUE.find(table.columns, column)}
    return None, _plain(table, named)


def _chapel_hill(
    table: pl.DataFrame, chosen: dict[str, str], source: Table
) -> Iterator[tuple[Rating, list[Key]]]:
    """A party keeps its id when it is renamed, but a later file may give that id to another."""
    values = _values(table, _CHAPEL_HILL | chosen)
    for own in (own for own in values if "eu" in own):
        own["eu"] = 8 - own["eu"]  # There, 7 is for integration.
    names, ids = _texts(table, "party", "party_name"), _texts(table, "party_id")
    countries = [own and country_key(own) for own in _texts(table, *COUNTRY.names)]
    years = _numbers(table, "year") if _has(table, "year") else [_year_of(table, source)] * len(ids)
    codes = _texts(table, "cmp_id", "cmp_id_from_trend")
    former = defaultdict[object, set[str]](set)
    for name, own_id in zip(names, ids, strict=True):
        former[own_id].add(fold(name or ""))
    for name, own_id, code, country, year, own in zip(
        names, ids, codes, countries, years, values, strict=True
    ):
        if name and own_id:
            keys = [
                *_keys(name, country),
                ("party_id", own_id),
                *(party_keys(code) if code else ()),
            ]
            keys += [("former", other) for other in sorted(former[own_id])]
            yield Rating(name, own, country, year), keys


def _year_of(table: pl.DataFrame, source: Table) -> float | None:
    """A single survey's file has its year only in its name, and in its latest election."""
    name = Path(source).name if isinstance(source, str | Path) else ""
    if len(years := re.findall(r"(?<!\d)(?:199|20\d)\d(?!\d)", name)) == 1:
        return float(years[0])
    return max(filter(None, _numbers(table, "electionyear")), default=None)


def _voteview(table: pl.DataFrame, columns: dict[str, str]) -> Iterator[tuple[Rating, list[Key]]]:
    """A party stands for the mean of its members."""
    congresses = _column(table, "congress")
    years = [None] * len(table) if congresses is None else congress_years(congresses).to_list()
    names = ("bioname", "icpsr", "bioguide_id", "state_abbrev", "party_code", "chamber")
    rows = zip(*(_texts(table, name) for name in names), strict=True)
    for (name, icpsr, bioguide, state, party, chamber), year, own in zip(
        rows, years, _values(table, columns), strict=True
    ):
        if name:
            keys = person_keys(name, is_listed=True)
            keys += [("icpsr", icpsr or ""), ("bioguide", bioguide or "")]
            keys += _keys(party, "US") if party and chamber != "President" else []
            yield Rating(name, own, "US", year, bioguide or icpsr or name, state), keys


def _plain(table: pl.DataFrame, columns: dict[str, str]) -> Iterator[tuple[Rating, list[Key]]]:
    names = [_texts(table, *role.names) for role in reversed(NAMES) if _has(table, *role.names)]
    codes = {
        kind: _texts(table, *own.names) for kind, own in CODES.items() if _has(table, *own.names)
    }
    if not names and not codes:
        raise HemicycleError(
            f"It needs a column 'party' or 'id'. The columns are: {quoted(table.columns)}."
        )
    years = _numbers(table, *YEAR.names[:2])
    if (
        names
        and not any(years)
        and (split := names_and_years(pl.Series(names[0], dtype=pl.String))) is not None
    ):
        names, years = [*names, split["name"].to_list()], split["year"].to_list()
    countries = [own and country_key(own) for own in _texts(table, *COUNTRY.names)]
    rows = list(zip(*names, *codes.values(), strict=True))
    labels = pl.Series("id", [next(filter(None, row), None) for row in rows], pl.String)
    identities = pl.Series(
        [repr(own).casefold() for own in zip(rows, years, countries, strict=True)]
    )
    refuse(labels, ~identities.is_first_distinct(), "is listed twice")
    values = _values(table, columns)
    refuse(
        pl.Series(POSITION, [own.get(POSITION) for own in values]), labels.is_null(), "has no id"
    )
    for at, (row, country) in enumerate(zip(rows, countries, strict=True)):
        keys = [key for name in row[: len(names)] if name for key in _keys(name, country)]
        keys += [(kind, own[at] or "") for kind, own in codes.items()]
        yield Rating(labels[at], values[at], country, years[at]), keys


def _keys(name: str, country: str | None) -> list[Key]:
    """Also for each half of a name such as "SP/PS"."""
    keys = [key for own in (name, *other_names(name, country)) for key in party_keys(own, country)]
    return keys + [("part", fold(part)) for part in name.split("/") if "/" in name]


def _column(table: pl.DataFrame, *names: str) -> pl.Series | None:
    found = (own for name in names for own in ColumnSpec((name,)).candidates(table.columns))
    return next((table[own] for own in found), None)


def _has(table: pl.DataFrame, *names: str) -> bool:
    return _column(table, *names) is not None


def _texts(table: pl.DataFrame, *names: str) -> list[str | None]:
    """A file with gaps among its codes may write 41320 as 41320.0."""
    if (column := _column(table, *names)) is None:
        return [None] * len(table)
    return tidy_names(as_ids(column)).str.replace(r"^(\d+)[.,]0+$", "$1").to_list()


def _numbers(table: pl.DataFrame, *names: str) -> list[float | None]:
    """Stata writes a missing number as a full stop."""
    if (column := _column(table, *names)) is None:
        return [None] * len(table)
    return as_numbers(column.cast(pl.String).replace(".", None)).to_list()


def _values(table: pl.DataFrame, columns: dict[str, str]) -> list[dict[str, float]]:
    rows = zip(*(_numbers(table, name) for name in columns.values()), strict=True)
    return [{d: v for d, v in zip(columns, row, strict=True) if v is not None} for row in rows]
