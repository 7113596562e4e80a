"""Where analyses are kept: a folder for each, which only the user can read."""

import hashlib
import os
import re
import secrets
import shutil
import threading
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

import platformdirs
from filelock import FileLock

from hemicycle.analyses.records import Analysis, ViewSettings
from hemicycle.errors import HemicycleError
from hemicycle.io.files import replacing
from hemicycle.records import Record, read_record, write_record

_ID = re.compile(r"[0-9a-f]{16}")
_NOT_IN_A_NAME = re.compile(r'[\x00-\x1f<>:"|?*]|^~(?!\$)')  # A leading ~ would mean a home folder.

_updating = threading.RLock()


class NoSuchAnalysisError(HemicycleError):
    def __init__(self) -> None:
        super().__init__("This analysis does not exist. It may have been deleted.")


@dataclass(frozen=True)
class AnalysisFolder:
    path: Path

    @property
    def files(self) -> Path:
        """The copies of the user's files."""
        return self.path / "files"

    @property
    def results(self) -> Path:
        return self.path / "results"

    @property
    def scratch(self) -> Path:
        """Unfinished work holds the user's texts too, so it must go with the analysis."""
        return self.path / "scratch"

    @property
    def progress(self) -> Path:
        return self.scratch / "progress.json"

    def topics(self, by: str) -> Path:
        return self.results / f"topics-{_digest(by)}.parquet"

    def scale(self, view: ViewSettings) -> Path:
        return self.results / f"scale-{_digest(view.method, view.by, view.left, view.right)}"

    def inputs(self) -> list[str]:
        """The files and folders that the user chose."""
        return sorted(path.name for path in self.files.iterdir())

    def file(self, name: str) -> Path:
        """The place for an upload. Whatever its name says, that is within `files`."""
        steps = (step for step in re.split(r"[/\\]", name) if step.strip(". "))
        if not (safe := [_NOT_IN_A_NAME.sub("_", step) for step in steps]):
            raise HemicycleError("The file has no name.")
        return self.files.joinpath(*safe)

    def lock(self) -> FileLock:
        """A job holds it, so a job whose lock is free has lost its server."""
        return FileLock(self.path / "lock", timeout=0, thread_local=False)

    def read(self) -> Analysis:
        if not (self.path / "analysis.json").is_file():
            raise NoSuchAnalysisError
        return read_record(Analysis, self.path / "analysis.json")

    def update(self, **changes: object) -> Analysis:
        with _updating:
            write_whole(
                changed := self.read().model_copy(update=changes), self.path / "analysis.json"
            )
        return changed

    def clear_results(self) -> None:
        """A run that was cut off keeps its work, as it may go on."""
        if self.read().outcome:
            self.update(outcome=None, job=None)
            empty(self.results)


class AnalysisStore:
    def __init__(self, folder: str | Path | None = None) -> None:
        root = folder or os.getenv("HEMICYCLE_DATA") or platformdirs.user_data_path("hemicycle")
        self.path = Path(root).expanduser().absolute() / "analyses"

    def create(self, name: str) -> AnalysisFolder:
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder = AnalysisFolder(self.path / secrets.token_hex(8))
        for path in (folder.path, folder.files, folder.results, folder.scratch):
            path.mkdir(mode=0o700)
        analysis = Analysis(id=folder.path.name, name=name, created=datetime.now(UTC))
        write_whole(analysis, folder.path / "analysis.json")
        return folder

    def open(self, id: str) -> AnalysisFolder:
        if not (_ID.fullmatch(id) and (self.path / id).is_dir()):
            raise NoSuchAnalysisError
        return AnalysisFolder(self.path / id)

    def folders(self) -> list[AnalysisFolder]:
        return [AnalysisFolder(path) for path in self.path.glob("*") if _ID.fullmatch(path.name)]

    def delete(self, folder: AnalysisFolder) -> None:
        with _updating:
            shutil.rmtree(folder.path)


def write_whole(record: Record, path: Path) -> None:
    with replacing(path) as partial:
        write_record(record, partial)


def empty(folder: Path) -> None:
    shutil.rmtree(folder)
    folder.mkdir()


def _digest(*settings: str | None) -> str:
    return hashlib.sha256(ascii(settings).encode()).hexdigest()[:16]
