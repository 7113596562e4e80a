"""`hemicycle evaluate`."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated

from typer import Option

from hemicycle.cli import options
from hemicycle.cli.output import emit, progress, say
from hemicycle.errors import HemicycleError


def evaluate(
    model: options.ModelName = "fast",
    bundestag: Annotated[list[Path] | None, options.BUNDESTAG] = None,
    period: Annotated[int | None, Option(help="Test only on speeches of this period.")] = None,
    wahlomat: Annotated[list[Path] | None, options.WAHLOMAT] = None,
    outlets: Annotated[Path | None, Option(help="A table of outlet and text.")] = None,
    ratings: options.Ratings = None,
    tweets: Annotated[Path | None, Option(help="A table of party and text.")] = None,
    pairs: Annotated[
        Path | None, Option(help="A table of opposed statements, left and right.")
    ] = None,
    political: Annotated[Path | None, options.POLITICAL] = None,
    manifestos: Annotated[Path | None, options.MANIFESTOS] = None,
    split: Annotated[
        bool,
        Option("--split", help="Also train afresh on 80% of the sources and test on the rest."),
    ] = False,
    seed: options.Seed = 0,
    output: options.Output = None,
) -> None:
    """Run the published tests on the data that you name. What the model has seen is left out."""
    from hemicycle.corpus.writing import check_output
    from hemicycle.evaluation import published as tests
    from hemicycle.sources.bundestag.speeches import read_sittings, speech_table
    from hemicycle.sources.files import require_existing
    from hemicycle.sources.wahlomat import read_answers
    from hemicycle.spectrum.model import load_model
    from hemicycle.spectrum.outlets import read_outlets
    from hemicycle.spectrum.training.data import (
        read_political,
        read_training_data,
        without_articles,
    )

    tables = [path for path in (outlets, ratings, tweets, pairs, political, manifestos) if path]
    inputs = [*(bundestag or []), *(wahlomat or []), *tables]
    if not inputs:
        raise HemicycleError(
            "Name data to test on: --bundestag, --wahlomat, --outlets, --tweets, --pairs "
            "or --political."
        )
    for path in inputs:
        require_existing(path)
    check_output(output, inputs)
    loaded = load_model(model)
    system = loaded.system
    rated = read_outlets(outlets, ratings) if outlets else None

    def on_split() -> list[tests.Result]:
        if not (bundestag and wahlomat and manifestos and political):
            raise HemicycleError(
                "--split trains, so it needs --bundestag, --wahlomat, --manifestos and --political."
            )
        data = read_training_data(
            bundestag=bundestag,
            wahlomat=wahlomat,
            manifestos=manifestos,
            political=political,
            system=system,
        )
        return tests.on_split(data.until(loaded.settings.trained_until).without(rated), seed)

    chosen: dict[str, Callable[[], list[tests.Result]] | None] = {
        "the split": on_split if split else None,
        "speeches": (
            lambda: tests.on_speeches(
                loaded, speech_table(read_sittings(bundestag, system=system), system), period
            )
        )
        if bundestag
        else None,
        "theses": (lambda: tests.on_theses(loaded, read_answers(wahlomat, system=system)))
        if wahlomat
        else None,
        "outlets": (lambda: tests.on_outlets(loaded, rated)) if rated else None,
        "tweets": (lambda: tests.on_tweets(loaded, tweets)) if tweets else None,
        "pairs": (lambda: tests.on_pairs(loaded, pairs)) if pairs else None,
        "the filter": (
            lambda: tests.on_filter(loaded, without_articles(read_political(political), rated))
        )
        if political
        else None,
    }
    results = []
    for name, test in chosen.items():
        try:
            with progress(f"Testing on {name}"):
                results += test() if test else []
        except tests.NothingNewError as error:
            say(f"Not tested: {error}")
    if not results:
        raise HemicycleError("Nothing was left to test on.")
    emit(tests.as_table(results + tests.on_party_names(loaded)), output, decimals=3)
