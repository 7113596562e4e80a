"""The commands that prepare data for a model, train it, calibrate it and evaluate it."""

from pathlib import Path
from typing import Any

import rich_click as click

from hemicycle import api
from hemicycle.api.frontend import HemicycleError, log
from hemicycle.cli import options as shared
from hemicycle.cli.options import (
    PATH,
    for_data,
    for_input,
    for_method,
    for_model,
    for_output,
    for_running,
    for_topics,
    for_tuning,
)
from hemicycle.cli.output import check, emit, text_columns

_ratings = for_data(
    "--ratings", type=PATH, help="A table of outlet and rating. Default: Medienkompass."
)
_sources = shared.together(
    for_data("--bundestag", type=PATH, multiple=True, help="Plenary protocols. Repeat for more."),
    for_data("--wahlomat", type=PATH, multiple=True, help="qual-o-mat-data: a folder or archive."),
    for_data("--manifestos", type=PATH, help="A table of party, year (or date) and text."),
    for_data("--political", type=PATH, help="A table of text and political (true or false)."),
    for_data("--outlets", type=PATH, help="A table of outlet and text. It is never trained on."),
    _ratings,
    shared.encoding,
    for_data("--seed", type=click.IntRange(0), default=0, help="It decides the held-out texts."),
    for_topics("--coded", type=PATH, multiple=True, help="A table of text and cmp_code."),
    for_topics("--language", help="Take only the coded rows in this language."),
)
_fine_tuning = shared.together(
    for_tuning("--base", metavar="MODEL", help="A transformer: a preset, hub id or folder."),
    for_tuning("--recipe", help="lora (the default), full, paper, topics or accurate."),
    for_tuning("--epochs", type=int, help="The number of passes over the texts."),
    for_tuning("--learning-rate", type=float, help="The learning rate at its peak."),
    for_tuning("--batch-size", type=int, help="The texts in one step, over all GPUs."),
    for_tuning("--lora-rank", type=int, help="The adapter's rank. 0 trains all weights."),
    for_tuning("--max-tokens", type=int, help="Learn from only so much of a text."),
    for_tuning("--max-texts", type=int, help="Learn from a sample of so many texts."),
)


@click.command()
@click.argument("texts", type=PATH, help="A table of texts, with their labels.")
@shared.text_column
@shared.where
@shared.encoding
@for_model("--url", help="An OpenAI-compatible server. Default: HEMICYCLE_LLM_URL.")
@for_model("--llm", metavar="NAME", help="The model's name there. Default: HEMICYCLE_LLM_MODEL.")
@for_model("--encoder", metavar="MODEL", help="The sentence encoder that measures the similarity.")
@for_method(
    "--tweets", type=click.IntRange(0), default=1, help="The tweets to write for each text."
)
@for_method(
    "--min-similarity",
    type=click.FloatRange(-1, 1),
    default=0.5,
    help="Drop the rewrites that stray further.",
)
@for_method("--seed", default=0, help="Another seed gives other rewrites.")
@for_running("--concurrency", type=click.IntRange(1, 256), default=4, help="Requests at a time.")
@for_running("--dry-run", is_flag=True, help="Count the requests, and send none.")
@shared.cache
@shared.output
def enrich(output: Path | None, **options: Any) -> None:
    """Rewrite texts in the words of a child, a teenager, an adult, an orator and a tweet."""
    check([output], options["texts"])
    table = api.enrich(**options)
    if not options["dry_run"]:
        emit(
            table, output, [["persona", "similarity"], text_columns(table, options["text_column"])]
        )


@click.command()
@for_output("--output", "-o", metavar="FOLDER", required=True, help="A new folder for the model.")
@_sources
@for_data(
    "--labelled",
    type=PATH,
    multiple=True,
    help="A table of text and party, in place of the German sources.",
)
@for_data(
    "--until",
    type=click.DateTime(["%Y-%m-%d", "%d.%m.%Y"]),
    metavar="DAY",
    help="Leave out all that is later.",
)
@shared.parties
@_fine_tuning
@shared.remote_code
def train(coded: tuple[Path, ...], labelled: tuple[Path, ...], **options: Any) -> None:
    """Build the party classifier and the political filter, or with --coded a topic model."""
    api.train(coded=coded or None, labelled=labelled or None, **options)


@click.command("train-multilingual")
@for_output("--output", "-o", metavar="FOLDER", required=True, help="A new folder for the model.")
@for_data("--texts", type=PATH, required=True, help="Parties' texts, with the experts' positions.")
@for_data("--coded", type=PATH, multiple=True, required=True, help="A table of text and cmp_code.")
@for_data("--translations", type=PATH, required=True, help="Sentences in several languages.")
@for_data("--political", type=PATH, help="A table of text and political (true or false).")
@for_data("--words", type=PATH, help="A table of word, language and frequency.")
@for_data("--held-out", multiple=True, metavar="COUNTRY", help="Leave it out. Repeat for more.")
@shared.encoding
@for_model("--encoder", default="sentence-transformers/LaBSE", help="It gives words their vectors.")
@for_method("--steps", type=click.IntRange(10), default=5000, help="The batches to learn from.")
@for_method("--seed", type=click.IntRange(0), default=0, help="It decides the batches.")
def train_multilingual(**options: Any) -> None:
    """Build a model of six dimensions and of topics for many languages."""
    api.train_multilingual(**options)


@click.command()
@click.argument("model", help="A folder from `hemicycle train --recipe accurate`.")
@click.argument("texts", type=PATH, nargs=-1, required=True, help="Tables of political texts.")
@for_output("--output", "-o", metavar="FOLDER", required=True, help="A new folder for the model.")
@shared.where
@shared.encoding
@for_model("--base", metavar="MODEL", default="multilingual-minilm", help="The small transformer.")
@for_method("--sentences", default=90_000, help="The most sentences to learn from.")
@for_method("--epochs", default=2, help="The number of passes over them.")
@for_method("--seed", type=click.IntRange(0), default=0, help="It decides the sentences.")
def distil(model: str, texts: tuple[Path, ...], **options: Any) -> None:
    """Teach a small transformer, which needs no torch, to answer like a model's own."""
    api.distil(model, *texts, **options)


@click.command()
@click.argument("articles", type=PATH, help="A table of outlet and text.")
@_ratings
@for_input("--by", metavar="COLUMN", help="The column of outlets, unless its name is obvious.")
@shared.text_column
@shared.where
@shared.encoding
@for_method("--angles", help="The angles to start from. Default: the model's uncalibrated ones.")
@for_method("--max-shift", default=0.25, help="How far an angle may move.")
@for_method("--min-texts", default=10, help="Leave out outlets with fewer political texts.")
@shared.model
@shared.min_political
@shared.checkpoint
@for_output("--output", "-o", type=PATH, help="Write the angles (.json), for `score --angles`.")
@shared.report
def calibrate(output: Path | None, **options: Any) -> None:
    """Fit the inner parties' angles to outlets' ratings, and report the error on unseen outlets."""
    from hemicycle.api.files import check_outputs, check_report

    check_outputs([output], [options["articles"], options["angles"]], (".json",))
    report = shared.pop_report(options)
    check_report(report["path"], report["charts"], options["articles"])
    found = api.calibrate(**options)
    emit(found.outlets, None)
    log.info("\n".join(found.summary()))
    if report["path"] or report["charts"]:
        api.make_report(found, **report)
    if output:
        found.save(output)
        log.info(f"Wrote the angles to {output}. Use them with: hemicycle score --angles {output}")


@click.command()
@for_model("--model", multiple=True, metavar="MODEL", help=f"{shared.MODELS} Repeat to compare.")
@shared.checkpoint
@shared.labels
@_sources
@for_data("--period", type=int, help="Test only on speeches of this period.")
@for_data("--tweets", type=PATH, help="A table of party and text.")
@for_data("--pairs", type=PATH, help="A table of opposed statements, left and right.")
@for_data("--split", is_flag=True, help="Also train afresh on 80% of it and test on the rest.")
@for_topics(
    "--test", multiple=True, help="within, documents, time, country or genre. Default: all."
)
@for_topics("--until", default=2018, help="The last year that the test across time trains on.")
@for_topics("--classes", type=PATH, help="Write each class's figures to this table.")
@for_topics("--confusion", type=PATH, help="Write the confusion matrices to this table.")
@_fine_tuning
@shared.output
@shared.report
def evaluate(output: Path | None, coded: tuple[Path, ...], **options: Any) -> None:
    """Run the published tests of positions, or with --coded of topics, on your data."""
    tables = {name: path for name in ("classes", "confusion") if (path := options.pop(name))}
    if tables and not coded:
        raise HemicycleError("The options for topics and fine-tuning need --coded.")
    check([output, *tables.values()], [coded, *options.values()])
    found = api.evaluate(coded=coded or None, **options)
    for name, path in tables.items():
        emit(getattr(found, name), path)
    table: Any = getattr(found, "summary", found)
    emit(table, output, [table.columns[bool(coded) :]], 3)
