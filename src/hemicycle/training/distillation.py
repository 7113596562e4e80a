"""Teach a small transformer to answer like a model's large one (Hinton, Vinyals and Dean 2015)."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import polars as pl

from hemicycle.io.files import replacing
from hemicycle.models.linear.classifier import LinearClassifier, sigmoid
from hemicycle.models.transformer.checkpoint import Checkpoint
from hemicycle.models.transformer.classifier import Runtime
from hemicycle.models.transformer.export import export_quantised
from hemicycle.models.transformer.presets import Schedule
from hemicycle.models.transformer.pruning import with_vocabulary_of
from hemicycle.models.transformer.quantised import QuantisedClassifier
from hemicycle.models.transformer.tuning import FineTuner, progress_folder
from hemicycle.progress import log
from hemicycle.scoring.networks import PartyNetwork, without_names
from hemicycle.training.transfer_set import sentence_table, transfer_set

_SCHEDULE = Schedule(
    learning_rate=1.5e-4, batch_size=64, epochs=2, warm_up=0.05, dropout=False, max_tokens=128
)
_PIECES = 24_000
_CHUNK = 2000  # Sentences that the teacher labels between two saves.
_STATEMENT_REPEATS = 3  # They are what the transformer is for.


def distilled(
    teacher: PartyNetwork,
    reader: LinearClassifier,
    tables: Sequence[pl.Series],
    base: Checkpoint,
    size: int,
    epochs: int,
    seed: int,
    work: Path,
) -> PartyNetwork:
    """The student lies within `work`, from which an interrupted call resumes."""
    schedule = _SCHEDULE.model_copy(update={"epochs": epochs})
    sentences = sentence_table(tables, "de")
    table = pl.DataFrame({"text": transfer_set(sentences, size, seed)}).with_columns(
        is_statement=pl.col("text").is_in(sentences.filter("stands_alone")["text"].implode())
    )
    source = teacher.classifier.checkpoint
    of_teacher = work / hashlib.sha256(source.fingerprint().encode()).hexdigest()[:16]
    folder = progress_folder(of_teacher, base, schedule, seed, table)
    if teacher.blend.hides_names:
        table = table.with_columns(text=pl.Series(without_names(table["text"], reader)))
    table = table.hstack(_answers(teacher, table["text"], folder))
    table = pl.concat([table, *[table.filter("is_statement")] * (_STATEMENT_REPEATS - 1)])

    seen = table["text"].to_list() + sentences["text"].to_list()
    small = with_vocabulary_of(base, seen, _PIECES, folder / "base")
    tuner = FineTuner(small, source.labels, [""], schedule, seed)
    tuner.fit(table.with_columns(weight=1.0, stratum=pl.lit("")), folder / "student.pt")
    tuner.save(folder / "student")
    student = export_quantised(Checkpoint(str(folder / "student")), folder / "quantised")
    return replace(teacher, classifier=QuantisedClassifier(student, Runtime()))


def _answers(teacher: PartyNetwork, texts: pl.Series, folder: Path) -> pl.DataFrame:
    """The teacher's probability of each label."""
    paths = [folder / f"answers-{start}.parquet" for start in range(0, len(texts), _CHUNK)]
    for number, path in enumerate(paths):
        if not path.exists():
            chunk = texts.slice(number * _CHUNK, _CHUNK).to_list()
            logits = teacher.classifier.logits(chunk, teacher.blend.max_tokens)
            labels = teacher.classifier.checkpoint.labels
            with replacing(path) as partial:
                pl.DataFrame(sigmoid(logits), labels, orient="row").write_parquet(partial)
            log.info(f"The teacher has labelled {number * _CHUNK + len(chunk):,} of {len(texts):,}")
    return pl.concat(map(pl.read_parquet, paths))
