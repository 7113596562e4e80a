"""`hemicycle train`."""

from __future__ import annotations

import shutil
from datetime import date, datetime
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from hemicycle.cli import options
from hemicycle.cli.output import say
from hemicycle.errors import HemicycleError

if TYPE_CHECKING:
    from hemicycle.parties.system import PartySystem
    from hemicycle.spectrum.outlets import Outlets
    from hemicycle.spectrum.training.prepared import Prepared


def _tuning(help: str, least: float | None = None) -> Any:  # noqa: ANN401
    return Option(help=help, min=least, rich_help_panel="Fine-tuning")


def train(
    output: Annotated[Path, Option("--output", "-o", help="A new folder for the model.")],
    bundestag: Annotated[list[Path] | None, options.BUNDESTAG] = None,
    wahlomat: Annotated[list[Path] | None, options.WAHLOMAT] = None,
    manifestos: Annotated[Path | None, options.MANIFESTOS] = None,
    political: Annotated[Path | None, options.POLITICAL] = None,
    labelled: Annotated[
        list[Path] | None,
        Option(help="A table of text and party, in place of the German sources. Repeat for more."),
    ] = None,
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
    base: Annotated[str | None, _tuning("A transformer: a preset, hub id or folder.")] = None,
    recipe: Annotated[str | None, _tuning("lora (the default), full, paper or accurate.")] = None,
    epochs: Annotated[int | None, _tuning("Passes over the texts.", 1)] = None,
    learning_rate: Annotated[float | None, _tuning("At its peak.", 1e-9)] = None,
    batch_size: Annotated[int | None, _tuning("Texts a step, over all GPUs.", 1)] = None,
    lora_rank: Annotated[int | None, _tuning("0 trains all weights.", 0)] = None,
    max_tokens: Annotated[int | None, _tuning("Learn from only so much of a text.", 8)] = None,
    max_texts: Annotated[int | None, _tuning("Learn from a sample of so many texts.", 10)] = None,
    trust_remote_code: options.RemoteCode = False,
) -> None:
    """Build the party classifier and the political filter. Without --base, in five minutes."""
    from hemicycle.models.transformer.presets import choose
    from hemicycle.parties.system import load_party_system
    from hemicycle.spectrum.model import check_new_folder
    from hemicycle.spectrum.outlets import read_outlets
    from hemicycle.spectrum.training.assembly import train_model
    from hemicycle.spectrum.training.tuning import tune

    check_new_folder(output)
    if ratings and not outlets:
        raise HemicycleError("--ratings needs the outlets' articles: add --outlets.")
    tuning = choose(
        base,
        recipe,
        remote_code=trust_remote_code,
        max_texts=max_texts,
        epochs=epochs,
        learning_rate=learning_rate,
        batch_size=batch_size,
        lora_rank=lora_rank,
        max_tokens=max_tokens,
    )
    rated = read_outlets(outlets, ratings) if outlets else None
    system, day = load_party_system(parties), until.date() if until else None
    say("Reading the sources")
    if labelled and not (bundestag or wahlomat or manifestos):
        prepared = _from_tables(labelled, political, system, rated, day, seed)
    elif bundestag and wahlomat and manifestos and political and not labelled:
        from hemicycle.spectrum.training.data import read_training_data
        from hemicycle.spectrum.training.recipe import prepare

        data = read_training_data(
            bundestag=bundestag,
            wahlomat=wahlomat,
            manifestos=manifestos,
            political=political,
            system=system,
        )
        prepared = prepare(
            data.without(rated), day, seed, tuning[1].blend.experts if tuning else ()
        )
    else:
        raise HemicycleError(
            "Give --labelled, or all of --bundestag, --wahlomat, --manifestos and --political."
        )

    work, tuned = output.absolute().with_name(f".{output.absolute().name}.progress"), None
    if tuning and not (tuned := tune(prepared, *tuning, work, say)):
        return
    model = train_model(prepared, tuned, rated, say)
    model.save(output)
    shutil.rmtree(work, ignore_errors=True)
    for name, value in model.settings.metrics.items():
        say(f"  {name}: {value:.3f}")
    say(f"Wrote the model to {output}. Use it with: hemicycle score --model {output}")


def _from_tables(
    paths: list[Path],
    political: Path | None,
    system: PartySystem,
    rated: Outlets | None,
    until: date | None,
    seed: int,
) -> Prepared:
    from hemicycle.spectrum.training.data import read_political, without_articles
    from hemicycle.spectrum.training.labelled import prepare_labelled

    for_filter = without_articles(read_political(political), rated) if political else None
    prepared = prepare_labelled(paths, system, for_filter, until, seed)
    say(f"{sum(map(len, prepared.examples.values())):,} texts have a label on the scale.")
    if for_filter is None:
        say("Without --political, the model has no filter and places every text.")
    return prepared
