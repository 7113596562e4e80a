"""LaMP: Wu, Nagler, Tucker and Messing (2023). A language model compares actors by their names."""

from dataclasses import dataclass
from typing import ClassVar, Literal

import numpy as np

from hemicycle.scaling.contract import Anchors, Estimate, Level, Positive, Reads
from hemicycle.scaling.data import Data
from hemicycle.scaling.judging.judge import Hearing, Judge
from hemicycle.scaling.judging.replies import VERDICT
from hemicycle.scaling.judging.tournament import Tournament, draw_pairs


@dataclass(kw_only=True)
class LanguageModelPairs(Judge):
    name: ClassVar[str] = "lamp"
    level: ClassVar[Level] = "actor"
    reads: ClassVar[Reads] = "names"
    summary: ClassVar[str] = "actors' names, a language model"
    midpoint: ClassVar[float] = 0.5

    comparisons: Positive = 10
    """For each actor."""
    question: Literal["left", "right", "either"] = "left"

    @property
    def facts(self) -> tuple[str, ...]:
        return ("actor",)

    def _estimate(self, data: Data, anchors: Anchors) -> Estimate:
        units, hearing = self.units(data), Hearing(self, data)
        names = units.ids
        rows = names.arg_sort(nulls_last=True).head(names.count()).to_numpy().astype(np.intp)
        pairs = draw_pairs(rows, self.comparisons, self.seed)
        self.check_cost(len(pairs))
        chance = {"left": 0, "either": 0.5, "right": 1}[self.question]
        asks_for_right = (
            np.random.default_rng([self.seed, 1]).random(len(pairs)) < chance
        ).tolist()
        tasks = hearing.prompts.lamp_left, hearing.prompts.lamp_right
        requests = [
            hearing.request(tasks[is_right], {"A": names[first], "B": names[second]}, VERDICT)
            for (first, second), is_right in zip(pairs.tolist(), asks_for_right, strict=True)
        ]
        tournament = Tournament(pairs, hearing.ask(requests, "Comparing"), asks_for_right)
        return tournament.estimate(hearing, names, units.status(rows))
