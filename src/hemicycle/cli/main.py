"""The `hemicycle` command. Each command imports its library when it runs, so help is quick."""

import sys
from importlib.metadata import version
from typing import Annotated

import typer

from hemicycle.cli import (
    calibrate,
    data,
    enrich,
    evaluate,
    scale,
    score,
    serve,
    sweep,
    topics,
    train,
)
from hemicycle.cli.output import say
from hemicycle.errors import HemicycleError
from hemicycle.parallel.cores import keep_memory_low

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command()(score.score)
app.command()(topics.topics)
app.command()(scale.scale)
app.command()(scale.place)
app.command()(scale.methods)
app.command()(sweep.sweep)
app.command()(sweep.sensitivity)
app.command()(serve.serve)
app.add_typer(data.app, name="data")
app.command()(enrich.enrich)
app.command()(train.train)
app.command()(calibrate.calibrate)
app.command()(evaluate.evaluate)


def _print_version(asked: bool) -> None:
    if asked:
        typer.echo(f"hemicycle {version('hemicycle')}")
        raise typer.Exit


@app.callback()
def _root(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Measure where political texts stand between left and right."""


def main() -> None:
    keep_memory_low()
    try:
        app(prog_name="hemicycle")
    except (HemicycleError, OSError) as error:
        say(f"Error: {error}")
        sys.exit(2)
