"""The recipe of the `fast` model."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date

import numpy as np
import polars as pl

from hemicycle.corpus.tokens import tokenise
from hemicycle.errors import HemicycleError
from hemicycle.models.linear.classifier import LinearClassifier
from hemicycle.models.linear.fitting import ExpertRecipe, fit_expert
from hemicycle.models.linear.reading import read_words
from hemicycle.models.linear.rules import ReadingRules
from hemicycle.models.linear.vocabulary import FeatureSettings
from hemicycle.models.metrics import f1
from hemicycle.parties.system import Angles
from hemicycle.sources.wahlomat import thesis_table
from hemicycle.spectrum.calibration import calibrate_model
from hemicycle.spectrum.certainty import NEVER_SURE, fit_zones
from hemicycle.spectrum.geometry import derive_angles, project
from hemicycle.spectrum.model import Model, ModelSettings
from hemicycle.spectrum.outlets import Outlets
from hemicycle.spectrum.scoring import MIN_POLITICAL
from hemicycle.spectrum.training import examples as sets
from hemicycle.spectrum.training import political
from hemicycle.spectrum.training.data import TrainingData
from hemicycle.spectrum.training.names import find_names

# A slogan is decided by what it is for or against, an article by its whole vocabulary, and the
# same word means different things in the two. So each length has its own weights.
STATEMENT = ExpertRecipe(
    name="statement",
    shares=((20, 1.0), (60, 1.2), (200, 0.15)),
    features=FeatureSettings(stems=2, signed=1, pairs=1, idf_power=2, min_texts=1),
    penalty=0.3,
    bias_stratum=sets.WRITTEN,  # Half left and half right, so no evidence means no side.
)
PASSAGE = ExpertRecipe(
    name="passage",
    shares=((10, 0.25), (30, 0.9), (60, 0.9), (200, 0.0)),
    features=FeatureSettings(
        signed=0.5, pairs=0.5, min_texts=5, max_pieces=60_000, max_pairs=120_000
    ),
    penalty=1.0,
    bias_shift=-0.7,  # It learns from applauded passages, but most short texts would get none.
)
ARTICLE = ExpertRecipe(
    name="article",
    shares=((30, 0.0), (200, 1.5)),  # Over 1, as ridge weights are too timid outside parliament.
    features=FeatureSettings(
        pieces=0.5, pairs=0.35, idf_power=0.75, min_texts=5, max_pieces=60_000, max_pairs=150_000
    ),
    penalty=0.4,
    bias_shift=0.65,  # Six parties may applaud a speech, but only one writes a programme.
)

_EXAMPLES = {
    STATEMENT: sets.statement_examples,
    PASSAGE: sets.passage_examples,
    ARTICLE: sets.article_examples,
}
_PUBLISHED_SOURCES = ("speeches", "theses", "manifestos")

Report = Callable[[str], None]


@dataclass(frozen=True)
class Prepared:
    """Everything that the fits share."""

    data: TrainingData
    angles: Angles
    rules: ReadingRules
    examples: dict[ExpertRecipe, pl.DataFrame]
    for_filter: pl.DataFrame
    seed: int


def prepare(data: TrainingData, seed: int) -> Prepared:
    if seed < 0:
        raise HemicycleError(f"The seed is a number from 0 upwards, not {seed}.")
    angles = derive_angles(thesis_table(data.answers, data.system), data.system)
    rules = ReadingRules.german(data.system, *find_names(data.speeches))
    examples = {recipe: build(data, angles) for recipe, build in _EXAMPLES.items()}
    texts = pl.concat(table.select("text", "source") for table in examples.values())
    return Prepared(
        data, angles, rules, examples, political.filter_examples(data.political, texts, seed), seed
    )


def train_model(
    data: TrainingData,
    *,
    until: date | None = None,
    outlets: Outlets | None = None,
    seed: int = 0,
    report: Report = lambda _: None,
) -> Model:
    """Train on everything up to `until`. Outlets only calibrate the angles."""
    report("Labelling examples")
    data = data.until(until).without(outlets)
    prepared = prepare(data, seed)
    report("Training the filter")
    political_filter = political.train_filter(prepared.for_filter, prepared.rules)
    report("Training the party classifier")
    parties = train_parties(prepared.examples, prepared)
    counts = pl.concat(t.select("text", "source") for t in prepared.examples.values()).unique()[
        "source"
    ]
    settings = ModelSettings(
        format_version=1,
        trained_until=until or data.latest_date,
        seed=seed,
        angles={"wahlomat": prepared.angles},
        zones=(NEVER_SURE,),
        examples=dict(counts.value_counts().sort("source").iter_rows())
        | {"filter": len(data.political)},
        metrics={},
        system=data.system,
        filter_fingerprints=political.fingerprints(data.political["text"]),
    )
    model = Model(settings, parties, political_filter, prepared.angles)

    angles, metrics = settings.angles, {}
    if outlets is not None:
        report("Calibrating the angles")
        calibration = calibrate_model(model, outlets)
        angles = angles | {"calibrated": calibration.angles}
        model = model.with_angles(calibration.angles)
        metrics["outlets, leave-one-out MAE"] = calibration.error("left_out")

    report("Training again on four fifths, to learn when a side is certain")
    held_out = predict_held_out(prepared)
    position = project(
        held_out.select(f"p_{key}" for key in model.angles), list(model.angles.values())
    )
    zones = fit_zones(held_out.with_columns(position=position).filter(pl.col("side") != 0))
    metrics |= {
        name: value for name, value, _ in split_metrics(prepared, held_out) if np.isfinite(value)
    }
    final = {
        "angles": angles,
        "zones": zones,
        "metrics": {k: round(v, 4) for k, v in metrics.items()},
    }
    return replace(model, settings=settings.model_copy(update=final))


def train_parties(
    examples: dict[ExpertRecipe, pl.DataFrame], prepared: Prepared
) -> LinearClassifier:
    labels = tuple(prepared.data.system.keys)
    experts = tuple(
        fit_expert(recipe, read_words(tokenise(table["text"]), prepared.rules), table, labels)
        for recipe, table in examples.items()
    )
    return LinearClassifier(labels, prepared.rules, experts)


def predict_held_out(prepared: Prepared) -> pl.DataFrame:
    """A fifth of the examples, with `words` and each `p_<party>` from a classifier without them."""
    held = {r: sets.fold_of(t["group"], prepared.seed) == 0 for r, t in prepared.examples.items()}
    parties = train_parties({r: t.filter(~held[r]) for r, t in prepared.examples.items()}, prepared)
    chapters = sets.chapter_examples(prepared.data, prepared.angles)
    tables = [t.filter(held[r]) for r, t in prepared.examples.items()]
    tables.append(chapters.filter(sets.fold_of(chapters["group"], prepared.seed) == 0))
    held_out = pl.concat(tables, how="diagonal")
    held_out = held_out.unique(["text", "source", "side"], keep="first", maintain_order=True)
    words = parties.read(held_out["text"])
    columns = zip(parties.labels, parties.probabilities(words).T, strict=True)
    return held_out.with_columns(words=words.lengths, **{f"p_{key}": p for key, p in columns})


def split_metrics(prepared: Prepared, held_out: pl.DataFrame) -> list[tuple[str, float, int]]:
    """Name, value and number of texts: the party classifier's micro-F1, and the filter's F1."""
    keys, rows = prepared.data.system.keys, []
    for sources in (_PUBLISHED_SOURCES, *zip(_PUBLISHED_SOURCES)):
        texts = held_out.filter(pl.col("source").is_in(sources))
        truth, predicted = (
            texts.select(keys).to_numpy(),
            texts.select(f"p_{k}" for k in keys).to_numpy(),
        )
        known = ~np.isnan(truth)
        name = "all" if len(sources) > 1 else sources[0]
        rows.append(
            (
                f"parties, micro-F1, {name}",
                f1(truth[known] > 0.5, predicted[known] >= 0.5),
                len(texts),
            )
        )
    passes = (
        political.cross_validate(prepared.for_filter, prepared.rules, prepared.seed)
        >= MIN_POLITICAL
    )
    truth = prepared.data.political["political"].to_numpy()
    return [*rows, ("filter, F1 in five folds", f1(truth, passes), len(truth))]
