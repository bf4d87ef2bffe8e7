"""Only `is_public` and `is_listed`, which are pure, see addresses that are not the tests' own."""

import asyncio
import socket
import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import IPv6Address

import httpx2
import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives import serialization as pem
from cryptography.hazmat.primitives.asymmetric import ec
from hypothesis import given
from hypothesis import strategies as st

from projects import addresses
from projects.addresses import checked_url, is_listed, is_public, resolve
from projects.errors import Refusal
from tests.support.web import LocalWeb

NOT_PUBLIC = """0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 168.63.129.16
169.254.169.254 172.16.0.1 192.0.0.192 192.0.2.1 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1
255.255.255.255 :: ::1 ::7f00:1 ::ffff:10.0.0.1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::808:808
2002:a00:1:: 2001::1 2001:db8::1 3fff::1 fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0
fec0::1 ff0e::1"""
PUBLIC = "8.8.8.8 100.128.0.1 172.32.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::808:808"


def test_which_addresses_are_public():
    assert [address for address in NOT_PUBLIC.split() if is_public(address)] == []
    assert [address for address in PUBLIC.split() if not is_public(address)] == []


@given(st.ip_addresses(v=4))
def test_an_ipv4_address_is_judged_alike_in_every_wrapping(ip):
    forms = [f"::ffff:{ip}", f"64:ff9b::{ip}", IPv6Address(0x2002 << 112 | int(ip) << 80)]
    assert set(map(is_public, forms)) == {is_public(ip)}


@pytest.mark.parametrize(
    ("host", "port", "entry", "listed"),
    [
        ("wiki.test", 8080, " Wiki.TEST ", True),
        ("wiki.test.", 80, "wiki.test:80", True),
        ("wiki.test", 443, "wiki.test:80", False),
        ("a.wiki.test", 80, "wiki.test", False),
        ("wiki.test", 80, "", False),
        ("wiki.test", 80, "*", False),
        ("wiki.test", 80, "wiki.test:http", False),
        ("xn--bcher-kva.test", 80, "bücher.test", True),
        ("::1", 80, "::1", True),
        ("::1", 80, "[::1]:80", True),
        ("::1", 81, "[::1]:80", False),
    ],
)
def test_the_list_names_exact_hosts_and_ports(host, port, entry, listed):
    assert is_listed(host, port, [entry]) is listed


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("", "http://"),
        ("site.test/page", "http://"),
        ("ftp://site.test/", "http://"),
        ("http:///page", "name a host"),
        ("https://ann:secret@site.test/", "password"),
        ("https://secret@site.test/", "password"),
        ("http://site.test:0/", "port"),
        ("http://site.test:70000/", "port"),
        ("http://site.test/a\r\nb", "not valid"),
        ("http://site.test/\ud800", "not valid"),
        ("http://[::1/", "not valid"),
    ],
)
def test_a_malformed_address_is_refused_with_its_cause(url, cause):
    with pytest.raises(Refusal, match=cause) as refused:
        checked_url(url)
    assert "secret" not in str(refused.value)


@pytest.fixture
def names(monkeypatch):
    """A name server in which each name answers once."""
    table = {}

    def look_up(host, port, *arguments, **options):
        if host not in table:
            raise socket.gaierror("Name or service not known")
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (ip, port)) for ip in table.pop(host)]

    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    return table


def status_of(target):
    async def call():
        async with target.open() as response:
            return response.status_code

    return asyncio.run(call())


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "2130706433", "0x7f.0.0.1"])
def test_loopback_is_refused_however_it_is_spelled(host):
    with LocalWeb() as web, pytest.raises(Refusal, match="not a public address"):
        resolve(f"http://{host}:{web.port}/", [])


def test_every_address_of_a_name_must_be_public(names, monkeypatch):
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.0.0.1")
    names.update({"good.test": ["127.0.0.1"], "mixed.test": ["127.0.0.1", "127.0.0.2"]})
    target = resolve("https://good.test/a", [])
    assert (target.port, target.pinned(target.addresses[0])) == (443, "https://127.0.0.1/a")
    with pytest.raises(Refusal, match="not a public address"):
        resolve("https://mixed.test/", [])
    with pytest.raises(Refusal, match=r"gone\.test was not found"):
        resolve("https://gone.test/", [])


def test_the_connection_tries_the_vetted_addresses_with_no_second_look_up(names):
    with LocalWeb() as web, socket.socket() as deaf:
        deaf.bind(("127.0.0.2", web.port))
        names["news.test"] = ["127.0.0.2", "127.0.0.1"]
        assert status_of(resolve(f"http://news.test:{web.port}/", ["news.test"])) == 200
        assert web.requests[0].headers["Host"] == f"news.test:{web.port}"


def test_the_certificate_must_bear_the_name(names, tmp_path, monkeypatch):
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=news.test")
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now, now + timedelta(days=1))
        .add_extension(x509.SubjectAlternativeName([x509.DNSName("news.test")]), critical=False)
        .sign(key, hashes.SHA256())
    )
    (both := tmp_path / "news.pem").write_bytes(
        certificate.public_bytes(pem.Encoding.PEM)
        + key.private_bytes(pem.Encoding.PEM, pem.PrivateFormat.PKCS8, pem.NoEncryption())
    )
    monkeypatch.setenv("SSL_CERT_FILE", str(both))
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(both)
    with LocalWeb(tls) as web:
        names.update({"news.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]})
        assert status_of(resolve(f"https://news.test:{web.port}/", ["news.test"])) == 200
        with pytest.raises(httpx2.ConnectError, match="mismatch"):
            status_of(resolve(f"https://other.test:{web.port}/", ["other.test"]))


def test_a_missing_file_of_certificates_is_named_and_stops_only_https(tmp_path, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "gone.pem"))
    with LocalWeb() as web:
        assert status_of(resolve(web.url(), web.allowed)) == 200
        with pytest.raises(httpx2.ConnectError, match="SSL_CERT_FILE"):
            status_of(resolve(web.url().replace("http", "https"), web.allowed))
