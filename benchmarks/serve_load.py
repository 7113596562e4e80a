"""`hemicycle serve` under 50 clients, first alone and then beside a large upload.

Usage: python benchmarks/serve_load.py ARTICLES [SECONDS]
"""

import asyncio
import random
import re
import subprocess
import sys
import time

import httpx
import numpy as np
import psutil

import hemicycle

CLIENTS, UPLOAD_BYTES = 50, 45_000_000


async def load(url: str, texts: list[str], clients: int, until: asyncio.Future[object]) -> str:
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

    async with httpx.AsyncClient(trust_env=False, timeout=60) as client:
        await asyncio.gather(*(ask(client) for _ in range(clients)))
    median, worst = 1000 * np.median(seconds), 1000 * max(seconds)
    return (
        f"{len(seconds):,} requests, {failures} failed, median {median:.0f} ms, worst "
        f"{worst:.0f} ms"
    )


async def measure(url: str, server: psutil.Process, path: str, seconds: float) -> None:
    table = hemicycle.read(path)
    texts = table["text"].drop_nulls().to_list()
    for _ in range(3):
        result = await load(url, texts, CLIENTS, asyncio.ensure_future(asyncio.sleep(seconds / 3)))
        print(f"{CLIENTS} clients: {result}; {server.memory_info().rss / 1e6:.0f} MB", flush=True)
    print("One client:", await load(url, texts, 1, asyncio.ensure_future(asyncio.sleep(3))))
    rows = table.select("text").write_csv(include_header=False).encode()
    content = b"text\n" + rows * max(1, UPLOAD_BYTES // len(rows))
    async with httpx.AsyncClient(trust_env=False, timeout=600) as client:
        upload = asyncio.ensure_future(
            client.post(f"{url}/api/file?suffix=.csv&text_column=text", content=content)
        )
        print(
            f"Beside an upload of {len(content) / 1e6:.0f} MB:", await load(url, texts, 1, upload)
        )
        print("The upload ended with", upload.result().text.splitlines()[-1][:80])


def main(path: str, seconds: str = "60") -> None:
    command = [sys.executable, "-m", "hemicycle", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = re.search(r"http://\S+", server.stderr.readline())[0]
            asyncio.run(measure(url, psutil.Process(server.pid), path, float(seconds)))
        finally:
            server.terminate()


if __name__ == "__main__":
    main(*sys.argv[1:])
