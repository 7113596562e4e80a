import re
import shlex
import shutil

import pytest

from pages import PAGES, ROOT, blocks


@pytest.fixture(autouse=True)
def _beside_the_examples(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)


def test_the_readmes_commands_run(run):
    lines = "".join(blocks(PAGES[0], "sh")).splitlines()
    commands = [shlex.split(line)[1:] for line in lines if line.startswith("hemicycle")]
    assert [run(*command).code for command in commands] == [0, 0, 0, 0]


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
