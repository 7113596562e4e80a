import pytest
from hypothesis import given, strategies as st
from lxml import html

import hemicycle
from hemicycle.errors import HemicycleError
from hemicycle.io.formats.front_pages import is_front_page
from hemicycle.io.formats.web import read_article

SENTENCE = "Der Stadtrat will die Mieten für {} Jahre deckeln und mehr Wohnungen bauen. "
TITLE = "Streit um den Haushalt geht weiter"
TEASERS = {
    "linked heading": "<article><h2><a href='/{n}'>{title}</a></h2><p>{text}</p></article>",
    "linked card": "<a href='/{n}'><h3>{title}</h3><p>{text}</p></a>",
    "linked h1": "<article><h1><a href='/{n}'>{title}</a></h1><p>{text}</p></article>",
    "flat": "<h2><a href='/{n}'>Haushalt</a></h2><p>{text}</p>",
    "no heading": "<div><a href='/{n}'><span>{title}</span></a><div>{text}</div></div>",
    "overlay": "<div><a href='/{n}' aria-label='{title}'></a><h3>{title}</h3><p>{text}</p></div>",
    "headlines": "<li><a href='/{n}'>{title}</a></li>",
}
SAYS_ARTICLE = "<meta property='og:type' content='article'>"
FURNITURE = f"<div role='dialog'><p>{'Wir und unsere Partner nutzen Cookies. ' * 40}</p></div>"


def prose(n_sentences, start=0):
    return "".join(SENTENCE.format(start + n) for n in range(n_sentences))


def teasers(kind="linked heading", count=8, n_sentences=2):
    return "".join(
        TEASERS[kind].format(n=n, title=TITLE, text=prose(n_sentences, 100 * (n + 1)))
        for n in range(count)
    )


def page(body, head=""):
    return (
        f"<html><head><meta charset=utf-8>{head}</head><body><nav><a href='/'>Start</a></nav>"
        f"<main>{body}</main>{FURNITURE}<footer>{prose(12, 9000)}</footer></body></html>"
    ).encode()


@pytest.mark.parametrize("kind", TEASERS)
@pytest.mark.parametrize(
    ("top", "head"),
    [
        ("", ""),
        ("<h1>Der Bote: Nachrichten aus Stadt und Land</h1>", ""),
        ("<h1>Politik</h1>", SAYS_ARTICLE),
        (f"<h1>Mieten</h1><p>{prose(4)}</p>", ""),
    ],
    ids=["bare", "front", "section", "topic"],
)
def test_a_page_of_teasers_is_refused(kind, top, head):
    with pytest.raises(HemicycleError, match="front page"):
        read_article(page(top + teasers(kind), head))


def test_a_blogs_front_page_of_whole_posts_is_refused():
    with pytest.raises(HemicycleError, match="front page"):
        read_article(page(teasers(n_sentences=15)))


@pytest.mark.parametrize(
    ("body", "head"),
    [
        (f"<h1>{TITLE}</h1><p>{prose(3)}</p>", ""),
        (f"<h1>Mietendeckel</h1><p>{prose(3)}</p>", SAYS_ARTICLE),
        (f"<h1><a href='/self'>{TITLE}</a></h1><p>{prose(3)}</p>", ""),
        (f"<h2><a href='/self'>{TITLE}</a></h2><p>{prose(12)}</p>", ""),
        (f"<div>{prose(6)}<br><!-- Werbung -->{prose(6, 6)}</div>", ""),
        (f"<h1>{TITLE}</h1><p>{prose(3)}</p>{teasers(n_sentences=12)}", ""),
        (
            "".join(
                f"<h2><a href='#{n}'>Um {n} Uhr</a></h2><p>{prose(2, n)}</p>" for n in range(9)
            ),
            "",
        ),
        (f"<p>{prose(1)}<a href='/x'>wie der Bote schon früher schrieb</a>.</p>" * 12, ""),
    ],
    ids=["flash", "short title", "own link", "blog", "no tags", "list", "live", "links"],
)
def test_an_article_above_many_teasers_is_no_front_page(body, head):
    content = page(f"<article>{body}</article><section>{teasers()}</section>", head)
    assert not is_front_page(html.fromstring(content))


def test_a_notice_about_cookies_is_not_taken_for_a_short_article():
    found = read_article(page(f"<article><h1>{TITLE}</h1><p>{prose(3)}</p></article>"))
    assert found["text"].endswith(prose(3).strip())


@given(st.integers(3, 30), st.lists(st.sampled_from(list(TEASERS)), max_size=8))
def test_no_teasers_within_or_below_an_article_hide_it(n_sentences, kinds):
    rest = "".join(f"<div>{teasers(kind, 2)}</div><p>{prose(3, 50)}</p>" for kind in kinds)
    found = read_article(
        page(f"<article><h1>{TITLE}</h1><p>{prose(n_sentences)}</p>{rest}</article>")
    )
    assert SENTENCE.format(0).strip() in found["text"]


@pytest.mark.filterwarnings("ignore::hemicycle.HemicycleWarning")
def test_among_saved_pages_a_front_page_keeps_its_row(tmp_path):
    (tmp_path / "article.html").write_bytes(page(f"<h1>{TITLE}</h1><p>{prose(9)}</p>"))
    (tmp_path / "front.html").write_bytes(page(teasers()))
    article, front = hemicycle.score(tmp_path).to_dicts()
    assert article["position"] is not None
    assert (front["status"], front["position"]) == ("unreadable", None)
    assert "front page" in front["reason"]
