"""Write reference.md from the commands and functions themselves: python docs/reference.py"""

import inspect
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from typer.main import get_command

import hemicycle
from hemicycle.cli.main import app


def commands(group: Any, prefix: str) -> Iterator[str]:  # noqa: ANN401
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from commands(command, f"{prefix} {name}")
            continue
        yield f"\n## `{prefix} {name}`\n\n{command.help}\n\n| | |\n| --- | --- |"
        for option in command.params:
            names = (
                ", ".join(option.opts) if option.opts[0].startswith("-") else option.name.upper()
            )
            default = f" Default: {option.default}." if option.default else ""
            yield f"| `{names}` | {option.help or ''}{default} |"


def functions() -> Iterator[str]:
    yield "\n## Python\n\n| | |\n| --- | --- |"
    for name in hemicycle.__all__:
        if inspect.isfunction(function := getattr(hemicycle, name)):
            summary = (inspect.getdoc(function) or "").partition("\n")[0]
            yield f"| `{name}({', '.join(inspect.signature(function).parameters)})` | {summary} |"


def page() -> str:
    heading = (
        "# Reference\n\nWritten by `docs/reference.py`. `hemicycle methods` lists each "
        "method's settings."
    )
    return "\n".join([heading, *commands(get_command(app), "hemicycle"), *functions(), ""])


if __name__ == "__main__":
    Path(__file__).with_suffix(".md").write_text(page(), "utf-8")
