"""The cases' pages, on loopback for as long as an evaluation runs."""

import mimetypes
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

from django.conf import settings

from agency.eval.cases import SITE, Case
from projects.access import TERMINAL
from projects.errors import Conflict
from runs.operations.web import set_allowed_hosts


@contextmanager
def serving(suite: Mapping[str, Case]) -> Iterator[str]:
    """Gives the address under which each case has a folder of its name."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self) -> None:
            name, _, page = unquote(self.path.partition("?")[0])[1:].partition("/")
            page = page or "index.html"
            if name not in suite or page not in suite[name].pages:
                self.send_error(404)
                return
            body = suite[name].pages[page].replace(SITE, f"http://{host}/{name}").encode()
            kind = mimetypes.guess_type(page)[0] or "text/html"
            self.send_response(200)
            self.send_header("Content-Type", f"{kind}; charset=utf-8")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *arguments: object) -> None:
            """The journal has each fetch."""

    kept = settings.AGENCY_HOME / "port"  # Unfinished work holds addresses with this port.
    port = int((kept.exists() and kept.read_text()) or 0)
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
    except OSError as error:
        raise Conflict(
            f"Cannot serve the cases' pages on port {port}: {error.strerror}. "
            "Try again later, or start anew with another --round."
        ) from None
    with server:
        kept.write_text(str(server.server_port))
        host = f"127.0.0.1:{server.server_port}"
        set_allowed_hosts(TERMINAL, [host])
        threading.Thread(target=server.serve_forever, args=[0.1], daemon=True).start()
        try:
            yield f"http://{host}"
        finally:
            server.shutdown()
