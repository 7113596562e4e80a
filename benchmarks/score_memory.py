"""Peak memory and time of `hemicycle score` as the input grows, beside just loading the table.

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
from pathlib import Path

READERS = {".csv": "read_csv", ".parquet": "read_parquet", ".jsonl": "read_ndjson"}


def write_articles(source: Path, rows: int, target: Path) -> None:
    import polars as pl
    import pyarrow.parquet as pq

    articles = pl.read_parquet(source, columns=["outlet", "text"])
    articles = articles.filter(pl.col("text").str.len_chars() > 1000)
    table = articles[pl.int_range(rows, eager=True) % len(articles)].with_row_index("id")
    table = table.with_columns(text=pl.format("{} Meldung{}", "text", "id"))
    if target.suffix == ".parquet":
        pq.write_table(table.to_arrow(), target)  # One row group of up to a million, as in pandas.
    elif target.suffix == ".csv":
        table.write_csv(target)
    else:
        table.write_ndjson(target)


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
            _, peer = measure("-c", f"import polars; polars.{reader}({str(path)!r})")
            for options in (("-o", output), ("--by", "outlet")):
                took, peak = measure("-m", "hemicycle", "score", path, *options)
                print(
                    f"{suffix:8} {rows:>9,} rows {options[0]:4} {took:4.0f} s {peak:4.0f} MB, "
                    f"{peak / peer:.2f} times the memory of polars.{reader}",
                    flush=True,
                )
            path.unlink()
            output.unlink()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]), [*map(int, sys.argv[2:])] or [100_000, 1_000_000], Path(scratch))
