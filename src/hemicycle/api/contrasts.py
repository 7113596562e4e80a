"""The terms that mark a band of positions."""

from hemicycle.io.frames import Frame, as_table, frame_like
from hemicycle.io.replication.recording import recorded
from hemicycle.scoring.dimensions import Dimensions
from hemicycle.scoring.frames import ScoredTable
from hemicycle.scoring.grouping import Grouping
from hemicycle.scoring.summary import check_band


@recorded()
def contrast(
    scores: Frame,
    between: tuple[float, float],
    *,
    dimensions: Dimensions = None,
    text_column: str | None = None,
    language: str | None = None,
) -> Frame:
    """Find the terms that set one band of positions apart from all others.

    Args:
        scores: The result of `score`.
        between: The lower and the upper end of the band.
        dimensions: As in `summarise`. The band is taken on each of them in turn.
        text_column: The column of texts, unless its name is obvious.
        language: The language of the stop words, such as "de". The default is the texts' own.

    Returns:
        Up to 30 rows: the `term`, its `z` score, the shares of the texts inside and outside the
        band that have it, and a `passage`. Each `dimension` has its own rows if there are several,
        and texts are set against those in the same `language`.

    Examples:
        >>> scores = hemicycle.score(hemicycle.read("examples/commentaries.csv"))
        >>> hemicycle.contrast(scores, (0.5, 1)).columns
        ['term', 'z', 'share_inside', 'share_outside', 'passage']
    """
    from hemicycle.scoring.contrast import contrast_dimensions, sample_scored

    check_band(between)
    scored = ScoredTable(as_table(scores), dimensions=dimensions)
    sample = sample_scored([scored.rows(text_column)], Grouping(), False)
    return frame_like(scores, contrast_dimensions(sample, between, language, scored.dimensions))
