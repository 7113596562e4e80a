"""Saved web pages: the article, without navigation, comments and advertisements."""

import email
import email.policy

from trafilatura import bare_extraction
from trafilatura.settings import Document as Article

from hemicycle.corpus.formats.blocks import decode
from hemicycle.corpus.parts import Document
from hemicycle.errors import HemicycleError

MAX_PAGE_BYTES = 50_000_000


def read_page(content: bytes) -> Document:
    if len(content) > MAX_PAGE_BYTES:
        raise HemicycleError(f"It is over the limit of {MAX_PAGE_BYTES // 10**6} MB for a page.")
    article = bare_extraction(
        decode(content, is_html=True),
        with_metadata=True,
        include_comments=False,
        # The extensive search takes a year in the footer for the day of publication.
        date_extraction_params={"extensive_search": False, "original_date": True},
    )
    if not isinstance(article, Article) or not article.text:
        raise HemicycleError("No article was found in this page.")
    return {"title": article.title, "date": article.date, "url": article.url, "text": article.text}


def read_page_archive(content: bytes) -> Document:
    """A page that a browser saved as a single file."""
    for part in email.message_from_bytes(content, policy=email.policy.default).walk():
        page = part.get_payload(decode=True)
        if part.get_content_type() == "text/html" and isinstance(page, bytes):
            return read_page(page)
    raise HemicycleError("No page was found in this file.")
