"""The routes for texts that come in the request. None keeps or logs a text."""

from typing import Annotated

import polars as pl
from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, HTTPException, Response
from pydantic import BaseModel, Field

from hemicycle import api
from hemicycle.api import uploads
from hemicycle.api.analyses import ModelMenu
from hemicycle.api.explanations import ScoredText, TextExplanation
from hemicycle.api.frontend import n_threads
from hemicycle.api.reports import Locale, Size
from hemicycle.api.scoring import MIN_POLITICAL
from hemicycle.api.views import ChartFormat, chart_file
from hemicycle.web.messages import ReaderLocale, worded
from hemicycle.web.replies import GIVES_CHART, attachment

MAX_TEXTS = 1000

Dimensions = Annotated[str | list[str] | None, Field(description="all, or such as economic")]
Threshold = Annotated[float, Field(ge=0, le=1)]
Scores = dict[str, str | float | None]


class ScoreRequest(BaseModel, extra="forbid"):
    texts: list[str | None]
    min_political: Threshold = MIN_POLITICAL
    dimensions: Dimensions = None


class ScoreResponse(BaseModel, extra="forbid"):
    results: list[Scores]
    """As from `hemicycle score`: text, political, each party or dimension, and status."""


class ExplainRequest(BaseModel, extra="forbid"):
    text: str
    language: Annotated[Locale | None, Field(description="Default: by Accept-Language")] = None
    dimensions: Dimensions = None
    model: Annotated[str | None, Field(description="One of those in /api/options")] = None
    min_political: Threshold = MIN_POLITICAL
    size: Size = "wide"


class PageRequest(BaseModel, extra="forbid"):
    html: str
    dimensions: Dimensions = None


def text_routes(models: ModelMenu) -> APIRouter:
    router, cores = APIRouter(), CapacityLimiter(n_threads())

    def rows(
        texts: list[str | None], dimensions: Dimensions, min_political: float = MIN_POLITICAL
    ) -> pl.DataFrame:
        return pl.DataFrame(
            api.score(
                texts, model=models.served, dimensions=dimensions, min_political=min_political
            )
        )

    def scored(body: ExplainRequest, locale: Locale) -> ScoredText:
        model, locale = models.choice(body.model), body.language or locale
        return ScoredText(body.text, model, body.dimensions, body.min_political, locale)

    @router.post("/score")
    async def score_texts(body: ScoreRequest, locale: ReaderLocale) -> ScoreResponse:
        """Score up to 1,000 texts, as `hemicycle score` does."""
        if len(body.texts) > MAX_TEXTS:
            raise HTTPException(413, worded(f"A request takes up to {MAX_TEXTS:,} texts.", locale))
        scores = await to_thread.run_sync(
            rows, body.texts, body.dimensions, body.min_political, limiter=cores
        )
        return ScoreResponse(results=scores.to_dicts())

    @router.post("/explain")
    def explain(body: ExplainRequest, locale: ReaderLocale) -> TextExplanation:
        """One text's `result`, what it means, its chart, and each sentence's pull."""
        return scored(body, locale).explanation(body.size)

    @router.post("/explain/chart", **GIVES_CHART)
    def chart(body: ExplainRequest, format: ChartFormat, locale: ReaderLocale) -> Response:
        """That chart as a file."""
        return attachment(chart_file(scored(body, locale).section, format), format)

    @router.post("/page")
    def score_page(body: PageRequest) -> Scores:
        """Score the article in a web page's HTML, as `hemicycle score page.html` does."""
        scores = rows([uploads.article_in(body.html)], body.dimensions)
        return scores.drop("text").row(0, named=True)

    return router
