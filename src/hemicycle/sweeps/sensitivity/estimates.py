"""One method's estimates with their parameters and context, from a store or a plain table."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.columns import PARTY, ColumnSpec, as_numbers, find_column, refuse
from hemicycle.io.filtering import RowFilter
from hemicycle.io.names import as_names
from hemicycle.sweeps.store import as_text, open_store
from hemicycle.text.documents import as_ids

SCORE = ColumnSpec(("position", "score", "estimate"))

_METHOD, _SEED = ColumnSpec(("method", "algorithm", "methode")), ColumnSpec(("seed", "random_seed"))
_KINDS = ("corpus", "method", "party", "actor", "period")
_CURRENT = "FROM runs JOIN corpora USING (corpus, input_hash) WHERE status != 'skipped'"


@dataclass(frozen=True)
class MethodEstimates:
    method: str
    rows: pl.DataFrame
    """`run`, `party`, `actor`, `position`, and perhaps `period`."""
    runs: pl.DataFrame
    """`run`, `corpus`, and the other context in columns that begin with `context`."""
    parameters: pl.DataFrame
    """A row for each run, with null where a parameter had no effect."""
    poles: dict[str, tuple[str, str]] = field(default_factory=dict)
    """Each corpus's left and right party."""
    experts: dict[str, dict[str, float]] = field(default_factory=dict)
    n_failed: int = 0
    seconds: float | None = None


def from_store(path: Path, where: RowFilter) -> Iterator[MethodEstimates]:
    """Runs on an earlier state of a corpus are left out."""
    with open_store(path) as store:
        runs = store.query(
            "SELECT run, method, corpus, CAST(seed AS TEXT) AS 'context seed', profile, status, "
            f"seconds + reused_seconds AS seconds {_CURRENT} ORDER BY method, run"
        )
        if runs.is_empty():
            raise HemicycleError(f"{path} has no runs.")
        sides = store.query("SELECT corpus, left_party, right_party FROM corpora")
        poles = {corpus: (left, right) for corpus, left, right in sides.drop_nulls().iter_rows()}
        rated = store.query("SELECT * FROM experts").group_by("corpus")
        experts = {corpus: dict(own.drop("corpus").iter_rows()) for (corpus,), own in rated}
        kept = None
        if where:
            listed = ", ".join(_KINDS)
            kinds = f"SELECT DISTINCT {listed} FROM estimates JOIN runs USING (run)"
            kept = where.of_table(store.query(kinds))
            runs = runs.join(kept, ["corpus", "method"], "semi", maintain_order="left")
        for (method,), own in runs.group_by("method", maintain_order=True):
            rows = store.query(
                "SELECT run, party, actor, period, position FROM estimates WHERE position NOT NULL "
                f"AND party NOT NULL AND run IN (SELECT run {_CURRENT} AND method = ?)",
                method,
            )
            if kept is not None:
                named = rows.join(
                    own.select("run", "corpus", "method"), "run", maintain_order="left"
                )
                named = named.join(kept, _KINDS, "semi", nulls_equal=True, maintain_order="left")
                rows = named.select(rows.columns)
            done = own.filter(status="ok")
            yield MethodEstimates(
                method,
                rows.join(done, on="run", how="semi", maintain_order="left"),
                done.select("run", "corpus", "context seed"),
                _cleaned(done),
                poles,
                experts,
                len(own) - len(done),
                done.select(pl.col("seconds").median()).item(),
            )


def _cleaned(runs: pl.DataFrame) -> pl.DataFrame:
    """Without the parameters that never vary within a corpus: they are constant, or restate it."""
    profiles = [{k: as_text(v) for k, v in json.loads(text).items()} for text in runs["profile"]]
    names = sorted({name for profile in profiles for name in profile})
    table = pl.DataFrame(profiles, dict.fromkeys(names, pl.String))
    groups = [runs["corpus"] == corpus for corpus in runs["corpus"].unique()]
    return table.select(
        n for n in names if any(table[n].filter(g).drop_nulls().n_unique() > 1 for g in groups)
    )


def from_table(
    table: pl.DataFrame, parameters: Sequence[str], context: Sequence[str], party: str | None = None
) -> Iterator[MethodEstimates]:
    """A run is a profile in one context. The party and a seed are context, named or not."""
    if not parameters:
        raise HemicycleError("Name the table's columns of choices with `parameters=`.")
    names = table.columns
    party = ColumnSpec(PARTY.names, "party_column").find(names, party)
    method = _METHOD.find(names) if _METHOD.candidates(names) else None
    seeds = _SEED.candidates(names)
    chosen, given = ([find_column(names, name) for name in own] for own in (parameters, context))
    if both := set(chosen) & {*given, party}:
        raise HemicycleError(f"{min(both)!r} is either a parameter or context, not both.")
    chosen = [name for name in dict.fromkeys(chosen) if name not in (*seeds, method)]
    places = [name for name in dict.fromkeys(given) if name not in (party, method, *seeds)]

    def names_in(column: str) -> pl.Series:
        return as_names(as_ids(table[column]))

    columns = {
        **{f"parameter {name}": names_in(name) for name in chosen},
        **{f"context {name}": names_in(name) for name in (*places, *seeds)},
        "method": names_in(method) if method else "all",
    }
    keys = pl.DataFrame({"party": names_in(party), **columns})
    refuse(keys["method"].fill_null(""), keys["method"].is_null(), "names no method")
    corpus = [pl.col(f"context {name}").fill_null("") for name in places] or [pl.lit("all")]
    every = keys.with_columns(
        position=as_numbers(table[SCORE.find(names)]),
        actor=pl.lit(None, pl.String),
        corpus=pl.concat_str(corpus, separator=", "),
        run=pl.struct(list(columns)).rank("dense"),
    )
    for (name,), own in every.sort("method", "run").group_by("method", maintain_order=True):
        rows = own.drop_nulls(["position", "party"])
        runs = rows.unique("run", maintain_order=True)
        varying = {
            n: runs[f"parameter {n}"] for n in chosen if runs[f"parameter {n}"].n_unique() > 1
        }
        yield MethodEstimates(
            name,
            rows.select("run", "party", "actor", "position"),
            runs.select("run", "corpus", r"^context .*$"),
            pl.DataFrame(varying),
            n_failed=own["run"].n_unique() - len(runs),
        )
