"""Install the base package outside the checkout, from a wheel and from git, and run it there."""

import csv
import io
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
MAX_WHEEL_BYTES = 100_000_000
COMMANDS = (
    (["score", "articles.csv", "--by", "outlet", "--report", "report.html"], "position"),
    (["score", "articles.csv", "--by", "outlet", "--dimensions", "all"], "position"),
    (["topics", "articles.csv", "--by", "outlet", "--split"], "rile"),
    (
        [
            "scale",
            "wordscores",
            "articles.csv",
            "--by",
            "outlet",
            "--left",
            "Die Solidarische",
            "--right",
            "Der Bewahrer",
        ],
        "position",
    ),
)


def check(folder, run):
    for arguments, column in COMMANDS:
        rows = list(csv.reader(io.StringIO(run("hemicycle", *arguments))))
        values = {row[0]: float(row[rows[0].index(column)]) for row in rows[1:]}
        assert values["Die Solidarische"] < values["Der Stadtbote"] < values["Der Bewahrer"], values
    assert "<svg" in (folder / "report.html").read_text("utf-8")
    (folder / "report.html").unlink()
    assert ",ok," in run(
        "hemicycle", "score", "--model", "accurate", "-t", "Steuern müssen sinken."
    )
    assert "torch" not in run("python", "-m", "pip", "freeze")


def committed(repository):
    """The URL of a repository with the working tree as it is now."""
    subprocess.run(["git", "init", "--quiet", "--bare", repository], check=True)
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}"]
    author = ["-c", "user.name=check", "-c", "user.email=check@localhost"]
    for arguments in (["add", "--all"], [*author, "commit", "--quiet", "--message=check"]):
        subprocess.run([*git, *arguments], cwd=ROOT, check=True)
    return f"git+{repository.as_uri()}"


def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def run(program, *arguments):
            command = [folder / "venv" / "bin" / program, *arguments]
            return subprocess.run(
                command, cwd=folder, check=True, stdout=subprocess.PIPE, encoding="utf-8"
            ).stdout

        subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
        shutil.copy(ROOT / "examples" / "commentaries.csv", folder / "articles.csv")
        run("python", "-m", "pip", "wheel", "--quiet", "--no-deps", ROOT)
        wheel = next(folder.glob("*.whl"))
        assert wheel.stat().st_size < MAX_WHEEL_BYTES, wheel.stat().st_size
        for source in (wheel, committed(folder / "repository")):
            run("python", "-m", "pip", "install", "--quiet", "--no-compile", source)
            check(folder, run)
            run("python", "-m", "pip", "uninstall", "--quiet", "--yes", "hemicycle")
            print(f"The base package works, installed from {source}")  # noqa: T201


if __name__ == "__main__":
    main()
