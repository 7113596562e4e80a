"""`hemicycle topics`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import rich_click as click

from hemicycle import api
from hemicycle.api.frontend import return_freed_memory
from hemicycle.cli import options as shared
from hemicycle.cli.options import for_groups, for_input, for_model, for_output
from hemicycle.cli.output import first_rows, pipe, show, text_columns

if TYPE_CHECKING:
    from hemicycle.api.files import Tables


@click.command()
@shared.inputs()
@shared.text
@shared.text_column
@shared.column("document", "documents, whose rows are one running text")
@shared.sheet
@shared.where
@shared.encoding
@for_input("--split", is_flag=True, help="Split every row into sentences.")
@shared.output
@for_output("--per-text", is_flag=True, help="Give each row's shares, main topic and RILE.")
@for_output("--probabilities", is_flag=True, help="Add a column for every domain and code.")
@shared.report
@for_groups("--by", multiple=True, metavar="COLUMN", help="Give shares and RILE by it, or by file.")
@shared.every(help="Give them by period, within each group of --by.")
@shared.column("date", "dates")
@shared.date_order
@for_model("--model", help="A folder from `train --coded`, or a checkpoint's folder or hub id.")
@for_model("--language", help="Such as de or pl. Default: each text's own.")
@shared.labels
@shared.remote_code
@shared.cluster
def topics(
    inputs: tuple[Path, ...], text: tuple[str, ...], output: Path | None, **options: Any
) -> None:
    """Code sentences into the Manifesto Project's domains and codes."""
    return_freed_memory()  # The model leaves little room below 1 GB.

    def to_terminal(tables: Tables) -> None:
        table, total = first_rows(tables)
        if options["by"] or options["every"]:
            names, at = table.columns, table.columns.index("no_topic")
            domains = zip(names[at + 1 : names.index("rile")])
            show(table, total, [names[:at], ["rile", "rile_low", "rile_high"], *domains])
        else:
            first = [*text_columns(table, options["text_column"]), "topic"]
            first += ["rile", "n"] if options["per_text"] else ["code", "probability"]
            show(table, total, [first, ["status"]])

    target = output or (to_terminal if sys.stdout.isatty() else pipe)
    api.code_topics(shared.source_of(inputs, text), output=target, **options)
