"""More training texts from a language model."""

import os
from collections import Counter
from pathlib import Path

import polars as pl

from hemicycle.errors import HemicycleError, IncompleteWarning, warn
from hemicycle.io.columns import TEXT
from hemicycle.io.decoding import takes_encoding
from hemicycle.io.filtering import RowFilter, Where
from hemicycle.io.frames import Frame, Table, as_table, frame_like
from hemicycle.io.reading import read_table
from hemicycle.io.replication.recording import note_arguments, recorded
from hemicycle.io.text_column import texts_of
from hemicycle.models.llm.client import KEY_VARIABLE, Client, Server
from hemicycle.models.transformer.checkpoint import require_torch
from hemicycle.models.transformer.similarity import DEFAULT_ENCODER, Encoder
from hemicycle.progress import Progress, log, shows_progress, step, track
from hemicycle.training import enrichment


@shows_progress
@takes_encoding
@recorded()
def enrich(
    texts: Table,
    *,
    url: str | None = None,
    llm: str | None = None,
    tweets: int = 1,
    min_similarity: float = 0.5,
    encoder: str | None = None,
    concurrency: int = 4,
    dry_run: bool = False,
    cache: str | Path | None = None,
    seed: int = 0,
    text_column: str | None = None,
    where: Where = (),
    encoding: str | None = None,
    progress: Progress = False,
) -> Frame:
    """Rewrite texts in the words of a child, a teenager, an adult, an orator and a tweet.

    Args:
        texts: A frame or file of texts with their labels, or a list of texts.
        url: An OpenAI-compatible server, which is sent the texts. The default is the variable
            HEMICYCLE_LLM_URL. A key goes in HEMICYCLE_LLM_KEY.
        llm: The model's name there. The default is HEMICYCLE_LLM_MODEL.
        tweets: How many tweets to write for each text.
        min_similarity: Drop the rewrites whose cosine to their original is lower. This needs the
            extra `transformers`. With -1 and no `encoder`, nothing is measured or dropped.
        encoder: The folder or hub id of the sentence encoder that measures this.
        concurrency: How many requests go at a time.
        dry_run: Only count the requests, and send none.
        cache: The folder for replies. The default is HEMICYCLE_CACHE, or the user's cache.
        seed: Another seed gives other rewrites.
        text_column, progress: As in `read`.
        where, encoding: As in `read`.

    Returns:
        Each original and then its rewrites, with `origin`, `persona` and `similarity`. A dry run
        gives one row, with the numbers of `rewrites` and of `new_requests`.

    Examples:
        >>> server = {"url": "http://localhost:8080/v1", "llm": "my-model"}
        >>> hemicycle.enrich("examples/commentaries.csv", **server, dry_run=True).row(0)
        (90, 90)
    """
    url, llm = url or os.getenv("HEMICYCLE_LLM_URL"), llm or os.getenv("HEMICYCLE_LLM_MODEL")
    if not (url and llm):
        raise HemicycleError(
            "Name an OpenAI-compatible server with `url=`, and its model with `llm=`."
        )
    note_arguments(url=url, llm=llm)
    compares = min_similarity > -1 or encoder is not None
    if compares and not dry_run:
        try:
            require_torch()
        except HemicycleError as error:
            raise HemicycleError(
                "The rewrites are compared with their originals, unless you give "
                f"`min_similarity=-1`. {error}"
            ) from None
    is_file = isinstance(texts, str | Path)
    table = read_table(texts, TEXT, text_column) if is_file else as_table(texts)
    table = RowFilter.of(where).of_table(table)
    column = texts_of(table, text_column).name
    client = Client(Server(url, llm, os.getenv(KEY_VARIABLE), concurrency), cache)
    rewrites = enrichment.plan_rewrites(table[column], tweets, seed)
    requests = [rewrite.request for rewrite in rewrites]
    n_new = client.n_new(requests)
    log.info(f"{len(requests):,} rewrites take {n_new:,} new requests to {url}.")
    if dry_run:
        return frame_like(texts, pl.DataFrame({"rewrites": len(requests), "new_requests": n_new}))
    # First, so that it cannot fail after the cost.
    encode = Encoder(encoder or DEFAULT_ENCODER) if compares else None
    replies = list(track(client.ask_all(requests), "Rewriting", len(requests)))
    with step("Comparing"):
        enriched = enrichment.enriched_table(table, column, rewrites, replies, encode)
    for persona, n, mean, low, dropped in enrichment.similarity_report(
        enriched, min_similarity
    ).rows():
        log.info(
            f"{persona}: {n:,} rewrites, mean similarity {mean:.2f}, 5th percentile {low:.2f}; "
            f"{dropped:,} dropped under {min_similarity}."
        )
    if failures := Counter(str(reply) for reply in replies if not isinstance(reply, str)):
        causes = "".join(f"{count:,} failed: {cause} " for cause, count in failures.most_common(5))
        missing = f"{failures.total():,} rewrites are missing. Run again to ask for those alone."
        warn(causes + missing, IncompleteWarning)
    return frame_like(texts, enriched.filter(pl.col("similarity").fill_null(1) >= min_similarity))
