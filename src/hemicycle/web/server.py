"""Start the web app."""

from __future__ import annotations

import logging
import os
import socket
import sys
import threading
import webbrowser
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import TYPE_CHECKING

from hemicycle import api
from hemicycle.api.frontend import HemicycleError, log, require_extra

if TYPE_CHECKING:
    from collections.abc import Sequence
    from pathlib import Path

    from hemicycle.api.models import ModelChoice


def serve(
    *,
    port: int = 8000,
    host: str = "127.0.0.1",
    token: str | None = None,
    model: ModelChoice | None = None,
    extension: str | Sequence[str] = (),
    data_folder: str | Path | None = None,
    browser: bool = True,
) -> None:
    """Analyse texts and files in the browser, and over a JSON API.

    Args:
        port: The port to listen on. 0 takes any that is free.
        host: The address to listen on. Any other than this machine's loopback needs a token.
        token: The secret that requests must then bring. The default is HEMICYCLE_TOKEN.
        model: As in `load_model`. By default each request gets the one that `score` would choose.
        extension: The origins of browser extensions to accept, beside ours in Chromium.
        data_folder: Where analyses are kept. The default is HEMICYCLE_DATA, or else the user's
            folder for application data.
        browser: Open the page in the browser, if the server is local and there is a display.

    Returns:
        Nothing, and only once the server is stopped with Ctrl-C.

    Examples:
        >>> hemicycle.serve(host="0.0.0.0")
        Traceback (most recent call last):
        hemicycle.errors.HemicycleError: Others could reach '0.0.0.0'. Set a secret in ...
    """
    require_extra("web", "fastapi", "uvicorn")
    import uvicorn

    from hemicycle.web.app import create_app
    from hemicycle.web.guard import is_loopback, paired

    extensions = paired(extension)
    if not ((token := token or os.getenv("HEMICYCLE_TOKEN")) or is_loopback(host)):
        raise HemicycleError(f"Others could reach {host!r}. Set a secret in HEMICYCLE_TOKEN first.")
    if token and not (token.isascii() and token.isprintable()):
        raise HemicycleError("A token has only ASCII letters, digits and punctuation.")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise HemicycleError(
            f"Cannot listen on port {port}: {error}. Try another `port=`."
        ) from error
    with listener, ExitStack() as stack:
        stack.callback(log.setLevel, log.level)
        log.setLevel(logging.WARNING)  # What `score` says about a request's texts is not for a log.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Or each reply waits 40 ms.
        loaded = None if model is None else api.load_model(model)
        is_local = is_loopback(host)
        app = create_app(
            loaded, token, is_local=is_local, extensions=extensions, data_folder=data_folder
        )
        name = f"[{host}]" if ":" in host else host
        address = f"http://{name}:{listener.getsockname()[1]}"
        log.warning(f"Open {address} in your browser. Ctrl-C stops.")
        if browser and is_local and _has_display():
            # In a thread, as some browsers return only when they are closed.
            threading.Thread(
                target=webbrowser.open, args=[address], name="browser", daemon=True
            ).start()
        # No access log: a request's address has the name of the user's file.
        config = uvicorn.Config(app, access_log=False, log_level="warning", proxy_headers=False)
        server = uvicorn.Server(config)
        # In a thread, as a notebook already runs an event loop in its own.
        with ThreadPoolExecutor(1) as thread:
            try:
                thread.submit(server.run, [listener]).result()
            finally:
                server.should_exit = True


def _has_display() -> bool:
    """Without one, Python would start a text browser in the server's own terminal."""
    return sys.platform in ("win32", "darwin") or any(
        map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY"))
    )
