"""`hemicycle data`."""

from functools import partial
from pathlib import Path
from typing import Any

import rich_click as click

from hemicycle import api
from hemicycle.cli import options as shared
from hemicycle.cli.options import PATH, for_data, for_output, for_running
from hemicycle.cli.output import check, emit

_paths = partial(click.argument, "paths", nargs=-1, type=PATH)
_agreement = for_output(
    "--agreement", is_flag=True, help="Give the phi coefficient of each two parties instead."
)
_download = shared.together(
    shared.where,
    shared.output,
    shared.cache,
    for_running("--refresh", is_flag=True, help="Download again what the cache holds."),
)


@click.group()
def data() -> None:
    """Read or download a public source, as a table."""


@data.command()
@_paths(help="XML files, folders or archives, and perhaps MdB-Stammdaten.zip.")
@for_data("--period", type=int, multiple=True, help="Download this electoral period, from 19 on.")
@for_data("--server", metavar="URL", help="Download from this mirror instead.")
@shared.parties
@for_output("--passages", is_flag=True, help="Give a row for each stretch between two reactions.")
@_agreement
@_download
def bundestag(output: Path | None, **options: Any) -> None:
    """Plenary speeches, with each party's applause and heckling."""
    check([output], options["paths"])
    emit(api.datasets.bundestag(**options), output, [["date", "speaker", "group", "text"]])


@data.command()
@_paths(help="Files, folders or archives, in TEI or as text with metadata.")
@shared.where
@shared.output
def parlamint(output: Path | None, **options: Any) -> None:
    """Speeches of the ParlaMint corpora, with party, role and government status."""
    check([output], options["paths"])
    emit(api.datasets.parlamint(**options), output, [["date", "speaker", "party", "text"]])


@data.command()
@_paths(help="qual-o-mat-data as a folder or archive. Default: download it.")
@for_data("--url", help="Download this .tar.gz instead.")
@shared.parties
@for_output("--angles", is_flag=True, help="Give the parties' angles instead.")
@_agreement
@_download
def wahlomat(output: Path | None, **options: Any) -> None:
    """Wahl-O-Mat theses, with each party's answer and reason."""
    check([output], options["paths"])
    first = [["date", "text", "party", "answer"]]
    emit(api.datasets.wahlomat(**options), output, first, 3 if options["angles"] else 2)


@data.command()
@_paths(help="The project's CSV downloads, or folders or archives of them.")
@for_data("--programme", multiple=True, help="Download this one, such as 41320_202109.")
@for_data("--country", multiple=True, help="Download all of this country, such as Germany.")
@for_data("--version", help="The version of the corpus. Default: the latest.")
@for_data("--url", help="Ask this API instead. It is sent your key.")
@_download
def manifesto(output: Path | None, **options: Any) -> None:
    """Coded programmes of the Manifesto Project. Its API needs HEMICYCLE_MANIFESTO_KEY."""
    check([output], options["paths"])
    emit(api.datasets.manifesto(**options), output, [["document", "code", "text"]])
