"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

Output = Annotated[
    Path | None,
    Option("--output", "-o", help="Write a .csv, .tsv, .xlsx, .parquet or .jsonl file."),
]
MODELS = "'fast', 'accurate', a folder from `hemicycle train`, or a transformer's folder or hub id."
ModelName = Annotated[str, Option("--model", help=MODELS)]
Filter = Annotated[str | None, Option(help="Use this political filter, or that of this model.")]
Truncate = Annotated[
    bool, Option("--truncate", help="A transformer reads only each text's start, as published.")
]
RemoteCode = Annotated[
    bool, Option("--trust-remote-code", help="Run the Python files that come with a checkpoint.")
]
Float32 = Annotated[bool, Option("--float32", help="Never run a transformer in bfloat16.")]
TextColumn = Annotated[str | None, Option(help="The column of texts, unless its name is obvious.")]
MinPolitical = Annotated[
    float, Option(help="Texts that are less likely political get no position.")
]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Run on the Dask scheduler at this address.")
]
Seed = Annotated[int, Option(min=0, help="Decides the held-out texts and the filter's sample.")]
Parties = Annotated[Path | None, Option(help="A party system (.toml) in place of the German one.")]
Ratings = Annotated[
    Path | None, Option(help="A table of outlet and rating (-1 to 1). Default: Medienkompass.")
]
Labels = Annotated[
    str, Option(metavar="A,B", help="What a checkpoint's labels stand for, in their order.")
]
Coded = Annotated[
    list[Path] | None,
    Option(help="A table of text and cmp_code, for a topic model.", rich_help_panel="Topics"),
]
CodedLanguage = Annotated[
    str | None, Option(help="Take only the rows in this language.", rich_help_panel="Topics")
]


def _tuning(help: str, least: float | None = None) -> Any:  # noqa: ANN401
    return Option(help=help, min=least, rich_help_panel="Fine-tuning")


Base = Annotated[str | None, _tuning("A transformer: a preset, hub id or folder.")]
Recipe = Annotated[str | None, _tuning("lora (the default), full, paper, topics or accurate.")]
Epochs = Annotated[int | None, _tuning("Passes over the texts.", 1)]
LearningRate = Annotated[float | None, _tuning("At its peak.", 1e-9)]
BatchSize = Annotated[int | None, _tuning("Texts a step, over all GPUs.", 1)]
LoraRank = Annotated[int | None, _tuning("0 trains all weights.", 0)]
MaxTokens = Annotated[int | None, _tuning("Learn from only so much of a text.", 8)]
MaxTexts = Annotated[int | None, _tuning("Learn from a sample of so many texts.", 10)]


def listed(names: str) -> tuple[str, ...]:
    return tuple(name.strip() for name in names.split(",") if name.strip())


BUNDESTAG = Option(help="Plenary protocols: a file, folder or archive. Repeat for more.")
WAHLOMAT = Option(help="qual-o-mat-data: a folder or archive.")
MANIFESTOS = Option(help="A table of party, year (or date) and text.")
POLITICAL = Option(help="A table of text and political (true or false), for the filter.")
