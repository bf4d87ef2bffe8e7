import httpx2
import pytest

from tests.support.site import ok


@pytest.fixture(scope="session")
def schema(site):
    return ok(httpx2.get(f"{site.url}/api/v1/schema/", timeout=60)).json()
