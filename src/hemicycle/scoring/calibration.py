"""Move the inner angles so that outlets' mean positions match their ratings."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
from scipy.optimize import Bounds

from hemicycle.arrays import BoolArray, Float64Array
from hemicycle.display import Displayed
from hemicycle.errors import HemicycleError
from hemicycle.io.replication.recording import save_record
from hemicycle.models.linear.optimisation import minimise
from hemicycle.parties import Angles
from hemicycle.records import write_record
from hemicycle.scoring.geometry import angle_slopes, project
from hemicycle.scoring.model import AnglesFile, Model
from hemicycle.scoring.outlets import Outlets
from hemicycle.scoring.scorer import MIN_POLITICAL
from hemicycle.scoring.task import score_texts
from hemicycle.stats.intervals import t_quantile

MAX_SHIFT = 0.25
MIN_TEXTS = 10
MIN_OUTLETS = 3

_LEAST_ERROR = 0.08
_SMOOTHING = 1e-3  # Rounds the corner of the absolute error, so that it has a slope everywhere.


@dataclass(frozen=True, repr=False)
class Calibration(Displayed):
    angles: Angles
    outlets: pl.DataFrame
    """`outlet`, `n_scored`, `rating`, the mean `before`, `after` and `left_out`, and its `se`."""
    skipped: tuple[str, ...] = ()
    """Outlets without a rating or with too few texts."""
    model: Model | None = None

    def error(self, column: str) -> float:
        return float((self.outlets[column] - self.outlets["rating"]).abs().to_numpy().mean())

    def correlation(self, column: str) -> float:
        return float(self.outlets.select(pl.corr(column, "rating")).item())

    @property
    def model_margin(self) -> float:
        """The model's error on a new outlet, less what the sample of its texts explains."""
        errors = self.outlets["left_out"] - self.outlets["rating"]
        variance = float((errors**2 - self.outlets["se"] ** 2).to_numpy().mean())
        # A few outlets may all fit by chance, and their ratings are not exact either.
        return round(float(t_quantile(len(errors) - 1) * max(variance, _LEAST_ERROR**2) ** 0.5), 3)

    def save(self, path: str | Path) -> None:
        """Write the angles as JSON, for `score(angles=path)`."""
        saved = Path(path).expanduser()
        write_record(AnglesFile(angles=self.angles, model_margin=self.model_margin), saved)
        save_record(self, saved)

    def summary(self) -> list[str]:
        stages = {"before": "Before", "after": "Fitted", "left_out": "Leave-one-out"}
        skipped = f"Left out, for want of a rating or of texts: {', '.join(self.skipped)}."
        return [
            *[skipped] * bool(self.skipped),
            f"Angles: {', '.join(f'{key} {angle:.3f}' for key, angle in self.angles.items())}.",
            *(
                f"{name}: MAE {self.error(column):.3f}, r {self.correlation(column):.3f}."
                for column, name in stages.items()
            ),
            f"Group intervals will allow for a model error of ±{self.model_margin:.2f}.",
        ]

    def _overview(self) -> tuple[str, dict[str, pl.DataFrame]]:
        return " ".join(self.summary()), {"outlets": self.outlets}


def calibrate_model(
    model: Model,
    outlets: Outlets,
    *,
    start: Angles | None = None,
    max_shift: float = MAX_SHIFT,
    min_texts: int = MIN_TEXTS,
    min_political: float = MIN_POLITICAL,
) -> Calibration:
    """Start from the uncalibrated angles by default: calibrated ones have seen the ratings."""
    articles = outlets.full_texts
    scores = score_texts(articles["text"], model, min_political=min_political, quotes="ignore")
    scored = articles.select("outlet", "rating").hstack(scores).drop_nulls(["rating", "position"])
    scored = scored.filter(pl.len().over("outlet") >= min_texts)
    if (found := scored["outlet"].n_unique()) < MIN_OUTLETS:
        raise HemicycleError(
            f"Calibration needs {MIN_OUTLETS} rated outlets with {min_texts} political texts each, "
            f"and found {found}. Rate your outlets with `ratings=`, or lower `min_texts=`."
        )
    result = calibrate(scored, start or model.settings.uncalibrated_angles, max_shift)
    skipped = sorted(set(articles["outlet"]) - set(scored["outlet"]))
    return Calibration(result.angles, result.outlets, tuple(skipped), model)


def calibrate(scored: pl.DataFrame, start: Angles, max_shift: float = MAX_SHIFT) -> Calibration:
    """`scored` has each text's `outlet`, its `rating` and the parties' probabilities.

    `left_out` is an outlet's mean under angles that were fitted without it. Only that error says
    what to expect of a new outlet.
    """
    if not 0 <= max_shift <= 1:
        raise HemicycleError(f"`max_shift=` runs from 0 to 1, not {max_shift}.")
    probabilities = scored.select(list(start)).to_numpy()
    names, first, outlet_of, counts = np.unique(
        scored["outlet"].to_numpy(), return_index=True, return_inverse=True, return_counts=True
    )
    ratings = scored["rating"].to_numpy()[first]
    origin = np.array(list(start.values()))
    shift = np.where(np.abs(origin) < 1, max_shift, 0)  # The two ends define the scale.
    bounds = Bounds(np.maximum(origin - shift, -1), np.minimum(origin + shift, 1))

    def means(angles: Float64Array) -> Float64Array:
        return np.bincount(outlet_of, project(probabilities, angles)) / counts

    def error_and_gradient(used: BoolArray, angles: Float64Array) -> tuple[float, Float64Array]:
        gaps = means(angles) - ratings
        sizes = np.hypot(gaps, _SMOOTHING)
        by_text = (used * gaps / sizes / counts)[outlet_of]
        return float(sizes[used].sum()), by_text @ angle_slopes(probabilities, angles)

    def fit(used: BoolArray) -> Float64Array:
        return minimise(partial(error_and_gradient, used), origin, "the angles", bounds=bounds)

    fitted = fit(np.ones(len(names), dtype=bool))
    deviations = project(probabilities, fitted) - means(fitted)[outlet_of]
    table = {
        "outlet": names.tolist(),
        "n_scored": counts,
        "rating": ratings,
        "before": means(origin),
        "after": means(fitted),
        "left_out": [means(fit(names != name))[index] for index, name in enumerate(names)],
        "se": np.sqrt(np.bincount(outlet_of, deviations**2) / np.maximum(counts - 1, 1) / counts),
    }
    angles = dict(zip(start, fitted.tolist(), strict=True))
    return Calibration(angles, pl.DataFrame(table).sort("rating", "outlet"))
