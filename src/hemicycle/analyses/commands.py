"""The command that repeats a view, in the folder that has the user's files."""

import shlex

from hemicycle.analyses.records import Analysis, ViewSettings
from hemicycle.analyses.scores import StoredScores
from hemicycle.analyses.store import AnalysisFolder
from hemicycle.scoring.dimensions import POSITION
from hemicycle.scoring.grouping import Grouping
from hemicycle.scoring.scorer import MIN_POLITICAL
from hemicycle.text.translator import Locale

Options = dict[str, object]

_FILES_NAMED = 20


def command_for(
    analysis: Analysis,
    view: ViewSettings,
    grouping: Grouping,
    folder: AnalysisFolder,
    locale: Locale,
) -> str:
    options: Options = analysis.reading.model_dump()
    if view.kind == "topics":
        words = ["topics"]
        options |= {"by": view.topics_by, "split": True}
    elif view.kind == "scale":
        words = ["scale", view.method]
        options |= {"by": view.by, "left": view.left, "right": view.right}
    else:
        words = ["compare" if view.kind == "compare" else "score"]
        options |= _scoring(analysis, StoredScores.of(folder, analysis), view, grouping)
    names = folder.inputs()
    # Beside the files, the report would be taken for one of them in the next run.
    report = "report.html" if len(names) <= _FILES_NAMED else "../report.html"
    words += (
        [f"./{n}" if n[0] == "-" else n for n in names] if len(names) <= _FILES_NAMED else ["."]
    )
    options |= {"report": report, "locale": None if locale == "en" else locale}
    for name, value in (options | {"credit": analysis.credit}).items():
        if value is not None:
            flag = f"--{name.replace('_', '-')}"
            words += [flag] if value is True else [flag, str(value)]
    return shlex.join(["hemicycle", *words])


def _scoring(
    analysis: Analysis, stored: StoredScores, view: ViewSettings, grouping: Grouping
) -> Options:
    scoring = analysis.scoring
    return {
        "by": view.by,
        "every": grouping.every,
        "reference": view.reference if view.kind == "compare" else None,
        "date_column": grouping.date_column,
        "date_order": grouping.date_order,
        "unit": grouping.unit,
        "model": stored.outcome.model or None,
        "dimensions": ",".join(name for name in view.dimensions if name != POSITION) or None,
        "quotes": None if scoring.quotes == "include" else scoring.quotes,
        "min_political": None if scoring.min_political == MIN_POLITICAL else scoring.min_political,
    }
