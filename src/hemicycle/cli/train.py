"""`hemicycle train`."""

from datetime import datetime
from pathlib import Path
from typing import Annotated

from typer import Option

from hemicycle.cli import options
from hemicycle.cli.output import say
from hemicycle.errors import HemicycleError


def train(
    bundestag: Annotated[list[Path], options.BUNDESTAG],
    wahlomat: Annotated[list[Path], options.WAHLOMAT],
    manifestos: Annotated[Path, options.MANIFESTOS],
    political: Annotated[Path, options.POLITICAL],
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the model.")],
    until: Annotated[
        datetime | None,
        Option(formats=["%Y-%m-%d", "%d.%m.%Y"], help="Leave out all that is later."),
    ] = None,
    outlets: Annotated[
        Path | None,
        Option(help="A table of outlet and text, to calibrate the angles. Never trained on."),
    ] = None,
    ratings: options.Ratings = None,
    parties: options.Parties = None,
    seed: options.Seed = 0,
) -> None:
    """Build the party classifier and the political filter. Takes about five minutes."""
    from hemicycle.parties.system import load_party_system
    from hemicycle.spectrum.model import check_new_folder
    from hemicycle.spectrum.outlets import read_outlets
    from hemicycle.spectrum.training.data import read_training_data
    from hemicycle.spectrum.training.recipe import train_model

    check_new_folder(output)
    if ratings and not outlets:
        raise HemicycleError("--ratings needs the outlets' articles: add --outlets.")
    rated = read_outlets(outlets, ratings) if outlets else None
    say("Reading the sources")
    data = read_training_data(
        bundestag=bundestag,
        wahlomat=wahlomat,
        manifestos=manifestos,
        political=political,
        system=load_party_system(parties),
    )
    model = train_model(
        data, until=until.date() if until else None, outlets=rated, seed=seed, report=say
    )
    model.save(output)
    for name, value in model.settings.metrics.items():
        say(f"  {name}: {value:.3f}")
    say(f"Wrote the model to {output}. Use it with: hemicycle score --model {output}")
