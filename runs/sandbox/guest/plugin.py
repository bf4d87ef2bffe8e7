"""The `page` fixture. Every pytest run loads this, so it stays small: PYTEST_DONT_REWRITE."""

import gc
import shutil
from collections.abc import Generator, Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from playwright.sync_api import Page

    from .browser import Browser, Visit

# No test or conftest is loaded yet, so pytest's hunts for garbage can skip all that exists.
gc.freeze()

_BROWSER: "pytest.StashKey[Browser]" = pytest.StashKey()
_VISIT: "pytest.StashKey[Visit]" = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser, pluginmanager: pytest.PytestPluginManager) -> None:
    # The sandbox always sets this option, which `-p no:cacheprovider` would leave unknown.
    if pluginmanager.is_blocked("cacheprovider"):
        parser.addini("cache_dir", "Unused while the cache is off.")


@pytest.fixture
def page(request: pytest.FixtureRequest) -> Iterator["Page"]:
    """A Chromium page for which "/" is the workspace."""
    from .browser import Browser

    if _BROWSER not in request.config.stash:
        chromium = shutil.which("chromium")
        if not chromium:
            pytest.fail("There is no Chromium here, so no test can take `page`.", pytrace=False)
        request.config.stash[_BROWSER] = Browser(chromium)
    visit = request.node.stash[_VISIT] = request.config.stash[_BROWSER].visit()
    yield visit.page
    visit.page.context.close()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None]:
    """Judged here, as a failure in the fixture's teardown would still count the test as passed."""
    __tracebackhide__ = True
    try:
        yield
    except Exception as error:
        if problems := _finish(item):
            error.add_note(problems)
        raise
    if problems := _finish(item):
        pytest.fail(problems, pytrace=False)


def _finish(item: pytest.Item) -> str:
    return item.stash[_VISIT].finish(item.name) if _VISIT in item.stash else ""


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item: pytest.Item, nextitem: pytest.Item | None) -> Generator[None]:
    """Playwright's event loop would break `asyncio.run` in later tests, so it ends when it can."""
    try:
        yield
    finally:
        stash = item.config.stash
        if _BROWSER in stash and "page" not in getattr(nextitem, "fixturenames", ()):
            stash[_BROWSER].close()
            del stash[_BROWSER]
