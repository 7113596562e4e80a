"""`hemicycle words`."""

import sys
from pathlib import Path
from typing import Any

import rich_click as click

from hemicycle import api
from hemicycle.api.frontend import log
from hemicycle.cli import options as shared
from hemicycle.cli.options import PATH, for_groups, for_method, for_output
from hemicycle.cli.output import check, emit
from hemicycle.cli.scale import pop_settings

_texts = shared.together(
    shared.inputs(),
    shared.text,
    shared.text_column,
    shared.sheet,
    shared.where,
    shared.encoding,
    for_method(
        "--set",
        "settings",
        multiple=True,
        metavar="KEY=VALUE",
        help="A setting of the preprocessing, as in `hemicycle scale`.",
    ),
    for_method("--language", help="Such as de or en. Default: the texts' own."),
    shared.output,
)
_merge = for_groups(
    "--by", multiple=True, metavar="COLUMN", help="Merge the rows that agree in it."
)
_within = for_groups("--by", multiple=True, metavar="COLUMN", help="Take each of its groups apart.")


def _arguments(options: shared.Options, *outputs: Path | None) -> shared.Options:
    """Those of the workflow, once the outputs are known to be writable."""
    inputs, texts = options.pop("inputs"), options.pop("text")
    check(outputs, [inputs, options.get("dictionary")])
    settings = pop_settings(options, ["language"])
    return options | settings | {"texts": shared.source_of(inputs, texts)}


@click.group()
def words() -> None:
    """Count words, apply dictionaries, and find collocations, key words and their contexts."""


@words.command()
@_texts
@_merge
@shared.column("id", "ids")
@for_method("--method", help="Give the matrix that this scaling method is fitted on.")
@for_output("--wide", is_flag=True, help="Give a column for each term.")
@for_output(
    "--documents", type=PATH, help="Write each document's columns and status to this table."
)
def count(output: Path | None, wide: bool, documents: Path | None, **options: Any) -> None:
    """Write the document-term matrix, as a table of doc, term and count."""
    found = api.count_words(**_arguments(options, output, documents))
    table = found.wide() if wide else found.long()
    if output:
        api.write(table, output, source=found)
    else:
        emit(table, None)
    if documents:
        emit(found.documents, documents)
    log.info(found.summary())


@words.command()
@_texts
@_within
@for_output("-n", "--n", default=20, help="How many terms to list.")
def top(output: Path | None, **options: Any) -> None:
    """List the commonest terms, in all texts or in each group."""
    emit(api.top_words(**_arguments(options, output)), output, decimals=4)


@words.command()
@click.argument("dictionary", type=PATH, help="A LIWC (.dic, .dicx) or YAML file.")
@_texts
@_merge
@for_method("--levels", type=int, help="Merge the keys that are nested deeper than this.")
def dictionary(output: Path | None, **options: Any) -> None:
    """Count the words and phrases of each key of a dictionary."""
    found = api.apply_dictionary(**_arguments(options, output))
    names = found.columns
    emit(found, output, [names[:1], *zip(names[names.index("n_tokens") :])])


@words.command()
@_texts
@_within
@for_method("--size", type=int, multiple=True, help="2 or 3 words. Repeat for both. Default: 2.")
def collocations(output: Path | None, **options: Any) -> None:
    """Find the words that stand together more often than chance would have it."""
    emit(api.collocations(**_arguments(options, output)), output)


@words.command()
@_texts
@_merge
@shared.column("id", "ids")
@for_groups(
    "--target",
    required=True,
    multiple=True,
    metavar="ID",
    help="The document or group, or several.",
)
@for_method(
    "--measure",
    type=click.Choice(["chi2", "lr", "exact", "pmi"]),
    default="chi2",
    help="Chi-squared, the likelihood ratio, Fisher's test, or pointwise mutual information.",
)
def keyness(output: Path | None, **options: Any) -> None:
    """Find the terms that some documents use more, or less, than all the others."""
    emit(api.keyness(**_arguments(options, output)), output, decimals=3)


@words.command()
@click.argument("pattern", help="Words, patterns such as 'sozial*', phrases or files, with commas.")
@_texts
@for_output("--window", default=5, help="How many words to show on either side.")
def kwic(output: Path | None, **options: Any) -> None:
    """Show keywords in their context, as they were written."""
    found = api.kwic(**_arguments(options, output))
    if not output and sys.stdout.isatty():  # The context needs all the room.
        found = found.select(*dict.fromkeys([found.columns[0], "pre", "keyword", "post"]))
    emit(found, output, [["keyword", "pre", "post"]])
