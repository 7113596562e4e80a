"""The multilingual model from its tables, step by step."""

from dataclasses import replace
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

from hemicycle.arrays import BoolArray
from hemicycle.models.static.network import StaticNetwork
from hemicycle.models.static.passages import Bags, PassageReader
from hemicycle.models.static.positions import Evidence
from hemicycle.progress import step
from hemicycle.scoring.multilingual import MultilingualModel, MultilingualSettings
from hemicycle.text.language import EUROPEAN_LANGUAGES
from hemicycle.topics.dataset import folds_of
from hemicycle.topics.model import MultilingualTopics
from hemicycle.training.multilingual import examples
from hemicycle.training.multilingual.concepts import concept_matrix
from hemicycle.training.multilingual.political import with_filter
from hemicycle.training.multilingual.regression import case_means, fit_positions
from hemicycle.training.multilingual.sources import CASE, Sources
from hemicycle.training.multilingual.topics import train_topics
from hemicycle.training.multilingual.validation import validation_settings
from hemicycle.training.multilingual.words import WordVectors, word_vectors

_HELD_OUT_FOLDS = 6
_TRANSLATED_TEXT, _TRANSLATED_CASE = 24, 700  # Sentences.
_GENRE_CHARACTERS, _SURE = 20_000, 0.9


def train_all(
    sources: Sources, encoder: str, steps: int, seed: int, work: Path
) -> tuple[MultilingualModel, MultilingualTopics]:
    words = word_vectors(sources.all_texts(), sources.words, encoder, work / "words")
    network = fit_network(sources, words, steps, seed)
    topics = fit_topics(sources, network, seed)
    return fit_model(sources, network, concepts_of(sources, words, seed), encoder, seed), topics


def fit_network(sources: Sources, words: WordVectors, steps: int, seed: int) -> StaticNetwork:
    from hemicycle.training.multilingual.network import train_network

    read, texts = PassageReader(words.lexicon), sources.texts.filter(~pl.col("is_held"))
    genres = texts.filter(pl.col("genre").is_in(["programme", "speech"])).select(
        "language", text=_middle(_GENRE_CHARACTERS), is_speech=pl.col("genre") == "speech"
    )
    statements = examples.own_statements().filter(~pl.col("is_held"))
    coded, is_unseen = _own_coded(sources)
    tasks = [
        (examples.coded_examples(coded.filter(~is_unseen).drop_nulls("code"), read), 448, 0.5),
        (examples.statement_examples(statements, read), 288, 0.5),
        (examples.filter_examples(sources.political.filter(~pl.col("is_held")), read), 48, 0.5),
        (examples.genre_examples(genres, read), 48, 0.15),
    ]
    translations = examples.translated_pairs(sources.translations, read, seed)
    return with_filter(train_network(words, tasks, translations, steps, seed), sources, seed)


def fit_topics(sources: Sources, network: StaticNetwork, seed: int) -> MultilingualTopics:
    abroad = sources.coded.filter("is_held")
    with step("Fitting the topics"):
        return train_topics(network, *_own_coded(sources), abroad, EUROPEAN_LANGUAGES, seed)


def concepts_of(sources: Sources, words: WordVectors, seed: int) -> Bags:
    def counts(texts: pl.Series) -> np.ndarray:
        bags, _ = examples.read_bags(texts, PassageReader(words.lexicon), split=False)
        return np.bincount(bags.indices, minlength=len(words.vectors))

    # The statements are few, but they have the political words of all languages.
    used = counts(sources.texts.filter(~pl.col("is_held"))["text"])
    used = used + 300.0 * counts(examples.own_statements()["text"])
    with step("Clustering the words"):
        return concept_matrix(words.vectors, used, seed)


def fit_model(
    sources: Sources, network: StaticNetwork, concepts: Bags, encoder: str, seed: int
) -> MultilingualModel:
    texts, cases = with_cases(sources)
    concepts = concepts.multiply(network.importance[:, None]).tocsr()
    means = case_means(network, concepts, texts)
    weights, values = fit_positions(cases, means, concepts)
    taught = sources.texts.filter(~pl.col("is_held"))
    settings = MultilingualSettings(
        trained_until=date(int(taught["year"].to_numpy().max()), 12, 31),
        encoder=encoder,
        seed=seed,
        languages=EUROPEAN_LANGUAGES,
        countries=tuple(taught["country"].unique().sort()),
        **validation_settings(cases.with_columns(passages=means.passages), values),
    )
    model = MultilingualModel(settings, network, weights)
    zone = {"uncertain_below": _uncertain_below(model)}
    return replace(model, settings=settings.model_copy(update=zone))


def with_cases(sources: Sources) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The parties' texts and the translations in the order of their `case`, and the cases."""
    number = pl.col("id").rank("dense").over("source") - 1
    translations = (
        sources.translations.with_columns(number=number)
        .sort("source", "number")
        .group_by("source", "language", pl.col("number") // _TRANSLATED_TEXT, maintain_order=True)
        .agg(pl.col("text").str.join(" "))
        .with_columns(
            translation=pl.format(
                "{} {}", "source", pl.col("number") * _TRANSLATED_TEXT // _TRANSLATED_CASE
            ),
            party="language",
            is_held=False,
        )
    )
    texts = pl.concat([sources.texts, translations], how="diagonal")
    case = pl.struct("is_held", *CASE, "translation").rank("dense").cast(pl.Int64) - 1
    texts = texts.with_columns(case=case).sort("case", maintain_order=True)
    cases = texts.group_by("case", maintain_order=True).agg(
        pl.col(*CASE, "translation", "is_held").first(),
        pl.col("language").mode().sort().first(),
        pl.selectors.float().mean(),
    )
    return texts, cases


def _own_coded(sources: Sources) -> tuple[pl.DataFrame, BoolArray]:
    """And the rows that the network does not see, for the stages after it."""
    coded = sources.coded.filter(~pl.col("is_held"))
    return coded, folds_of(coded, _HELD_OUT_FOLDS) == 0


def _middle(characters: int) -> pl.Expr:
    text = pl.col("text")
    return text.str.slice((text.str.len_chars().clip(characters) - characters) // 2, characters)


def _uncertain_below(model: MultilingualModel) -> float:
    """Beyond it, nine in ten held-out sentences are on their side. Neutral ones have none."""
    table = examples.own_statements().filter(
        "is_held", pl.col("kind") == "sentence", ~pl.col("dimension").is_in(["eu", "other"])
    )
    evidence = Evidence(model.network, PassageReader(model.network.lexicon)(table["text"]))
    values = model.weights.values(evidence)[:, 0]
    order = np.argsort(-np.abs(values))
    is_right = (np.sign(values) == table["side"].to_numpy())[order]
    is_sure = np.cumsum(is_right) >= _SURE * np.arange(1, len(order) + 1)
    return float(np.abs(values[order][is_sure]).min(initial=1))
