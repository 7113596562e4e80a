"""The tests of Aßenmacher, Sauter and Heumann (2023): how well does a topic model transfer?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal, get_args

import numpy as np
import polars as pl

from hemicycle.arrays import BoolArray, Float32Array, IndexArray
from hemicycle.display import Displayed
from hemicycle.errors import HemicycleError, warn
from hemicycle.models.transformer.presets import FineTuning
from hemicycle.progress import log
from hemicycle.records import refuse_unknown
from hemicycle.topics.dataset import bounds_of, code_numbers, folds_of
from hemicycle.topics.model import AnyTopicModel, TopicModel
from hemicycle.topics.predict import likeliest_codes
from hemicycle.topics.scheme import CODES, DOMAIN_OF, DOMAINS, IN_DOMAIN
from hemicycle.training.topics import train_topic_model

Test = Literal["within", "documents", "time", "country", "genre"]

_MANIFESTO = r"(?i)^(manifesto|programm|wahlprogramm|platform)"


@dataclass(frozen=True)
class Split:
    test: str
    subject: str
    table: pl.DataFrame
    is_train: BoolArray
    is_test: BoolArray

    def training_rows(self) -> pl.DataFrame:
        """Programmes repeat sentences. Those that are in the test set are not trained on."""
        wording = self.table["text"].str.to_lowercase().str.replace_all(r"\W+", "")
        is_repeat = wording.is_in(wording.filter(self.is_test).implode()).to_numpy()
        return self.table.filter(self.is_train & ~is_repeat)


@dataclass(frozen=True, repr=False)
class TransferResults(Displayed):
    summary: pl.DataFrame
    classes: pl.DataFrame
    confusion: pl.DataFrame

    def _overview(self) -> tuple[str, dict[str, pl.DataFrame]]:
        return "How often the model agrees with the coders.", {"summary": self.summary}


def train_and_test(
    table: pl.DataFrame, tests: Sequence[str], tuning: FineTuning | None, until: int, seed: int
) -> TransferResults:
    results = []
    for split in plan_splits(table, tests, pooled=bool(tuning), until=until, seed=seed):
        rows = split.training_rows()
        log.info(
            f"Training on {rows['code'].count():,} rows, to test {split.test}: {split.subject}"
        )
        with TemporaryDirectory() as work:
            model = train_topic_model(rows, tuning, seed, Path(work))
            assert model is not None
            results.append(_measure(split, model, tuning[0].source if tuning else "linear"))
    return _concatenated(results)


def test_given(table: pl.DataFrame, models: Mapping[str, AnyTopicModel]) -> TransferResults:
    warn("A model is tested on all rows. If it was trained on some, the figures flatter it.")
    every = np.ones(len(table), dtype=bool)
    split = Split("given", "all rows", table, ~every, every)
    return _concatenated([_measure(split, model, name) for name, model in models.items()])


def plan_splits(
    table: pl.DataFrame, tests: Sequence[str], *, pooled: bool, until: int, seed: int
) -> list[Split]:
    """Without `tests`, all that the table allows. Unless `pooled`, each language is apart."""
    refuse_unknown(tests, get_args(Test), "There is no test")
    splits = []
    languages = table["language"].unique().sort()
    for own in [table] if pooled else (table.filter(language=name) for name in languages):
        is_coded = own["code"].is_not_null().to_numpy()
        for test in tests or get_args(Test):
            found = [
                Split(test, subject, own, is_train, is_test)
                for subject, is_train, is_test in _parts(own, test, until, seed)
                if (is_train & is_coded).any() and (is_test & is_coded).any()
            ]
            if not found:
                log.info(
                    f"Not tested, {test} in {_languages(own)}: it needs {_needs(test, until)}."
                )
            splits += found
    if not splits:
        raise HemicycleError("Nothing was left to test on.")
    return splits


def _needs(test: str, until: int) -> str:
    return {
        "time": f"a column `year`, with rows up to {until} and after",
        "country": "a column `country` with two values or more",
        "genre": "a column `genre`, with `manifesto` and another value",
        "documents": "five documents or more",
    }.get(test, "more rows")


def _parts(
    table: pl.DataFrame, test: str, until: int, seed: int
) -> Iterator[tuple[str, BoolArray, BoolArray]]:
    def where(condition: pl.Series) -> BoolArray:
        return condition.fill_null(False).to_numpy()

    if test == "within":  # The study keeps the ninth tenth for choosing a model.
        quantile = np.random.default_rng(seed).permutation(len(table)) / len(table)
        yield "a random tenth", quantile < 0.8, quantile >= 0.9
    elif test == "documents" and table["document"].n_unique() >= 5:
        is_test = folds_of(table, 5) == seed % 5
        yield "every fifth document", ~is_test, is_test
    elif test == "time":
        yield f"after {until}", where(table["year"] <= until), where(table["year"] > until)
    elif test == "country":
        for country in table["country"].drop_nulls().unique().sort():
            yield country, where(table["country"] != country), where(table["country"] == country)
    elif test == "genre":
        is_manifesto = where(table["genre"].str.contains(_MANIFESTO))
        for genre in table["genre"].filter(~is_manifesto).drop_nulls().unique().sort():
            yield genre, is_manifesto, where(table["genre"] == genre)


def _measure(split: Split, model: AnyTopicModel, name: str) -> TransferResults:
    """The tested rows are read amid their neighbours, whose codes the model is not told."""
    table = split.table
    is_read = table["document"].is_in(table["document"].filter(split.is_test).implode()).to_numpy()
    read = table.filter(is_read)
    is_counted = split.is_test[is_read] & read["code"].is_not_null().to_numpy()
    probabilities = _probabilities(read, model)[is_counted]
    truth = code_numbers(read)[is_counted]
    domain = (probabilities @ IN_DOMAIN if model.has_codes else probabilities).argmax(axis=1)
    levels = {"domain": (list(DOMAINS), DOMAIN_OF[truth], domain)}
    if model.has_codes:
        levels["code"] = (list(CODES), truth, likeliest_codes(probabilities, domain))
    about = {
        "model": name,
        "test": split.test,
        "language": _languages(table),
        "tested_on": split.subject,
    }
    return _concatenated([_scores(about | {"level": level}, *own) for level, own in levels.items()])


def _probabilities(table: pl.DataFrame, model: AnyTopicModel) -> Float32Array:
    """A model of one language is tested on all, as that is a test of transfer too."""
    if isinstance(model, TopicModel):
        return model.probabilities(table["text"], bounds_of(table))
    found = np.zeros((len(table), len(CODES)), dtype=np.float32)
    for (language,), own in table.with_row_index("row").group_by("language"):
        part = model.for_language(language) or model.parts[-1]
        found[own["row"].to_numpy()] = part.probabilities(own["text"], bounds_of(own))
    return found


def _concatenated(parts: Sequence[TransferResults]) -> TransferResults:
    return TransferResults(
        *(pl.concat(tables) for tables in zip(*(vars(p).values() for p in parts), strict=True))
    )


def _languages(table: pl.DataFrame) -> str:
    return " ".join(table["language"].unique().sort())


def _scores(
    about: dict[str, str], labels: list[str], truth: IndexArray, predicted: IndexArray
) -> TransferResults:
    """Macro-F1 is over the classes that were coded or predicted."""
    from sklearn import metrics  # Late, as reports import this module.

    names = np.array(labels)[np.union1d(truth, predicted)]
    precision, recall, f1, n = metrics.precision_recall_fscore_support(
        truth, predicted, zero_division=np.nan
    )
    summary = {"n": len(truth), "accuracy": np.mean(truth == predicted), "macro_f1": f1.mean()}
    by_class = {
        "class": names,
        "n": n.astype(int),
        "precision": precision,
        "recall": recall,
        "f1": f1,
    }
    pairs, counts = np.unique([truth, predicted], axis=1, return_counts=True)
    coded, found = np.array(labels)[pairs]
    confusion = {"coded": coded, "predicted": found, "n": counts}
    return TransferResults(
        *(pl.DataFrame(about | part).fill_nan(None) for part in (summary, by_class, confusion))
    )
