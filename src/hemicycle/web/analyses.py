"""The routes by which an analysis is made, run and deleted."""

from typing import Annotated

from anyio import wrap_file
from fastapi import APIRouter, Request
from fastapi.responses import FileResponse
from pydantic import BaseModel, Field
from starlette.background import BackgroundTask

from hemicycle.api.analyses import (
    Analysis,
    AnalysisEntry,
    ColumnRoles,
    ReadSettings,
    ScoreSettings,
    Workbench,
)
from hemicycle.api.views import TableFormat
from hemicycle.web.messages import ReaderLocale, for_reader, worded
from hemicycle.web.replies import GIVES_TABLE, MEDIA_TYPES, RAW_BODY


class AnalysisLabels(BaseModel, extra="forbid"):
    name: Annotated[str, Field(min_length=1, max_length=300)]
    credit: Annotated[str | None, Field(max_length=300, description="The texts' source")] = None


def analysis_routes(workbench: Workbench) -> APIRouter:
    router = APIRouter(prefix="/analyses")

    @router.get("")
    def list_analyses(locale: ReaderLocale) -> list[AnalysisEntry]:
        """All that are stored, the newest first."""
        return [
            AnalysisEntry(
                id=entry.id,
                analysis=entry.analysis and for_reader(entry.analysis, locale),
                problem=entry.problem and worded(entry.problem, locale),
            )
            for entry in workbench.entries()
        ]

    @router.post("", status_code=201)
    def create(labels: AnalysisLabels) -> Analysis:
        """Begin an analysis. Its files come through PUT /api/files."""
        return workbench.create(labels.name, labels.credit)

    @router.get("/{id}")
    def read(id: str, locale: ReaderLocale) -> Analysis:
        """Its settings, preview and counts, and how far its job is."""
        return for_reader(workbench.get(id), locale)

    @router.delete("/{id}", status_code=204)
    def delete(id: str) -> None:
        """Stop its job, and delete its files and results."""
        workbench.delete(id)

    @router.put("/{id}/labels")
    def set_labels(id: str, labels: AnalysisLabels, locale: ReaderLocale) -> Analysis:
        """Set its name, and the source that its charts credit."""
        return for_reader(workbench.set_labels(id, labels.name, labels.credit), locale)

    @router.put("/{id}/roles")
    def set_roles(id: str, roles: ColumnRoles, locale: ReaderLocale) -> Analysis:
        """Choose the columns of groups, dates and authors. It takes no new run."""
        return for_reader(workbench.set_roles(id, roles), locale)

    return router


def file_routes(workbench: Workbench) -> APIRouter:
    router = APIRouter()

    @router.put("/files", status_code=204, openapi_extra=RAW_BODY)
    async def add_file(request: Request, analysis: str, name: str) -> None:
        """Add the file in the body to an analysis. Its name may have folders, as in a/b.pdf."""
        with workbench.receiving(analysis, name) as stream:
            file = wrap_file(stream)
            async for chunk in request.stream():
                await file.write(chunk)

    @router.delete("/analyses/{id}/files")
    def remove_files(id: str, locale: ReaderLocale) -> Analysis:
        """Remove all its files, and the results."""
        return for_reader(workbench.remove_files(id), locale)

    @router.post("/analyses/{id}/preview")
    def preview(id: str, reading: ReadSettings, locale: ReaderLocale) -> Analysis:
        """Read a sample of its files in this way, and guess what each column is for."""
        return for_reader(workbench.preview(id, reading), locale)

    @router.post("/analyses/{id}/scoring", status_code=202)
    def start_scoring(id: str, scoring: ScoreSettings, locale: ReaderLocale) -> Analysis:
        """Score its texts in the background. After an interruption, the same request goes on."""
        return for_reader(workbench.start_scoring(id, scoring), locale)

    @router.delete("/analyses/{id}/job")
    def cancel(id: str, locale: ReaderLocale) -> Analysis:
        """Cancel its job."""
        return for_reader(workbench.cancel(id), locale)

    @router.get("/analyses/{id}/results", **GIVES_TABLE)
    def results(id: str, format: TableFormat, locale: ReaderLocale) -> FileResponse:
        """Every row with its scores, for a spreadsheet in the reader's language."""
        path = workbench.export(id, format, locale)
        removal = BackgroundTask(path.unlink, missing_ok=True)
        name = f"hemicycle.{format}"
        return FileResponse(path, media_type=MEDIA_TYPES[format], filename=name, background=removal)

    return router
