import pytest
from websockets.exceptions import ConnectionClosed

from tests.support.browser import Visitor

PASSWORD = "a long enough password"


def stranger(site):
    visitor = Visitor(site)
    visitor.cookies = {"csrftoken": "t" * 32}
    return visitor


def assert_shut(socket):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            socket.recv(10)
    assert closed.value.rcvd.code == 4403
