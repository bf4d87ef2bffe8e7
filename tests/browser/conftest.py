"""The support module is imported late, since pytest may read this file before Django is set up."""

import pytest


# Not for the session: while Playwright runs, no other test could start an event loop.
@pytest.fixture(scope="package")
def browser():
    from tests.support.browser import chromium

    with chromium() as running:
        yield running


@pytest.fixture
def page(browser, site, api):
    """A tab of the user who owns `project`."""
    from tests.support.browser import tab

    with tab(browser, site, api.username) as opened:
        yield opened
