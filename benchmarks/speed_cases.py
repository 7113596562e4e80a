"""The inputs and the features that `speed.py` times."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import polars as pl
import pyarrow.parquet as pq

import hemicycle

SEEDS = {"solidarität": -1, "gerechtigkeit": -1, "armut": -1, "wettbewerb": 1, "bürokratie": 1}
SMALL, LARGE = ("sentence", "tweets", "articles", "speeches"), ("all-speeches",)
UNUSUAL = ("english", "pdfs", "huge-text", "protocols")
MILLION = 1_000_000


@dataclass(frozen=True)
class Feature:
    command: tuple[str, ...]
    """With the method, if it is `scale`."""
    inputs: tuple[str, ...]
    options: dict[str, object] = field(default_factory=dict)
    """As Python spells them."""

    @property
    def name(self) -> str:
        return " ".join([*self.command, *self.flags()]).replace("--seeds seeds.csv", "").strip()

    @property
    def request(self) -> tuple[dict[str, object], dict[str, object] | None] | None:
        """The web app's settings for scoring and for its view, if it has the feature."""
        (name, *method), options = self.command, dict(self.options)
        if options.keys() & {"explain", "report", "seeds"}:
            return None
        scoring = {key: options.pop(key) for key in ("model", "dimensions") if key in options}
        if "dimensions" in scoring:
            scoring["model"] = "multilingual"
        if name == "score" and not options:
            return scoring, None
        kind = {"kind": "groups" if name == "score" else name}
        return scoring, kind | options | ({"method": method[0]} if method else {})

    def flags(self) -> list[str]:
        pairs = ((f"--{name.replace('_', '-')}", value) for name, value in self.options.items())
        return [str(part) for pair in pairs for part in pair if part is not True]


GROUPED = ("tweets", "english", "speeches", *LARGE)
FEATURES = [
    Feature(("score",), (*SMALL, *UNUSUAL, *LARGE, "million")),
    Feature(("score",), (*SMALL, *UNUSUAL[:3], *LARGE), {"explain": True}),
    Feature(("score",), ("tweets", "english", "huge-text", *LARGE), {"report": "report.html"}),
    Feature(("score",), GROUPED, {"by": "party"}),
    Feature(("score",), ("sentence", "articles", "english", "huge-text"), {"dimensions": "all"}),
    Feature(("score",), ("sentence", "statements", "articles"), {"model": "accurate"}),
    Feature(("compare",), (*GROUPED, "million"), {"by": "party"}),
    Feature(("topics",), (*SMALL, *UNUSUAL[:3], *LARGE, "million")),
    Feature(("scale", "wordfish"), ("programmes", *GROUPED, "all-protocols", "million-short")),
    Feature(("scale", "ca"), ("programmes", *GROUPED)),
    Feature(("scale", "lss"), ("tweets", "speeches", *LARGE), {"seeds": "seeds.csv"}),
    Feature(
        ("scale", "wordscores"),
        ("tweets", "speeches", *LARGE),
        {"by": "party", "left": "SPD", "right": "AfD"},
    ),
]


class Inputs:
    """Each is made once in `folder`, from the corpora in `data`."""

    def __init__(self, data: Path, folder: Path) -> None:
        self._data, self._folder = data.absolute(), folder
        pl.DataFrame({"term": list(SEEDS), "weight": SEEDS.values()}).write_csv(
            folder / "seeds.csv"
        )

    def path(self, name: str) -> Path:
        given = {"pdfs": "german/pdf", "protocols": "bundestag/wp21.tar.xz"}
        given["all-protocols"] = "bundestag"
        if name in given:
            return self._data / given[name]
        if not (path := self._folder / f"{name}.parquet").exists():
            if name == "million":
                self._write_million(path)
            else:
                self._tables()[name]().select(pl.col("^(party|text)$")).write_parquet(path)
        return path

    def _tables(self) -> dict[str, Callable[[], pl.DataFrame]]:
        def read(name: str) -> Callable[[], pl.DataFrame]:
            return lambda: pl.read_parquet(self._data / f"{name}.parquet")

        def sentences(table: pl.DataFrame) -> pl.DataFrame:
            found = pl.col("text").str.extract_all(r"\p{Lu}[^.!?]{40,200}[.!?]")
            return table.select("party", found).explode("text").drop_nulls("text")

        programmes, protocols = read("german/manifestos"), (self._data / "bundestag").glob("*.xz")
        return {
            "sentence": lambda: pl.DataFrame({"text": ["Reiche sollen mehr Steuern zahlen."]}),
            "warm-up": lambda: self._speeches().sample(500, seed=1),
            "statements": lambda: sentences(programmes()).sample(3000, seed=0),
            "tweets": read("german/posts"),
            "articles": read("german/news"),
            "programmes": programmes,
            "english": read("us/senate_106_speeches"),
            "huge-text": lambda: programmes().select(pl.col("text").str.join().str.head(9_000_000)),
            "all-speeches": lambda: hemicycle.datasets.bundestag(sorted(protocols)).rename(
                {"group": "party"}
            ),
            "speeches": lambda: self._speeches().sample(3364, seed=0),
            "million-short": lambda: sentences(self._speeches()).head(MILLION),
        }

    def _speeches(self) -> pl.DataFrame:
        return pl.read_parquet(self.path("all-speeches"))

    def _write_million(self, path: Path) -> None:
        """The speeches again and again. Each copy has a word of its own, as real texts would."""
        speeches = self._speeches()
        with pq.ParquetWriter(path, speeches.to_arrow().schema) as writer:
            for start in range(0, MILLION, 10_000):
                ids = pl.int_range(start, start + 10_000, eager=True)
                text = pl.format("{} Vorlage{}", "text", ids)
                writer.write_table(speeches[ids % len(speeches)].with_columns(text=text).to_arrow())
