import asyncio
import logging
import socket
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from ipaddress import ip_address
from typing import Any

import uvicorn
from django.conf import settings
from django.core.management.base import CommandParser
from django.db import connection

from agency.home import StartupError
from agency.model_settings import adopt_endpoint
from agency.services import run_until_signal, workshop
from agency.startup import database, prepare_database
from agency.terminal.command import AgencyCommand
from agency.terminal.signals import Stopped
from projects.live.listener import listen
from projects.operations.accounts import setup_code
from runs.jobs.worker import work
from runs.operations.endpoints import NoEndpoint, default_endpoint
from runs.stretch import together


class Command(AgencyCommand):
    help = "Start the database, the web pages and a worker."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default="127.0.0.1", help="default: %(default)s")
        parser.add_argument("--port", default=8000, type=int, help="default: %(default)s")

    def handle(self, *, host: str, port: int, **options: Any) -> None:
        logging.getLogger("runs").setLevel(logging.INFO)
        with _bind(host, port) as door, database():
            address, port = door.getsockname()[:2]
            if ip_address(address).is_loopback:
                settings.ALLOWED_HOSTS.append(f"[{host}]" if ":" in host else host)
            elif not settings.AGENCY_URL:
                settings.ALLOWED_HOSTS.append("*")  # Nothing says what others call this machine.
            prepare_database()
            adopt_endpoint()
            with workshop() as (sandbox, scratch), suppress(Stopped):
                name = "localhost" if ip_address(address).is_unspecified else host
                _greet(f"http://[{name}]:{port}" if ":" in name else f"http://{name}:{port}")
                run_until_signal(together([_serve(door), listen(), work(sandbox, scratch)]))


def _bind(host: str, port: int) -> socket.socket:
    """First of all, so that a port in use is reported at once."""
    door = socket.socket(
        socket.AF_INET6 if ":" in host else socket.AF_INET, proto=socket.IPPROTO_TCP
    )
    door.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    try:
        door.bind((host, port))
        door.listen(2048)  # Until it listens, a second server could bind the same port.
    except (OSError, OverflowError, TypeError) as error:
        door.close()
        raise StartupError(
            f"Cannot listen on {host}:{port}: {error}. Try another --port or --host."
        ) from None
    return door


def _greet(own_url: str) -> None:
    url = settings.AGENCY_URL or own_url
    lines = [f"Agency is at {url}/  (Ctrl-C stops it)"]
    if url.startswith("https:"):
        lines.append(f"It listens at {own_url} for your proxy, which must send X-Forwarded-Proto.")
    if code := setup_code():
        lines.append(f"Create the administrator with this one-time link:\n  {url}/setup/{code}/")
    try:
        lines.append(f"Model: {default_endpoint().model}")
    except NoEndpoint as refusal:
        lines.append(str(refusal))
    connection.close()
    print("\n".join(lines), flush=True)


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # `run_until_signal` has them, so that the worker stops at the same moment.


async def _serve(door: socket.socket) -> None:
    config = uvicorn.Config(
        "agency.asgi:application", lifespan="off", log_config=None, timeout_graceful_shutdown=2
    )
    server = _Server(config)
    serving = asyncio.ensure_future(server.serve([door]))
    try:
        await asyncio.shield(serving)
    finally:
        server.should_exit = True
        await serving
