"""A finished job's units and shares. Documents that batches have cut get their context here."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import pairwise
from typing import IO

import numpy as np
import polars as pl
from scipy.special import softmax

from hemicycle.arrays import Float32Array, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.io.jobs import JobResults
from hemicycle.io.merging import Rows
from hemicycle.progress import track
from hemicycle.topics.model import AnyTopicModel, TopicModel
from hemicycle.topics.predict import TopicOutputs, outcomes, unit_results, unpacked
from hemicycle.topics.shares import group_shares, sum_names, text_shares
from hemicycle.topics.task import bounds_of_runs

_UNITS_AT_ONCE = 20_000
_KEYS_A_PART = 2**32
_IS_CUT = pl.col("logits").is_not_null()


class _StoredUnits:
    """An array in a file. It is mapped anew for each access, so its pages do not pile up."""

    def __init__(self, file: IO[bytes], shape: tuple[int, int, int], layer: int) -> None:
        self._file, self._shape, self._layer = file, shape, layer

    def __getitem__(self, units: slice | IndexArray) -> Float32Array:
        return np.array(self._mapped()[units])

    def __setitem__(self, units: slice | IndexArray, values: Float32Array) -> None:
        self._mapped()[units] = values

    def _mapped(self) -> Float32Array:
        return np.asarray(np.memmap(self._file, np.float32, "r+", shape=self._shape)[self._layer])


class TopicResults:
    def __init__(
        self, job: JobResults, model: AnyTopicModel, wanted: TopicOutputs, scratch: IO[bytes]
    ) -> None:
        self._job, self._model, self._wanted = job, model, wanted
        self.statuses, self._refused = Counter[str](), Counter[str]()
        self._is_split = False
        keys, self._counts = np.hstack([self._note(rows.results) for rows in job])
        order = np.argsort(keys, kind="stable")
        # Each of these rows' place among the units, once those of a document are together.
        self._starts = np.empty_like(self._counts)
        self._starts[order] = np.cumsum(self._counts[order]) - self._counts[order]

        self._width = len(model.parts[0].classifier.labels)
        shape = 2, int(self._counts.sum()), self._width
        logits, self._found = (_StoredUnits(scratch, shape, layer) for layer in range(2))
        if len(keys):
            scratch.truncate(4 * int(np.prod(shape)))
            for rows, units in self._batches():
                logits[units] = unpacked(rows.results["logits"], np.float32, self._width)
            bounds = bounds_of_runs(keys[order], self._counts[order])
            part_of = np.unique(keys) // _KEYS_A_PART
            for part in np.unique(part_of):
                first, last = np.searchsorted(part_of, [part, part + 1])
                self._add_context(model.parts[part], logits, bounds[first : last + 1])

    def refusal(self) -> HemicycleError | None:
        """If the model knows the language of none of the texts."""
        if self.statuses["ok"] or not self._refused:
            return None
        known = self._model.settings.languages or [str(self._model.settings.language)]
        return HemicycleError(
            f"The texts are in {self._refused.most_common(1)[0][0]!r}, and the model knows "
            f"{', '.join(map(repr, known))}. If the language was misread, name `language=`. "
            "Otherwise give a `model=` that knows it."
        )

    def units(self) -> Iterator[pl.DataFrame]:
        """The input's columns and the results, with a row for each unit."""
        done = 0
        for rows in self._finished():
            units = _unit_statuses(rows.results, "text")
            results = unit_results(
                rows.results["picks"], units["status"], probabilities=self._wanted.probabilities
            )
            if self._is_split:
                numbers = units["row"].cast(pl.Int64) + done + 1
                results.insert_column(results.get_column_index("code_probability") + 1, numbers)
            given = replace(rows, results=rows.results.select("^reason$")).joined()
            shown = given[units["row"]].with_columns(units["text"].alias(rows.text_column))
            yield Rows(shown, results, rows.text_column).joined()
            done += len(rows.given)

    def texts(self) -> Iterator[pl.DataFrame]:
        """The input's columns and the shares, with a row for each of its rows."""
        for rows in self._finished():
            results = text_shares(self._sums(rows), rows.results["status"])
            yield replace(rows, results=results.hstack(rows.results.select("^reason$"))).joined()

    def shares(self, keys: Iterable[pl.DataFrame]) -> pl.DataFrame:
        """`keys` has a table for each of the job's batches."""
        return group_shares(zip(keys, map(self._sums, self._finished()), strict=True))

    def _sums(self, rows: Rows) -> pl.DataFrame:
        names, cells = sum_names(codes=self._wanted.probabilities), rows.results["sums"]
        sums = np.zeros((len(cells), len(names)))
        sums[cells.is_not_null().to_numpy()] = unpacked(cells, np.float64, len(names))
        return pl.DataFrame(sums, names, orient="row")

    def _note(self, results: pl.DataFrame) -> IndexArray:
        """Gives the key and the number of units of each row whose document is cut."""
        statuses = _unit_statuses(results)["status"]
        self._is_split |= len(statuses) > len(results)
        self.statuses.update(dict(statuses.value_counts().iter_rows()))
        self._refused.update(results.filter(status="other_language")["language"].sort())
        cut = results.filter(_IS_CUT)
        return np.array([cut["part"].cast(pl.Int64) * _KEYS_A_PART + cut["cut"], cut["n"]], np.intp)

    def _batches(self) -> Iterator[tuple[Rows, IndexArray]]:
        """With the places of those units whose documents are cut."""
        done = 0
        for rows in self._job:
            own = slice(done, done := done + rows.results["logits"].count())
            counts = self._counts[own]
            shifts = self._starts[own] - (np.cumsum(counts) - counts)
            yield rows, np.repeat(shifts, counts) + np.arange(counts.sum())

    def _finished(self) -> Iterator[Rows]:
        for rows, units in self._batches():
            results = rows.results.with_row_index("row")
            cut = results.filter(_IS_CUT)
            part_of = np.repeat(cut["part"].to_numpy(), cut["n"].to_numpy())
            for (part,), own in cut.group_by("part"):
                found, model = self._found[units[part_of == part]], self._model.parts[part]
                columns = outcomes(found, own["n"].to_numpy(), model, self._wanted)
                results = results.update(own.select("row").hstack(columns), on="row")
            yield replace(rows, results=results.drop("row"))

    def _add_context(self, model: TopicModel, logits: _StoredUnits, bounds: IndexArray) -> None:
        is_long = np.diff(bounds) > _UNITS_AT_ONCE
        # A long document is taken alone, and short ones are taken together.
        is_first = is_long | (np.diff(bounds[:-1] // _UNITS_AT_ONCE, prepend=-1) > 0)
        runs = list(pairwise([*np.flatnonzero(is_first), len(is_long)]))
        for first, last in track(runs, "Adding context", len(runs)):
            start, end = bounds[first], bounds[last]
            if not is_long[first]:
                own = bounds[first : last + 1] - start
                self._found[start:end] = model.in_context(logits[start:end], own)
                continue
            windows = [
                slice(at, min(at + _UNITS_AT_ONCE, end)) for at in range(start, end, _UNITS_AT_ONCE)
            ]
            found = (
                model.context.by_window(logits.__getitem__, windows)
                if model.context
                else (softmax(logits[window], axis=1) for window in windows)
            )
            for window, probabilities in zip(windows, found, strict=True):
                self._found[window] = probabilities


def _unit_statuses(results: pl.DataFrame, *lists: str) -> pl.DataFrame:
    units = results.select("status", "has_words", *lists).with_row_index("row")
    is_own = pl.col("has_words") | (pl.col("status") == "unreadable")
    return units.explode("has_words", *lists).with_columns(
        pl.when(is_own).then("status").otherwise(pl.lit("empty"))
    )
