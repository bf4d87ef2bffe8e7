import pytest

from tests.support.site import client, ok


@pytest.fixture(scope="session")
def schema(site):
    with client(site.url) as visitor:
        return ok(visitor.get("/api/v1/schema/")).json()
