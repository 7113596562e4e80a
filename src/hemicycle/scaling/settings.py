"""From a method's name and a user's settings to an estimator and its preprocessing."""

from collections.abc import Mapping

import polars as pl
from pydantic import TypeAdapter, ValidationError

from hemicycle.errors import HemicycleError
from hemicycle.io.columns import ColumnSpec, as_numbers
from hemicycle.records import refuse_unknown
from hemicycle.scaling.estimator import Method, Seed
from hemicycle.scaling.methods import method_named
from hemicycle.scaling.word_files import WORD_LISTS, listed
from hemicycle.text.documents import TERM, as_ids

WEIGHT = ColumnSpec(("weight", "polarity", "side"))

LIST_SETTINGS = (*WORD_LISTS, "llms", "opinion_classes")


def read_settings(name: str, settings: Mapping[str, object]) -> tuple[Method, dict[str, object]]:
    """Each setting belongs to the method or to the preprocessing."""
    method = method_named(name)
    given = {
        key: listed(value) if key in LIST_SETTINGS and isinstance(value, str) else value
        for key, value in settings.items()
    }
    own = method.get_params()
    if "seed" not in own:  # It draws no random numbers.
        given.pop("seed", None)
    refuse_unknown(given, [*own, *method.preprocessing_steps], f"{name} has no setting")
    method.set_params(**{key: value for key, value in given.items() if key in own})
    return method, {key: value for key, value in given.items() if key not in own}


def checked_seed(seed: object) -> int:
    """Text, as from a command line, becomes a number."""
    try:
        return int(TypeAdapter(Seed).validate_python(seed))
    except ValidationError as error:
        raise HemicycleError(f"`seed=` takes a whole number from 0 up, not {seed!r}.") from error


def seeds_of(table: pl.DataFrame) -> dict[str, list[str]]:
    """The settings for a table of `term` and `weight`, which is -1 or 1."""
    terms = as_ids(table[TERM.find(table.columns)])
    weights = as_numbers(table[WEIGHT.find(table.columns)])
    for sign in (-1, 1):
        if weights.filter(weights * sign > 0).n_unique() > 1:
            raise HemicycleError("A pole's seeds all count the same. Give each the weight -1 or 1.")
    sides = {"left_seeds": weights < 0, "right_seeds": weights > 0}
    return {side: terms.filter(is_own).drop_nulls().to_list() for side, is_own in sides.items()}
