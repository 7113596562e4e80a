"""A fitted scale, in memory and in a folder."""

from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
import polars as pl
from pydantic import Field

from hemicycle.arrays import Float64Array, IndexArray
from hemicycle.display import Displayed
from hemicycle.errors import HemicycleError
from hemicycle.experts.validity import validity_summary
from hemicycle.io.files import require_new_folder
from hemicycle.io.replication.recording import save_record
from hemicycle.records import Record, read_record, write_record
from hemicycle.stats.intervals import t_quantile
from hemicycle.text.counts import Counts
from hemicycle.text.preprocessing import Preprocessing
from hemicycle.text.word_lists import EXACT, shortened
from hemicycle.text.words import VERSION_1_RULES, TokenRules

SETTINGS_FILE = "scale.json"

_FEW_DOCUMENTS = 0.02


class StudyDesign(Record):
    """As the user gave it."""

    by: tuple[str, ...] = ()
    left: tuple[str, ...] = ()
    right: tuple[str, ...] = ()
    references: dict[str, float] = Field(default_factory=dict)
    where: tuple[str, ...] = ()
    n_left_out: int = 0
    """The rows that did not meet those conditions."""
    dates: tuple[int, int] | tuple[date, date] | None = None
    """The texts' first and last year, or day."""
    expert_sources: tuple[Literal["chapel_hill", "voteview"], ...] = ()


class Provenance(Record):
    format_version: Literal[1, 2]
    release: str
    method: str
    settings: dict[str, Any]
    preprocessing: Preprocessing
    tokens: TokenRules = VERSION_1_RULES
    """Format 1 does not name them."""
    is_text: bool
    converged: bool
    diagnostics: dict[str, float]
    dropped: dict[str, int]
    """Terms and tokens by trimming, and documents under their status."""
    notes: tuple[str, ...]
    signs: tuple[int, ...]
    """-1 for each dimension that was flipped after the fit, and else 1."""
    constants: dict[str, float]
    """What the method needs beside the words to place a new document."""
    tables: tuple[Annotated[str, Field(pattern=r"^[a-z_]+$")], ...]
    design: StudyDesign = StudyDesign()
    """Format 1 does not have it."""

    def steps(self) -> Preprocessing:
        """For new documents. In format 1, `remove` matched single words as they were written."""
        if self.format_version > 1:
            return self.preprocessing
        exact = tuple(EXACT + word for word in self.preprocessing.remove)
        return self.preprocessing.model_copy(update={"remove": exact})


@dataclass(frozen=True, repr=False)
class Scale(Displayed):
    provenance: Provenance
    tables: dict[str, pl.DataFrame]

    @property
    def positions(self) -> pl.DataFrame:
        return self.tables["positions"]

    @property
    def words(self) -> pl.DataFrame:
        if "words" not in self.tables:
            raise HemicycleError(f"{self.provenance.method} gives words no weights.")
        return self.tables["words"]

    def summary(self) -> list[str]:
        """What was done to the texts, how the fit went, and what to beware of."""
        about = self.provenance
        steps = about.preprocessing.model_dump(exclude_defaults=True)
        for key in steps.keys() & {"compounds", "remove"}:
            steps[key] = f"({shortened(steps[key], 5)})"
        lines = [f"Preprocessing: {', '.join(f'{k}={v}' for k, v in steps.items()) or 'none'}."]
        if "words" in self.tables:
            lines.append(f"{len(self.words):,} terms have a weight.")
        if about.dropped.get("terms"):
            dropped = "Trimming dropped {terms:,} terms, with {tokens:,} tokens."
            lines.append(dropped.format(**about.dropped))
        if about.converged and (iterations := about.diagnostics.get("iterations")):
            lines.append(f"The fit ended after {iterations:,.0f} iterations.")
        lines += self.axis_summary()
        if "validity" in self.tables:
            lines += validity_summary(self.tables["validity"])
        return [*lines, *about.notes]

    def axis_summary(self) -> list[str]:
        """The table `axis` in words."""
        if (axis := self.tables.get("axis", pl.DataFrame())).is_empty():
            return []
        shares = axis.filter(pl.col("factor") != "halves").sort("share", descending=True)
        listed = ", ".join(f"{name} {share:.0%}" for name, share, *_ in shares.iter_rows())
        lines = [f"The axis goes with, in shares of its variance: {listed}."] * bool(listed)
        lines += [
            f"Positions from two halves of the words correlate at {r:.2f}."
            for r in axis.filter(factor="halves")["r"]
        ]
        if not {"party", "left-right"} & set(axis["factor"]):
            lines.append("Whether it divides parties could not be measured.")
        return lines

    def with_tables(
        self, further: dict[str, pl.DataFrame], notes: tuple[str, ...] = (), **changed: object
    ) -> "Scale":
        about, tables = self.provenance, self.tables | further
        changed |= {"tables": tuple(tables), "notes": (*about.notes, *notes)}
        return Scale(about.model_copy(update=changed), tables)

    def _overview(self) -> tuple[str, dict[str, pl.DataFrame]]:
        words = {"words": self.words.sort("weight")} if "words" in self.tables else {}
        text = " ".join([f"A scale by {self.provenance.method}.", *self.summary()])
        axis = {'tables["axis"]': self.tables["axis"]} if "axis" in self.tables else {}
        return text, {"positions": self.positions, **axis, **words}

    def save(self, folder: str | Path) -> None:
        """Write the scale to a new folder, for `load_scale` and `place`."""
        require_new_folder(Path(folder), "scale")
        Path(folder).mkdir(parents=True, exist_ok=True)
        for name, table in self.tables.items():
            table.write_parquet(Path(folder, f"{name}.parquet"))
        write_record(self.provenance, Path(folder, SETTINGS_FILE))
        save_record(self, Path(folder))

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        if not Path(folder, SETTINGS_FILE).is_file():
            raise HemicycleError(f"{folder} holds no saved scale: it has no {SETTINGS_FILE}.")
        provenance = read_record(Provenance, Path(folder, SETTINGS_FILE))
        try:
            read = {n: Path(folder, f"{n}.parquet").read_bytes() for n in provenance.tables}
            return cls(
                provenance, {name: pl.read_parquet(content) for name, content in read.items()}
            )
        except (OSError, pl.exceptions.PolarsError) as error:
            raise HemicycleError(f"The scale in {folder} is damaged: {error}") from error


@dataclass(frozen=True)
class PositionEstimates:
    """Positions and their standard errors: a row for each document, a column for each dimension."""

    positions: Float64Array
    errors: Float64Array
    df: Float64Array | None = None
    """Degrees of freedom for Student's interval. Without them it is the normal one."""

    @classmethod
    def on_line(
        cls,
        positions: Float64Array,
        errors: Float64Array | None = None,
        df: Float64Array | None = None,
    ) -> Self:
        """One dimension. A method that has no errors leaves them empty."""
        known = np.full(len(positions), np.nan) if errors is None else errors
        columns = positions.astype(float)[:, None], known.astype(float).reshape(-1, 1)
        return cls(*columns, None if df is None else df.reshape(-1, 1))


def position_table(
    ids: pl.Series, status: pl.Series, rows: IndexArray, placed: PositionEstimates
) -> pl.DataFrame:
    """`rows` are those that were placed. Further dimensions follow the status."""
    factor = t_quantile(np.inf if placed.df is None else placed.df)
    values = {
        "position": placed.positions,
        "se": placed.errors,
        "low": placed.positions - factor * placed.errors,
        "high": placed.positions + factor * placed.errors,
    }
    columns = []
    for dimension in range(placed.positions.shape[1]):
        for name, known in values.items():
            every = np.full(len(ids), np.nan)
            every[rows] = known[:, dimension]
            columns.append(pl.Series(numbered(name, dimension), every, nan_to_null=True))
    return pl.DataFrame([ids.alias("id"), *columns[:4], status.alias("status"), *columns[4:]])


def outlier_notes(ids: pl.Series, positions: Float64Array) -> tuple[str, ...]:
    """A few odd documents, such as oaths of office, can take the whole axis for themselves."""
    squares = (positions - np.median(positions)) ** 2
    most = np.argsort(-squares)[: max(1, int(_FEW_DOCUMENTS * len(ids)))]
    if len(ids) < 8 or squares[most].sum() < 0.7 * squares.sum():
        return ()
    return (
        f"The axis mostly sets a few documents apart ({', '.join(ids.gather(most[:3]))}). "
        "Leave them out, or trim more.",
    )


def numbered(name: str, dimension: int) -> str:
    return f"{name}_{dimension + 1}" if dimension else name


def word_table(counts: Counts, weights: Float64Array) -> pl.DataFrame:
    """`weights` has a column for each dimension."""
    by_dimension = {numbered("weight", at): column for at, column in enumerate(weights.T)}
    return pl.DataFrame(
        {"term": counts.terms, "count": counts.frequencies.astype(np.int64), **by_dimension}
    )


def weights_of(words: pl.DataFrame) -> Float64Array:
    return words.select(r"^weight(_\d+)?$").to_numpy()
