"""Find and load models."""

from pathlib import Path

import polars as pl

from hemicycle.errors import warn
from hemicycle.io.replication.recording import recorded
from hemicycle.models.transformer.classifier import Runtime
from hemicycle.parties import Angles
from hemicycle.records import read_record
from hemicycle.scoring import loading
from hemicycle.scoring.dimensions import DIMENSIONS, POSITION, wording
from hemicycle.scoring.loading import AnyModel, ModelChoice
from hemicycle.scoring.measures import measure_of
from hemicycle.scoring.model import Model

__all__ = [
    "DIMENSIONS",
    "AnyModel",
    "Model",
    "ModelChoice",
    "dimensions_of",
    "list_models",
    "load_model",
    "wording",
]


@recorded()
def load_model(
    model: ModelChoice = loading.DEFAULT_MODEL,
    *,
    angles: str | Path | Angles | None = None,
    filter: str | Path | None = None,
    truncate: bool = False,
    trust_remote_code: bool = False,
    float32: bool = False,
) -> AnyModel:
    """Load a model of positions once, to pass it as `model` many times.

    Args:
        model: A name from `list_models`, a folder from `train`, or a transformer's folder or id.
        angles: "calibrated", "wahlomat", "paper", a file from `calibrate`, or each party's angle.
        filter: Another political filter, or a model whose filter is to be used.
        truncate: Let a transformer read only the start of each text, as its authors did.
        trust_remote_code: Run the Python files that come with a checkpoint.
        float32: Never run a transformer in bfloat16.

    Returns:
        The model, with its `settings`. All but "multilingual" have the parties' `angles` and a
        party `system`.

    Examples:
        >>> hemicycle.load_model(angles="paper").angles["spd"]
        -0.598
    """
    runtime = Runtime(truncate, trust_remote_code, float32)
    loaded = loading.open_any_model(model, angles, filter, runtime)
    for note in measure_of(loaded).notes if isinstance(model, str | Path) else ():
        warn(note)
    return loaded


def dimensions_of(model: AnyModel | None) -> tuple[str, ...]:
    """Those that can be asked of it, or of whichever model suits the texts."""
    return (POSITION,) if isinstance(model, Model) else DIMENSIONS


def list_models() -> pl.DataFrame:
    """List the models that come with the package.

    Returns:
        A row for each: the `model`, the `task` that it serves, its `language` or languages, and the
        end of its training data in `trained_until`.

    Examples:
        >>> hemicycle.list_models().filter(task="score")["model"].to_list()
        ['fast', 'accurate', 'multilingual']
    """
    from hemicycle.scoring.multilingual import MULTILINGUAL_FILE, MultilingualSettings
    from hemicycle.topics import model as topics

    rows: list[tuple[str | None, ...]] = []
    for name in loading.PARTY_MODELS:
        own = loading.shipped_settings(name)
        rows.append((name, "score", own.system.language, str(own.trained_until)))
    folder = loading.SHIPPED_FOLDER / loading.MULTILINGUAL
    many = read_record(MultilingualSettings, folder / MULTILINGUAL_FILE)
    until = str(many.trained_until) if many.trained_until else None
    rows.append((loading.MULTILINGUAL, "score", " ".join(many.languages), until))
    coding = topics.built_in_settings()
    until = str(coding.trained_until)
    rows.append((loading.MULTILINGUAL, "topics", " ".join(coding.languages), until))
    return pl.DataFrame(rows, ["model", "task", "language", "trained_until"], orient="row")
