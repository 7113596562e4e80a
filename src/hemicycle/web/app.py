"""The web app. No route logs a text, fetches an address, or opens a model that a request names."""

import json
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal

import polars as pl
from fastapi import APIRouter, FastAPI, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from hemicycle import api
from hemicycle.api.analyses import CancelledError, Workbench
from hemicycle.api.frontend import HemicycleError
from hemicycle.api.models import DIMENSIONS, AnyModel, dimensions_of, wording
from hemicycle.api.reports import Report, Section
from hemicycle.api.scoring import MIN_POLITICAL
from hemicycle.web.analyses import analysis_routes, file_routes
from hemicycle.web.guard import RequestGuard, invalid_request
from hemicycle.web.messages import Problem, refusal
from hemicycle.web.texts import text_routes
from hemicycle.web.uploads import upload_routes
from hemicycle.web.views import stored_text_routes, view_routes

LIMITS = {
    "": 2_000_000,
    "/api/explain": 200_000,
    "/api/explain/chart": 200_000,
    "/api/columns": 50_000_000,
    "/api/file": 50_000_000,
    "/api/files": 20_000_000_000,
}


class DimensionName(BaseModel):
    label: str
    poles: tuple[str, str]


class DimensionNames(BaseModel):
    en: DimensionName
    de: DimensionName


class ServerOptions(BaseModel):
    models: list[str]
    default_model: str | None
    """Without one, the language of the texts decides."""
    multilingual_models: list[str]
    dimensions: dict[str, DimensionNames]
    min_political: float
    folder: str
    """Where the analyses are kept."""


class Health(BaseModel):
    status: Literal["ok"] = "ok"


def create_app(
    model: AnyModel | None,
    token: str | None = None,
    *,
    is_local: bool = True,
    extensions: Sequence[str] = (),
    data_folder: str | Path | None = None,
) -> FastAPI:
    workbench = Workbench(model, data_folder)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        workbench.close()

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
    app.add_exception_handler(HemicycleError, refusal)
    app.add_exception_handler(RequestValidationError, invalid_request)
    for abandoned in (CancelledError, ClientDisconnect):
        app.add_exception_handler(abandoned, lambda *_: Response(status_code=409))
    parts = (
        _option_routes,
        upload_routes,
        analysis_routes,
        file_routes,
        view_routes,
        stored_text_routes,
    )
    for router in (text_routes(workbench.models), *(part(workbench) for part in parts)):
        app.include_router(router, prefix="/api", responses={"4XX": {"model": Problem}})

    @app.get("/health")
    async def health() -> Health:
        """Whether the server is up."""
        return Health()

    @app.get("/docs", include_in_schema=False)
    async def docs() -> HTMLResponse:
        return HTMLResponse(_documentation(app.openapi()))

    app.mount("/", StaticFiles(directory=Path(__file__).with_name("static"), html=True))
    # So that no request waits for the compiler.
    api.score(["Die Löhne müssen steigen. " * 5000], model=model)
    return app


def _option_routes(workbench: Workbench) -> APIRouter:
    router, models = APIRouter(), workbench.models

    def names_of(dimensions: Sequence[str]) -> dict[str, DimensionNames]:
        return {name: DimensionNames(**wording(name).model_dump()) for name in dimensions}

    @router.get("/dimensions")
    async def dimensions() -> dict[str, DimensionNames]:
        """The dimensions that /api/score has, with their poles in English and German."""
        return names_of(dimensions_of(models.served))

    @router.get("/options")
    async def options() -> ServerOptions:
        """What the page's menus offer."""
        return ServerOptions(
            models=models.names,
            default_model=models.default,
            multilingual_models=models.with_dimensions,
            dimensions=names_of(DIMENSIONS),
            min_political=MIN_POLITICAL,
            folder=str(workbench.store.path),
        )

    return router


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
