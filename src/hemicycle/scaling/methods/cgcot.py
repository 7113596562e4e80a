"""Concept-guided chain of thought: Wu and others (2024). Texts are analysed, then compared."""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.scaling.contract import Anchors, Estimate, Positive
from hemicycle.scaling.data import Data
from hemicycle.scaling.judging.judge import Hearing, Judge
from hemicycle.scaling.judging.replies import VERDICT
from hemicycle.scaling.judging.tournament import Tournament, draw_pairs

_ANSWER_TOKENS = 300


@dataclass(kw_only=True)
class GuidedComparisons(Judge):
    name: ClassVar[str] = "cgcot"
    summary: ClassVar[str] = "short texts, a language model"
    midpoint: ClassVar[float] = 0.5

    comparisons: Positive = 20
    """For each text."""
    max_characters: Positive = 10_000

    def _estimate(self, data: Data, anchors: Anchors) -> Estimate:
        hearing, ids, status = Hearing(self, data), data.documents["id"], data.status
        texts = data.whole_texts()
        for row, text in texts.items():
            if len(text) > self.max_characters:
                raise HemicycleError(
                    f"cgcot is for short texts. {ids[row]!r} has {len(text):,} characters, and "
                    f"max_characters is {self.max_characters:,}."
                )
        n_pairs = len(draw_pairs(np.array(list(texts)), self.comparisons, self.seed))
        self.check_cost(n_pairs + len(texts) * len(hearing.prompts.cgcot_questions))

        profiles = _profiles(hearing, texts)
        hearing.tally.require(len(profiles) > 1)
        status.scatter(sorted(set(texts) - set(profiles)), "no_answer")
        pairs = draw_pairs(np.array(list(profiles)), self.comparisons, self.seed)
        task = hearing.prompts.cgcot_compare
        requests = [
            hearing.request(task, {"A": profiles[first], "B": profiles[second]}, VERDICT)
            for first, second in pairs.tolist()
        ]
        tournament = Tournament(pairs, hearing.ask(requests, "Comparing"), [True] * len(pairs))
        estimate = tournament.estimate(hearing, ids, status)
        notes = [profile["notes"] for profile in profiles.values()]
        estimate.tables["profiles"] = pl.DataFrame(
            {"id": ids.gather(list(profiles)), "notes": notes}
        )
        return estimate


def _profiles(hearing: Hearing, texts: dict[int, str]) -> dict[int, dict[str, Any]]:
    """Each text with the answers to the guiding questions, if it got them all."""
    profiles: dict[int, dict[str, Any]] = {r: {"text": t, "notes": []} for r, t in texts.items()}
    for number, question in enumerate(hearing.prompts.cgcot_questions, 1):
        task = hearing.prompts.cgcot_answer.replace("{question}", question)
        requests = [hearing.prose_request(task, own, _ANSWER_TOKENS) for own in profiles.values()]
        answers = zip(profiles.items(), hearing.ask(requests, f"Question {number}"), strict=True)
        profiles = {
            row: own | {"notes": [*own["notes"], answer]}
            for (row, own), answer in answers
            if isinstance(answer, str)
        }
    return profiles
