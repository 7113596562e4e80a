"""Train a topic model. The later stages learn from documents that the classifier has not seen."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl

from hemicycle.arrays import Float32Array
from hemicycle.errors import HemicycleError
from hemicycle.models.linear.classifier import Expert, LinearClassifier
from hemicycle.models.linear.features import Matrix, design_of, learn_vocabulary
from hemicycle.models.linear.rules import ReadingRules
from hemicycle.models.linear.softmax import fit_softmax
from hemicycle.models.linear.vocabulary import FeatureSettings
from hemicycle.models.transformer.checkpoint import Checkpoint
from hemicycle.models.transformer.presets import FineTuning, Recipe
from hemicycle.parties import germany
from hemicycle.topics.context import fit_context
from hemicycle.topics.dataset import bounds_of, code_numbers, folds_of
from hemicycle.topics.model import NETWORK_FOLDER, TopicModel, TopicModelSettings
from hemicycle.topics.networks import TopicNetwork
from hemicycle.topics.rile import fit_correction
from hemicycle.topics.scheme import CODES, DOMAIN_OF, IN_DOMAIN
from hemicycle.topics.static import StaticTopics
from hemicycle.training.tuning import sample_rows

MIN_UNITS = 100

_FOLDS = 4
_FEATURES = FeatureSettings(pieces=1.4, pairs=0.5, min_texts=4, max_pieces=20_000, max_pairs=7000)
_GERMAN_FEATURES = _FEATURES.model_copy(update={"max_pieces": 36_000, "max_pairs": 12_000})
_HELD_OUT_UNITS, _BLOCK_ROWS = 3000, 150
_NOTHING_HELD_OUT = "The coded rows are all in one place, so none can be held out."


def train_topic_model(
    table: pl.DataFrame, tuning: FineTuning | None, seed: int, work: Path
) -> TopicModel | None:
    if (count := table["code"].count()) < MIN_UNITS:
        raise HemicycleError(f"Training needs {MIN_UNITS} coded rows or more. There are {count}.")
    return _train_network(table, *tuning, seed, work) if tuning else _train_linear(table, seed)


def _train_linear(table: pl.DataFrame, seed: int) -> TopicModel:
    """TF-IDF of words, their pieces and their pairs, in one language."""
    if len(languages := table["language"].unique().sort()) > 1:
        raise HemicycleError(
            f"The table has the languages {', '.join(languages)}. Choose one with `language=`, or "
            "fine-tune a multilingual `base=`."
        )
    is_german = languages[0] == "de"
    reader = LinearClassifier(
        CODES, ReadingRules.of(germany()) if is_german else ReadingRules(), ()
    )
    words, code_of = reader.read(table["text"]), code_numbers(table)
    features = _GERMAN_FEATURES if is_german else _FEATURES
    # A small table supports only a small vocabulary.
    most = max(1000, min(features.max_pieces, 5 * len(table) // 4))
    vocabulary = learn_vocabulary(words, features.model_copy(update={"max_pieces": most}))
    factors = design_of(vocabulary, words)
    design, fold_of = Matrix(factors.terms @ factors.expansion), folds_of(table, _FOLDS)
    if len(np.unique(fold_of[code_of >= 0])) < 2:
        raise HemicycleError(_NOTHING_HELD_OUT)
    weights, bias, logits = fit_softmax(design, code_of, fold_of, len(CODES), seed)
    stored = weights.astype(np.float16).astype(np.float32)  # As on disk.
    expert = Expert("sentence", ((0, 1.0),), vocabulary, stored, bias)
    return fit_later_stages(replace(reader, experts=(expert,)), table, table, logits, seed)


def _train_network(
    table: pl.DataFrame, base: Checkpoint, recipe: Recipe, seed: int, work: Path
) -> TopicModel | None:
    """Resumes from the folder `work`. Of several processes, only the first gets the result."""
    from hemicycle.models.transformer.tuning import FineTuner, progress_folder

    is_held = folds_of(table, 5) == 0
    coded = table.filter(~is_held).drop_nulls("code")
    training, held_out = sample_rows(coded, recipe.max_texts, seed), table.filter(is_held)
    if not (len(training) and held_out["code"].count()):
        raise HemicycleError(_NOTHING_HELD_OUT)
    if recipe.max_texts:  # For a quick run, some blocks of consecutive held-out rows will do.
        block_of = np.arange(len(held_out)) // _BLOCK_ROWS
        held_out = held_out.filter(block_of % max(1, len(held_out) // _HELD_OUT_UNITS) == 0)
    folder = progress_folder(work, base, recipe.schedule, seed, training.select("text", "code"))

    tuner = FineTuner(base, CODES, [""], recipe.schedule, seed, exclusive=True)
    labels = ((pl.col("code") == code).alias(code) for code in CODES)
    examples = training.select("text", *labels, weight=1.0, stratum=pl.lit(""))
    tuner.fit(examples, folder / "progress.pt")
    if not tuner.is_main:
        return None
    tuner.save(folder / NETWORK_FOLDER)
    network = TopicNetwork.open(str(folder / NETWORK_FOLDER), base.remote_code)
    logits = TopicModel(TopicModelSettings(), network).logits(held_out["text"], bounds_of(held_out))
    return fit_later_stages(network, training, held_out, logits, seed)


def fit_later_stages(
    classifier: LinearClassifier | TopicNetwork | StaticTopics,
    training: pl.DataFrame,
    held_out: pl.DataFrame,
    logits: Float32Array,
    seed: int,
) -> TopicModel:
    code_of, bounds = code_numbers(held_out), bounds_of(held_out)
    is_coded = code_of >= 0
    context = fit_context(logits, bounds, code_of, is_coded, seed)
    probabilities = context.probabilities(logits, bounds)
    in_whole = np.where(held_out["whole"], code_of, -1)
    correction, errors = fit_correction(probabilities.astype(float), in_whole, held_out["document"])
    is_right = (probabilities @ IN_DOMAIN).argmax(axis=1) == DOMAIN_OF[code_of]
    years = pl.concat([training["year"], held_out["year"]])
    settings = TopicModelSettings(
        language=training["language"][0] if training["language"].n_unique() == 1 else None,
        trained_until=None if years.has_nulls() else int(years.to_numpy().max()),
        n_units=training["code"].count(),
        correction=correction,
        metrics={"domains, accuracy": float(is_right[is_coded].mean())} | errors,
    )
    return TopicModel(settings, classifier, context)
