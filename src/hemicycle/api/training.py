"""Train a model of positions or of topics."""

import shutil
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

from hemicycle.errors import HemicycleError
from hemicycle.io.columns import as_tuple
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.files import require_new_folder
from hemicycle.io.frames import Table
from hemicycle.io.reading import Paths
from hemicycle.models.transformer.checkpoint import require_torch
from hemicycle.models.transformer.classifier import Runtime
from hemicycle.models.transformer.presets import choose
from hemicycle.parties import load_party_system
from hemicycle.progress import Progress, log, shows_progress
from hemicycle.scoring.loading import open_model, open_multilingual
from hemicycle.scoring.model import Model
from hemicycle.scoring.multilingual import MultilingualModel
from hemicycle.scoring.outlets import read_outlets
from hemicycle.topics.dataset import chosen_rows, read_coded
from hemicycle.topics.model import TopicModel, load_trained_topics
from hemicycle.training.assembly import train_model
from hemicycle.training.data import read_political, read_training_data, without_articles
from hemicycle.training.labelled import prepare_labelled
from hemicycle.training.recipe import prepare
from hemicycle.training.topics import train_topic_model


@shows_progress
@takes_encoding
def train(
    output: str | Path,
    *,
    bundestag: Paths = (),
    wahlomat: Paths = (),
    manifestos: Table | None = None,
    political: Table | None = None,
    labelled: Table | Sequence[Table] | None = None,
    until: date | str | None = None,
    outlets: Table | None = None,
    ratings: Table | None = None,
    parties: str | Path | None = None,
    seed: int = 0,
    coded: Table | Paths | None = None,
    language: str | None = None,
    base: str | None = None,
    recipe: str | None = None,
    epochs: int | None = None,
    learning_rate: float | None = None,
    batch_size: int | None = None,
    lora_rank: int | None = None,
    max_tokens: int | None = None,
    max_texts: int | None = None,
    trust_remote_code: bool = False,
    encoding: str | None = None,
    progress: Progress = False,
) -> Model | TopicModel | None:
    """Train the party classifier and the political filter, or with `coded` a topic model.

    A table is a frame or a file. After an interruption, the same call goes on fine-tuning.

    Args:
        output: A new folder for the model.
        bundestag, wahlomat: Files, folders or archives of the plenary protocols and the theses.
        manifestos: A table of `party`, `year` or `date`, and `text`.
        political: A table of `text` and `political` (true or false), for the filter.
        labelled: One or more tables of `text` and `party`, in place of the German sources.
        until: Leave out all that is later than this day, such as "2024-09-27".
        outlets, ratings: Articles and ratings to `calibrate` on. They are never trained on.
        parties: A party system as a TOML file, in place of the German one.
        seed: It decides the held-out texts and the filter's sample.
        coded: A table of `text` and `cmp_code`, to train a topic model on.
        language: Take only the coded rows in this language.
        base: A transformer to fine-tune: a preset's name, a hub id or a folder.
        recipe: "lora", which is the default, "full", "paper", "topics" or "accurate".
        epochs, learning_rate, batch_size, lora_rank: These replace the recipe's values.
        max_tokens, max_texts: Fine-tune on only so much of a text, and on so many texts.
        trust_remote_code: Run the Python files that come with the base.
        progress: As in `read`.
        encoding: As in `read`.

    Returns:
        The model, for `score` or `code_topics`. `settings.metrics` has its figures on held-out
        texts. If several processes fine-tune together, all but the first get None.

    Examples:
        >>> texts, parties = "examples/harbour/statements.csv", "examples/harbour/parties.toml"
        >>> model = hemicycle.train("harbour", labelled=texts, parties=parties)
        >>> hemicycle.score("Cut taxes and red tape.", model=model)["position"].item() > 0
        True
    """
    folder, work = new_folders(output)
    day = _as_day(until)
    tuning = choose(base, recipe, locals())
    trained: Model | TopicModel | None
    if coded is not None:
        tables = (manifestos, political, labelled, outlets, ratings, parties)
        if bundestag or wahlomat or any(table is not None for table in tables):
            raise HemicycleError("`coded=` trains a topic model, which takes no other sources.")
        # Programmes are known by their year, so one that is not over is left out.
        last_year = (day + timedelta(days=1)).year - 1 if day else None
        rows = chosen_rows(read_coded(coded), language, last_year)
        log.info(f"{rows['code'].count():,} rows have a code.")
        trained = train_topic_model(rows, tuning, seed, work)
    else:
        if language:
            raise HemicycleError("`language=` is for `coded=`. A party file names its own.")
        if ratings is not None and outlets is None:
            raise HemicycleError("`ratings=` needs the outlets' articles: add `outlets=`.")
        rated = None if outlets is None else read_outlets(outlets, ratings)
        system = load_party_system(parties)
        log.info("Reading the sources")
        if labelled is not None and not (bundestag or wahlomat) and manifestos is None:
            texts = (
                None if political is None else without_articles(read_political(political), rated)
            )
            sources = labelled if isinstance(labelled, list | tuple) else [labelled]
            examples = prepare_labelled(sources, system, texts, day, seed)
        elif (
            labelled is None
            and bundestag
            and wahlomat
            and not (manifestos is None or political is None)
        ):
            data = read_training_data(bundestag, wahlomat, manifestos, political, system)
            examples = prepare(
                data.without(rated), day, seed, tuning[1].blend.experts if tuning else ()
            )
        else:
            raise HemicycleError(
                "Give `labelled=`, or all of `bundestag=`, `wahlomat=`, `manifestos=` and "
                "`political=`."
            )
        trained = train_model(examples, tuning, rated, work)
    return trained and _saved(trained, folder, work, trust_remote_code)


@shows_progress
@takes_encoding
def train_multilingual(
    output: str | Path,
    *,
    texts: Table,
    coded: Table | Paths,
    translations: Table,
    political: Table | None = None,
    words: Table | None = None,
    held_out: str | Sequence[str] = (),
    encoder: str = "sentence-transformers/LaBSE",
    steps: int = 5000,
    seed: int = 0,
    encoding: str | None = None,
    progress: Progress = False,
) -> MultilingualModel:
    """Train a model like "multilingual", for `score` and `code_topics`. It needs torch.

    After an interruption, the same call goes on encoding the words, which takes longest.

    Args:
        output: A new folder for the model.
        texts: A table of `text`, `language`, `country`, `party`, `year`, `genre` ("programme",
            "speech" or another) and `government`, with the party's position from -1 to +1 in a
            column for each dimension. Positions and `government` may be empty.
        coded: A table of `text`, `cmp_code`, `document` and `country`.
        translations: Sentences as a table of `text`, `language`, `source` and `id`. Rows that
            agree in the last two are translations of each other.
        political: A table of `text` and `political` (true or false), for the filter.
        words: A table of `word`, `language` and `frequency`, for the words that the texts lack.
        held_out: Countries whose rows are not trained on.
        encoder: A multilingual sentence encoder with a pooling layer: a hub id or a folder.
        steps: The number of batches that the network learns from.
        seed: It decides the batches and the clusters of words.
        progress: As in `read`.
        encoding: As in `read`.

    Returns:
        The model. `settings.metrics` has its figures from fits that each left out some countries.

    Examples:
        >>> tables = {name: f"{name}.parquet" for name in ("texts", "coded", "translations")}
        >>> model = hemicycle.train_multilingual(
        ...     "europe", **tables, held_out="es", encoder="my-encoder", steps=20
        ... )
        >>> "es" in model.settings.countries
        False
    """
    from hemicycle.training.multilingual.recipe import train_all
    from hemicycle.training.multilingual.sources import read_sources

    folder, work = new_folders(output)
    require_torch()
    sources = read_sources(texts, coded, translations, political, words, as_tuple(held_out))
    model, topics = train_all(sources, encoder, steps, seed, work)
    model.save(folder)
    topics.save(folder)
    finish_training(model.settings.metrics, folder, work)
    return open_multilingual(folder)


def new_folders(output: str | Path) -> tuple[Path, Path]:
    """For the model, and for the progress towards it."""
    require_new_folder(folder := Path(output).expanduser().absolute(), "model")
    folder.parent.mkdir(parents=True, exist_ok=True)
    return folder, folder.with_name(f".{folder.name}.progress")


def finish_training(metrics: dict[str, float], folder: Path, work: Path) -> None:
    shutil.rmtree(work, ignore_errors=True)
    for name, value in metrics.items():
        log.info(f"  {name}: {value:.3f}")
    log.info(f"Wrote the model to {folder}. Use it with `model={str(folder)!r}`.")


def _as_day(until: date | str | None) -> date | None:
    try:
        return date.fromisoformat(str(until)[:10]) if until else None
    except ValueError:
        raise HemicycleError(f"`until=` takes a day such as 2024-09-27, not {until!r}.") from None


def _saved(
    trained: Model | TopicModel, folder: Path, work: Path, remote: bool
) -> Model | TopicModel:
    """Loaded again, as the model in memory points into the folder of progress."""
    trained.save(folder)
    finish_training(trained.settings.metrics, folder, work)
    if isinstance(trained, TopicModel):
        return load_trained_topics(folder, remote)
    return open_model(folder, runtime=Runtime(remote_code=remote))
