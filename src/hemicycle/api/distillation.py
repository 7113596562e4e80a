"""Make a model's transformer small."""

from dataclasses import replace
from pathlib import Path

from hemicycle.api.training import finish_training, new_folders
from hemicycle.errors import HemicycleError, require_extra
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.filtering import Where
from hemicycle.io.frames import Table
from hemicycle.io.reading import read_table
from hemicycle.io.text_column import texts_of
from hemicycle.models.transformer.checkpoint import Checkpoint
from hemicycle.models.transformer.presets import presets
from hemicycle.progress import Progress, shows_progress
from hemicycle.scoring.loading import ModelChoice, open_model
from hemicycle.scoring.model import Model
from hemicycle.text.normalisation import normalise


@shows_progress
@takes_encoding
def distil(
    model: ModelChoice,
    *texts: Table,
    output: str | Path,
    base: str = "multilingual-minilm",
    sentences: int = 90_000,
    epochs: int = 2,
    seed: int = 0,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
) -> Model:
    """Teach a small transformer to answer like a model's own. The result needs no torch.

    After an interruption, the same call goes on.

    Args:
        model: A German model from `train` with the recipe "accurate".
        texts: Tables of German political texts, which need no labels. Sentences are drawn from
            each table in turn.
        output: A new folder for the model.
        base: The small transformer: a preset's name, a hub id or a folder. It must have a
            SentencePiece vocabulary.
        sentences: The most sentences and variants of them to learn from.
        epochs: The number of passes over them.
        seed: It decides the sentences and their order.
        progress: As in `read`.
        where, encoding: As in `read`.

    Returns:
        The model, for `score`. It keeps the linear parts, angles and uncertain zones of `model`.

    Examples:
        >>> hemicycle.distil("fast", "speeches.parquet", output="small")
        Traceback (most recent call last):
        hemicycle.errors.HemicycleError: `model=` must come from `hemicycle.train` with ...
    """
    teacher = open_model(model)
    if not (teacher.network and teacher.network.blend.sentences):
        raise HemicycleError(
            "`model=` must come from `hemicycle.train` with `recipe='accurate'`, as the small "
            "transformer learns single sentences only."
        )
    if not texts or sentences < 100 or epochs < 1:
        raise HemicycleError("Give some texts, `sentences=` of 100 or more, and `epochs=` over 0.")
    tables = [normalise(texts_of(read_table(table, where=where))) for table in texts]
    require_extra("transformers", "torch", "transformers", "peft", "onnxscript")
    from hemicycle.training.distillation import distilled

    folder, work = new_folders(output)
    small = Checkpoint(presets().bases.get(base.lower(), base))
    network = distilled(
        teacher.network, teacher.parties, tables, small, sentences, epochs, seed, work
    )
    replace(teacher, network=network).save(folder)
    finish_training({}, folder, work)
    return open_model(folder)
