"""Test models on the user's data."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.evaluation import transfer
from hemicycle.evaluation.suite import Suite
from hemicycle.io.columns import as_tuple
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.files import paths_among, require_existing
from hemicycle.io.frames import Table
from hemicycle.io.reading import Paths, as_paths
from hemicycle.io.replication.recording import note_model, recorded
from hemicycle.io.writing import check_report
from hemicycle.models.transformer.classifier import Runtime
from hemicycle.models.transformer.presets import choose
from hemicycle.progress import Progress, shows_progress
from hemicycle.scoring.loading import DEFAULT_MODEL, open_model
from hemicycle.scoring.model import Model
from hemicycle.text.translator import Locale, translator
from hemicycle.topics.dataset import chosen_rows, read_coded
from hemicycle.topics.model import AnyTopicModel, load_topic_model
from hemicycle.topics.task import fingerprint_of

AnyModel = Any
"""A name, a folder or a loaded model, of positions or of topics."""


@shows_progress
@takes_encoding
@recorded()
def evaluate(
    model: AnyModel | Sequence[AnyModel] = (),
    *,
    bundestag: Paths = (),
    period: int | None = None,
    wahlomat: Paths = (),
    outlets: Table | None = None,
    ratings: Table | None = None,
    tweets: Table | None = None,
    pairs: Table | None = None,
    political: Table | None = None,
    manifestos: Table | None = None,
    split: bool = False,
    seed: int = 0,
    filter: str | Path | None = None,
    truncate: bool = False,
    trust_remote_code: bool = False,
    coded: Table | Paths | None = None,
    language: str | None = None,
    test: str | Sequence[str] = (),
    until: int = 2018,
    labels: Sequence[str] = (),
    base: str | None = None,
    recipe: str | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    lora_rank: int | None = None,
    max_tokens: int | None = None,
    max_texts: int | None = None,
    report: str | Path | None = None,
    charts: str | Path | None = None,
    locale: Locale = "en",
    credit: str | None = None,
    command: str | None = None,
    encoding: str | None = None,
    progress: Progress = False,
) -> pl.DataFrame | transfer.TransferResults:
    """Run the published tests of positions, or with `coded` of topics, on your data.

    Each test runs if its data is given. What a model was trained on is left out.

    Args:
        model: One model, or several to compare. The default is "fast", or for `coded` a model
            that is trained afresh for each test.
        bundestag, wahlomat, outlets, ratings, political, manifestos: As in `train`.
        period: Test only on the speeches of this electoral period.
        tweets: A table of `party` and `text`.
        pairs: A table of opposed statements, `left` and `right`.
        split: Also train afresh on 80% of the sources, and test on the rest.
        filter, truncate, trust_remote_code: As in `load_model`.
        coded, language, seed, base, recipe: As in `train`.
        epochs, learning_rate, batch_size, lora_rank, max_tokens, max_texts: As in `train`.
        test: "within", "documents", "time", "country" or "genre". The default is all.
        until: The last year that the test across time trains on.
        labels: As in `code_topics`.
        report, charts: An HTML file and a folder to write, as in `make_report`.
        locale, credit, command: For these two, as in `make_report`.
        progress: As in `read`.
        encoding: As in `read`.

    Returns:
        A row for each `test` and `measure`, with its `value` and `n`; several models stand side
        by side. For `coded`, the tables `summary`, `classes` and `confusion`.

    Examples:
        >>> pair = {"left": "Reiche sollen mehr Steuern zahlen.", "right": "Grenzen schließen!"}
        >>> hemicycle.evaluate(pairs=pl.DataFrame(pair)).row(0)
        ('pairs', 'in the right order', 1.0, 1)
    """
    tuning = choose(base, recipe, locals())
    tables = (outlets, ratings, tweets, pairs, political, manifestos)
    if bool(bundestag or wahlomat or any(t is not None for t in tables)) == (coded is not None):
        raise HemicycleError(
            "Name data to test on: `bundestag=`, `wahlomat=`, `outlets=`, `tweets=`, `pairs=` or "
            "`political=`; or else `coded=`."
        )
    for path in (paths := paths_among([bundestag, wahlomat, coded, *tables])):
        require_existing(path)
    check_report(report, charts, paths)
    t = translator(locale)
    given: list[AnyModel] = list(model) if isinstance(model, list | tuple) else [model]
    named = {_name(own, number): own for number, own in enumerate(given, 1)}
    found: pl.DataFrame | transfer.TransferResults
    models: dict[str, Model] = {}
    if coded is None:
        if any((language, test, labels, base)):
            raise HemicycleError("The options for topics and fine-tuning need `coded=`.")
        for name, own in (named or {DEFAULT_MODEL: DEFAULT_MODEL}).items():
            models[name] = open_model(own, None, filter, Runtime(remote_code=trust_remote_code))
            if truncate and models[name].networks:  # The others read the whole text.
                models[name] = open_model(own, None, filter, Runtime(True, trust_remote_code))
            note_model(name, models[name].fingerprint)
        sources = as_paths(bundestag), period, as_paths(wahlomat)
        found = Suite(*sources, *tables, split, seed).run(models)
    elif named and (base or test):
        raise HemicycleError("The tests train afresh. Give `model=` without `test=` and `base=`.")
    elif named:
        topic_models = {
            name: _noted(name, load_topic_model(own, trust_remote_code, labels))
            for name, own in named.items()
        }
        found = transfer.test_given(chosen_rows(read_coded(coded), language, None), topic_models)
    else:
        rows = chosen_rows(read_coded(coded), language, None)
        found = transfer.train_and_test(rows, as_tuple(test), tuning, until, seed)
    if report or charts:
        from hemicycle.report.studies import evaluation_report, transfer_report

        page = (
            evaluation_report(t, found, models)
            if isinstance(found, pl.DataFrame)
            else transfer_report(t, found)
        )
        page.signed(credit, command).write(report, charts)
    return found


def _noted(name: str, model: AnyTopicModel) -> AnyTopicModel:
    note_model(name, partial(fingerprint_of, model))
    return model


def _name(model: AnyModel, number: int) -> str:
    return str(model) if isinstance(model, str | Path) else f"model {number}"
