"""`hemicycle rerun`."""

import sys
from typing import Any

import rich_click as click

from hemicycle import api
from hemicycle.cli import options as shared
from hemicycle.cli.messages import printable
from hemicycle.cli.options import PATH, for_input, for_model


@click.command()
@click.argument("record", type=PATH, help="A .record.json file, or the result that it belongs to.")
@for_input("--input", type=PATH, help="The texts, if they came from standard input or from Python.")
@for_model(
    "--url", help="The server for a method that asks a language model. It is sent the texts."
)
@for_model("--download", is_flag=True, help="Fetch the models that the record names from the hub.")
@shared.remote_code
def rerun(**options: Any) -> None:
    """Repeat a saved result from its record, and tell whether the numbers are the same."""
    found = api.rerun(**options)
    click.echo(printable("\n".join(found.summary())))
    if not found.is_same:
        sys.exit(1)
