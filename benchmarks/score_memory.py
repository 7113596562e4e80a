"""Peak memory and time of `hemicycle score` as the input grows, beside loading the smallest.

Usage: python benchmarks/score_memory.py ARTICLES.parquet [ROWS...]

The articles need `outlet` and `text`. They are repeated, each with a word of its own so that the
vocabulary keeps growing. A million take about 12 GB in the temporary folder. Linux only.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

READERS = {".csv": "read_csv", ".parquet": "read_parquet", ".jsonl": "read_ndjson"}


def repeated(source: Path, rows: int, step: int = 10_000) -> Iterator[pl.DataFrame]:
    articles = pl.read_parquet(source, columns=["outlet", "text"])
    articles = articles.filter(pl.col("text").str.len_chars() > 1000)
    for start in range(0, rows, step):
        ids = pl.int_range(start, min(start + step, rows), eager=True)
        table = articles[ids % len(articles)].with_columns(id=ids)
        yield table.with_columns(text=pl.format("{} Meldung{}", "text", "id"))


def write_articles(source: Path, rows: int, target: Path) -> None:
    tables = repeated(source, rows)
    if target.suffix == ".parquet":
        # One row group of up to a million, as in pandas.
        pq.write_table(pa.concat_tables(table.to_arrow() for table in tables), target)
        return
    with target.open("wb") as file:
        for number, table in enumerate(tables):
            if target.suffix == ".csv":
                table.write_csv(file, include_header=number == 0)
            else:
                table.write_ndjson(file)


def measure(*arguments: str | Path) -> tuple[float, float]:
    """Seconds and megabytes."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen([sys.executable, *arguments], stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"Failed: {arguments}")
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e6


def main(source: Path, sizes: list[int], folder: Path) -> None:
    for suffix, reader in READERS.items():
        for rows in sizes:
            path, output = folder / f"articles{suffix}", folder / f"scores{suffix}"
            # Apart, as a child's peak memory starts from its parent's.
            writer = multiprocessing.Process(target=write_articles, args=(source, rows, path))
            writer.start()
            writer.join()
            if rows == sizes[0]:  # The larger ones may not fit into memory.
                _, peer = measure("-c", f"import polars; polars.{reader}({str(path)!r})")
            for options in (("-o", output), ("--by", "outlet")):
                took, peak = measure("-m", "hemicycle", "score", path, *options)
                print(
                    f"{suffix:8} {rows:>9,} rows {options[0]:4} {took:4.0f} s {peak:4.0f} MB, "
                    f"{peak / peer:.2f} times polars.{reader} on {sizes[0]:,}",
                    flush=True,
                )
            path.unlink()
            output.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), [*map(int, sys.argv[2:])] or [100_000, 1_000_000], Path(scratch))
