"""Settings that are kept in JSON or TOML files."""

import json
import tomllib
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic_core import ErrorDetails

from hemicycle.errors import HemicycleError


class Record(BaseModel):
    """A misspelt key is an error, never a silent default."""

    model_config = ConfigDict(frozen=True, extra="forbid")


R = TypeVar("R", bound=Record)


def read_record(kind: type[R], path: Path) -> R:
    try:
        text = path.read_text(encoding="utf-8-sig")
        return kind.model_validate(
            tomllib.loads(text) if path.suffix.lower() == ".toml" else json.loads(text)
        )
    except ValidationError as error:
        problems = {".".join(map(str, e["loc"])): e for e in error.errors()}
        if (version := problems.get("format_version")) and version["type"] == "literal_error":
            raise HemicycleError(
                f"{path} has format version {version['input']}, which this release does not know. "
                "Upgrade hemicycle."
            ) from error
        listed = "; ".join(
            f"{place}: {e['msg']}".lstrip(": ") + _hint(kind, e) for place, e in problems.items()
        )
        raise HemicycleError(f"{path} is not valid. {listed}") from error
    except (OSError, ValueError) as error:
        raise HemicycleError(f"Cannot read {path}: {error}") from error


def _hint(kind: type[Record], problem: ErrorDetails) -> str:
    if problem["type"] != "extra_forbidden":
        return ""
    schema = kind.model_json_schema()
    parts = (schema, *schema.get("$defs", {}).values())
    keys = [key for part in parts for key in part.get("properties", ())]
    return suggestion(str(problem["loc"][-1]), keys)


def suggestion(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name, [other for other in known if other != name], 1, 0.5)
    return f" Did you mean {close[0]!r}?" if close else ""


def refuse_unknown(names: Iterable[str], known: Collection[str], problem: str) -> None:
    for name in sorted(set(names) - set(known)):
        listed = ", ".join(list(known)[:40]) or "none"
        raise HemicycleError(f"{problem} {name!r}.{suggestion(name, known)} There are: {listed}.")


def write_record(record: Record, path: Path) -> None:
    path.write_text(record.model_dump_json(indent=1) + "\n", encoding="utf-8")
