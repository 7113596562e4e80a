"""How often each of hemicycle's 95% intervals holds the truth, and how wide it is.

Usage: python benchmarks/interval_coverage.py [PART...] [--repeats N] [OPTIONS]

Without a part, all run that need no data or whose data are named. Half-widths of scales are in
standard deviations of the positions. To add a part, write a function under `@part` that yields
the interval's name, the setting, and a list of tables from `cases`.
"""

import argparse
import os
import sys
import tempfile
import warnings
from collections.abc import Callable, Iterator
from itertools import product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl

import hemicycle
from hemicycle.topics.dataset import read_coded
from hemicycle.topics.scheme import CODES, DOMAIN_OF, DOMAINS, SIDES

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
import group_coverage

import interval_cases as simulations
import simulated
from chat import chat_server
from corpora import long_table, simulate
from interval_cases import aligned_cases, cases

Options = argparse.Namespace
Rows = Iterator[tuple[str, str, list[pl.DataFrame]]]

PARTS: dict[str, Callable[[Options], Rows]] = {}
BY_COUNTS = ("wordscores", "lss", "wordfish", "ca", "poisson-rr")
BY_DOCUMENT = (*BY_COUNTS, "semscale", "semscore")
BY_ACTOR = ("wordshoal", "tbip", "tv-tbip", "cptm", "party-embeddings")


def part(function: Callable[[Options], Rows]) -> Callable[[Options], Rows]:
    PARTS[function.__name__] = function
    return function


def chosen(options: Options, *methods: str) -> list[str]:
    return [method for method in methods if method in (options.methods or methods)]


@part
def icc(options: Options) -> Rows:
    for n, true, is_balanced in product((4, 8), (0.01, 0.3), (True, False)):
        seeds = range(25 * options.repeats)
        setting = f"{n} profiles, ICC {true}, {'' if is_balanced else 'un'}balanced"
        yield "icc", setting, [simulations.profiles(seed, n, true, is_balanced) for seed in seeds]


@part
def documents(options: Options) -> Rows:
    seeds = range(options.repeats)
    for method in chosen(options, *BY_DOCUMENT):
        runs = {f"25 documents of {n} words": {"tokens": n} for n in (300, 5000)}
        if method in BY_COUNTS:
            runs |= {"400 documents": {"n": 400}, "25 placed documents": {"place": True}}
        if method == "poisson-rr":
            runs["over time"] = {"over_time": True}
        for setting, run in runs.items():
            yield method, setting, [simulations.documents(method, seed, **run) for seed in seeds]


@part
def actors(options: Options) -> Rows:
    for method, (n, texts) in product(chosen(options, *BY_ACTOR), ((8, 40), (30, 12))):
        found = [simulations.actors(method, s, n, texts) for s in range(options.repeats)]
        yield method, f"{n} actors with {texts} texts", found


@part
def wordfish(options: Options) -> Rows:
    """Against the true positions as they are, beside quanteda's kind of interval."""
    kinds = (None, "auto"), (1, "auto"), (1, "poisson")
    for n, tokens, (size, intervals) in product((25, 50, 200, 500), (300, 5000), kinds):
        found = []
        for seed in range(max(1, 60 * options.repeats // n)):
            counts, theta = simulate(seed, n, 500, tokens, size)
            own = hemicycle.scale("wordfish", long_table(counts), counts=True, intervals=intervals)
            truth = theta[:, 0] * np.sign(own["position"].to_numpy() @ theta[:, 0])
            found.append(cases(own["low"], truth, own["high"]))
        setting = f"{n} documents of {tokens} words, {'bursty' if size else 'Poisson'}"
        yield f"wordfish, {intervals}", setting, found


@part
def judges(options: Options) -> Rows:
    """A simulated judge stands in for the language model and for the NLI model."""
    methods = chosen(options, "lamp", "cgcot", "ask-and-average", "semantic-scaling")
    with (
        chat_server() as server,
        tempfile.TemporaryDirectory() as cache,
        patch.dict(os.environ, HEMICYCLE_LLM_URL=server.url),
        patch("hemicycle.models.llm.client.cache_folder", lambda *_: Path(cache)),
        patch("hemicycle.scaling.methods.semantic_scaling.Entailment", simulated.entailment),
    ):
        server.reply = simulated.fake_llm(noise=0.3)
        for method in methods:
            found = []
            for seed in range(options.repeats):
                os.environ["HEMICYCLE_LLM_MODEL"] = f"judge-{seed}"  # Each errs in its own way.
                positions = hemicycle.scale(method, drawn_programmes(seed, method), seed=seed)
                found.append(aligned_cases(positions, simulated.POSITIONS))
            yield method, "12 actors", found


def drawn_programmes(seed: int, method: str) -> pl.DataFrame:
    """Where a method counts claims, each is drawn by chance."""
    if method in ("lamp", "cgcot"):
        return simulated.programmes()
    rng, sides = np.random.default_rng(seed), (simulated.LEFT_CLAIMS, simulated.RIGHT_CLAIMS)
    texts = [
        " ".join(rng.choice(sides[side]) for side in rng.binomial(1, share, 40))
        for share in simulated.POSITIONS.values()
    ]
    return simulated.programmes().with_columns(text=pl.Series(texts))


@part
def halves(options: Options) -> Rows:
    """Each actor's texts are split at random, and each half is scaled with the defaults.

    A case is the difference of an actor's two positions, on scales of one mean, spread and sign.
    """
    for path in options.texts:
        table = hemicycle.read(path).with_columns(period=1)
        left, right = (table.filter(side=side)["actor"].unique() for side in ("left", "right"))
        for method in chosen(options, *BY_DOCUMENT, *BY_ACTOR):
            if method == "wordshoal" and "debate" not in table.columns:
                continue
            settings = {"left": left.to_list(), "right": right.to_list()}
            settings |= {"by": "actor"} if method in BY_DOCUMENT else {}
            given = [*left, *right] if method in ("wordscores", "lss", "semscore") else []
            found = []
            for seed in range(options.repeats):
                half = pl.int_range(pl.len()).shuffle(seed).over("actor") % 2
                fits = (
                    hemicycle.scale(method, table.filter(half == h), **settings) for h in (0, 1)
                )
                found.append(differences(*(f.filter(~pl.col("id").is_in(given)) for f in fits)))
            yield method, f"halves of {Path(path).stem}", found


def differences(first: pl.DataFrame, second: pl.DataFrame) -> pl.DataFrame:
    both = first.drop_nulls("position").join(second.drop_nulls("position"), on="id")
    positions = both.select("position", "position_right").to_numpy()
    widths = (both.select("high", "high_right").to_numpy() - positions) / positions.std(axis=0)
    z = (positions - positions.mean(axis=0)) / positions.std(axis=0)
    z[:, 1] *= np.sign(z[:, 0] @ z[:, 1])
    leverage = (1 + z.mean(axis=1) ** 2) / len(z)
    gaps, half = (z[:, 0] - z[:, 1]) / np.sqrt(1 - leverage.clip(max=0.9)), np.hypot(*widths.T)
    return cases(-half, gaps, half).with_columns(pl.col("half") / np.sqrt(2))


@part
def topics(options: Options) -> Rows:
    """Each third of the programmes is coded by a model that was trained on the other two."""
    if not options.coded:
        return
    table, found = read_coded(options.coded), []
    table = table.with_columns(fold=pl.col("document").rank("dense").over("language") % 3)
    number = pl.col("code").cast(pl.Enum(CODES)).to_physical()
    for language, fold in product(table["language"].unique().sort(), range(3)):
        own = table.filter(language=language)
        with tempfile.TemporaryDirectory() as folder:
            model = hemicycle.train(Path(folder, "model"), coded=own.filter(pl.col("fold") != fold))
        test = own.filter("whole", fold=fold).drop_nulls("code")
        truth = test.group_by("document").agg(
            *(
                (pl.lit(pl.Series(DOMAIN_OF)).gather(number) == at).mean().alias(f"true {name}")
                for at, name in enumerate(DOMAINS)
            ),
            pl.lit(pl.Series(SIDES)).gather(number).mean().alias("true rile"),
        )
        shares = hemicycle.code_topics(test.select("text", "document"), by="document", model=model)
        found.append(shares.join(truth, on="document"))
    for name in (*DOMAINS, "rile"):
        own = [cases(f[f"{name}_low"], f[f"true {name}"], f[f"{name}_high"]) for f in found]
        yield f"topics, {name}", "held-out programmes", own


@part
def groups(options: Options) -> Rows:
    yield from group_coverage.simulated(options.repeats)


@part
def ratings(options: Options) -> Rows:
    if options.outlets:
        yield from group_coverage.outlets(options.outlets)
    if options.parties:
        yield from group_coverage.parties(*options.parties)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--repeats", type=int, default=10)
    parser.add_argument("--methods", nargs="+", help="only these scaling methods")
    parser.add_argument(
        "--texts",
        nargs="+",
        default=[],
        help="tables of text, actor, side (left or right for the anchors) and perhaps debate",
    )
    parser.add_argument("--coded", help="coded programmes in German, English, French or Dutch")
    parser.add_argument("--outlets", help="articles of rated outlets, with outlet, kind and text")
    parser.add_argument("--parties", nargs=2, help="tweets by party, and each party's position")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"There is no part {min(unknown)!r}.")
    warnings.simplefilter("ignore", hemicycle.HemicycleWarning)
    print(f"{'interval':28} {'setting':42} coverage half-width cases")
    for name in options.parts or PARTS:
        for interval, setting, tables in PARTS[name](options):
            found = pl.concat(tables)
            numbers = (
                f"{found['covered'].mean():8.3f} {found['half'].median():10.3f} {len(found):5}"
            )
            print(f"{interval:28} {setting:42} {numbers}", flush=True)


if __name__ == "__main__":
    main()
