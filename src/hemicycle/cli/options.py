"""The groups that `--help` shows, and the options that several commands share."""

import io
import re
import shlex
import sys
from collections.abc import Callable
from functools import partial, reduce, wraps
from pathlib import Path
from typing import Any

import rich_click as click

from hemicycle.api.frontend import HemicycleError

Options = dict[str, Any]
"""As click parsed them. Each has the name of the workflow's parameter."""
Decorator = Callable[[Any], Any]

PATH = click.Path(path_type=Path)

_USER_AND_QUERY = re.compile(r"(?<=://)\S*@|\?\S*")
_option = partial(click.option, show_default=True)
for_input = partial(_option, panel="Input")
for_output = partial(_option, panel="Output")
for_model = partial(_option, panel="Model")
for_groups = partial(_option, panel="Groups and periods")
for_method = partial(_option, panel="Method")
for_checks = partial(_option, panel="Validity and uncertainty")
for_data = partial(_option, panel="Data")
for_topics = partial(_option, panel="Topics")
for_tuning = partial(_option, panel="Fine-tuning")
for_running = partial(_option, panel="Running")


def together(*options: Decorator) -> Decorator:
    return lambda command: reduce(lambda own, option: option(own), reversed(options), command)


def comma_separated(_context: object, _option: object, names: str | None) -> tuple[str, ...]:
    return tuple(name.strip() for name in (names or "").split(",") if name.strip())


def column(name: str, content: str) -> Decorator:
    text = f"The column of {content}, unless its name is obvious."
    return for_input(f"--{name}-column", metavar="COLUMN", help=text)


def source_of(inputs: tuple[Path, ...], texts: tuple[str, ...] = ()) -> Any:
    """The files, the texts of -t as a frame, or standard input."""
    asks_for_stream = Path("-") in inputs
    if (texts and inputs) or (asks_for_stream and len(inputs) > 1):
        raise HemicycleError("Give files, -t or standard input, but only one of the three.")
    if texts:
        from hemicycle.api.files import as_table

        return as_table(texts)
    if inputs and not asks_for_stream:
        return list(inputs)
    return sys.stdin.buffer if asks_for_stream or not sys.stdin.isatty() else io.BytesIO()


MODELS = "'fast', 'accurate', a folder from `hemicycle train`, or a transformer's folder or hub id."

inputs = partial(
    click.argument,
    "inputs",
    nargs=-1,
    type=PATH,
    help="Tables, documents, feeds, folders or archives. '-' is standard input.",
)
text = for_input("--text", "-t", multiple=True, help="A text, in place of files. Repeat for more.")
text_column = column("text", "texts")
sheet = for_input("--sheet", metavar="NAME", help="The sheet of a workbook, if several have texts.")
where = for_input(
    "--where",
    multiple=True,
    metavar="CONDITION",
    help='Keep the rows with "year >= 2013" or "party in SPD,AfD". Repeat for more.',
)
encoding = for_input(
    "--encoding", metavar="NAME", help="Such as cp1251, for files that are not Unicode."
)
output = for_output(
    "--output", "-o", type=PATH, help="Write a .csv, .tsv, .xlsx, .parquet, .jsonl or .dta file."
)


def _with_command(function: Callable[..., None]) -> Callable[..., None]:
    """Adds the `command` for a report to show. A server's address may hold a secret."""

    @wraps(function)
    def given_command(**options: Any) -> None:
        words = [_USER_AND_QUERY.sub("", word) if "://" in word else word for word in sys.argv[1:]]
        function(**options, command=shlex.join(["hemicycle", *words]))

    return given_command


def pop_report(options: Options) -> Options:
    """The arguments of `make_report`."""
    names = ("charts", "locale", "credit", "command")
    return {"path": options.pop("report")} | {name: options.pop(name) for name in names}


report = together(
    for_output("--report", metavar="FILE.html", help="Also write a page with charts and methods."),
    for_output(
        "--charts", metavar="FOLDER", help="Also write the charts, as SVG, PNG, PDF and CSV."
    ),
    for_output(
        "--locale", type=click.Choice(["en", "de"]), default="en", help="The readers' language."
    ),
    for_output("--credit", metavar="TEXT", help="The texts' source, to print under each chart."),
    _with_command,
)
model = for_model("--model", default="fast", metavar="MODEL", help=MODELS)
chosen_model = for_model(
    "--model",
    metavar="MODEL",
    help=f"'multilingual', {MODELS} Default: 'fast' for German, and else 'multilingual'.",
)
dimensions = for_model(
    "--dimensions",
    metavar="all|NAME,...",
    help="Also economic, cultural, immigration, environment or eu, by the multilingual model.",
)
angles = for_model(
    "--angles", help="calibrated, wahlomat, paper, or a file from `hemicycle calibrate`."
)
remote_code = for_model(
    "--trust-remote-code", is_flag=True, help="Run the Python files that come with a checkpoint."
)
checkpoint = together(
    for_model("--filter", metavar="MODEL", help="Use this political filter, or this model's."),
    for_model("--truncate", is_flag=True, help="Let a transformer read only each text's start."),
    remote_code,
)
min_political = for_model(
    "--min-political", default=0.8, help="A text less likely to be political gets no position."
)
quotes = for_model(
    "--quotes",
    type=click.Choice(["include", "exclude", "ignore"]),
    default="include",
    help="Whether quotations count in the position. 'ignore' does not look for them.",
)
date_order = for_input(
    "--date-order", type=click.Choice(["dmy", "mdy"]), help="How to read 01/02/2024."
)
background = together(
    for_groups(
        "--unit", metavar="COLUMN", help="The authors or speakers, unless obvious; or 'none'."
    ),
    column("topic", "topics"),
    column("date", "dates"),
    date_order,
)
every = partial(for_groups, "--every", type=click.Choice(["day", "week", "month", "year"]))
experts = together(
    for_checks(
        "--experts",
        type=PATH,
        multiple=True,
        help="Compare with a Chapel Hill or Voteview file, or a table of party and position.",
    ),
    for_checks("--expert-column", metavar="COLUMN", help="Their column to take, such as galtan."),
    for_checks("--validity", type=PATH, help="Write the correlations with them to this table."),
)
draws = for_checks(
    "--draws", default=0, metavar="N", help="Add so many plausible values of each position."
)
labels = for_model(
    "--labels",
    metavar="A,B",
    callback=comma_separated,
    help="What a topic checkpoint's labels stand for, in their order.",
)
cluster = for_running("--cluster", metavar="ADDRESS", help="Run on this Dask scheduler.")
cache = for_running(
    "--cache", metavar="FOLDER", help="Default: HEMICYCLE_CACHE, or the user's cache."
)
parties = for_data(
    "--parties", type=PATH, help="A party system (.toml) in place of the German one."
)
