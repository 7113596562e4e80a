"""Give each row of a result the experts' position of its party or person, in the nearest year."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from statistics import fmean

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.experts.names import (
    PERSON_KINDS,
    country_key,
    country_name,
    fold,
    names_and_years,
    party_keys,
    person_keys,
)
from hemicycle.experts.reading import (
    CODES,
    COUNTRY,
    NAMES,
    STATE,
    YEAR,
    Experts,
    Rating,
    congress_years,
)
from hemicycle.io.columns import DATE, ColumnSpec, quoted, renames_for
from hemicycle.io.dates import as_dates
from hemicycle.io.names import as_names
from hemicycle.progress import log
from hemicycle.scoring.dimensions import POSITION, column_of
from hemicycle.text.documents import as_ids

MAX_YEARS_APART = 10

_DAYS = ColumnSpec((*DATE.names, "week", "month"))
_CONGRESS = ColumnSpec(("congress",))
_VALUES_TRIED, _MOST_NAMED = 2000, 30

ByYear = dict[float | None, list[Rating]]


class NoMatchError(HemicycleError):
    """The estimates are sound, but cannot be compared."""


@dataclass(frozen=True)
class NameColumn:
    """One way to say whose each row is."""

    names: pl.Series
    years: pl.Series
    code: str | None = None
    """The kind of id, if they are no names."""


@dataclass(frozen=True)
class Matches:
    columns: pl.DataFrame
    """`expert`, such as `economic_expert` for further dimensions, and perhaps `expert_year`."""
    by: NameColumn
    notes: tuple[str, ...]
    """What did not match."""

    def beside(self, table: pl.DataFrame, start: int = 0) -> pl.DataFrame:
        """For all rows, or for a batch of them."""
        kept = table.rename(renames_for(table.columns, self.columns.columns))
        return kept.hstack(self.columns.slice(start, len(table)))


def matching_columns(names: Sequence[str]) -> list[str]:
    roles = (*NAMES, *CODES.values(), COUNTRY, STATE, YEAR, _DAYS, _CONGRESS, ColumnSpec(("file",)))
    return [name for name in names if any(role.candidates([name]) for role in roles)]


def name_columns(table: pl.DataFrame, keys: Sequence[str] = ()) -> Iterator[NameColumn]:
    """Parties come first. `keys` are further columns that may have names."""
    years, columns = years_of(table), table.columns
    named = [own for role in NAMES for own in role.candidates(columns)]
    for name in dict.fromkeys([*named, *keys, *["file"] * ("file" in columns)]):
        names = as_names(as_ids(table[name]))
        if (split := names_and_years(names)) is not None:
            yield NameColumn(as_names(split["name"]).alias(name), split["year"])
        yield NameColumn(names, years)
    for code, role in CODES.items():
        for name in role.candidates(columns):
            yield NameColumn(as_ids(table[name]), years, code)


def years_of(table: pl.DataFrame) -> pl.Series:
    """Empty where nothing tells them."""
    for name in (*YEAR.candidates(table.columns), *_DAYS.candidates(table.columns)):
        written = as_ids(table[name])
        if written.count() and written.str.contains(r"^(1[5-9]|20)\d\d$").all():
            return written.cast(pl.Float64)
        with suppress(HemicycleError):
            years = as_dates(distinct := written.unique(), "dmy").dt.year()
            if years.count():
                return written.replace_strict(distinct, years, return_dtype=pl.Float64)
    for name in _CONGRESS.candidates(table.columns):
        return congress_years(table[name])
    return pl.repeat(None, len(table), dtype=pl.Float64, eager=True)


def text_column(table: pl.DataFrame, role: ColumnSpec) -> pl.Series:
    found = role.candidates(table.columns)
    nothing = pl.repeat(None, len(table), dtype=pl.String, eager=True)
    return as_names(as_ids(table[found[0]])) if found else nothing


def match(
    table: pl.DataFrame,
    experts: Experts,
    dimensions: Sequence[str] = (POSITION,),
    keys: Sequence[str] = (),
    years: pl.Series | None = None,
) -> Matches:
    """By the column that names most of the experts' parties or people.

    `years` are those of the rows' texts, for a table that has none of its own.
    """
    countries = text_column(table, COUNTRY)
    distinct = countries.drop_nulls().unique()
    countries = countries.replace(distinct, [country_key(own) for own in distinct])
    by, country = _best_column(table, experts, keys, countries)
    rows = pl.DataFrame(
        {
            "name": by.names,
            "country": countries if country is None else countries.fill_null(country),
            "state": text_column(table, STATE),
            "year": by.years if by.years.count() or years is None else years.cast(pl.Float64),
        }
    )
    wanted = [name for name in dimensions if name in experts.dimensions]
    if not wanted:
        raise NoMatchError(f"The experts have no positions on {', '.join(dimensions)}.")
    cases, found, joint, halved = rows.unique(maintain_order=True), [], {}, {}
    for name, own_country, state, year in cases.iter_rows():
        rated = _lookup(experts, name, by.code, own_country, state) if name else {}
        nearest = [_nearest(rated, dimension, year, name, by.code) for dimension in wanted]
        values = (
            fmean(r.values[d] for r in own) if own else None
            for d, own in zip(wanted, nearest, strict=True)
        )
        found.append((*values, nearest[0][0].year if nearest[0] and year else None))
        parts = sorted({rating.name for rating in nearest[0] if not rating.person})
        if len(parts) > 1 and (year or not experts.is_dated):
            joint[name] = parts
        elif len(parts) == 1 and fold(parts[0]) in map(fold, _parts(name)):
            halved[name] = (
                f"{name!r} is compared with {parts[0]!r} alone, as the experts lack the rest."
            )
    names = [*(column_of(name, "expert") for name in wanted), "expert_year"]
    columns = pl.DataFrame(found, dict.fromkeys(names, pl.Float64), orient="row")
    every = rows.join(
        cases.hstack(columns), rows.columns, "left", nulls_equal=True, maintain_order="left"
    )
    if not every[names[0]].count():
        raise NoMatchError(
            f"The experts have none of these within {MAX_YEARS_APART} years of their texts."
        )
    for name, parts in list(joint.items())[:_MOST_NAMED]:
        log.info(f"{name} is compared with the mean of {' and '.join(parts[:5])}.")
    if experts.is_dated and not rows["year"].count():
        log.info("The rows have no year, so each is compared with the mean of all years.")
    dated = [pl.col("expert_year").floor().cast(pl.Int64)] * bool(every["expert_year"].count())
    return Matches(
        every.select(*names[:-1], *dated), by, (*_unmatched(every, names[0]), *halved.values())
    )


def _best_column(
    table: pl.DataFrame, experts: Experts, keys: Sequence[str], countries: pl.Series
) -> tuple[NameColumn, str | None]:
    """Also the country that fits best, if the experts have several and the table has none."""
    is_open = len(experts.countries) > 1 and not countries.count()
    tried = []
    for by in name_columns(table, keys):
        values = pl.DataFrame({"name": by.names, "country": countries}).drop_nulls("name")
        cases = values.unique(maintain_order=True).head(_VALUES_TRIED).rows()
        known = [case for case in cases if _lookup(experts, case[0], by.code, case[1], None)]
        for country in sorted(experts.countries) if is_open else [None]:
            n = sum(
                bool(_lookup(experts, name, by.code, country or own, None)) for name, own in known
            )
            tried.append((n, by, country))
    if not any(n for n, *_ in tried):
        columns = quoted(list(dict.fromkeys(own.names.name for _, own, _ in tried)))
        raise NoMatchError(
            f"The experts' positions name none of its parties or actors. These columns were "
            f"tried: {columns}."
        )
    n_best, by, country = max(tried, key=lambda own: own[0])
    if rivals := [other for n, own, other in tried if (n, own is by) == (n_best, True)][1:]:
        raise NoMatchError(
            f"The parties could be those of {country_name(str(country))} or of "
            f"{country_name(str(rivals[0]))}. Add a column 'country'."
        )
    if country:
        log.info(f"The parties are taken to be those of {country_name(country)}.")
    return by, country


def _lookup(
    experts: Experts, name: str, code: str | None, country: str | None, state: str | None
) -> ByYear:
    """In each year the surest key counts. A person has only one key, lest a namesake slip in."""
    found: ByYear = {}
    if code:
        keys = [(code, re.sub(r"\.0+$", "", name))]
    else:
        keys = [*party_keys(name), ("former", fold(name)), ("part", fold(name))]
        keys += person_keys(name, is_listed=False)
    for key in keys:
        if found and key[0] in PERSON_KINDS:
            break
        own: ByYear = {}
        for rating in experts.ratings.get(key, ()):
            is_elsewhere = (
                key[0] in PERSON_KINDS and len(state or "") == 2 and state != rating.state
            )
            if (not country or rating.country in (None, country)) and not is_elsewhere:
                own.setdefault(rating.year, []).append(rating)
        found = own | found
    if not found and (parts := _parts(name)) and not code:
        each = [_lookup(experts, part, None, country, state) for part in parts]
        return {
            y: [r for own in each for r in own[y]] for y in each[0] if all(y in o for o in each)
        }
    return found


def _parts(name: str) -> list[str]:
    """Of a joint group such as "CDU/CSU". Any other name has none."""
    return parts if len(parts := re.split(r"\s*[/+&]\s*", name)) > 1 else []


def _nearest(
    rated: ByYear, dimension: str, year: float | None, name: str, code: str | None
) -> list[Rating]:
    """In a tie, the earlier year. Without a year, all. None if the name fits several people."""
    known = {y: own for y in rated if (own := [r for r in rated[y] if dimension in r.values])}
    dated = [own for own in known if own is not None]
    if year is None or not dated:
        found = [rating for own in known.values() for rating in own]
    else:
        best = min(dated, key=lambda own: (abs(own - year), own))
        found = known[best] if abs(best - year) <= MAX_YEARS_APART else known.get(None, [])
    surnames = {key for r in found if r.person for key in person_keys(r.name, is_listed=True)}
    is_person = not code and not surnames.isdisjoint(person_keys(name or "", is_listed=False))
    return [] if is_person and len({rating.person for rating in found}) > 1 else found


def _unmatched(rows: pl.DataFrame, column: str) -> tuple[str, ...]:
    """A name has its year or its country only if it matched in another."""
    is_missing = pl.col(column).is_null()
    is_known = ~is_missing.all().over("name", "country")
    year = pl.when(is_known).then(pl.col("year").floor().cast(pl.Int64))
    named = {key: f"({country_name(key)})" for key in rows["country"].drop_nulls().unique()}
    country = pl.when(~is_known & ~is_missing.all().over("name")).then(
        pl.col("country").replace(named)
    )
    labels = rows.drop_nulls("name").select(
        pl.concat_str("name", year, country, separator=" ", ignore_nulls=True).filter(is_missing)
    )
    if not (names := labels.to_series().unique().sort().to_list()):
        return ()
    more = f", and {len(names) - _MOST_NAMED:,} more" * (len(names) > _MOST_NAMED)
    return (f"The experts have no position for {quoted(names[:_MOST_NAMED])}{more}.",)
