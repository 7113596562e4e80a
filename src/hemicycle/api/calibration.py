"""Calibrate a model's angles."""

from pathlib import Path

from hemicycle.io.columns import TEXT
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.filtering import Where
from hemicycle.io.frames import Table
from hemicycle.io.reading import read_table
from hemicycle.io.replication.recording import note_model, recorded
from hemicycle.models.transformer.classifier import Runtime
from hemicycle.parties import Angles
from hemicycle.progress import Progress, log, shows_progress
from hemicycle.scoring.calibration import MAX_SHIFT, MIN_TEXTS, Calibration, calibrate_model
from hemicycle.scoring.loading import DEFAULT_MODEL, open_model
from hemicycle.scoring.model import Model
from hemicycle.scoring.outlets import read_outlets
from hemicycle.scoring.scorer import MIN_POLITICAL


@shows_progress
@takes_encoding
@recorded(always=True)
def calibrate(
    articles: Table,
    ratings: Table | None = None,
    *,
    by: str | None = None,
    model: str | Path | Model = DEFAULT_MODEL,
    angles: str | Path | Angles | None = None,
    filter: str | Path | None = None,
    truncate: bool = False,
    trust_remote_code: bool = False,
    max_shift: float = MAX_SHIFT,
    min_texts: int = MIN_TEXTS,
    min_political: float = MIN_POLITICAL,
    text_column: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
) -> Calibration:
    """Fit the inner parties' angles to outlets' ratings, and measure the error on unseen outlets.

    Args:
        articles: A frame or file with each article's outlet and text.
        ratings: A table of `outlet` and `rating`, from -1 to 1. The default is Medienkompass.
        by: The column of outlets, unless its name is obvious.
        model, filter, truncate, trust_remote_code: As in `load_model`.
        angles: The angles to start from. The default is the model's uncalibrated ones.
        max_shift: How far an angle may move.
        min_texts: Leave out the outlets that have fewer political texts.
        min_political, text_column, progress: As in `score`.
        where, encoding: As in `read`.

    Returns:
        The fitted `angles`, which `score` takes, and `save(path)` to keep them. Its table
        `outlets` has each outlet's mean `before` and `after`, and with itself `left_out`.

    Examples:
        >>> names = ["Die Solidarische", "Der Stadtbote", "Der Bewahrer"]
        >>> ratings = pl.DataFrame({"outlet": names, "rating": [-0.8, 0, 0.8]})
        >>> found = hemicycle.calibrate("examples/commentaries.csv", ratings, min_texts=5)
        >>> found.error("after") < found.error("before")
        True
    """
    loaded = open_model(model, angles, filter, Runtime(truncate, trust_remote_code))
    note_model(loaded.source, loaded.fingerprint)
    if where:
        articles = read_table(articles, TEXT, text_column, where)
    outlets = read_outlets(articles, ratings, text_column=text_column, outlet_column=by)
    if teasers := outlets.articles["is_teaser"].sum():
        log.info(f"Left out {teasers:,} teasers.")
    return calibrate_model(
        loaded,
        outlets,
        start=loaded.angles if angles else None,
        max_shift=max_shift,
        min_texts=min_texts,
        min_political=min_political,
    )
