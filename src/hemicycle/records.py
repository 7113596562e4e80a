"""Settings that are kept in JSON or TOML files."""

import json
import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from hemicycle.errors import HemicycleError


class Record(BaseModel):
    """A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid")


R = TypeVar("R", bound=Record)


def read_record(kind: type[R], path: Path) -> R:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return kind.model_validate(
            tomllib.loads(text) if path.suffix == ".toml" else json.loads(text)
        )
    except ValidationError as error:
        problems = {".".join(map(str, e["loc"])): e for e in error.errors()}
        if (version := problems.get("format_version")) and version["type"] == "literal_error":
            raise HemicycleError(
                f"{path} has format version {version['input']}, which this release does not know. "
                "Upgrade hemicycle."
            ) from error
        listed = "; ".join(f"{place}: {e['msg']}".lstrip(": ") for place, e in problems.items())
        raise HemicycleError(f"{path} is not valid. {listed}") from error
    except (OSError, ValueError) as error:
        raise HemicycleError(f"Cannot read {path}: {error}") from error


def write_record(record: Record, path: Path) -> None:
    path.write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
