import socket

import pytest

from tests.support.web import LocalWeb


@pytest.fixture
def web():
    with LocalWeb() as running:
        yield running


@pytest.fixture
def deaf_host():
    """A port of the test's own, where nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"127.0.0.1:{held.getsockname()[1]}"
