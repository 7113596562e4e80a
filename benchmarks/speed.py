"""Time and peak memory of each feature, through the command line, Python and HTTP.

The peer is scikit-learn's vectoriser on the same texts, without its start or any reading. Python is
timed once its libraries are loaded. HTTP takes the web app's steps, so it always scores the texts
first. The rows on a million texts run only if the pattern names them. Linux only.
"""

import argparse
import multiprocessing
import os
import re
import resource
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

PEER_TEXTS = 20_000
"""Of a larger input, the peer gets a sample, and its time is scaled up."""


def apart(work: Callable[..., object], *arguments: object) -> object:
    """In a new process, as a child's peak memory starts from its parent's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def megabytes(usage: resource.struct_rusage) -> float:
    return usage.ru_maxrss * 1024 / 1e6


def cases(data: Path, pattern: str) -> list[tuple[str, int, list[str], Path]]:
    from speed_cases import FEATURES, Inputs

    inputs = Inputs(data, Path.cwd())
    inputs.path("warm-up")
    return [
        (label, number, [*feature.command, *feature.flags()], inputs.path(name))
        for number, feature in enumerate(FEATURES)
        for name in feature.inputs
        if re.search(pattern, label := f"{feature.name} | {name}")
        and ("million" in pattern or "million" not in name)
    ]


def vectoriser_seconds(path: Path, *, counts_only: bool = False) -> float:
    import polars as pl
    from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer

    import hemicycle

    table = pl.scan_parquet(path) if path.suffix == ".parquet" else hemicycle.read(path).lazy()
    step = 1 if counts_only else 1 + table.select(pl.len()).collect().item() // PEER_TEXTS
    texts = table.select(pl.col("text").fill_null("")).gather_every(step)
    texts = texts.collect(engine="streaming")["text"].to_list()
    if counts_only:
        return timed(lambda: CountVectorizer().fit_transform(texts))
    vectoriser = TfidfVectorizer(ngram_range=(1, 2)).fit(texts[:2000])
    return step * timed(lambda: vectoriser.transform(texts))


def counting_seconds(path: Path) -> float:
    return vectoriser_seconds(path, counts_only=True)


def measure(*arguments: str | Path) -> tuple[float, float]:
    """The seconds and megabytes of a run of Python."""
    command = [sys.executable, *arguments]
    start = time.perf_counter()
    process = subprocess.Popen(
        command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    )
    messages = process.stderr.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed: {messages}")
    return time.perf_counter() - start, megabytes(usage)


def through_python(number: int, path: Path) -> tuple[float, float]:
    import warnings

    from speed_cases import FEATURES

    import hemicycle

    warnings.simplefilter("ignore")
    (name, *method), options = FEATURES[number].command, FEATURES[number].options
    functions = {"score": hemicycle.score_files, "topics": hemicycle.code_topics}
    function = functions.get(name) or getattr(hemicycle, name)
    output = {"output": "result.parquet"} if name in functions else {}
    function(*method, Path("warm-up.parquet"), **options)
    seconds = timed(lambda: function(*method, path, **options, **output))
    return seconds, megabytes(resource.getrusage(resource.RUSAGE_SELF))


@contextmanager
def server() -> Iterator[tuple[str, int]]:
    options = ["--port", "0", "--no-browser", "--data-folder", "analyses"]
    command = [sys.executable, "-m", "hemicycle", "serve", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield re.search(r"http://\S+", process.stderr.readline())[0], process.pid
        finally:
            process.terminate()


def through_http(number: int, path: Path) -> tuple[float, float] | None:
    """From the upload to the result. The memory is that of the server and its worker together."""
    import httpx
    import psutil
    from speed_cases import FEATURES

    if (request := FEATURES[number].request) is None:
        return None
    with server() as (url, pid), httpx.Client(base_url=f"{url}/api", trust_env=False) as client:
        peak = 0

        def ask(method: str, route: str, **content: object) -> dict[str, object]:
            nonlocal peak
            reply = client.request(method, route, timeout=None, **content).raise_for_status()
            family = [own := psutil.Process(pid), *own.children(recursive=True)]
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(member.memory_info().rss for member in family))
            return reply.content and reply.json()

        ask("GET", "/options")
        return timed(lambda: analyse(ask, path, *request)), peak / 1e6


def analyse(ask: Callable[..., dict], path: Path, scoring: dict, view: dict | None) -> None:
    id = ask("POST", "/analyses", json={"name": "speed"})["id"]

    def run(step: str, **content: object) -> None:
        job = ask("POST", f"/analyses/{id}/{step}", **content)["job"]
        while job["state"] == "running":
            time.sleep(0.1)
            job = ask("GET", f"/analyses/{id}")["job"]
        if job["state"] != "done":
            sys.exit(f"{step} failed: {job}")

    for file in sorted(path.iterdir()) if path.is_dir() else [path]:
        with file.open("rb") as content:
            ask("PUT", "/files", params={"analysis": id, "name": file.name}, content=content)
    ask("POST", f"/analyses/{id}/preview", json={})
    run("scoring", json=scoring)
    if view and not ask("GET", f"/analyses/{id}/view", params=view):
        run("view", params=view)
        ask("GET", f"/analyses/{id}/view", params=view)
    ask("DELETE", f"/analyses/{id}")


def main(data: Path, pattern: str, *, only_commands: bool) -> None:
    peer = cache(apart)
    print("| Feature | Input | Peer | Command line | Python | HTTP |\n" + "| --- " * 6 + "|")
    for label, number, arguments, path in apart(cases, data, pattern):
        seconds = peer(counting_seconds if "scale" in arguments else vectoriser_seconds, path)
        runs = [measure("-m", "hemicycle", *arguments, path, "-o", "result.parquet")]
        for through in (through_python, through_http):
            runs.append(None if only_commands else apart(through, number, path))
        cells = [f"{r[0]:.2f} s, {seconds / r[0]:.1f}×, {r[1]:,.0f} MB" if r else "" for r in runs]
        print(f"| {label} | {seconds:.2f} s | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="The corpora that speed_cases.py names.")
    parser.add_argument("folder", type=Path, help="It keeps the inputs that are made from them.")
    parser.add_argument("pattern", nargs="?", default="", help='Such as "topics .*tweets".')
    parser.add_argument("--only-commands", action="store_true", help="Skip Python and HTTP.")
    given = parser.parse_args()
    corpora = given.data.absolute()
    given.folder.mkdir(exist_ok=True)
    os.chdir(given.folder)
    main(corpora, given.pattern, only_commands=given.only_commands)
