"""What a browser does with the pages, without a browser's own cost."""

import html
import random
import re
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import httpx2
from websockets.exceptions import ConnectionClosed, InvalidHandshake
from websockets.sync.client import connect
from websockets.typing import Origin

from bench.support.stage import USER
from tests.support.site import Site

RETRIED = (1006, 1011, 1012, 1013)  # The close codes after which htmx connects again.


@dataclass
class Browser:
    http: httpx2.Client
    closed: threading.Event
    reconnections: int = 0

    def submit(self, path: str, **fields: str) -> str:
        """Open the page and post its form. Returns where that leads."""
        self.http.get(path).raise_for_status()
        token = self.http.cookies["csrftoken"]
        response = self.http.post(path, data={"csrfmiddlewaretoken": token, **fields})
        assert response.is_redirect, response.text
        return response.headers["Location"]

    def watch(self, path: str, until: str | None = None) -> Iterator[str]:
        """The page, and then each push, until one holds this text or the browser is closed."""
        page = self._load(path)
        yield page
        socket = re.search(r'ws-connect="([^"]+)"', page)
        if not socket or (until and until in page):
            return
        address = self.http.base_url.join(html.unescape(socket[1])).copy_with(scheme="ws")
        cursor, tries = _cursor(page), 0
        while not self.closed.is_set():
            try:
                for push in self._pushes(str(address.copy_set_param("after", cursor))):
                    cursor, tries = _cursor(push), 0
                    yield push
                    if until and until in push:
                        return
            except (ConnectionClosed, InvalidHandshake, OSError) as error:
                if isinstance(error, ConnectionClosed) and error.rcvd:
                    assert error.rcvd.code in RETRIED, f"{path} no longer updates: {error}"
                self.reconnections += not tries
                time.sleep(min(0.25 * 2**tries, 5) * (0.5 + random.random()))
                tries += 1

    def _load(self, path: str) -> str:
        """A person reloads a page that does not come."""
        while not self.closed.is_set():
            with suppress(httpx2.TransportError):
                response = self.http.get(path)
                if not response.is_server_error:
                    return response.raise_for_status().text
            time.sleep(1)
        return ""

    def _pushes(self, address: str) -> Iterator[str]:
        cookies = {"Cookie": "; ".join(map("=".join, self.http.cookies.items()))}
        origin = Origin(str(self.http.base_url).rstrip("/"))
        with connect(
            address, origin=origin, additional_headers=cookies, proxy=None, ping_interval=None
        ) as socket:
            while not self.closed.is_set():
                with suppress(TimeoutError):
                    yield str(socket.recv(0.5))


@contextmanager
def signed_in(site: Site) -> Iterator[Browser]:
    """As the administrator, through the link that a new server prints."""
    with httpx2.Client(base_url=site.url, timeout=60) as http:
        browser = Browser(http, threading.Event())
        [link] = re.findall(r"/setup/\w+/", site.log)
        browser.submit(link, do="create", username=USER, password="only for measuring")
        try:
            yield browser
        finally:
            browser.closed.set()


def _cursor(text: str) -> str:
    return str(re.findall(r'id="cursor" data-after="(\d+)"', text)[-1])
