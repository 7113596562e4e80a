"""From the German election programmes to figures, a validity table and a replication archive.

Usage: python examples/german_programmes.py MANIFESTOS NEW_FOLDER CHAPEL_HILL_FILE...
"""

import sys
from pathlib import Path

import hemicycle

programmes, folder, *surveys = map(Path, sys.argv[1:])
fitted = hemicycle.fit_scale(
    "wordscores",
    programmes,
    where=["election = Bundestag", "year >= 2017"],
    by=["party", "year"],
    left="Linke",
    right="AfD",
    stop_words=True,
    stem=True,
    experts=surveys,
    draws=20,
    save=folder / "scale",
)
hemicycle.write(fitted.positions, folder / "positions.dta")
hemicycle.write(fitted.tables["validity"], folder / "validity.csv")
hemicycle.make_report(fitted, folder / "report.html", charts=folder / "figures")
print(fitted.tables["validity"])
