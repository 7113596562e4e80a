"""Open a shipped model, a folder from `train`, or anyone's transformer checkpoint."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from functools import cache, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias, Union

from hemicycle.errors import HemicycleError
from hemicycle.models.linear.classifier import LinearClassifier
from hemicycle.models.linear.storage import load_classifier
from hemicycle.models.transformer import quantised
from hemicycle.models.transformer.checkpoint import Checkpoint, is_checkpoint, require_torch
from hemicycle.models.transformer.classifier import Runtime, TransformerClassifier
from hemicycle.models.transformer.presets import Blend
from hemicycle.parties import Angles
from hemicycle.records import read_record
from hemicycle.resources import RESOURCES
from hemicycle.scoring import networks
from hemicycle.scoring.model import NETWORK_FOLDER, SETTINGS_FILE, Model, ModelSettings
from hemicycle.scoring.networks import FilterNetwork, PartyNetwork

if TYPE_CHECKING:  # It loads scipy, which takes longer than `fast` needs for a page.
    from hemicycle.scoring.multilingual import MultilingualModel

AnyModel: TypeAlias = Union[Model, "MultilingualModel"]
ModelChoice: TypeAlias = str | Path | AnyModel

DEFAULT_MODEL, MULTILINGUAL = "fast", "multilingual"
PARTY_MODELS = (DEFAULT_MODEL, "accurate")
SHIPPED_MODELS = (*PARTY_MODELS, MULTILINGUAL)

SHIPPED_FOLDER = RESOURCES / "models"
_PUBLISHED_CUT_OFF = date(2024, 9, 27)


def open_any_model(
    model: ModelChoice,
    angles: str | Path | Angles | None = None,
    filter: str | Path | None = None,
    runtime: Runtime = Runtime(),  # noqa: B008
) -> AnyModel:
    if isinstance(model, Model) or not is_multilingual(model):
        return open_model(model, angles, filter, runtime)
    refusals = {
        "`angles=` places parties, and the multilingual model has none.": angles is not None,
        "`filter=` is not for the multilingual model, which has its own.": filter is not None,
        "`truncate=True` is for transformers. This model reads the whole text.": runtime.truncate,
    }
    for problem in (problem for problem, applies in refusals.items() if applies):
        raise HemicycleError(f"{problem} Leave it out.")
    return open_multilingual(model) if isinstance(model, str | Path) else model


def open_multilingual(model: str | Path) -> MultilingualModel:
    return _shipped_multilingual() if model == MULTILINGUAL else _multilingual(Path(model), model)


def is_multilingual(model: ModelChoice) -> bool:
    if not isinstance(model, str | Path):
        return not isinstance(model, Model)
    if model in SHIPPED_MODELS:
        return model == MULTILINGUAL
    from hemicycle.scoring.multilingual import MULTILINGUAL_FILE

    return Path(model, MULTILINGUAL_FILE).is_file()


def open_model(
    model: ModelChoice = DEFAULT_MODEL,
    angles: str | Path | Angles | None = None,
    filter: str | Path | None = None,
    runtime: Runtime = Runtime(),  # noqa: B008
) -> Model:
    """One that places texts by the parties that would approve of them."""
    if not isinstance(model, str | Path | Model) or is_multilingual(model):
        raise HemicycleError(
            "This needs a model with parties and angles, and the multilingual model has none. "
            "Use `model='fast'`, or a model from `hemicycle.train`."
        )
    if not isinstance(model, Model):
        model = replace(_load(model, runtime), source=_from_anywhere(model))
    if filter is not None:
        model = replace(
            model, filter=_load_filter(filter, runtime), filter_source=_from_anywhere(filter)
        )
    if runtime.truncate and not model.networks:
        raise HemicycleError(
            "`truncate=True` is for transformers. This model reads the whole text."
        )
    return model if angles is None else model.with_angles(angles)


def shipped_settings(name: str) -> ModelSettings:
    return read_record(ModelSettings, SHIPPED_FOLDER / name / SETTINGS_FILE)


def _from_anywhere(model: str | Path) -> str:
    """A name that means the same in another working directory."""
    is_local = model not in SHIPPED_MODELS and Path(model).exists()
    return str(Path(model).absolute()) if is_local else str(model)


def _load(model: str | Path, runtime: Runtime) -> Model:
    if model in PARTY_MODELS:
        return _shipped(str(model), runtime)
    if Path(model, SETTINGS_FILE).is_file():
        return _open(Path(model), runtime)
    if is_checkpoint(model):
        return _around_checkpoint(str(model), runtime)
    raise HemicycleError(
        f"There is no model {str(model)!r}. Give 'fast', 'accurate', 'multilingual', a Hugging "
        f"Face id, or a folder with a {SETTINGS_FILE} from `hemicycle.train` or a config.json."
    )


def _load_filter(source: str | Path, runtime: Runtime) -> LinearClassifier | FilterNetwork | None:
    if is_multilingual(source):
        raise HemicycleError("`filter=` cannot be the multilingual model's, which serves no other.")
    if source in PARTY_MODELS:  # They have the same.
        return _shipped(DEFAULT_MODEL, Runtime()).filter
    if is_checkpoint(source):
        return FilterNetwork.matching(_classifier(str(source), runtime))
    return _load(source, runtime).filter


@cache
def _shipped(name: str, runtime: Runtime) -> Model:
    return _open(SHIPPED_FOLDER / name, runtime, linear_parts=SHIPPED_FOLDER / DEFAULT_MODEL)


@cache
def _shipped_multilingual() -> MultilingualModel:
    return _multilingual(SHIPPED_FOLDER / MULTILINGUAL, MULTILINGUAL)


def _multilingual(folder: Path, source: str | Path) -> MultilingualModel:
    from hemicycle.scoring.multilingual import load_multilingual

    return replace(load_multilingual(folder), source=_from_anywhere(source))


def _open(folder: Path, runtime: Runtime, linear_parts: Path | None = None) -> Model:
    settings, linear_parts = (
        read_record(ModelSettings, folder / SETTINGS_FILE),
        linear_parts or folder,
    )
    parties = load_classifier(linear_parts / "parties")
    if settings.blend and linear_parts != folder:  # It holds only the experts that are its own.
        own = load_classifier(folder / "parties").experts
        parties = replace(parties, experts=settings.blend.applied(parties).experts + own)
    if list(parties.labels) != settings.system.keys:
        raise HemicycleError(
            f"The classifier in {folder} knows {', '.join(parties.labels)}, "
            f"but its party system has {', '.join(settings.system.keys)}."
        )
    political = load_classifier(linear_parts / "filter") if settings.has_filter else None
    if settings.blend is None:
        return Model(settings, parties, political, settings.default_angles)
    classifier = _classifier(str(folder / NETWORK_FOLDER), runtime)
    network = PartyNetwork.matching(classifier, settings.system, settings.blend)
    return Model(settings, parties, political, settings.default_angles, network)


def _around_checkpoint(source: str, runtime: Runtime) -> Model:
    """It brings only the parties' probabilities. The rest is `fast`'s, or the authors'."""
    fast = _shipped(DEFAULT_MODEL, Runtime())
    system, blend = fast.system, Blend()
    network = PartyNetwork.matching(_classifier(source, runtime), system, blend)
    angles = {"paper": system.complete_angles(system.angles["paper"])}
    caveats = {"zones": "The zones for 'uncertain' are those of 'fast', not fitted to this model."}
    if name := networks.published_angles(source):
        angles["calibrated"] = system.complete_angles(system.angles[name])
    else:
        caveats["angles"] = (
            f"{source} has no calibrated angles, so the paper's are used. "
            "`hemicycle.calibrate` fits its own."
        )
    own = {
        "trained_until": _PUBLISHED_CUT_OFF if networks.published_name(source) else None,
        "angles": angles | {"wahlomat": fast.settings.uncalibrated_angles},
        "examples": {},
        "metrics": {},
        "model_margin": None,
        "blend": blend,
    }
    settings = fast.settings.model_copy(update=own)
    parties = blend.applied(fast.parties)
    return Model(
        settings, parties, fast.filter, settings.default_angles, network, tuple(caveats.items())
    )


def _classifier(source: str, runtime: Runtime) -> TransformerClassifier:
    if Path(source, quantised.NETWORK_FILE).is_file():
        return quantised.QuantisedClassifier(quantised.QuantisedCheckpoint(source), runtime)
    require_torch()
    checkpoint = Checkpoint(source, runtime.remote_code)
    return _remembered(checkpoint, checkpoint.fingerprint(), runtime)


@lru_cache(maxsize=2)
def _remembered(checkpoint: Checkpoint, _state: str, runtime: Runtime) -> TransformerClassifier:
    """So that a loop over `hemicycle.score` reads the weights once."""
    return TransformerClassifier(checkpoint, runtime)
