"""People who use the pages: in Chromium, or over plain HTTP where a browser adds nothing."""

import re
import shutil
from contextlib import contextmanager
from html import unescape

import pytest
from django.conf import settings
from django.test import Client
from playwright.sync_api import expect, sync_playwright
from websockets.sync.client import connect

from projects.models import Member, Project, User
from tests.support.site import client

# The first is the same engine, without the toolbars that the others draw for each context.
_PROGRAMS = ("chromium-headless-shell", "chromium", "chromium-browser")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
# No page here lives long enough to repay the optimising compilers.
_SHORT_LIVED = "--js-flags=--no-opt --no-maglev"


def session_of(username):
    """The cookies of a signed-in user, without the cost of hashing a password."""
    client = Client()
    client.force_login(User.objects.get(username=username))
    session = client.cookies[settings.SESSION_COOKIE_NAME].value
    return {settings.SESSION_COOKIE_NAME: session, settings.CSRF_COOKIE_NAME: "t" * 32}


def add_member(project, username, level):
    user, row = User.objects.get(username=username), Project.objects.get(slug=project.slug)
    return Member.objects.create(project=row, user=user, level=Member.Level[level.upper()])


def words(html):
    """What a person reads in this HTML."""
    return " ".join(unescape(re.sub(r"<[^>]*>", "", html)).split())


class Visitor:
    def __init__(self, site, username=None):
        self.url, self.cookies = site.url, session_of(username) if username else {}

    def _send(self, method, path, **options):
        with client(self.url, cookies=self.cookies) as visit:
            return visit.request(method, path, **options)

    def get(self, path, **options):
        return self._send("GET", path, **options)

    def read(self, path):
        response = self.get(path)
        assert response.status_code == 200, response.text
        return words(response.text)

    def post(self, path, do, /, **fields):
        token = self.cookies.get(settings.CSRF_COOKIE_NAME, "")
        return self._send("POST", path, data={"csrfmiddlewaretoken": token, "do": do, **fields})

    def submit(self, path, do, /, **fields):
        """Where an accepted form leads."""
        response = self.post(path, do, **fields)
        assert response.status_code == 302, words(response.text)
        return response.headers["Location"]

    def socket(self, path, origin=None):
        cookie = "; ".join(f"{name}={value}" for name, value in self.cookies.items())
        address = self.url.replace("http", "ws", 1) + path
        headers = {"Cookie": cookie, "Origin": origin or self.url}
        return connect(address, additional_headers=headers, proxy=None)


def click(page, name):
    page.get_by_role("button", name=name, exact=True).click()


@contextmanager
def chromium():
    program = next(filter(None, map(shutil.which, _PROGRAMS)), None)
    if program is None:
        pytest.skip("Chromium is not installed.")
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*_QUIET, _SHORT_LIVED])


@contextmanager
def tab(browser, site, username=None, allowed=(), **options):
    """A page that fails the test on any console error, but for those that hold an allowed text."""
    errors = []
    # Without a graphics card, drawing each frame of a spinner takes most of a core.
    with browser.new_context(base_url=site.url, reduced_motion="reduce", **options) as context:
        cookies = session_of(username) if username else {}
        context.add_cookies([{"name": k, "value": v, "url": site.url} for k, v in cookies.items()])
        page = context.new_page()
        page.on("console", lambda said: said.type == "error" and errors.append(said.text))
        page.on("pageerror", lambda error: errors.append(str(error)))
        yield page
    assert not [error for error in errors if not any(text in error for text in allowed)], errors
