"""A small web on loopback: a news site, and a search service in SearXNG's and Tavily's forms.

    with LocalWeb() as web:
        await fetch(web.url("/articles/harbour"), web.allowed)
        await search("searxng", web.url(), "", "harbour")

Paths: / (an index), those of ARTICLES, /feed.xml, /report.pdf, /moved (redirects to the harbour
article), /slow (never ends), /dead (404, like any other) and /search. `serve` adds more.
"""

import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

# Path: title, date, and a sentence to quote.
ARTICLES = {
    "/articles/harbour": (
        "Harbour reopens after repairs",
        "2026-03-02",
        "The harbour reopened on Monday after repairs that cost 4.2 million euros.",
    ),
    "/articles/library": (
        "Library extends its hours",
        "2026-03-03",
        "The city library will stay open until ten on weekdays from April.",
    ),
    "/articles/tram": (
        "Tram line gains riders",
        "2026-03-04",
        "The new tram line carried 18,000 passengers in its first week.",
    ),
}
REPORT = "The port handled 312 ships in 2025."
SCAN = object()  # For `pdf`: a page that holds only a picture.


def pdf(*pages, trailer=""):
    """A PDF with a page for each text. A tuple puts several things on one page."""
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    kids = []
    for page in pages:
        content = "\n".join(map(_drawn, page if isinstance(page, tuple) else [page]))
        objects.append(f"<</Length {len(content)}>>\nstream\n{content}\nendstream")
        objects.append(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
            f"/Contents {len(objects)} 0 R>>"
        )
        kids.append(f"{len(objects)} 0 R")
    objects[1] = f"<</Type/Pages/Count {len(kids)}/Kids[{' '.join(kids)}]>>"
    out, table = "%PDF-1.4\n", f"xref\n0 {len(objects) + 1}\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        table += f"{len(out):010} 00000 n \n"
        out += f"{number} 0 obj\n{content}\nendobj\n"
    end = f"trailer\n<</Size {len(objects) + 1}/Root 1 0 R{trailer}>>\nstartxref\n{len(out)}\n%%EOF"
    return (out + table + end).encode("ascii")


def _drawn(thing):
    if thing is SCAN:
        return "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q"
    lines = " ".join(f"<{line.encode('ascii').hex()}> Tj T*" for line in thing.splitlines())
    return f"BT /F 11 Tf 14 TL 50 740 Td {lines} ET" if thing else ""


def article(title, date, sentence):
    return f"""<!doctype html><html><head><title>{title}</title>
<meta property="article:published_time" content="{date}T08:00:00Z"></head><body>
<nav><a href="/">Home</a> <a href="/subscribe">Subscribe now</a></nav>
<article><h1>{title}</h1><p>{sentence}</p>
<p>The council discussed the matter at its last meeting, where residents asked about the cost and
the timetable. Officials said that they would publish further figures later in the year.</p>
<p>The background is set out in <a href="../report.pdf">the annual report</a>, which the council
sends to every household that asks for it.</p></article>
<footer>Cookie settings</footer></body></html>"""


@dataclass
class Request:
    method: str
    path: str  # With its query.
    headers: Message
    body: bytes


class LocalWeb:
    def __init__(self, tls=None):
        """`tls` is an `ssl.SSLContext` for a server."""
        self._server = _Server(("127.0.0.1", 0), _Handler)
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self._server.web = self
        self.port = self._server.server_port
        self.host = f"127.0.0.1:{self.port}"
        self.allowed = [self.host]
        self.requests, self.pages, self.closed = [], {}, threading.Event()
        links = items = ""
        for path, (title, date, sentence) in ARTICLES.items():
            self.serve(path, article(title, date, sentence))
            links += f'<li><a href="{path}">{title}</a></li>'
            items += (
                f"<item><title>{title}</title><link>{self.url(path)}</link>"
                f"<pubDate>{date}T08:00:00Z</pubDate><description>{sentence}</description></item>"
            )
        self.serve("/", f"<html><title>Town News</title><body><ul>{links}</ul></body></html>")
        feed = f'<rss version="2.0"><channel><title>Town News</title>{items}</channel></rss>'
        self.serve("/feed.xml", feed, "application/rss+xml")
        self.serve("/report.pdf", pdf(REPORT), "application/pdf")
        self.redirect("/moved", "/articles/harbour")
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def url(self, path=""):
        return f"http://{self.host}{path}"

    def serve(self, path, body="", kind="text/html; charset=utf-8", status=200, headers=None):
        """Adds or replaces a page, and returns its address."""
        data = body.encode() if isinstance(body, str) else body
        self.pages[path] = status, {"Content-Type": kind, **(headers or {})}, data
        return self.url(path)

    def redirect(self, path, to):
        return self.serve(path, status=302, headers={"Location": to})

    def results(self, query):
        """The articles that hold a word of the query."""
        return [
            {"title": title, "url": self.url(path), "content": sentence, "publishedDate": date}
            for path, (title, date, sentence) in ARTICLES.items()
            if any(word in f"{title} {sentence} news".lower() for word in query.lower().split())
        ]

    def close(self):
        self.closed.set()
        self._server.shutdown()
        self._server.server_close()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def handle_error(self, request, client_address):
        """The product hangs up on purpose when a page is too slow or too large."""


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        web, address = self.server.web, urlsplit(self.path)
        sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        web.requests.append(Request(self.command, self.path, self.headers, sent))
        if address.path in web.pages:
            self._reply(*web.pages[address.path])
        elif address.path == "/search":
            query = json.loads(sent)["query"] if sent else parse_qs(address.query)["q"][0]
            found = json.dumps({"results": web.results(query)}).encode()
            self._reply(200, {"Content-Type": "application/json"}, found)
        elif address.path.startswith("/slow"):
            self._reply(200, {"Content-Type": "text/html", "Content-Length": 10**6}, b"")
            while not web.closed.wait(0.05):
                self.wfile.write(b" ")
        else:
            self._reply(404, {"Content-Type": "text/html"}, b"<h1>Not found</h1>")

    do_POST = do_GET

    def _reply(self, status, headers, data):
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
