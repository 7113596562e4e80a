"""A model folder: the party classifier, the political filter, angles and uncertain zones."""

import hashlib
from dataclasses import dataclass, replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import Literal, Self

from hemicycle.errors import HemicycleError
from hemicycle.models.linear.classifier import LinearClassifier
from hemicycle.models.linear.storage import load_classifier, save_classifier
from hemicycle.parties.system import Angles, PartySystem
from hemicycle.records import Record, read_record, write_record
from hemicycle.spectrum.certainty import Zone

DEFAULT_MODEL = "fast"
SETTINGS_FILE = "model.json"

_SHIPPED = Path(__file__).with_name("shipped")


class ModelSettings(Record):
    format_version: Literal[1]
    trained_until: date
    seed: int
    angles: dict[str, Angles]
    """`wahlomat`, and `calibrated` if the model was trained with rated outlets."""
    zones: tuple[Zone, ...]
    examples: dict[str, int]
    metrics: dict[str, float]
    system: PartySystem
    filter_fingerprints: str
    """Checksums of the filter's labelled texts, so that no evaluation counts them as new."""


class AnglesFile(Record):
    format_version: Literal[1] = 1
    angles: Angles


@dataclass(frozen=True)
class Model:
    settings: ModelSettings
    parties: LinearClassifier
    filter: LinearClassifier
    angles: Angles

    @property
    def system(self) -> PartySystem:
        return self.settings.system

    def with_angles(self, choice: str | Path | Angles) -> Self:
        """Use a named set of angles, those in a file, or the ones given."""
        named = self.system.angles | self.settings.angles
        if isinstance(choice, dict):
            angles = choice
        elif choice in named:
            angles = named[str(choice)]
        elif Path(choice).is_file():
            angles = read_record(AnglesFile, Path(choice)).angles
        else:
            raise HemicycleError(
                f"There are no angles {str(choice)!r}. Give a file or one of: {', '.join(named)}."
            )
        return replace(self, angles=self.system.complete_angles(angles))

    def fingerprint(self) -> str:
        """It differs whenever the scores may."""
        digest = hashlib.sha256(repr((self.settings.zones, self.angles)).encode())
        for classifier in (self.parties, self.filter):
            for content in classifier.contents():
                digest.update(content)
        return digest.hexdigest()

    def save(self, folder: Path) -> None:
        save_classifier(self.parties, folder / "parties")
        save_classifier(self.filter, folder / "filter")
        write_record(self.settings, folder / SETTINGS_FILE)


def check_new_folder(folder: Path) -> None:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise HemicycleError(f"{folder} already exists. Name a new folder for the model.")
    folder.parent.mkdir(parents=True, exist_ok=True)


def load_model(
    model: str | Path | Model = DEFAULT_MODEL,
    *,
    angles: str | Path | Angles | None = None,
    filter: str | Path | None = None,
) -> Model:
    """Load a shipped model or a folder, perhaps with other angles or another model's filter."""
    if not isinstance(model, Model):
        model = _shipped(DEFAULT_MODEL) if model == DEFAULT_MODEL else _open(Path(model))
    if filter is not None:
        model = replace(model, filter=load_model(filter).filter)
    return model if angles is None else model.with_angles(angles)


@cache
def _shipped(name: str) -> Model:
    return _open(_SHIPPED / name)


def _open(folder: Path) -> Model:
    if not (folder / SETTINGS_FILE).is_file():
        raise HemicycleError(
            f"There is no model {str(folder)!r}. Give {DEFAULT_MODEL!r}, "
            f"or a folder with a {SETTINGS_FILE} from `hemicycle train`."
        )
    settings = read_record(ModelSettings, folder / SETTINGS_FILE)
    parties = load_classifier(folder / "parties")
    if list(parties.labels) != settings.system.keys:
        raise HemicycleError(
            f"The classifier in {folder} knows {', '.join(parties.labels)}, "
            f"but its party system has {', '.join(settings.system.keys)}."
        )
    angles = settings.angles.get("calibrated", settings.angles["wahlomat"])
    return Model(
        settings,
        parties,
        load_classifier(folder / "filter"),
        settings.system.complete_angles(angles),
    )
