"""`hemicycle sweep` and `hemicycle sensitivity`."""

from pathlib import Path
from typing import Any

import rich_click as click

from hemicycle import api
from hemicycle.api.frontend import log
from hemicycle.cli import options as shared
from hemicycle.cli.options import (
    PATH,
    comma_separated,
    for_input,
    for_method,
    for_output,
    for_running,
)
from hemicycle.cli.output import check, emit

_FIRST = [
    ["method", "icc", "icc_low", "icc_high"],
    ["rank_stability", "flipped"],
    ["validity"],
    ["main_parameter"],
    ["runs"],
]


@click.command()
@click.argument("grid", type=PATH, help="A TOML file of corpora, methods and settings.")
@shared.where
@shared.encoding
@shared.experts
@for_output("--store", type=PATH, help="The SQLite file that keeps the runs.")
@for_running("--dry-run", is_flag=True, help="Print the plan, and run nothing.")
@for_running("--retry", is_flag=True, help="Also repeat the runs that failed.")
@for_running("--jobs", type=click.IntRange(1), help="Runs at a time. Default: one for each core.")
@shared.cluster
def sweep(**options: Any) -> None:
    """Run every combination of corpora, methods, settings and seeds that the store lacks."""
    emit(api.sweep(**options), None, [["corpus", "method", "status", "runs"], ["r", "low", "high"]])


@click.command()
@click.argument("source", type=PATH, help="A store from `sweep`, or a table of estimates.")
@for_input(
    "--parameters", metavar="A,B", callback=comma_separated, help="A table's columns of choices."
)
@for_input("--context", metavar="C,D", callback=comma_separated, help="Its columns such as genre.")
@shared.column("party", "parties")
@shared.where
@shared.encoding
@shared.experts
@for_method("--left", metavar="PARTY", help="The party that belongs on the left.")
@for_method("--right", metavar="PARTY", help="The party that belongs on the right.")
@for_method("--draws", type=click.IntRange(0, 100_000), default=1000, help="The bootstrap's size.")
@for_method("--seed", type=click.IntRange(0), default=0, help="The bootstrap's seed.")
@for_method("--context-first", is_flag=True, help="Remove the context by least squares first.")
@for_method("--negate", is_flag=True, help="Flip reversed runs about 0, not their scale's middle.")
@shared.output
@for_output("--shares", type=PATH, help="Write each parameter's share to this table.")
@for_output("--landscapes", type=PATH, help="Write the parties' places to this table.")
@shared.report
def sensitivity(output: Path | None, **options: Any) -> None:
    """Measure how much each method's results depend on the researcher's choices."""
    from hemicycle.api.files import check_report

    tables = {name: options.pop(name) for name in ("shares", "landscapes", "validity")}
    check([output, *tables.values()], [options["source"], options["experts"]])
    report = shared.pop_report(options)
    check_report(report["path"], report["charts"])
    found = api.sensitivity(**options)
    for name, path in tables.items():
        if path:
            emit(getattr(found, name), path)
    emit(found.summary, output, _FIRST)
    if report["path"] or report["charts"]:
        api.make_report(found, **report)
    log.info(found.caveat)
