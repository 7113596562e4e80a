"""Compare estimates with experts' positions."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import polars as pl

from hemicycle.errors import HemicycleError, IncompleteWarning, warn
from hemicycle.experts.matching import Matches, NoMatchError, match, matching_columns
from hemicycle.experts.reading import Experts, read_experts
from hemicycle.experts.validity import rated_dimensions, validity_summary, validity_table
from hemicycle.io.columns import ColumnSpec, find_column
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.frames import ExpertSource, Frame, Table, frame_like
from hemicycle.io.reading import read_table
from hemicycle.io.replication.recording import recorded
from hemicycle.io.writing import Tables, write_tables
from hemicycle.progress import log
from hemicycle.scoring.dimensions import DIMENSIONS, POSITION


@takes_encoding
@recorded()
def validate(
    positions: Table,
    experts: ExpertSource | None = None,
    *,
    expert_column: str | None = None,
    encoding: str | None = None,
) -> Frame:
    """Correlate estimates with experts' positions, overall and within each country and year.

    Args:
        positions: A result of `score`, `summarise` or `scale`, as a frame or a file.
        experts: One or more files of the Chapel Hill Expert Survey or of Voteview, a table of
            `party` or `id` and `position`, or a dictionary. They are joined by party or person, and
            by the nearest year. Without them, the positions need a column `expert`.
        expert_column: The experts' column to take for the position, such as "galtan".
        encoding: As in `read`.

    Returns:
        For each `dimension`, a row for all pairs and one `within` each country and year: the `n`
        of pairs, the `n_distinct` parties or people among them, and `r` with its 95% interval from
        `low` to `high`. A pair is a party's or person's mean position in one year.

    Examples:
        >>> outlets = hemicycle.summarise(articles, by="outlet")
        >>> ratings = {"Die Solidarische": 2, "Der Stadtbote": 5, "Der Bewahrer": 8}
        >>> hemicycle.validate(outlets, ratings)["r"].item() > 0.9
        True
    """
    table = read_table(positions, ColumnSpec((POSITION,)))
    table = table.rename({find_column(table.columns, POSITION): POSITION})
    keys = [
        name for name in table.columns[:1] if table[name].dtype == pl.String and name != POSITION
    ]
    if experts is not None:
        dimensions = [name for name in DIMENSIONS if name in table.columns]
        matches = match(table, read_experts(experts, expert_column), dimensions, keys)
        for note in matches.notes:
            warn(note)
        table = matches.beside(table)
    if not rated_dimensions(table):
        raise HemicycleError("The positions have no column 'expert'. Name a file with `experts=`.")
    return frame_like(positions, validity_table(table, keys))


def checked_experts(
    source: ExpertSource | None, column: str | None, validity: str | Path | None = None
) -> Experts:
    """Before the work starts. They are empty if none are named."""
    is_named = source is not None and not (isinstance(source, list | tuple) and not source)
    if not is_named and (column or validity):
        raise HemicycleError("`expert_column=` and `validity=` need `experts=`.")
    if not (experts := read_experts(source, column)) and is_named:
        raise HemicycleError("`experts=` has no positions.")
    return experts


def matched(
    table: pl.DataFrame,
    experts: Experts,
    dimensions: Sequence[str],
    keys: Sequence[str],
    years: pl.Series | None = None,
) -> Matches | None:
    """After long work, whose result must not be lost if nothing matches."""
    try:
        return match(table, experts, dimensions, keys, years)
    except NoMatchError as error:
        warn(f"Nothing was compared with the experts. {error}", IncompleteWarning)
        return None


def validated(
    tables: Tables,
    experts: Experts,
    dimensions: Sequence[str],
    keys: Sequence[str] = (),
    years: pl.Series | None = None,
    output: str | Path | None = None,
) -> tuple[Tables, pl.DataFrame | None]:
    """The rows with the experts' columns, and just the columns compared. It logs their r."""
    narrow = pl.concat(
        own.select(list(dict.fromkeys([*keys, *matching_columns(own.columns), *dimensions])))
        for own in tables()
    )
    matches = matched(narrow, experts, dimensions, keys, years)
    compared = matches.beside(narrow) if matches else narrow.with_columns(expert=None)
    validity = validity_table(compared, keys)
    if output:
        write_tables(lambda: [validity], Path(output).expanduser())
    if not matches:
        return tables, None
    log.info("\n".join(validity_summary(validity)))
    for note in matches.notes:
        warn(note)

    def with_experts() -> Iterator[pl.DataFrame]:
        start = 0
        for own in tables():
            yield matches.beside(own, start)
            start += len(own)

    return with_experts, compared
