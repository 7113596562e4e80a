"""Every run of a grid, with a key that says whether it was done before."""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from hemicycle.errors import HemicycleError
from hemicycle.experts.reading import Experts
from hemicycle.io.files import require_existing
from hemicycle.io.filtering import Where
from hemicycle.io.replication.digests import file_hash
from hemicycle.io.replication.parameters import BUILT_IN
from hemicycle.io.replication.recording import note_files
from hemicycle.models.transformer.checkpoint import is_checkpoint
from hemicycle.models.word_vectors import TEXT_SUFFIXES
from hemicycle.scaling.estimator import Method
from hemicycle.scaling.methods import method_named
from hemicycle.scaling.settings import read_settings
from hemicycle.scaling.word_files import WORD_LISTS, with_words
from hemicycle.sweeps.corpora import SweepCorpus, prepare_corpus
from hemicycle.sweeps.grid import MAX_RUNS, Combination, Grid, Settings, combinations, read_grid

_FILE_SETTINGS = ("vectors", "classes", "prompts", "targets", "model", "angles")
_CHANGE_NO_RESULT = ("concurrency", "max_requests", "max_characters")
_USUAL = (("preset", "standard"), ("other_languages", False))
_ONLY_CONTEXT = ("seed", "language", "url")


@dataclass(frozen=True)
class Run:
    key: str
    corpus: str
    method: str
    settings: Settings
    """All that have an effect, the defaults too."""
    profile: Settings
    """What the researcher chose: without context, and with bundles by their names."""
    obstacle: str | None


@dataclass(frozen=True)
class SweepPlan:
    grid: Grid
    corpora: dict[str, SweepCorpus]
    runs: list[Run]


def make_plan(path: Path, where: Where = (), experts: Experts | None = None) -> SweepPlan:
    grid = read_grid(path)
    corpora = {
        name: prepare_corpus(name, spec, path.parent, where, experts)
        for name, spec in grid.corpora.items()
    }
    runs: dict[str, Run] = {}
    for count, run in enumerate(_runs(grid, corpora, path.parent.absolute())):
        if count >= MAX_RUNS:
            raise HemicycleError(f"The grid has over {MAX_RUNS:,} combinations. Split it.")
        runs.setdefault(run.key, run)
    return SweepPlan(grid, corpora, list(runs.values()))


def _runs(grid: Grid, corpora: dict[str, SweepCorpus], folder: Path) -> Iterator[Run]:
    for corpus in corpora.values():
        for name in grid.methods:
            has_seed = "seed" in method_named(name).get_params()
            for combination in combinations(grid, name, corpus.name, corpus.language):
                for seed in grid.seeds if has_seed else grid.seeds[:1]:
                    yield _run(name, corpus, combination, seed, folder)


def _run(name: str, corpus: SweepCorpus, combination: Combination, seed: int, folder: Path) -> Run:
    written, files = combination.settings, _files(combination.settings, folder)
    given = with_words(written, folder) | files | {"seed": seed, "language": corpus.language}
    # A profile names a file of words, while the key has the words themselves.
    named = {k for k in WORD_LISTS if k in written and given[k] != written[k]} | set(files)
    method, steps = read_settings(name, given)
    preprocessing = method.preprocessing(steps, is_counts=corpus.spec.counts)
    obstacle = combination.obstacle or _obstacle(method, corpus)
    if corpus.language:
        preprocessing = preprocessing.in_language(corpus.language)
    steps = preprocessing.model_dump(include=set(method.preprocessing_steps))
    settings = {k: v for k, v in method.get_params().items() if k not in method.inactive} | steps

    effective = {key: value for key, value in settings.items() if key not in _CHANGE_NO_RESULT}
    # Stored keys know nothing of these steps, so they count only where they change something.
    effective = {key: value for key, value in effective.items() if (key, value) not in _USUAL}
    note_files(map(Path, files.values()))
    contents = {key: _file_hash(Path(file)) for key, file in files.items() if key in effective}
    poles = (corpus.spec.left, corpus.spec.right) if method.needs_anchors else None
    identity = [
        corpus.name,
        corpus.input_hash,
        method.name,
        effective | contents,
        poles,
        combination.choices,
    ]
    key = hashlib.sha256(json.dumps(identity, sort_keys=True).encode()).hexdigest()[:24]
    profile = {
        key: written[key] if key in named else value
        for key, value in effective.items()
        if key not in (*_ONLY_CONTEXT, *combination.bundled)
    }
    return Run(key, corpus.name, method.name, settings, profile | combination.choices, obstacle)


def _obstacle(method: Method, corpus: SweepCorpus) -> str | None:
    try:
        method.check(is_counts=corpus.spec.counts)
    except HemicycleError as error:
        return str(error)
    for column in method.required_columns:
        if column not in corpus.metadata:
            return f"The corpus has no {column}. Name its column with {column}_column."
    if method.needs_anchors and not corpus.spec.left:
        return "It needs the corpus's left and right party."
    if method.languages and corpus.language not in (None, *method.languages):
        return (
            f"With these settings it knows {' and '.join(method.languages)}, not {corpus.language}."
        )
    return None


def _files(settings: Settings, folder: Path) -> dict[str, str]:
    """Those settings that name a file or folder, with its full path."""
    named = {
        key: settings[key] for key in _FILE_SETTINGS if settings.get(key) not in (None, *BUILT_IN)
    }
    paths = {key: folder / Path(name).expanduser() for key, name in named.items()}
    for key, path in paths.items():
        is_hub_id = (
            key in ("model", "vectors")
            and is_checkpoint(named[key])
            and path.suffix not in TEXT_SUFFIXES
        )
        if not (path.exists() or is_hub_id):
            require_existing(path)
    return {key: str(path) for key, path in paths.items() if path.exists()}


def _file_hash(path: Path) -> str:
    files = sorted(file for file in path.rglob("*") if file.is_file()) if path.is_dir() else [path]
    return " ".join(_content_hash(file, file.stat().st_mtime_ns) for file in files)


@lru_cache(maxsize=1000)
def _content_hash(path: Path, _changed: int) -> str:
    return str(file_hash(path))
