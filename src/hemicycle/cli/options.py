"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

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
Seed = Annotated[int, Option(min=0, help="Decides the held-out texts and the filter's sample.")]
Parties = Annotated[Path | None, Option(help="A party system (.toml) in place of the German one.")]
Ratings = Annotated[
    Path | None, Option(help="A table of outlet and rating (-1 to 1). Default: Medienkompass.")
]

BUNDESTAG = Option(help="Plenary protocols: a file, folder or archive. Repeat for more.")
WAHLOMAT = Option(help="qual-o-mat-data: a folder or archive.")
MANIFESTOS = Option(help="A table of party, year (or date) and text.")
POLITICAL = Option(help="A table of text and political (true or false), for the filter.")
