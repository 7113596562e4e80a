"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Option

Output = Annotated[
    Path | None,
    Option("--output", "-o", help="Write a .csv, .tsv, .xlsx, .parquet or .jsonl file."),
]
ModelName = Annotated[str, Option("--model", help="'fast', or a folder from `hemicycle train`.")]
TextColumn = Annotated[str | None, Option(help="The column of texts, unless its name is obvious.")]
MinPolitical = Annotated[
    float, Option(help="Texts that are less likely political get no position.")
]
Seed = Annotated[int, Option(help="Decides the held-out texts and the filter's sample.")]
Parties = Annotated[Path | None, Option(help="A party system (.toml) in place of the German one.")]
Ratings = Annotated[
    Path | None, Option(help="A table of outlet and rating (-1 to 1). Default: Medienkompass.")
]

BUNDESTAG = Option(help="Plenary protocols: a file, folder or archive. Repeat for more.")
WAHLOMAT = Option(help="qual-o-mat-data: a folder or archive.")
MANIFESTOS = Option(help="A table of party, year (or date) and text.")
POLITICAL = Option(help="A table of text and political (true or false), for the filter.")
