"""The `hemicycle` command. Each workflow loads its libraries when it runs, so help is quick."""

import atexit
import gc

import rich_click as click

from hemicycle.api.frontend import keep_memory_low
from hemicycle.cli import compare, data, rerun, scale, score, sweep, topics, train, words
from hemicycle.cli.messages import reporting


@click.group()
@click.command_panel(
    "Positions and topics", commands=["score", "compare", "topics", "serve", "models"]
)
@click.command_panel("Words", commands=["words"])
@click.command_panel(
    "Scaling", commands=["scale", "place", "methods", "sweep", "sensitivity", "rerun"]
)
@click.command_panel(
    "Training",
    commands=["data", "enrich", "train", "train-multilingual", "distil", "calibrate", "evaluate"],
)
@click.rich_config({"show_arguments": True, "default_panels_first": True})
@click.version_option(package_name="hemicycle", message="%(prog)s %(version)s")
@click.pass_context
def app(context: click.Context) -> None:
    """Measure where political texts stand between left and right."""
    context.with_resource(reporting(app.commands[str(context.invoked_subcommand)]))


for _command in (
    *(score.score, compare.compare, topics.topics, score.serve, score.models),
    words.words,
    *(scale.scale, scale.place, scale.methods, sweep.sweep, sweep.sensitivity, rerun.rerun),
    *(data.data, train.enrich, train.train, train.train_multilingual, train.distil),
    *(train.calibrate, train.evaluate),
):
    app.add_command(_command)


def main() -> None:
    keep_memory_low()
    # The libraries' many objects are no garbage. Searching them takes up to half a second.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    app(prog_name="hemicycle")
