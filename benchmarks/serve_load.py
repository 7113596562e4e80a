"""`hemicycle serve` under 50 clients, and then at work on an analysis of 100,000 articles.

Usage: python benchmarks/serve_load.py ARTICLES [SECONDS] [N_ARTICLES]

ARTICLES has the columns outlet, date and text. Its full articles are repeated as often as needed.
"""

import asyncio
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import httpx
import numpy as np
import polars as pl
import psutil

import hemicycle

CLIENTS, FULL_CHARACTERS = 50, 1000


async def load(
    url: str, texts: list[str], clients: int, until: asyncio.Future[object], pause: float = 0
) -> str:
    seconds, failures = [], 0

    async def ask(client: httpx.AsyncClient) -> None:
        nonlocal failures
        while not until.done():
            start = time.perf_counter()
            try:
                (
                    await client.post(f"{url}/api/score", json={"texts": [random.choice(texts)]})
                ).raise_for_status()
            except httpx.HTTPError:
                failures += 1
            seconds.append(time.perf_counter() - start)
            await asyncio.sleep(pause)

    async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
        await asyncio.gather(*(ask(client) for _ in range(clients)))
    median, worst = 1000 * np.median(seconds), 1000 * max(seconds)
    return (
        f"{len(seconds):,} requests, {failures} failed, median {median:.0f} ms, worst "
        f"{worst:.0f} ms"
    )


def archive(table: pl.DataFrame, count: int) -> Iterator[bytes]:
    full = table.filter(pl.col("text").str.len_chars() > FULL_CHARACTERS)
    for done in range(0, count, len(full)):
        rows = full.select("outlet", "date", "text").head(count - done)
        yield rows.write_csv(include_header=not done).encode()


def analyse(url: str, server: psutil.Process, table: pl.DataFrame, count: int) -> None:
    api = httpx.Client(base_url=f"{url}/api", trust_env=False, timeout=None)

    def timed(label: str, method: str, path: str, **request: object) -> httpx.Response:
        reply = api.request(method, path, **request).raise_for_status()
        seconds, megabytes = reply.elapsed.total_seconds(), server.memory_info().rss / 1e6
        print(f"{label}: {seconds:.1f} s; the server has {megabytes:.0f} MB", flush=True)
        return reply

    id = api.post("/analyses", json={"name": "load"}).json()["id"]
    path, file = f"/analyses/{id}", {"analysis": id, "name": "archive.csv"}
    timed(
        f"Uploading {count:,} articles", "PUT", "/files", params=file, content=archive(table, count)
    )
    timed("Preview", "POST", f"{path}/preview", json={})
    start, peak = time.perf_counter(), 0
    analysis = api.post(f"{path}/scoring", json={}).json()
    while analysis["job"]["state"] == "running":
        peak = max([peak, *(worker.memory_info().rss for worker in server.children())])
        time.sleep(0.3)
        analysis = api.get(path).json()
    seconds, state = time.perf_counter() - start, analysis["job"]["state"]
    print(f"Scoring: {state} in {seconds:.0f} s, in a process of up to {peak / 1e6:.0f} MB")
    for kind in ("groups", "trend", "compare"):
        view = {"kind": kind, "by": "outlet"}
        row = timed(kind, "GET", f"{path}/view", params=view).json()["table"]["rows"][0]
        timed(
            "  A point's texts", "POST", f"{path}/texts", json={"view": view, "keys": row["keys"]}
        )


async def measure(url: str, server: psutil.Process, path: str, seconds: float, count: int) -> None:
    table = hemicycle.read(path)
    texts = table["text"].drop_nulls().to_list()
    for _ in range(3):
        result = await load(url, texts, CLIENTS, asyncio.ensure_future(asyncio.sleep(seconds / 3)))
        print(f"{CLIENTS} clients: {result}; {server.memory_info().rss / 1e6:.0f} MB", flush=True)
    print("One client:", await load(url, texts, 1, asyncio.ensure_future(asyncio.sleep(3))))
    analysing = asyncio.ensure_future(asyncio.to_thread(analyse, url, server, table, count))
    print("One client beside the analysis:", await load(url, texts, 1, analysing, pause=0.2))
    analysing.result()


def main(path: str, seconds: str = "60", count: str = "100000") -> None:
    command = [sys.executable, "-m", "hemicycle", "serve", "--port", "0", "--no-browser"]
    with (
        tempfile.TemporaryDirectory() as data,
        subprocess.Popen(
            [*command, "--data-folder", data], stderr=subprocess.PIPE, text=True
        ) as server,
    ):
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            asyncio.run(measure(url, psutil.Process(server.pid), path, float(seconds), int(count)))
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
