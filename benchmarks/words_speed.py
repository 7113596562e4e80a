"""Each of the `words` commands beside quanteda: how long it takes, and whether the two agree.

Usage: python benchmarks/words_speed.py TEXTS.parquet [ROWS]

The table needs the columns `party` and `text`, and `Rscript` the packages quanteda and
quanteda.textstats. Both sides go from texts in memory to a result in memory, so quanteda's time
for each task includes `tokens()`. Our whole command, which also starts Python, reads Parquet and
writes the result, is compared with that time plus R's start and its reading of a CSV file. The
dictionary and the patterns are drawn from the texts. Collocations are taken from the first 300
texts only, as quanteda's time grows much faster than their number.
"""

import resource
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

import polars as pl
import yaml

import hemicycle

N_KEYS, N_WORDS, N_PHRASES, N_COMPOUNDS = 50, 4000, 500, 200
QUANTEDA = r"""
suppressMessages({library(quanteda); library(quanteda.textstats)})
texts <- corpus(read.csv("texts.csv", encoding = "UTF-8", na.strings = NULL), docid_field = "id")
cat("start", proc.time()[["elapsed"]], sum(proc.time()[1:2]), "\n")
timed <- function(name, work, table = NULL) {
  used <- system.time(result <- work)
  cat(name, used[["elapsed"]], used[["user.self"]] + used[["sys.self"]], "\n")
  if (!is.null(table)) write.csv(table(result), paste0(name, ".csv"), row.names = FALSE)
  invisible(result)
}
cells <- function(m) with(Matrix::mat2triplet(m), data.frame(
  doc = docnames(m)[i], term = featnames(m)[j], count = x
))
words <- timed("tokens", tokens(texts, remove_punct = TRUE))
timed("count", dfm(words), cells)
timed("compounds", dfm(tokens_compound(words, phrase(readLines("compounds.txt")))), cells)
timed("top", textstat_frequency(dfm(words), n = 20, groups = party), identity)
timed("dictionary", dfm(tokens_lookup(words, dictionary(file = "keys.yml"))), cells)
timed("keyness", textstat_keyness(dfm_group(dfm(words), party), commandArgs(TRUE)[1]), identity)
timed("kwic", as.data.frame(kwic(words, phrase(readLines("patterns.txt")))), identity)
timed("collocations", table = identity, textstat_collocations(
  tokens_tolower(tokens(texts[1:300], remove_punct = TRUE)), size = 2:3
))
"""
# quanteda's names for our columns.
THEIR_NAMES = {"feature": "term", "frequency": "count", "docfreq": "texts", "group": "party"}
THEIR_NAMES |= {"chi2": "keyness", "docname": "id"}


def write_inputs(texts: pl.DataFrame, folder: Path) -> None:
    sample = texts.head(2000)
    words = hemicycle.top_words(sample, n=2 * N_WORDS, numbers=False)["term"].shuffle(seed=1)
    pairs = hemicycle.collocations(sample, size=[2, 3], stop_words=True)["collocation"]
    entries = [f"{w[:6]}*" if at % 2 else w for at, w in enumerate(words[:N_WORDS])]
    entries += pairs[:N_PHRASES].to_list()
    keys = {f"key{at}": entries[at::N_KEYS] for at in range(N_KEYS)}
    (folder / "keys.yml").write_text(yaml.dump(keys, default_style='"'), "utf-8")
    for name, lines in (("compounds", pairs[:N_COMPOUNDS]), ("patterns", [*entries[:8], pairs[9]])):
        (folder / f"{name}.txt").write_text("\n".join([*lines, ""]), "utf-8")
    texts.write_csv(folder / "texts.csv")


def timed(work: partial) -> tuple[object, float, float]:
    """With the seconds on the clock, and those of the CPU."""

    def clocks() -> tuple[float, float]:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.perf_counter(), time.process_time() + children.ru_utime + children.ru_stime

    before, result, after = clocks(), work(), clocks()
    return result, after[0] - before[0], after[1] - before[1]


def agreement(name: str, ours: pl.DataFrame, path: Path) -> str:
    theirs = pl.read_csv(path, infer_schema=False).rename(THEIR_NAMES, strict=False)
    if name == "dictionary":
        ours = ours.rename({"id": "doc"}).unpivot(
            pl.selectors.starts_with("key"), index="doc", variable_name="term", value_name="count"
        )
    ours = ours.filter(pl.col("count") > 0) if "count" in ours.columns else ours
    # Our contexts have their punctuation.
    names = [n for n in ours.columns if n in theirs.columns and n not in ("pre", "keyword", "post")]
    scores = [n for n in names if ours[n].dtype.is_float()]
    keys = [n for n in names if n not in scores]
    theirs = theirs.select(
        pl.col(n).cast(pl.Float64) if ours[n].dtype.is_numeric() else n for n in names
    )
    both = ours.select(names).join(theirs.cast(ours.select(names).schema), keys)
    gaps = [f"{n} within {(both[n] - both[f'{n}_right']).abs().max():.0e}" for n in scores]
    return ", ".join([f"{len(both):,} of their {len(theirs):,} and our {len(ours):,} rows", *gaps])


def main(folder: Path, path: str, n_rows: str | None = None) -> None:
    texts = pl.read_parquet(path, columns=["party", "text"]).drop_nulls()
    texts = texts.sample(int(n_rows or len(texts)), seed=0).with_row_index("id", 1)
    texts, target = texts.cast({"id": pl.String}), texts["party"].mode().min()
    write_inputs(texts, folder)
    peer = ["Rscript", "-e", "source('peer.R')", target]
    (folder / "peer.R").write_text(QUANTEDA)
    printed = subprocess.run(peer, cwd=folder, stdout=subprocess.PIPE, text=True, check=True).stdout
    theirs = {name: list(map(float, own)) for name, *own in map(str.split, printed.splitlines())}
    print(f"quanteda's tokens() takes {theirs['tokens'][0]:.1f} s for all texts.")

    compounds, keys, patterns = (folder / n for n in ("compounds.txt", "keys.yml", "patterns.txt"))
    tasks = {
        "count": (hemicycle.count_words, {}, ["count"]),
        "compounds": (
            hemicycle.count_words,
            {"compounds": compounds},
            ["count", f"--set=compounds={compounds}"],
        ),
        "top": (hemicycle.top_words, {"by": "party"}, ["top", "--by=party"]),
        "dictionary": (hemicycle.apply_dictionary, {"dictionary": keys}, ["dictionary", keys]),
        "collocations": (
            hemicycle.collocations,
            {"size": [2, 3]},
            ["collocations", "--size=2", "--size=3"],
        ),
        "keyness": (
            hemicycle.keyness,
            {"by": "party", "target": target},
            ["keyness", "--by=party", f"--target={target}"],
        ),
        "kwic": (hemicycle.kwic, {"pattern": patterns}, ["kwic", patterns]),
    }
    for name, (function, options, words) in tasks.items():
        is_whole = name != "collocations"
        own = texts if is_whole else texts.head(300)
        own.write_parquet(folder / "texts.parquet")
        found, *ours = timed(partial(function, own, preset="quanteda", **options))
        command = [sys.executable, "-m", "hemicycle", "words", *words, folder / "texts.parquet"]
        command += ["--set=preset=quanteda", "-o", folder / "out.parquet"]
        _, *whole = timed(partial(subprocess.run, command, check=True, capture_output=True))
        print(f"{name}, {len(own):,} texts:")
        for at, clock in enumerate(("clock", "CPU")):
            peer_time = is_whole * theirs["tokens"][at] + theirs[name][at]
            script = peer_time + is_whole * theirs["start"][at]
            print(
                f"  {clock}: quanteda {peer_time:.1f} s, ours {ours[at]:.2f} s "
                f"({peer_time / ours[at]:.1f} times as fast); whole commands {script:.1f} s and "
                f"{whole[at]:.2f} s ({script / whole[at]:.1f})"
            )
        table = found.long() if function is hemicycle.count_words else found
        print(f"  agree: {agreement(name, table, folder / f'{name}.csv')}", flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore", hemicycle.HemicycleWarning)
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary), *sys.argv[1:])
