"""The routes that score a file in one request, and keep nothing of it."""

import asyncio
import json
import threading
from collections.abc import AsyncIterator
from typing import Annotated, Any

from anyio import CapacityLimiter, to_thread
from fastapi import APIRouter, Query, Request
from fastapi.responses import StreamingResponse

from hemicycle.api import uploads
from hemicycle.api.analyses import CancelledError, ReadSettings, Workbench
from hemicycle.api.frontend import HemicycleError
from hemicycle.api.views import TableFormat
from hemicycle.web.messages import problem_of
from hemicycle.web.replies import MEDIA_TYPES, RAW_BODY, gives_file

MAX_UPLOADS = 4

Suffix = Annotated[str, Query(pattern=r"^(\.[a-z0-9]{1,8}){1,2}$", description="Such as .xlsx")]


def upload_routes(workbench: Workbench) -> APIRouter:
    """Files have threads of their own, so that texts never wait for them."""
    router, threads = APIRouter(), CapacityLimiter(MAX_UPLOADS)

    @router.post("/columns", openapi_extra=RAW_BODY)
    async def columns(
        request: Request, suffix: Suffix, encoding: str | None = None
    ) -> uploads.UploadColumns:
        """The columns of the file in the body, and the one that seems to hold the texts."""
        content = await request.body()
        return await to_thread.run_sync(
            uploads.describe_upload, workbench, content, suffix, encoding, limiter=threads
        )

    @router.post("/file", openapi_extra=RAW_BODY, **gives_file("jsonl"))
    async def score_file(
        request: Request,
        suffix: Suffix,
        text_column: str,
        output: TableFormat = "csv",
        encoding: str | None = None,
        dimensions: str | None = None,
    ) -> StreamingResponse:
        """Score the file in the body. JSON lines give progress, then groups and a base64 file."""
        content, lines = await request.body(), asyncio.Queue[dict[str, Any]]()
        loop, is_abandoned = asyncio.get_running_loop(), threading.Event()
        reading = ReadSettings(text_column=text_column or None, encoding=encoding)

        def on_rows(done: int, total: int) -> None:
            if is_abandoned.is_set():
                raise CancelledError
            loop.call_soon_threadsafe(lines.put_nowait, {"done": done, "total": total})

        def scored() -> dict[str, Any]:
            try:
                return uploads.score_upload(
                    workbench, content, suffix, reading, output, dimensions, on_rows
                )
            except HemicycleError as error:
                return problem_of(request, error).model_dump()

        async def streamed() -> AsyncIterator[str]:
            work = asyncio.create_task(to_thread.run_sync(scored, limiter=threads))
            work.add_done_callback(lambda _: lines.put_nowait({}))
            try:
                while line := await lines.get():
                    yield json.dumps(line) + "\n"
                yield json.dumps(work.result()) + "\n"
            finally:
                is_abandoned.set()

        return StreamingResponse(streamed(), media_type=MEDIA_TYPES["jsonl"])

    return router
