import re
import runpy
import shlex
import shutil

import pytest

from pages import PAGES, ROOT, blocks


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_commands_on_the_examples_run(page, run):
    lines = "".join(blocks(page, "sh")).replace("\\\n", "").splitlines()
    own = [line for line in lines if re.match(r"hemicycle .*(examples/| -t |runs.sqlite)", line)]
    assert own or page.stem not in (
        "README",
        "journalists",
        "researchers",
        "reports",
        "topics",
        "sweeps",
    )
    for line in own:
        result = run(*shlex.split(line, comments=True)[1:])
        assert result.code == 0, f"{line}: {result.err}"


def test_the_reference_is_up_to_date():
    written = runpy.run_path(str(ROOT / "docs" / "reference.py"))["page"]()
    assert written == (ROOT / "docs" / "reference.md").read_text("utf-8"), "Run docs/reference.py."


def test_the_readme_shows_what_the_demo_prints(run, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.setenv("TTY_COMPATIBLE", "0")
    printed = run("score", "examples/commentaries.csv", "--by", "outlet", terminal=True).out
    assert printed.split() == blocks(PAGES[0], "")[0].split()


@pytest.mark.parametrize("code", [code for page in PAGES for code in blocks(page, "python")])
def test_python_examples_print_a_table(code, capsys):
    exec(code, {})
    assert "shape:" in capsys.readouterr().out


def test_links_lead_somewhere():
    links = [
        (page, link)
        for page in PAGES
        for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text("utf-8"))
    ]
    assert len(links) > 10
    assert [link for page, link in links if not (page.parent / link).exists()] == []
