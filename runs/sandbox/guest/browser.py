"""Chromium, a server for the workspace, and what went wrong on a page."""

import re
import threading
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

from playwright.sync_api import BrowserContext, Error, Request, Response, WebError, sync_playwright

# Playwright's own 30 s would spend a check's time on one missing button.
_WAIT_MS = 10_000
_LOOPBACK = ("127.0.0.1", "localhost", "::1")


class _Files(SimpleHTTPRequestHandler):
    def guess_type(self, path: object) -> str:
        kind = super().guess_type(str(path))
        return f"{kind}; charset=utf-8" if kind.startswith("text/") else kind

    def log_message(self, format: str, *args: object) -> None:
        """Requests would bury the test's own output."""


class Browser:
    def __init__(self, chromium: str) -> None:
        self._server = ThreadingHTTPServer(
            ("127.0.0.1", 0), partial(_Files, directory="/workspace")
        )
        threading.Thread(target=self._server.serve_forever, args=[0.02], daemon=True).start()
        self._playwright = sync_playwright().start()
        try:
            self._chromium = self._playwright.chromium.launch(executable_path=chromium)
        except Error:
            self._playwright.stop()
            raise

    def visit(self) -> "Visit":
        site = f"http://127.0.0.1:{self._server.server_port}/"
        return Visit(self._chromium.new_context(base_url=site), site)

    def close(self) -> None:
        self._chromium.close()
        self._playwright.stop()
        self._server.shutdown()
        self._server.server_close()


class Visit:
    def __init__(self, context: BrowserContext, site: str) -> None:
        self._site = site
        self._problems: list[str] = []
        self._unreachable: list[str] = []
        context.set_default_timeout(_WAIT_MS)
        context.on("weberror", self._on_error)
        context.on("response", self._on_response)
        context.on("requestfailed", self._on_failure)
        self.page = context.new_page()

    def finish(self, test: str) -> str:
        """Leave a screenshot, and say what went wrong, if anything did."""
        name = re.sub(r"[^\w-]+", "_", test)[:60]
        path, number = Path(f"/evidence/{name}.png"), 1
        while path.exists():
            number += 1
            path = path.with_stem(f"{name}-{number}")
        # The test may have closed the page. Waiting for the picture also brings in late events.
        with suppress(Error):
            self.page.screenshot(path=path)
        if not self._problems:
            return ""
        return "\n".join(dict.fromkeys(self._problems + self._unreachable))

    def _on_error(self, event: WebError) -> None:
        error = event.error
        details = error.stack if error.stack and error.message in error.stack else error.message
        self._problems.append(f"Uncaught script error: {details.replace(self._site, '/')}")

    def _on_response(self, response: Response) -> None:
        # A test may ask a server of its own for something absent on purpose.
        is_part = response.request.resource_type not in ("document", "fetch", "xhr")
        if response.status == 404 and (is_part or response.url.startswith(self._site)):
            self._missing(response.url)

    def _on_failure(self, request: Request) -> None:
        address = urlsplit(request.url)
        if request.failure == "net::ERR_FILE_NOT_FOUND":
            self._missing(request.url)
        elif address.hostname and address.hostname not in _LOOPBACK:
            self._unreachable.append(f"Not loaded, as there is no network: {request.url}")

    def _missing(self, url: str) -> None:
        path = unquote(urlsplit(url).path)
        if not path.endswith("/favicon.ico"):
            self._problems.append(f"Missing file: {path}")
