"""The routes. None keeps or logs a text, fetches an address, or takes the name of a model."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any, Literal

import polars as pl
from anyio import CapacityLimiter, to_thread
from fastapi import FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, Field

from hemicycle import api
from hemicycle.api import uploads
from hemicycle.api.frontend import HemicycleError, n_threads, translate
from hemicycle.api.models import AnyModel, Model, dimensions_of, wording
from hemicycle.api.reports import Report, Section, text_section
from hemicycle.api.scoring import MIN_POLITICAL
from hemicycle.web.guard import RequestGuard, invalid_request, language_of

MAX_TEXTS, MAX_UPLOADS = 1000, 4
LIMITS = {
    "": 2_000_000,
    "/api/explain": 200_000,
    "/api/columns": 50_000_000,
    "/api/file": 50_000_000,
}

_RAW_BODY = {
    "requestBody": {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    }
}

Suffix = Annotated[str, Query(pattern=r"^(\.[a-z0-9]{1,8}){1,2}$", description="Such as .xlsx")]

Dimensions = Annotated[str | list[str] | None, Field(description="all, or such as economic")]


class ScoreRequest(BaseModel, extra="forbid"):
    texts: list[str | None]
    min_political: Annotated[float, Field(ge=0, le=1)] = MIN_POLITICAL
    dimensions: Dimensions = None


class ScoreResponse(BaseModel, extra="forbid"):
    results: list[dict[str, str | float | None]]
    """As from `hemicycle score`: text, political, each party or dimension, and status."""


class ExplainRequest(BaseModel, extra="forbid"):
    text: str
    language: Literal["de", "en"] = "en"
    dimensions: Dimensions = None


class PageRequest(BaseModel, extra="forbid"):
    html: str
    dimensions: Dimensions = None


def create_app(
    model: AnyModel | None,
    token: str | None = None,
    *,
    is_local: bool = True,
    extensions: Sequence[str] = (),
) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        uploads.stop_workers()

    app = FastAPI(
        title="hemicycle",
        version=version("hemicycle"),
        docs_url=None,
        redoc_url=None,
        lifespan=lifespan,
    )
    app.add_middleware(
        RequestGuard, token=token, is_local=is_local, limits=LIMITS, extensions=extensions
    )
    app.add_exception_handler(HemicycleError, lambda r, e: JSONResponse(_problem(r, e), 400))
    app.add_exception_handler(RequestValidationError, invalid_request)
    _add_text_routes(app, model)
    _add_file_routes(app, model)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Whether the server is up."""
        return {"status": "ok"}

    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return HTMLResponse(_documentation(app.openapi()))

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    # So that no request waits for the compiler.
    api.score(["Die Löhne müssen steigen. " * 5000], model=model)
    return app


def _add_text_routes(app: FastAPI, model: AnyModel | None) -> None:
    cores = CapacityLimiter(n_threads())

    def rows(
        texts: list[str | None], dimensions: Dimensions, min_political: float = MIN_POLITICAL
    ) -> pl.DataFrame:
        return pl.DataFrame(
            api.score(texts, model=model, dimensions=dimensions, min_political=min_political)
        )

    @app.get("/api/dimensions")
    async def dimensions() -> dict[str, dict[str, Any]]:
        """The dimensions that can be asked for, with their poles in English and German."""
        return {
            name: wording(name).model_dump(include={"en", "de"}) for name in dimensions_of(model)
        }

    @app.post("/api/score")
    async def score_texts(body: ScoreRequest) -> ScoreResponse:
        """Score up to 1,000 texts, as `hemicycle score` does."""
        if len(body.texts) > MAX_TEXTS:
            raise HTTPException(413, f"A request takes up to {MAX_TEXTS:,} texts.")
        scores = await to_thread.run_sync(
            rows, body.texts, body.dimensions, body.min_political, limiter=cores
        )
        return ScoreResponse(results=scores.to_dicts())

    @app.post("/api/explain")
    def explain(body: ExplainRequest) -> dict[str, Any]:
        """One text's `result`, each sentence's pull on each dimension, and any half circle."""
        scores = rows([body.text], body.dimensions)
        found: dict[str, Any] = {"result": scores.drop("text").row(0, named=True)}
        if not scores["position"].count():
            return found
        pulls = api.explain(body.text, model=model, dimensions=body.dimensions)
        found["sentences"] = pulls.sentences.to_dicts()
        found["dimensions"] = {n: own.sentences.to_dicts() for n, own in pulls.dimensions.items()}
        own = model or api.load_model()
        if isinstance(own, Model) and set(own.angles) <= set(scores.columns):
            found["parties"] = {p.key: p.name for p in own.system.parties if p.key in own.angles}
            chart = text_section(scores, own, body.language).chart
            found["svg"] = chart and chart.svg()
        return found

    @app.post("/api/page")
    def score_page(body: PageRequest) -> dict[str, Any]:
        """Score the article in a web page's HTML, as `hemicycle score page.html` does."""
        return (
            rows([uploads.article_in(body.html)], body.dimensions).drop("text").row(0, named=True)
        )


def _add_file_routes(app: FastAPI, model: AnyModel | None) -> None:
    """Files have threads of their own, so that texts never wait for them."""
    threads = CapacityLimiter(MAX_UPLOADS)

    @app.post("/api/columns", openapi_extra=_RAW_BODY)
    async def columns(
        request: Request, suffix: Suffix, encoding: str | None = None
    ) -> dict[str, Any]:
        """The columns of the file in the body, and the one that seems to hold the texts."""
        return await to_thread.run_sync(
            uploads.describe_upload, await request.body(), suffix, encoding, limiter=threads
        )

    @app.post("/api/file", openapi_extra=_RAW_BODY)
    async def score_file(
        request: Request,
        suffix: Suffix,
        text_column: str,
        output: Literal["csv", "xlsx"] = "csv",
        encoding: str | None = None,
        dimensions: str | None = None,
    ) -> StreamingResponse:
        """Score the file in the body. JSON lines give progress, then groups and a base64 file."""
        content, lines = await request.body(), asyncio.Queue[dict[str, Any]]()
        loop, is_abandoned = asyncio.get_running_loop(), threading.Event()

        def on_rows(done: int, total: int) -> None:
            if is_abandoned.is_set():
                raise HemicycleError("Nobody waits for the result.")
            loop.call_soon_threadsafe(lines.put_nowait, {"done": done, "total": total})

        def scored() -> dict[str, Any]:
            try:
                return uploads.score_upload(
                    content, suffix, encoding, text_column, output, model, dimensions, on_rows
                )
            except HemicycleError as error:
                return _problem(request, error)

        async def streamed() -> AsyncIterator[str]:
            work = asyncio.create_task(to_thread.run_sync(scored, limiter=threads))
            work.add_done_callback(lambda _: lines.put_nowait({}))
            try:
                while line := await lines.get():
                    yield json.dumps(line) + "\n"
                yield json.dumps(work.result()) + "\n"
            finally:
                is_abandoned.set()

        return StreamingResponse(streamed(), media_type="application/x-ndjson")


def _problem(request: Request, error: Exception) -> dict[str, Any]:
    """The page has a menu for the column of texts. Only the command line has the other choices."""

    def spell(name: str, value: str) -> str:
        given = f" {value}" if name == "model" and value else ""
        flag = f"--{name.replace('_', '-')}{given} on the command line"
        return {"text_column": "the menu of columns", "dimensions": "dimensions"}.get(name, flag)

    detail = translate(str(error), language_of(request.headers), spell)
    return {"detail": detail, "parameter": getattr(error, "parameter", None)}


def _documentation(spec: dict[str, Any]) -> str:
    """FastAPI's own page would load its scripts from another site."""
    sections = []
    for path, methods in spec["paths"].items():
        for method, route in methods.items():
            fields = {own["name"]: own["schema"] for own in route.get("parameters", ())}
            for content in route.get("requestBody", {}).get("content", {}).values():
                name = content["schema"].get("$ref", "").rpartition("/")[2]
                fields |= spec["components"]["schemas"].get(name, {}).get("properties", {})
            table = pl.DataFrame(
                {"field": list(fields), "schema": list(map(json.dumps, fields.values()))}
            )
            sections.append(
                Section(
                    f"{method.upper()} {path}",
                    route["description"],
                    table=table if fields else None,
                )
            )
    return Report(
        "The JSON API", sections, "The whole OpenAPI specification is at /openapi.json."
    ).html()
