"""The settings and their page, and what `AGENCY_URL` does behind an HTTPS proxy."""

import re
import subprocess
import sys
from pathlib import Path

import httpx2
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from agency.environment import site_address
from agency.home import StartupError
from tests.support.site import Site, agency, environment, ok, until
from tests.support.terminal import succeeds

ROOT = Path(__file__).parents[2]
PUBLIC = "https://agency.test:8443"


def test_the_page_lists_exactly_the_settings():
    reading = r'(?:environ\.get\(|environ\[|getenv\(|\bnumber\(|web_address\()"([A-Z_]+)"'
    files = [file for top in ("agency", "projects", "runs") for file in (ROOT / top).rglob("*.py")]
    read = {name for file in files for name in re.findall(reading, file.read_text())}
    own, _, others = (ROOT / "docs/settings.md").read_text().partition("## Other programs'")
    listed = set(re.findall(r"^\| `(\w+)` \|", own, re.M))
    assert listed == read - {"PATH", "DJANGO_SETTINGS_MODULE", *re.findall(r"`(\w+)`", others)}
    defaults = re.findall(r'number\("(\w+)", ([\d._]+)', (ROOT / "agency/settings.py").read_text())
    for name, default in defaults:
        assert f"| `{name}` | {default.replace('_', '')} |" in own


def test_the_public_address_is_written_as_browsers_write_it(monkeypatch):
    for given, origin in {
        " HTTPS://Agency.Test:443/ ": "https://agency.test",
        "http://[::1]:443": "http://[::1]:443",
        "https://例子.test": "https://xn--fsqu00a.test",
    }.items():
        monkeypatch.setenv("AGENCY_URL", given)
        assert site_address() == origin
    for wrong in ("a.test/agency", "a.test?x", "ada:secret@a.test", "a..test", "*", "a.test:x"):
        monkeypatch.setenv("AGENCY_URL", f"https://{wrong}")
        with pytest.raises(StartupError, match="AGENCY_URL must"):
            site_address()


def test_behind_an_https_proxy(tmp_path, empty_site):
    env = environment(empty_site(tmp_path), AGENCY_URL=f"{PUBLIC}/")
    forwarded = {"Host": "agency.test", "X-Forwarded-Proto": "https", "Origin": PUBLIC}
    with (
        Site(env) as site,
        httpx2.Client(base_url=site.url) as direct,
        httpx2.Client(base_url=site.url, headers=forwarded) as proxy,
    ):
        until(lambda: direct.get("/healthz").status_code == 200)
        assert direct.get("/sign-in/?a=b").headers["Location"] == f"{PUBLIC}/sign-in/?a=b"
        assert proxy.get("/sign-in/", headers={"Host": "other.test"}).status_code == 400

        link = re.search(rf"{PUBLIC}(/setup/\w+/)", site.log)[1]
        page = ok(proxy.get(link))
        assert page.headers["Strict-Transport-Security"] == "max-age=31536000"
        proxy.headers["Cookie"] = f"csrftoken={(csrf := page.cookies['csrftoken'])}"
        form = {"csrfmiddlewaretoken": csrf, "username": "ada", "password": "a long phrase"}
        form["do"] = "create"
        plain = {"Origin": "http://agency.test"}
        assert proxy.post(link, data=form, headers=plain).status_code == 403
        entered = proxy.post(link, data=form)
        assert entered.headers["Location"] == "/"
        assert all("; Secure" in cookie for cookie in entered.headers.get_list("Set-Cookie"))

        session = {"Cookie": f"sessionid={entered.cookies['sessionid']}"}
        live = f"{site.url.replace('http', 'ws')}/live/"
        with connect(live, origin=PUBLIC, additional_headers=session, proxy=None) as socket:
            assert socket.ping().wait(10)
        with pytest.raises(InvalidStatus):
            connect(live, origin="https://other.test", additional_headers=session, proxy=None)

        token = succeeds(agency(env, "token", "ada")).stdout.strip()
        proxy.headers["Authorization"] = f"Bearer {token}"
        for name in "AB":
            ok(proxy.post("/api/v1/projects/", json={"name": name}))
        assert proxy.get("/api/v1/projects/?limit=1").json()["next"].startswith(f"{PUBLIC}/api/")

        succeeds(agency(env, "check", "--deploy", "--fail-level", "WARNING"))


@pytest.mark.parametrize("system", ["darwin", "win32"])
def test_another_system_is_sent_to_containers(system):
    start = f"import sys; sys.platform = {system!r}; sys.modules['fcntl'] = None; import agency.cli"
    result = subprocess.run([sys.executable, "-c", start], capture_output=True, text=True)
    assert result.returncode == 1 and result.stderr.startswith("Agency runs only on Linux")
