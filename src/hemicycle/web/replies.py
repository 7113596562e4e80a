"""Requests and replies that are files."""

from typing import Any

from fastapi import Response

RAW_BODY = {
    "requestBody": {
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
    }
}
MEDIA_TYPES = {
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
    "jsonl": "application/x-ndjson",
    "csv": "text/csv",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}


def gives_file(*kinds: str) -> dict[str, Any]:
    """The arguments that tell OpenAPI of a route's kinds of file."""
    content: dict[str, Any] = {MEDIA_TYPES[kind]: {} for kind in kinds}
    return {"response_class": Response, "responses": {200: {"content": content}}}


GIVES_CHART, GIVES_TABLE = gives_file("svg", "png", "pdf", "csv"), gives_file("xlsx", "csv")


def attachment(content: bytes, kind: str) -> Response:
    headers = {"content-disposition": f'attachment; filename="hemicycle.{kind}"'}
    return Response(content, headers=headers, media_type=MEDIA_TYPES[kind])
