"""Invented coded programmes, in runs of one topic."""

import numpy as np
import polars as pl

SUBJECTS = {
    "104": "army defence soldiers tanks",
    "401": "markets competition enterprise privatise",
    "501": "forests climate rivers pollution",
    "504": "pensions hospitals benefits care",
    "605": "police courts prisons crime",
}
VAGUE = "we will see to this matter as the people want"


def coded(documents=8, runs=30):
    """Later documents lean right. The third sentence of each run has no telling word."""
    rng, rows = np.random.default_rng(0), []
    for number in range(documents):
        right = (number + 1) / (documents + 1)
        about = {"document": f"d{number}", "year": 2012 + number, "country": "AB"[number % 2]}
        for code in rng.choice(
            list(SUBJECTS), runs, p=np.array([right, right, 1, 3 - 3 * right, right]) / 4
        ):
            for at in range(5):
                words = [
                    *rng.choice(VAGUE.split(), 6),
                    *rng.choice(SUBJECTS[code].split(), 2 * (at != 2)),
                ]
                rows.append({"text": " ".join(words), "cmp_code": code, **about})
    return pl.DataFrame(rows).with_columns(language=pl.lit("en"))
