"""Scale a corpus, and place new documents on the scale."""

import shutil
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import polars as pl

from hemicycle.api.validation import checked_experts, matched
from hemicycle.errors import warn
from hemicycle.experts.reading import Experts
from hemicycle.experts.validity import validity_table
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.files import require_new_folder
from hemicycle.io.filtering import RowFilter, Where
from hemicycle.io.frames import ExpertSource, Frame, Table, Texts, frame_like
from hemicycle.io.reading import read_table
from hemicycle.io.replication.recording import note_arguments, recorded
from hemicycle.progress import Progress, log, shows_progress, step
from hemicycle.scaling.corpus import Ids, Names, listed_ids
from hemicycle.scaling.corpus_source import CorpusSource
from hemicycle.scaling.draws import with_draws
from hemicycle.scaling.estimator import Anchors, Method
from hemicycle.scaling.methods import METHODS, method_named as method_named
from hemicycle.scaling.prompts import DEFAULTS
from hemicycle.scaling.result import Scale
from hemicycle.scaling.settings import checked_seed, read_settings, seeds_of
from hemicycle.scaling.variables import unit_years
from hemicycle.scaling.word_files import with_words
from hemicycle.scoring.dimensions import POSITION
from hemicycle.stats.draws import check_draws
from hemicycle.text.documents import TERM, ColumnNames
from hemicycle.text.preprocessing import Preprocessing


@shows_progress
@takes_encoding
@recorded(always=True)
def fit_scale(
    method: str | Method,
    texts: Texts,
    *,
    counts: bool = False,
    left: Ids = (),
    right: Ids = (),
    references: Mapping[Any, float] | Table | None = None,
    seeds: Table | None = None,
    by: str | Sequence[str] = (),
    preset: str | None = None,
    language: str | None = None,
    other_languages: bool | None = None,
    compounds: str | Path | Sequence[str | Path] | None = None,
    stop_words: bool | None = None,
    remove: str | Path | Sequence[str | Path] | None = None,
    numbers: bool | None = None,
    stem: bool | None = None,
    ngrams: int | None = None,
    min_count: int | None = None,
    min_documents: int | None = None,
    max_share: float | None = None,
    documents: Table | None = None,
    ids: Names | None = None,
    terms: Names | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    actor_column: str | None = None,
    debate_column: str | None = None,
    period_column: str | None = None,
    sheet: str | None = None,
    experts: ExpertSource | None = None,
    expert_column: str | None = None,
    draws: int = 0,
    save: str | Path | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
    **settings: object,
) -> Scale:
    """Scale documents or actors by their words, with Wordfish or another method.

    The preprocessing, from `preset` to `max_share`, has the method's own defaults.

    Args:
        method: A name from `methods`, or an estimator such as `Wordfish(dimensions=2)`.
        texts: A list of texts, a pandas or polars frame, or a `Path` to read. Or else a
            document-term matrix: a scipy sparse matrix, a numpy array, or a frame in which every
            column but that of the ids is a term.
        counts: The file or frame is a long table of `doc`, `term` and `count`.
        left, right: The ids that belong on either side. They set the scale's direction. A party,
            an actor or a value of `by` stands for all of its documents.
        references: For Wordscores, known positions by id or party, or a table of these and
            `position`.
        seeds: For LSS, a table of `term` and `weight`, which is -1 or 1.
        by: Merge the rows that agree in this column, or in these columns, into one document.
        preset: "quanteda" counts words as that R package does, as `solver="quanteda"` also does.
        language: Such as "de" or "en". The default is the texts' own.
        other_languages: Scale the documents in another language too.
        compounds: Phrases such as "freie wähler" to count as one word each, or files of them.
        stop_words: Drop the language's function words.
        remove: Further words, patterns such as "sozial*" and phrases to drop, or files of them.
        numbers: Keep numbers.
        stem: Reduce words to their Snowball stems.
        ngrams: 2 or 3 adds phrases of up to so many words.
        min_count: Drop the terms that occur less often.
        min_documents: Drop the terms that fewer documents have.
        max_share: Drop the terms that a larger share of the documents has.
        documents: For counts, a table with each document's actor, debate or period. If a matrix
            has no ids, the table's rows are in the order of the matrix's.
        ids, terms: The names of a matrix's rows and columns. By default they are numbered from 1.
        text_column, id_column, actor_column, debate_column, period_column: Those columns,
            unless their names are obvious.
        experts, expert_column: As in `validate`. The positions get the column `expert`, and the
            correlations are in `tables["validity"]`.
        draws: Add so many plausible values of each position, from `draw_1` on. They follow `seed`.
        save: A new folder to keep the scale in.
        sheet, progress: As in `read`.
        settings: The method's own settings, such as `dimensions` or `seed`. `methods` lists them.
        where, encoding: As in `read`.

    Returns:
        The scale, with the tables `positions` and `words`, further `tables`, its `provenance`,
        and `save(folder)`.

    Examples:
        >>> articles = hemicycle.read("examples/commentaries.csv")
        >>> poles = {"Die Solidarische": -1, "Der Bewahrer": 1}
        >>> fitted = hemicycle.fit_scale("wordscores", articles, by="outlet", references=poles)
        >>> fitted.words.filter(term="bürger")["weight"].item()
        1.0
    """
    steps = {k: v for k, v in locals().items() if k in Preprocessing.model_fields and v is not None}
    settings = steps | ({} if seeds is None else seeds_of(read_table(seeds, TERM))) | settings
    if isinstance(method, Method):
        settings, method = method.get_params() | settings, method.name
    estimator, steps = read_settings(method, with_words(settings))
    chosen = estimator.preprocessing(steps, is_counts=counts)  # A mistake shows before a long read.
    estimator.check(is_counts=counts)
    settled = chosen.model_dump(include=set(estimator.preprocessing_steps)) | estimator.get_params()
    seed = checked_seed(settings.get("seed", 0))
    note_arguments(method=method, **{"seed": seed} | settled)
    check_draws(draws, seed)
    rated = checked_experts(experts, expert_column)
    anchors = Anchors.of(left, right, references)
    if save:
        require_new_folder(Path(save), "scale")
    columns = ColumnNames(
        text_column, id_column, actor_column, debate_column, period_column, listed_ids(by)
    )
    given = CorpusSource(texts, counts, documents, ids, terms, sheet, RowFilter.of(where))
    corpus = given.corpus(columns, has_names=estimator.reads == "names")
    with step("Scaling"):
        data = estimator.prepare(corpus, steps)
        fitted = estimator.fit_checked(corpus, data, anchors)
    if rated:
        fitted = _with_experts(fitted, rated, unit_years(corpus, data, estimator.units(data)))
    if draws:
        fitted = fitted.with_tables({"positions": with_draws(fitted.positions, draws, seed)})
    if save:
        fitted.save(save)
    return fitted


@recorded(always=True)
def scale(
    method: str | Method,
    texts: Texts,
    *,
    counts: bool = False,
    left: Ids = (),
    right: Ids = (),
    references: Mapping[Any, float] | Table | None = None,
    seeds: Table | None = None,
    by: str | Sequence[str] = (),
    preset: str | None = None,
    language: str | None = None,
    other_languages: bool | None = None,
    compounds: str | Path | Sequence[str | Path] | None = None,
    stop_words: bool | None = None,
    remove: str | Path | Sequence[str | Path] | None = None,
    numbers: bool | None = None,
    stem: bool | None = None,
    ngrams: int | None = None,
    min_count: int | None = None,
    min_documents: int | None = None,
    max_share: float | None = None,
    documents: Table | None = None,
    ids: Names | None = None,
    terms: Names | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    actor_column: str | None = None,
    debate_column: str | None = None,
    period_column: str | None = None,
    sheet: str | None = None,
    experts: ExpertSource | None = None,
    expert_column: str | None = None,
    draws: int = 0,
    save: str | Path | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
    **settings: object,
) -> Frame:
    """Give only the positions of `fit_scale`, with its notes as warnings.

    Args:
        method, texts, counts, left, right, references, seeds, by, settings: As in `fit_scale`.
        preset, language, other_languages: The preprocessing, as there.
        compounds, stop_words, remove, numbers, stem, ngrams: Its further steps, as there.
        min_count, min_documents, max_share: The trimming, as there.
        text_column, id_column, actor_column, debate_column, period_column: The columns, as there.
        experts, expert_column, draws: The further columns, as there.
        documents, ids, terms, sheet, save, progress: As there.
        where, encoding: As in `read`.

    Returns:
        Each document's or actor's `id`, `position`, standard error `se`, 95% interval from `low`
        to `high`, and `status`. Then come the method's own parameters, `n_texts`, `n_tokens`, and
        the input's columns that are constant within each row's texts.

    Examples:
        >>> articles = hemicycle.read("examples/commentaries.csv")
        >>> poles = {"left": "Die Solidarische", "right": "Der Bewahrer"}
        >>> hemicycle.scale("wordscores", articles, by="outlet", **poles).sort("position")["id"][1]
        'Der Stadtbote'
    """
    arguments = dict(locals())
    fitted = fit_scale(**arguments.pop("settings"), **arguments)
    for note in fitted.provenance.notes:
        warn(note)
    return frame_like(texts, fitted.positions)


@shows_progress
@takes_encoding
@recorded()
def place(
    fitted: Scale | str | Path,
    texts: Texts,
    *,
    counts: bool = False,
    by: str | Sequence[str] = (),
    documents: Table | None = None,
    ids: Names | None = None,
    terms: Names | None = None,
    text_column: str | None = None,
    id_column: str | None = None,
    period_column: str | None = None,
    sheet: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
) -> Frame:
    """Place new documents on a fitted scale, which stays as it is.

    Args:
        fitted: The result of `fit_scale`, or the folder that it was saved in.
        texts, counts, by, documents, ids, terms: As in `fit_scale`.
        text_column, id_column, period_column: The columns, as there.
        sheet, progress: As in `read`.
        where, encoding: As in `read`.

    Returns:
        The columns of `scale`, with a row for each new document.

    Examples:
        >>> poles = {"1": -1, "2": 1}
        >>> fitted = hemicycle.fit_scale("wordscores", ["tax", "cut"], references=poles)
        >>> hemicycle.place(fitted, ["cut cut cut tax"])["position"].item()
        0.5
    """
    saved = fitted if isinstance(fitted, Scale) else Scale.load(fitted)
    columns = ColumnNames(text_column, id_column, period=period_column, by=listed_ids(by))
    corpus = CorpusSource(texts, counts, documents, ids, terms, sheet, RowFilter.of(where)).corpus(
        columns
    )
    estimator = method_named(saved.provenance.method).set_params(**saved.provenance.settings)
    return frame_like(texts, estimator.place(saved, corpus))


@recorded()
def load_scale(folder: str | Path) -> Scale:
    """Open a scale that was saved.

    Args:
        folder: The folder that the scale was saved in.

    Returns:
        The scale, as `fit_scale` gave it.

    Examples:
        >>> _ = hemicycle.fit_scale("wordscores", ["tax", "cut"], left=1, right=2, save="my-scale")
        >>> hemicycle.load_scale("my-scale").provenance.method
        'wordscores'
    """
    return Scale.load(folder)


def methods(*, copy_defaults: str | Path | None = None) -> pl.DataFrame:
    """List the scaling methods, what they need, and their settings.

    Args:
        copy_defaults: A new folder to copy the default prompts and targets to, for editing.

    Returns:
        A row for each `method`: the `level` that it places, what it `needs`, its `settings`, the
        `tables` of words or topics that it gives, and the name of its `estimator`.

    Examples:
        >>> hemicycle.methods().filter(method="wordshoal")["level"].item()
        'actor'
    """
    if copy_defaults:
        require_new_folder(Path(copy_defaults), "prompts and targets")
        shutil.copytree(DEFAULTS, copy_defaults, dirs_exist_ok=True, copy_function=shutil.copyfile)
        log.info(
            f"Wrote {', '.join(sorted(f.name for f in DEFAULTS.iterdir()))} to {copy_defaults}."
        )
    rows = [
        (name, m.level, m.summary, " ".join(m().get_params()), " ".join(m.gives), m.__name__)
        for name, m in METHODS.items()
    ]
    names = ["method", "level", "needs", "settings", "tables", "estimator"]
    return pl.DataFrame(rows, names, orient="row")


def _with_experts(fitted: Scale, experts: Experts, years: pl.Series | None) -> Scale:
    """A scale of one of our further dimensions is compared with the experts' on that one."""
    dimension, positions = fitted.provenance.settings.get("dimension", POSITION), fitted.positions
    keys = [name for name in fitted.provenance.design.by if name in positions.columns]
    if not (matches := matched(positions, experts, [dimension], keys, years)):
        return fitted
    named = matches.columns.rename({matches.columns.columns[0]: "expert"})
    positions = replace(matches, columns=named).beside(positions)
    tables = {"positions": positions, "validity": validity_table(positions, keys)}
    design = fitted.provenance.design.model_copy(
        update={"expert_sources": tuple(sorted(experts.sources))}
    )
    return fitted.with_tables(tables, matches.notes, design=design)
