"""Servers that hang up, and proxies. Each is a socket of the test's own."""

import socket
import threading
from base64 import b64encode
from contextlib import ExitStack, suppress
from http.client import parse_headers

import pytest
from django.test import override_settings

from runs.llm.exchange import ModelError
from tests.runs.llm.servers import chunk
from tests.support.model import KEY, Says, sse

BODY = sse(chunk("stop", content="Hi")).encode()
WHOLE = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(BODY), BODY)
NO_LAST_CHUNK = b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n%x\r\n%s\r\n"


@pytest.fixture
def listen():
    """Each connection gets these answers in turn, and is then closed. Gives the requests too."""

    def serve(listener, answers, seen):
        with suppress(OSError):
            while True:
                peer, _ = listener.accept()
                with peer, peer.makefile("rb") as incoming:
                    for answer in answers:
                        if line := incoming.readline():
                            seen.append((line, headers := parse_headers(incoming)))
                            incoming.read(int(headers["Content-Length"] or 0))
                            peer.sendall(answer)

    def start(*answers):
        listener, seen = stack.enter_context(socket.create_server(("127.0.0.1", 0))), []
        stack.callback(listener.shutdown, socket.SHUT_RDWR)
        threading.Thread(target=serve, args=[listener, answers, seen], daemon=True).start()
        return f"127.0.0.1:{listener.getsockname()[1]}", seen

    with ExitStack() as stack:
        yield start


@pytest.fixture
def proxies(monkeypatch):
    def use(**variables):
        for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
            monkeypatch.delenv(name, raising=False)
            monkeypatch.setenv(name.upper(), variables.get(name.upper(), ""))

    return use


def test_a_kept_connection_that_the_server_closes_costs_no_try(ask, listen):
    for answers in ([WHOLE], [WHOLE, b""]):  # Before the next request, and as it arrives.
        host, _ = listen(*answers)
        assert [ask(base_url=f"http://{host}/v1").reply.text for _ in range(3)] == ["Hi"] * 3


def test_a_server_that_always_hangs_up_gets_the_request_only_twice(ask, listen):
    host, seen = listen(b"")
    with pytest.raises(ModelError, match=f"The connection to {host} failed") as raised:
        ask(base_url=f"http://{host}/v1")
    assert raised.value.retry and len(seen) == 2


def test_a_broken_stream_counts_only_if_the_reply_was_whole(ask, listen):
    host, _ = listen(NO_LAST_CHUNK % (len(BODY), BODY))
    assert ask(base_url=f"http://{host}/v1").reply.text == "Hi"
    host, seen = listen(NO_LAST_CHUNK % (20, BODY[:20]))
    with pytest.raises(ModelError, match="The connection to"):
        ask(base_url=f"http://{host}/v1")
    assert len(seen) == 1


def test_only_the_proxy_for_this_address_matters(ask, server, listen, proxies):
    proxy, seen = listen(WHOLE)
    socks = f"socks://ada:hunter2@{proxy}"
    proxies(HTTP_PROXY=proxy, ALL_PROXY=socks)
    assert ask(key="proxied").reply.text == "Hi"
    assert seen[0][0].startswith(f"POST {server.url}/chat/completions".encode())

    proxies(ALL_PROXY=socks, NO_PROXY="::1, 127.0.0.1")
    server.play(Says("Direct"))
    assert ask(key="direct").reply.text == "Direct"

    for unusable in (socks, f"socks5://{proxy}", "http://127.0.0.1:port"):
        proxies(ALL_PROXY=unusable)
        with pytest.raises(ModelError, match="ALL_PROXY must have an http") as raised:
            ask()
        assert not raised.value.retry and "hunter2" not in raised.value.message
    assert len(seen) == 1


@pytest.mark.parametrize("answer", [b"HTTP/1.1 407 No\r\n\r\n", b"Not HTTP\r\n\r\n"])
def test_a_proxys_password_goes_only_to_the_proxy(ask, server, listen, proxies, answer):
    proxy, seen = listen(answer)
    proxies(HTTPS_PROXY=f"http://ada:hunter2@{proxy}")
    with pytest.raises(ModelError, match="The connection to") as raised:
        ask(base_url=server.url.replace("http:", "https:"))
    assert "hunter2" not in raised.value.message
    [(line, headers)] = seen
    assert line.startswith(b"CONNECT") and "Authorization" not in headers
    assert headers["Proxy-Authorization"] == f"Basic {b64encode(b'ada:hunter2').decode()}"


def test_a_proxy_is_not_told_the_key(ask, server, listen, proxies):
    proxy, seen = listen(b"HTTP/1.1 403 No\r\n\r\n")
    proxies(HTTPS_PROXY=proxy)
    with pytest.raises(ModelError, match="its proxy answered HTTP 403"):
        ask(base_url=server.url.replace("http:", "https:"))
    [(line, headers)] = seen
    assert line.startswith(b"CONNECT") and KEY not in str(headers)


def test_an_unusable_proxy_fails_at_once_and_shows_no_password(ask, proxies):
    proxies(HTTP_PROXY="http://ada:hunter2@127.0.0.1\\:1")
    with pytest.raises(ModelError, match="its proxy's, is not a valid URL") as raised:
        ask()
    assert not raised.value.retry and "hunter2" not in raised.value.message


def test_only_the_error_in_a_refusal_is_read_and_in_its_own_charset(ask, listen):
    body = '{"error": "请求有误", "request": "Explain maximum context length."}'.encode("gbk")
    head = b"HTTP/1.1 400 No\r\nContent-Type: application/json; charset=gbk\r\n\r\n"
    host, _ = listen(head + body)
    with pytest.raises(ModelError, match="HTTP 400: 请求有误") as raised:
        ask(base_url=f"http://{host}/v1")
    assert raised.value.cause == ""


def test_a_refusal_counts_though_its_body_is_cut_off(ask, listen):
    host, _ = listen(b"HTTP/1.1 429 Slow\r\nRetry-After: 7\r\nContent-Length: 99\r\n\r\n{")
    with pytest.raises(ModelError, match="HTTP 429") as raised:
        ask(base_url=f"http://{host}/v1")
    assert raised.value.retry_after == 7


def test_a_proxy_that_opens_no_tunnel_runs_out_of_time_to_connect(ask, server, proxies):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        proxies(HTTPS_PROXY=f"http://127.0.0.1:{mute.getsockname()[1]}")
        limits = override_settings(AGENCY_CONNECT_SECONDS=0.1, AGENCY_FIRST_TOKEN_SECONDS=10)
        with limits, pytest.raises(ModelError, match="AGENCY_CONNECT_SECONDS"):
            ask(base_url=server.url.replace("http:", "https:"))


def test_missing_certificates_are_named(ask, server, monkeypatch, tmp_path):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    with pytest.raises(ModelError, match="SSL_CERT_FILE"):
        ask(base_url=server.url.replace("http:", "https:"))
