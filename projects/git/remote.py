"""Speaking to another git server. Every request, and every redirect, obeys the address rule."""

import asyncio
import re
import tempfile
from base64 import b64encode
from collections.abc import AsyncIterator, Iterable
from dataclasses import dataclass, field
from io import BytesIO
from typing import IO
from urllib.parse import quote, urljoin, urlsplit

import httpx2

from projects.addresses import checked_url, resolve
from projects.errors import Refusal, TooLarge
from projects.git.wire import DATA, ERROR, FLUSH, NO_COMMIT, line, lines, packets
from projects.text import shorten, storable
from projects.workspace.paths import MAX_PROJECT_BYTES

LISTING_SECONDS, TRANSFER_SECONDS = 30, 900
_MOST_REDIRECTS = 5
_LONGEST_REPLY = 20 << 20


@dataclass
class Remote:
    url: str
    token: str = field(repr=False)
    allowed: list[str]
    default_branch: str = ""  # Known once the branches have been listed, as is `_base`.
    _base: str = ""

    async def branches(self, *, to_push: bool = False) -> dict[str, str]:
        """Each branch with its commit. It comes before `fetch` or `push`."""
        service = "git-receive-pack" if to_push else "git-upload-pack"
        url = f"{self.url}/info/refs?service={service}"
        for _ in range(_MOST_REDIRECTS + 1):
            if not (moved := await self._call(url, reply := BytesIO())):
                break
            url = moved
        else:
            raise Refusal(f"The upstream redirects more than {_MOST_REDIRECTS} times.")
        self._base = url.partition("/info/refs")[0]
        if not reply.getvalue()[4:].startswith(b"# service=git-"):
            raise Refusal("No git repository answers at this address. Give its HTTPS clone URL.")
        lines(reply)
        listing = "\n".join(lines(reply))
        if default := re.search(r"symref=HEAD:refs/heads/(\S+)", listing):
            self.default_branch = default[1]
        found = re.findall(r"^([0-9a-f]{40}) refs/heads/([^\s\0]+)", listing, re.MULTILINE)
        return {name: sha for sha, name in found}

    async def fetch(self, want: str, haves: Iterable[str], pack: IO[bytes]) -> None:
        request = [line(f"want {want} side-band-64k thin-pack ofs-delta no-progress"), FLUSH]
        request += [*(line(f"have {sha}") for sha in haves), line("done")]
        with tempfile.TemporaryFile() as reply:
            await self._post("git-upload-pack", b"".join(request), BytesIO(), reply)
            await asyncio.to_thread(self._extract, reply, pack)

    def _extract(self, reply: IO[bytes], pack: IO[bytes]) -> None:
        for packet in packets(reply):
            if packet.startswith(DATA):
                pack.write(packet[1:])
            elif packet.startswith((ERROR, b"ERR ")):
                said = self._quote(packet.removeprefix(ERROR).decode(errors="replace"))
                raise Refusal(f"The upstream says: {said}")
        pack.seek(0)

    async def create_branch(self, branch: str, commit: str, pack: IO[bytes]) -> None:
        """The server refuses if the branch exists, so nobody's work is ever overwritten."""
        ref = f"refs/heads/{branch}"
        command = line(f"{NO_COMMIT} {commit} {ref}\0 report-status") + FLUSH
        await self._post("git-receive-pack", command, pack, reply := BytesIO())
        if f"ok {ref}" not in (report := lines(reply)):
            said = " ".join(report).replace("unpack ok", "").replace(f"ng {ref}", "")
            raise Refusal(f"The upstream refused the branch: {self._quote(said)}")

    async def _post(self, service: str, start: bytes, body: IO[bytes], reply: IO[bytes]) -> None:
        headers = {
            "Content-Type": f"application/x-{service}-request",
            "Accept": f"application/x-{service}-result",
            "Content-Length": str(len(start) + body.seek(0, 2)),
        }
        body.seek(0)

        async def chunks() -> AsyncIterator[bytes]:
            yield start
            while chunk := body.read(1 << 18):
                yield chunk

        if await self._call(f"{self._base}/{service}", reply, headers, chunks()):
            raise Refusal("The upstream redirected a transfer. Give its present address.")

    async def _call(
        self,
        url: str,
        reply: IO[bytes],
        headers: dict[str, str] | None = None,
        body: AsyncIterator[bytes] | None = None,
    ) -> str | None:
        """Fills `reply`, or returns where the server redirects to."""
        seconds = TRANSFER_SECONDS if body else LISTING_SECONDS
        limit = _LONGEST_REPLY if isinstance(reply, BytesIO) else MAX_PROJECT_BYTES
        sent = {"User-Agent": "git/2.0 (Agency)", **(headers or {})}
        if self.token and _origin(url) == _origin(self.url):
            sent["Authorization"] = f"Basic {self._credential}"
        try:
            async with asyncio.timeout(seconds):
                target = await asyncio.to_thread(resolve, url, self.allowed)
                method = "POST" if body else "GET"
                async with target.open(method, headers=sent, content=body) as response:
                    if response.has_redirect_location:
                        return urljoin(url, response.headers["Location"])
                    _check_status(response.status_code)
                    async for chunk in response.aiter_bytes():
                        if reply.tell() + reply.write(chunk) > limit:
                            raise TooLarge(f"The upstream sent more than {limit >> 20:,} MB.")
        except TimeoutError:
            raise Refusal(f"The upstream did not finish within {seconds} seconds.") from None
        except (httpx2.HTTPError, ValueError) as error:
            cause = self._quote(str(error) or type(error).__name__)
            raise Refusal(f"The upstream could not be reached: {cause}") from None
        reply.seek(0)
        return None

    @property
    def _credential(self) -> str:
        return b64encode(f"x-access-token:{self.token}".encode()).decode()

    def _quote(self, text: str) -> str:
        for secret in (self.token, self._credential) if self.token else ():
            text = text.replace(secret, "[token]")
        return shorten(storable(text), 300)


def _origin(url: str) -> tuple[str, str, int | None]:
    parsed = checked_url(url)
    return parsed.scheme, parsed.host, parsed.port


def _check_status(status: int) -> None:
    if status in (401, 403):
        raise Refusal(f"The upstream wants a token that allows this (HTTP {status}).")
    if status == 404:
        raise Refusal("The upstream has no such repository, or hides it from this token.")
    if status != 200:
        raise Refusal(f"The upstream answered HTTP {status}.")


def compare_link(url: str, base: str, branch: str) -> str:
    """The page where one click opens a pull request, if the host is of a kind that is known."""
    kind = (urlsplit(url).hostname or "").removeprefix("www.").partition(".")[0]
    page = {"github": "{}/compare/{}...{}?expand=1", "gitlab": "{}/-/compare/{}...{}"}.get(kind, "")
    return page.format(url.removesuffix(".git"), quote(base), quote(branch))
