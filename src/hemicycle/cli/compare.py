"""`hemicycle compare`."""

import sys
from pathlib import Path
from typing import Any

import rich_click as click

from hemicycle import api
from hemicycle.api.frontend import log
from hemicycle.cli import options as shared
from hemicycle.cli.options import for_groups, for_output
from hemicycle.cli.output import MAX_ROWS_SHOWN, check, emit


@click.command()
@shared.inputs()
@shared.text_column
@shared.sheet
@shared.where
@shared.encoding
@for_groups("--by", multiple=True, metavar="COLUMN", help="Compare its values, such as outlets.")
@shared.every(help="Compare periods, within each group of --by.")
@for_groups("--reference", metavar="VALUE", help="Default: the largest group, or the first period.")
@for_groups(
    "--adjust", default="topic,period", metavar="topic,period|none", help="What to allow for."
)
@shared.background
@shared.output
@for_output("--per-topic", is_flag=True, help="Give the difference within each topic instead.")
@shared.report
@shared.chosen_model
@shared.dimensions
@shared.angles
@shared.min_political
@shared.quotes
@shared.cluster
def compare(inputs: tuple[Path, ...], output: Path | None, **options: Any) -> None:
    """Tell whether groups differ, or one has moved, on the same topics and in the same periods."""
    check([output], inputs)
    table = api.compare(shared.source_of(inputs), **options)
    keys = table.columns[: table.columns.index("n")]
    first = [*zip(keys), ["difference", "low", "high"], ["n"], ["raw_difference"]]
    if options["per_topic"]:
        emit(table, output, first)
        return
    is_shown = not output and sys.stdout.isatty()
    emit(
        table.select(*keys, "n", "raw_difference", "difference", "low", "high")
        if is_shown
        else table,
        output,
        first,
    )
    for sentence in table.remove(status="reference")["sentence"].head(MAX_ROWS_SHOWN):
        log.info(sentence)
    if is_shown:
        log.info("`per_topic=True` shows the difference within each topic.")
