"""`hemicycle evaluate`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from hemicycle.cli import options
from hemicycle.cli.output import emit, progress, say
from hemicycle.errors import HemicycleError


def evaluate(
    model: Annotated[
        list[str] | None, Option(help=f"{options.MODELS} Repeat to compare. Default: fast.")
    ] = None,
    filter: options.Filter = None,
    truncate: options.Truncate = False,
    trust_remote_code: options.RemoteCode = False,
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
    from hemicycle.evaluation.suite import Suite
    from hemicycle.sources.files import require_existing
    from hemicycle.spectrum.loading import DEFAULT_MODEL, load_model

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
    if split and not (bundestag and wahlomat and manifestos and political):
        raise HemicycleError(
            "--split trains, so it needs --bundestag, --wahlomat, --manifestos and --political."
        )
    load = partial(load_model, filter=filter, trust_remote_code=trust_remote_code)
    models = {name: load(name) for name in model or [DEFAULT_MODEL]}
    models |= {name: load(name, truncate=truncate) for name, m in models.items() if m.networks}
    for name, loaded in models.items():
        if loaded.settings.trained_until is None and (bundestag or wahlomat):
            say(f"It is not known what {name} was trained on. It may have seen these texts.")
    suite = Suite(
        bundestag or (),
        period,
        wahlomat or (),
        outlets,
        ratings,
        tweets,
        pairs,
        political,
        manifestos,
        split,
        seed,
    )
    results: dict[str, list[tests.Result]] = {name: [] for name in models}
    for name, loaded in tests.on_the_same_data(models).items():
        for subject, test in suite.tests(loaded).items():
            try:
                with progress(f"Testing on {subject}"):
                    results[name] += test()
            except tests.NothingNewError as error:
                say(f"Not tested{f' with {name}' if len(models) > 1 else ''}: {error}")
        if not results[name]:
            raise HemicycleError("Nothing was left to test on.")
        results[name] += tests.on_party_names(loaded)
    table = tests.side_by_side(results) if len(results) > 1 else tests.as_table(*results.values())
    emit(table, output, decimals=3)
