"""Which end of an axis is the left one."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from hemicycle.arrays import BoolArray, IndexArray
from hemicycle.errors import HemicycleError
from hemicycle.io.names import keyed_as, spelled_as
from hemicycle.parties import germany
from hemicycle.records import refuse_unknown
from hemicycle.scaling.anchors import Anchors
from hemicycle.scaling.corpus import Corpus
from hemicycle.scaling.result import (
    PositionEstimates,
    numbered,
    weights_of,
)
from hemicycle.scaling.units import Units
from hemicycle.scaling.variables import naming_columns
from hemicycle.text.documents import METADATA


def by_groups(
    anchors: Anchors,
    units: Units,
    variables: pl.DataFrame,
    corpus: Corpus,
    is_usable: BoolArray,
    *,
    learns: bool,
) -> Anchors:
    """A name that is no id stands for all units of that party, actor or value of `by`.

    Where the anchors only set the direction, they are compared in the periods that both have.
    Else a drift of all words over time could decide it.
    """
    if not (anchors.left or anchors.right or anchors.references):
        return anchors
    columns, known = naming_columns(variables, corpus), set(units.ids)
    is_wanted = units.ids.is_not_null() & pl.Series(is_usable)

    def members(name: str) -> list[str]:
        if (own := spelled_as([name], units.ids)[0]) in known:
            return [own]
        for column in columns:
            if (is_member := _is_named(column, name) & is_wanted).any():
                return units.ids.filter(is_member).to_list()
        return [name]

    left, right = (
        [i for name in own for i in members(name)] for own in (anchors.left, anchors.right)
    )
    periods = METADATA["period"].candidates(variables.columns, corpus.columns.period)
    is_widened = len(left) + len(right) > len(anchors.left) + len(anchors.right)
    if periods and is_widened and not learns:
        period_of = dict(zip(units.ids, variables[periods[0]], strict=True))
        shared = {period_of.get(i) for i in left} & {period_of.get(i) for i in right}
        if shared - {None} and known.issuperset([*left, *right]):
            left, right = ([i for i in own if period_of[i] in shared] for own in (left, right))
    given = keyed_as(anchors.references, units.ids)
    # A document's own position goes before its party's.
    references = {i: at for name, at in given.items() if name not in known for i in members(name)}
    return Anchors(left, right, references | {i: at for i, at in given.items() if i in known})


def _is_named(column: pl.Series, name: str) -> pl.Series:
    """In any case, or by another name of the same German party."""
    is_named = (column == spelled_as([name], column)[0]).fill_null(False)
    if is_named.any() or not (party := germany().key_of(name)):
        return is_named
    same = [own for own in column.drop_nulls().unique() if germany().key_of(own) == party]
    return column.is_in(same).fill_null(False)


def checked_anchors(anchors: Anchors, units: Units, level: str) -> Anchors:
    """In the spelling of the units' ids."""
    anchors = replace(
        anchors,
        left=units.named(anchors.left),
        right=units.named(anchors.right),
        references=keyed_as(anchors.references, units.ids),
    )
    if bool(anchors.left) != bool(anchors.right) or set(anchors.left) & set(anchors.right):
        raise HemicycleError("Give both `left=` and `right=`, with different ids.")
    named = (*anchors.left, *anchors.right, *anchors.references)
    refuse_unknown(named, units.ids.drop_nulls().to_list(), f"There is no {level}")
    return anchors


def axis_signs(
    positions: pl.DataFrame,
    placed: PositionEstimates,
    words: pl.DataFrame | None,
    anchors: Anchors,
    *,
    is_oriented: bool,
) -> tuple[IndexArray, tuple[str, ...]]:
    """Where nothing else decides, the most telling word, or position, is on the right."""
    if words is None:
        telling = placed.positions - np.median(placed.positions, axis=0)
    else:
        counts = words["count"].to_numpy()
        telling = weights_of(words) * np.sqrt(counts)[:, None]
    strength = (np.abs(telling) / np.abs(telling).max(initial=1e-300)).round(5)
    signs = np.where(telling[strength.argmax(axis=0), range(telling.shape[1])] < 0, -1, 1)
    if is_oriented:
        signs[:] = 1
    if not anchors.left:
        return signs, () if is_oriented else (
            "The direction is arbitrary: `left=` and `right=` set it.",
        )
    left, right = (_mean_position(positions, ids) for ids in (anchors.left, anchors.right))
    if abs(right - left) < 1e-9:
        raise HemicycleError(
            "`left=` and `right=` have the same position, so they give no direction."
        )
    signs[0] = 1 if left < right else -1
    if anchors.references and signs[0] < 0:
        raise HemicycleError("The references put `left=` to the right of `right=`.")
    is_flipped = is_oriented and signs[0] < 0
    return signs, ("The scale was flipped, to put `left=` on the left.",) * int(is_flipped)


def _mean_position(positions: pl.DataFrame, ids: Sequence[str]) -> float:
    chosen = positions.filter(pl.col("id").is_in(list(ids)))
    missing = chosen.filter(pl.col("position").is_null())
    if len(missing) == len(chosen):
        for name, status in missing.select("id", "status").iter_rows():
            raise HemicycleError(f"{name!r} cannot orient the scale: its status is {status}.")
    return float(chosen["position"].drop_nulls().to_numpy().mean())


def flipped_table(table: pl.DataFrame, signs: IndexArray) -> pl.DataFrame:
    """Every column of weights, including those of a period, and the words of either side."""
    if signs[0] < 0 and "left" in table.columns:
        table = table.with_columns(left="right", right="left")
    return table.with_columns(
        pl.col(rf"^{numbered('weight', dimension)}( .*)?$") * int(sign)
        for dimension, sign in enumerate(signs)
    )
