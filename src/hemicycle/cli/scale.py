"""`hemicycle scale`, `hemicycle place` and `hemicycle methods`."""

from __future__ import annotations

import ast
import re
import shlex
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import rich_click as click

from hemicycle import api
from hemicycle.api.frontend import HemicycleError, log, log_statuses
from hemicycle.cli import options as shared
from hemicycle.cli.messages import spelled
from hemicycle.cli.options import PATH, for_input, for_method, for_output
from hemicycle.cli.output import check, emit

if TYPE_CHECKING:
    import polars as pl

_TOPICS_SHOWN = 5
_CALL = re.compile(r"`hemicycle\.(fit_scale\(.*?\))`")
_FIRST = [["id"], ["position", "low", "high"], ["status"], ["se"], ["expert"]]

_corpus = shared.together(
    shared.inputs(required=True),
    for_input("--counts", is_flag=True, help="The input is a table of doc, term and count."),
    for_input("--documents", type=PATH, help="For --counts: each doc's actor, debate or period."),
    for_input("--by", multiple=True, metavar="COLUMN", help="Merge the rows that agree in it."),
    shared.sheet,
    shared.where,
    shared.encoding,
    shared.text_column,
    shared.column("id", "ids"),
    shared.column("period", "periods"),
)


@click.command()
@click.argument("method", help="One of those that `hemicycle methods` lists.")
@_corpus
@shared.column("actor", "actors")
@shared.column("debate", "debates")
@for_input("--document-column", metavar="COLUMN", help="Where rows are sentences: as --by.")
@for_method(
    "--left", multiple=True, metavar="ID", help="An id or party on the left. Repeat for more."
)
@for_method("--right", multiple=True, metavar="ID", help="One on the right. Repeat for more.")
@for_method("--references", type=PATH, help="For Wordscores: a table of id or party, and position.")
@for_method("--seeds", type=PATH, help="For LSS: a table of term and weight (-1 or 1).")
@for_method(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="A setting of the method or the preprocessing.",
)
@for_method("--language", help="Such as de or en. Default: the texts' own.")
@for_method("--seed", default=0, help="For --draws, and the methods that draw random numbers.")
@for_method("--url", help="An OpenAI-compatible server, which is sent the texts.")
@for_method("--llm", metavar="NAME", help="The language model's name on that server.")
@shared.experts
@shared.draws
@shared.output
@for_output("--words", type=PATH, help="Write the words' weights to this table.")
@for_output("--topics", type=PATH, help="For topic models: write each topic's words to it.")
@for_output("--save", metavar="FOLDER", help="Keep the scale in a new folder, for `place`.")
@shared.report
def scale(method: str, inputs: tuple[Path, ...], output: Path | None, **options: Any) -> None:
    """Scale documents or actors by their words, with Wordfish or another method."""
    from hemicycle.api.files import check_report
    from hemicycle.api.scaling import method_named

    tables = {name: options.pop(name) for name in ("words", "topics")}
    if (validity := options.pop("validity")) and not options["experts"]:
        raise HemicycleError("--validity needs --experts.")
    report = shared.pop_report(options)
    options["by"] += tuple(filter(None, [options.pop("document_column")]))
    settings = pop_settings(options, ["language", "seed", "url", "llm"])
    for name in filter(tables.get, tables):
        if name not in method_named(method).gives:
            raise HemicycleError(f"{method} has no table for --{name}.")
    read = [inputs, *(options[name] for name in ("references", "seeds", "documents", "experts"))]
    check([output, validity, *tables.values()], read)
    check_report(report["path"], report["charts"], read)

    fitted = api.fit_scale(method, shared.source_of(inputs), **options, **settings)
    if tables["words"]:
        api.write(fitted.words.sort("weight", "term"), tables["words"], source=fitted.words)
    if tables["topics"]:
        emit(fitted.tables["topics"], tables["topics"])
    if validity and "validity" in fitted.tables:
        emit(fitted.tables["validity"], validity)
    emit(fitted.positions, output, _FIRST, 3)
    if "topics" in fitted.tables:
        _show_topics(fitted.tables["topics"])
    log_statuses(fitted.positions["status"])
    given = [*map(str, inputs)]
    given += [
        word for n in ("documents", "sheet") if options[n] for word in (f"--{n}", str(options[n]))
    ]
    given += [word for own in options["where"] for word in ("--where", own)]
    log.info(_CALL.sub(partial(_as_command, given), "\n".join(fitted.summary())))
    if report["path"] or report["charts"]:
        api.make_report(fitted, **report)


def pop_settings(options: shared.Options, flags: list[str]) -> shared.Options:
    """Those of `--set`, and those that have a flag of their own."""
    settings = {key: value for key in flags if (value := options.pop(key))}
    for key, value in (_pair(setting, options) for setting in options.pop("settings")):
        is_further = key in ("compounds", "remove") and key in settings
        settings[key] = f"{settings[key]},{value}" if is_further else value
    return settings


def _pair(setting: str, options: shared.Options) -> tuple[str, str]:
    key, equals, value = (part.strip() for part in setting.partition("="))
    if not equals or (key := key.replace("-", "_")) in (*options, "method", "texts", "progress"):
        raise HemicycleError(f"--set takes a setting of the method as KEY=VALUE, not {setting!r}.")
    return key, value


def _as_command(inputs: list[str], found: re.Match[str]) -> str:
    """A fit that the library suggests. Its options get their flags with the rest of the message."""
    call: Any = ast.parse(found[1], mode="eval").body
    options = [f"`{ast.unparse(k)}`" for k in call.keywords if isinstance(k.value, ast.Constant)]
    command = f"hemicycle scale {call.args[0].value} {shlex.join(inputs)} {' '.join(options)}"
    return f"`{command}`"


def _show_topics(topics: pl.DataFrame) -> None:
    log.info("The largest topics (--topics FILE writes all):")
    for topic in topics.head(_TOPICS_SHOWN).iter_rows(named=True):
        log.info(f"  Topic {topic['topic']}, {topic['share']:.0%}")
        for side in ("words", "left", "neutral", "right"):
            if side in topic:
                log.info(f"    {side:8} {topic[side]}")


@click.command()
@click.argument("folder", type=PATH, help="A scale from `hemicycle scale --save`.")
@_corpus
@shared.output
def place(folder: Path, inputs: tuple[Path, ...], output: Path | None, **options: Any) -> None:
    """Place new documents on a saved scale, which stays as it is."""
    check([output], [folder, inputs, options["documents"]])
    positions = api.place(folder, shared.source_of(inputs), **options)
    emit(positions, output, _FIRST, 3)
    log_statuses(positions["status"])


@click.command()
@shared.output
@for_output("--copy-defaults", metavar="FOLDER", help="Copy the prompts and targets, to edit them.")
def methods(output: Path | None, copy_defaults: str | None) -> None:
    """List the scaling methods, what they need, and their settings."""
    import polars as pl

    table = api.methods(copy_defaults=copy_defaults)
    if not copy_defaults:
        needs = pl.Series([spelled(text, scale) for text in table["needs"]])
        emit(table.with_columns(needs=needs), output, [["method", "level", "needs", "settings"]])
