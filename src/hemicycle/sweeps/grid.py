"""The grid file: corpora, methods, and the values to cross."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from hemicycle.errors import HemicycleError
from hemicycle.records import Record, read_record, refuse_unknown
from hemicycle.scaling.estimator import Method, Seed
from hemicycle.scaling.methods import method_named
from hemicycle.scaling.settings import LIST_SETTINGS, read_settings
from hemicycle.text.preprocessing import Preprocessing

MAX_RUNS = 200_000

Value = str | int | float | bool
Settings = dict[str, Any]


class CorpusSpec(Record):
    path: str | Annotated[tuple[str, ...], Field(min_length=1)]
    counts: bool = False
    country: str | None = None
    genre: str | None = None
    language: str | None = None
    where: dict[str, Value | tuple[Value, ...]] | str | tuple[str, ...] = ()
    """Each column's values, or conditions."""
    sample: Annotated[int, Field(ge=2)] | None = None
    by: str | tuple[str, ...] = ()
    left: str | None = None
    right: str | None = None
    experts: str | tuple[str, ...] | dict[str, float] = Field(default_factory=dict)
    expert_column: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    party_column: str | None = None
    actor_column: str | None = None
    debate_column: str | None = None
    period_column: str | None = None


class Grid(Record):
    format_version: Literal[1] = 1
    seeds: Annotated[tuple[Seed, ...], Field(min_length=1)] = (0,)
    timeout: Annotated[float, Field(gt=0)] = 3600
    """Seconds for each run."""
    memory: Annotated[float, Field(gt=0)] | None = None
    """Gigabytes for each run."""
    corpora: Annotated[dict[str, CorpusSpec], Field(min_length=1)]
    preprocessing: Settings = Field(default_factory=dict)
    methods: Annotated[dict[str, Settings], Field(min_length=1)]


@dataclass(frozen=True)
class Combination:
    settings: Settings
    choices: dict[str, str]
    """The name of the bundle that was chosen for each choice."""
    bundled: frozenset[str]
    """The settings that those bundles stand for."""
    obstacle: str | None = None


def read_grid(path: Path) -> Grid:
    """Every key and value is checked, whether or not it will be used."""
    grid = read_record(Grid, path)
    try:
        steps = [step for step in Preprocessing.model_fields if step != "language"]
        refuse_unknown(grid.preprocessing, steps, "[preprocessing] has no setting")
        _check_values(method_named("wordfish"), grid.preprocessing)
        for name, block in grid.methods.items():
            method = method_named(name)
            _check_values(method, {key: v for key, v in block.items() if key != "choices"})
            for bundles in _choices(block).values():
                for bundle in bundles.values():
                    _check_bundle(method, bundle, grid)
    except HemicycleError as error:
        raise HemicycleError(f"{path} is not valid. {error}") from error
    return grid


def combinations(grid: Grid, name: str, corpus: str, language: str | None) -> Iterator[Combination]:
    method, block = method_named(name), grid.methods[name]
    choices = _choices(block)
    shared = {key: v for key, v in grid.preprocessing.items() if key in method.preprocessing_steps}
    crossed = shared | {key: values for key, values in block.items() if key != "choices"}
    for labels in product(*choices.values()):
        chosen = dict(zip(choices, labels, strict=True))
        fixed: Settings = {}
        obstacle = None
        for choice, label in chosen.items():
            common, local = _parts(choices[choice][label])
            if local and not (common or {corpus, language} & set(local)):
                obstacle = f"The choice {choice}={label} is only for {', '.join(local)}."
            fixed |= common | local.get(str(language), {}) | local.get(corpus, {})
        free = {
            key: _alternatives(key, values) for key, values in crossed.items() if key not in fixed
        }
        bundled = frozenset(key for bundles in choices.values() for key in _keys(bundles))
        for values in product(*free.values()):
            settings = dict(zip(free, values, strict=True)) | fixed
            yield Combination(settings, chosen, bundled - set(free), obstacle)


def _alternatives(key: str, values: object) -> list[Any]:
    """A list of words is one value of a setting that takes a list."""
    if not isinstance(values, list):
        return [values]
    is_one = key in LIST_SETTINGS and not any(isinstance(value, list) for value in values)
    if not (values or is_one):
        raise HemicycleError(f"{key} has no values.")
    return [values] if is_one else values


def _choices(block: Settings) -> dict[str, dict[str, Settings]]:
    choices = block.get("choices", {})
    if not isinstance(choices, dict) or not all(
        own and isinstance(own, dict) and all(isinstance(bundle, dict) for bundle in own.values())
        for own in choices.values()
    ):
        raise HemicycleError("A choice is written as [methods.METHOD.choices.CHOICE.NAME].")
    return choices


def _parts(bundle: Settings) -> tuple[Settings, dict[str, Settings]]:
    """The settings for all corpora, and those for one language or corpus."""
    local = {key: value for key, value in bundle.items() if isinstance(value, dict)}
    return {key: value for key, value in bundle.items() if key not in local}, local


def _keys(bundles: dict[str, Settings]) -> Iterator[str]:
    for common, local in map(_parts, bundles.values()):
        yield from (key for part in (common, *local.values()) for key in part)


def _check_bundle(method: Method, bundle: Settings, grid: Grid) -> None:
    common, local = _parts(bundle)
    refuse_unknown([key for key in local if len(key) != 2], grid.corpora, "There is no corpus")
    for part in (common, *local.values()):
        _check_values(method, {key: [value] for key, value in part.items()})


def _check_values(method: Method, crossed: Settings) -> None:
    if "seed" in crossed or "language" in crossed:
        raise HemicycleError("`seeds` go at the top of the grid, and `language` with its corpus.")
    for key, values in crossed.items():
        for value in _alternatives(key, values):
            _, steps = read_settings(method.name, {key: value})
            method.preprocessing(steps, is_counts=False)
