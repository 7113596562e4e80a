"""What a request must satisfy before the app sees it."""

import hmac
import ipaddress
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from fastapi.exceptions import RequestValidationError
from starlette.datastructures import Headers, MutableHeaders
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from hemicycle.api.frontend import LANGUAGES, HemicycleError, translate

OUR_EXTENSION = "chrome-extension://oogomkpjhmoifkeamhjkochlhjgoigjm"
"""Chromium derives it from the `key` in extension/manifest.json."""

_HEADERS = {
    "content-security-policy": "default-src 'self'; img-src 'self' data:; style-src 'self' "
    "'unsafe-inline'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}
_EXTENSION = re.compile(r"(chrome|moz)-extension://[a-z0-9-]+")


_INVALID = {
    "missing": "The request lacks {field}.",
    "json_invalid": "The request is not valid JSON.",
    "extra_forbidden": "The request may not have a field {field}.",
}


def language_of(headers: Headers) -> str:
    """The first of ours in Accept-Language. The page sends the language that it is shown in."""
    asked = re.findall(r"(?:^|,) *([a-z]+)", headers.get("accept-language", "").lower())
    return next((language for language in asked if language in LANGUAGES), "en")


def invalid_request(request: Request, error: Exception) -> JSONResponse:
    """Names the fields, and repeats none of their values."""
    assert isinstance(error, RequestValidationError)
    sentences = []
    for problem in error.errors()[:5]:
        names = [step for step in problem["loc"] if isinstance(step, str)]
        wording = _INVALID.get(problem["type"], "The value of {field} is not allowed.")
        sentences.append(wording.format(field=ascii(names[:2][-1])))
    detail = " ".join([*dict.fromkeys(sentences), "The page /docs describes each request."])
    return JSONResponse({"detail": translate(detail, language_of(request.headers))}, 422)


def paired(origins: str | Sequence[str]) -> list[str]:
    """The origins of further extensions, as a browser sends them."""
    given = [origins] if isinstance(origins, str) else origins
    found = [origin.lower().removesuffix("/") for origin in given]
    for origin in found:
        if not _EXTENSION.fullmatch(origin):
            raise HemicycleError(
                f"`extension=` takes an origin that begins with moz-extension:// or "
                f"chrome-extension://, not {origin!r}. The extension's popup shows it."
            )
    return found


def is_loopback(host: str) -> bool:
    try:
        return host.lower() == "localhost" or ipaddress.ip_address(host.strip("[]")).is_loopback
    except ValueError:
        return False


def _is_foreign_get(headers: Headers, path: str) -> bool:
    """An extension's GET has no Origin, and Firefox calls it same-origin. But it has no Referer."""
    is_script = "sec-fetch-site" in headers and headers.get("sec-fetch-mode") != "navigate"
    is_own = headers.get("sec-fetch-site") == "same-origin" and "referer" in headers
    return path.startswith("/api/") and is_script and not is_own


@dataclass
class RequestGuard:
    app: ASGIApp
    token: str | None
    is_local: bool
    limits: Mapping[str, int]
    """The most bytes of a body by path, and under "" for all others."""
    extensions: Collection[str] = ()
    """The origins that the user has paired."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        headers = Headers(scope=scope)
        limit, size = self.limits.get(scope["path"], self.limits[""]), 0
        too_large = f"The request is over the limit of {limit / 1e6:g} MB. Use the command line."

        async def counted() -> Message:  # A body need not say its length.
            nonlocal size
            message = await receive()
            if (size := size + len(message.get("body", b""))) > limit:
                raise HTTPException(413, translate(too_large, language_of(headers)))
            return message

        async def marked(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = self._refusal(headers, scope["path"])
        if not refusal and int(headers.get("content-length", 0)) > limit:
            refusal = 413, too_large
        if refusal:
            detail = translate(refusal[1], language_of(headers))
            return await JSONResponse({"detail": detail}, refusal[0])(scope, receive, marked)
        return await self.app(scope, counted, marked)

    def _refusal(self, headers: Headers, path: str) -> tuple[int, str] | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        # A site can point a name of its own at this machine. It cannot bring the token.
        if self.is_local and not is_loopback(re.sub(r":\d+$", "", host)):
            return 403, "This server answers only to localhost."
        known = (f"http://{host}", f"https://{host}", OUR_EXTENSION, *self.extensions)
        if origin and origin not in known and _EXTENSION.fullmatch(origin):
            return 403, (
                "This extension is not paired with the server. If you trust it, start the server "
                f"with: hemicycle serve --extension {origin}"
            )
        if origin not in known and (origin is not None or _is_foreign_get(headers, path)):
            return 403, "Other sites may not use this server."
        given = headers.get("authorization", "").encode()
        if (
            self.token
            and path.startswith("/api/")
            and not hmac.compare_digest(given, f"Bearer {self.token}".encode())
        ):
            return 401, "Send the server's token, as Authorization: Bearer TOKEN."
        return None
