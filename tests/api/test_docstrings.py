"""Every public function says what it takes and gives, and its example is run."""

import doctest
import inspect
import shutil

import polars as pl
import pytest

import hemicycle
from hemicycle.report import charts
from multilingual import write_sources
from pages import ROOT, reference
from parlamint import write_tei

FUNCTIONS = reference().functions()

pytestmark = pytest.mark.parametrize("name", FUNCTIONS)


def test_the_docstring_describes_exactly_the_parameters(name):
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    described = [own for names in reference().arguments(FUNCTIONS[name]) for own in names]
    assert sorted(described) == sorted(parameters)
    assert reference().sections(FUNCTIONS[name])["Returns"]
    # A scaling method's own settings differ too much to be listed, and `fit_scale` lists the rest.
    has_settings = FUNCTIONS[name].__module__.endswith("words") or name.endswith(
        (".scale", ".fit_scale")
    )
    hidden = [own.name for own in parameters.values() if own.kind is own.VAR_KEYWORD]
    assert hidden == ["settings"] * has_settings


@pytest.mark.filterwarnings("ignore::hemicycle.HemicycleWarning")
def test_the_example_gives_what_it_shows(name, toy, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("HEMICYCLE_TOKEN", raising=False)
    shutil.copytree(ROOT / "examples", "examples")
    shutil.copytree(toy.folder / "protocols", "protocols")
    shutil.copytree(toy.folder / "elections", "qual-o-mat-data")
    (tmp_path / "41320_202109.csv").write_text("text,cmp_code\nWir sichern die Renten.,504\n")
    write_tei(tmp_path / "ParlaMint-IE.TEI")
    if name.endswith("train_multilingual"):
        write_sources(tmp_path, monkeypatch)
    articles = hemicycle.read("examples/commentaries.csv")
    names = {"hemicycle": hemicycle, "pl": pl, "charts": charts, "articles": articles}
    (example,) = doctest.DocTestFinder().find(FUNCTIONS[name], name, globs=names)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert (failed, tried > 0) == (0, True)
