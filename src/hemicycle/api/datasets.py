"""Public sources of political text, as tables. Downloads are cached, and go on when run again."""

import os
from collections.abc import Sequence
from pathlib import Path

import polars as pl

from hemicycle.errors import HemicycleError
from hemicycle.io.columns import as_tuple
from hemicycle.io.filtering import RowFilter, Where
from hemicycle.io.formats.bundestag.speeches import read_sittings, speech_table
from hemicycle.io.formats.parlamint.speeches import read_corpora
from hemicycle.io.reading import Paths, as_paths
from hemicycle.parties import load_party_system
from hemicycle.progress import Progress, log, shows_progress, step
from hemicycle.scoring.agreement import agreement_table, applause_agreement, pairwise_phi
from hemicycle.scoring.geometry import derive_angles
from hemicycle.scoring.model import angle_table
from hemicycle.sources.bundestag import download_period
from hemicycle.sources.manifesto import API_URL, KEY_VARIABLE, TERMS, download_programmes
from hemicycle.sources.wahlomat import ARCHIVE_URL, download_wahlomat, read_answers, thesis_table
from hemicycle.topics.dataset import coded_table, read_coded


@shows_progress
def bundestag(
    paths: Paths = (),
    *,
    period: int | Sequence[int] = (),
    passages: bool = False,
    agreement: bool = False,
    parties: str | Path | None = None,
    cache: str | Path | None = None,
    refresh: bool = False,
    server: str | None = None,
    where: Where = (),
    progress: Progress = False,
) -> pl.DataFrame:
    """Read or download plenary speeches, with each party's applause and heckling.

    Args:
        paths: XML files, folders or archives, and perhaps the members' master data.
        period: One or more electoral periods to download, from 19 on.
        passages: Give a row for each stretch between two reactions.
        agreement: Give the phi coefficient of each two parties instead.
        parties: A party system as a TOML file, in place of the German one.
        cache: The folder for downloads. The default is HEMICYCLE_CACHE, or the user's cache.
        refresh: Download again what the cache holds.
        server: A mirror to download from.
        where, progress: As in `read`.

    Returns:
        A row for each speech, with its `date`, `speaker`, `group`, `text` and the reactions.

    Examples:
        >>> speeches = hemicycle.datasets.bundestag("protocols")
        >>> speeches.select("group", "applause_linke").row(0)
        ('Linke', 1)
    """
    rows = RowFilter.of(where)
    files, system = as_paths(paths), load_party_system(parties)
    if not (files or period):
        raise HemicycleError("Name protocols to read, or a period to download: `period=21`.")
    for number in map(int, as_tuple(period)):
        files += download_period(number, cache=cache, server=server, refresh=refresh)
    table = speech_table(read_sittings(files, system=system), system, passages=passages)
    table = rows.of_table(table)
    return applause_agreement(table, system) if agreement else table


@shows_progress
def parlamint(paths: Paths, *, where: Where = (), progress: Progress = False) -> pl.DataFrame:
    """Read the speeches of ParlaMint corpora, without the chair's turns and the stage notes.

    Args:
        paths: Files, folders or archives, in TEI or as text with metadata.
        where, progress: As in `read`.

    Returns:
        A row for each speech, with its `date`, `speaker`, `party`, `role`, `government`,
        `country`, `language` and `text`.

    Examples:
        >>> speeches = hemicycle.datasets.parlamint("ParlaMint-IE.TEI")
        >>> speeches.select("party", "role", "government").row(0)
        ('Red', 'member', True)
    """
    if not (files := as_paths(paths)):
        raise HemicycleError("Name the files, folder or archive of a ParlaMint corpus.")
    return RowFilter.of(where).of_table(read_corpora(files))


@shows_progress
def wahlomat(
    paths: Paths = (),
    *,
    angles: bool = False,
    agreement: bool = False,
    parties: str | Path | None = None,
    cache: str | Path | None = None,
    refresh: bool = False,
    url: str | None = None,
    where: Where = (),
    progress: Progress = False,
) -> pl.DataFrame:
    """Read or download Wahl-O-Mat theses, with each party's answer and reason.

    Args:
        paths: qual-o-mat-data as a folder or archive. The default is to download it.
        angles: Give the angles that follow from the answers instead.
        url: A .tar.gz to download in place of the public one.
        agreement, parties, cache, refresh, where, progress: As in `bundestag`.

    Returns:
        A row for each thesis and party, with the `text`, the `answer` and the `reason`.

    Examples:
        >>> hemicycle.datasets.wahlomat("qual-o-mat-data", angles=True).row(0)
        ('linke', -1.0, -90.0)
    """
    if angles and agreement:
        raise HemicycleError("Give either `angles=True` or `agreement=True`.")
    system = load_party_system(parties)
    with step("Reading elections"):
        files = as_paths(paths or download_wahlomat(url or ARCHIVE_URL, cache, refresh))
        answers = RowFilter.of(where).of_table(read_answers(files, system=system))
    if angles:
        derived = angle_table(derive_angles(thesis_table(answers, system), system))
        return derived.with_columns(degrees=pl.col("angle") * 90)
    if agreement:
        return pairwise_phi(agreement_table(thesis_table(answers, system), system))
    return answers


@shows_progress
def manifesto(
    paths: Paths = (),
    *,
    programme: str | Sequence[str] = (),
    country: str | Sequence[str] = (),
    version: str | None = None,
    cache: str | Path | None = None,
    refresh: bool = False,
    url: str | None = None,
    where: Where = (),
    progress: Progress = False,
) -> pl.DataFrame:
    """Read or download the Manifesto Project's coded programmes, which may not be passed on.

    Args:
        paths: The project's CSV downloads, or folders or archives of them.
        programme: One or more to download, such as "41320_202109". That needs your key in the
            variable HEMICYCLE_MANIFESTO_KEY.
        country: One or more countries, such as "Germany", to download all programmes of.
        version: The version of the corpus. The default is the latest.
        url: Another API to ask. It is sent your key.
        cache, refresh, where, progress: As in `bundestag`.

    Returns:
        A row for each coded unit, with its `text`, `code`, `document`, `year` and `language`.

    Examples:
        >>> hemicycle.datasets.manifesto("41320_202109.csv").select("party", "year").row(0)
        ('41320', 2021)
    """
    if bool(paths) == bool(programme or country):
        raise HemicycleError("Name files to read, or else what to download: `country='Germany'`.")
    if paths:
        table = read_coded(paths)
    else:
        with step("Downloading"):
            found = download_programmes(
                as_tuple(programme),
                as_tuple(country),
                api_key=os.getenv(KEY_VARIABLE),
                url=url or API_URL,
                version=version,
                cache=cache,
                refresh=refresh,
            )
        if found.missing:
            log.warning(f"{len(found.missing):,} have no text: {', '.join(found.missing[:20])}.")
        table = coded_table(found.rows).hstack(found.rows.select("version"))
    log.info(TERMS)
    return RowFilter.of(where).of_table(table.drop("genre"))
