"""Tests share one site, so whatever they do to its endpoints is undone."""

import pytest

from tests.support.model import KEY, ScriptedModel
from tests.support.site import ok


@pytest.fixture
def other():
    """A second provider."""
    server = ScriptedModel()
    yield server
    server.close()
    server.assert_complete()


@pytest.fixture
def admin(new_api):
    from runs.models import Endpoint

    client = new_api(admin=True)
    before = list(Endpoint.objects.values_list("pk", flat=True))
    default = Endpoint.objects.get(is_default=True)
    yield client
    ok(client.patch(f"endpoints/{default.pk}/", json={"is_default": True}))
    for endpoint in Endpoint.usable().exclude(pk__in=before):
        ok(client.delete(f"endpoints/{endpoint.pk}/"))


@pytest.fixture
def add(admin, other):
    """Adds an endpoint at the second provider."""

    def add(**fields):
        fields = {"base_url": other.url, "key": KEY, "model": "second", **fields}
        return ok(admin.post("endpoints/", json=fields)).json()

    return add


@pytest.fixture
def assign(project):
    """Gives one of the project's roles its own endpoint or fallback."""
    from projects.models import Project
    from projects.roles.registry import listing

    def assign(name, **fields):
        definition = listing(None)[name].role.model_dump(mode="json") | fields
        roles = Project.objects.get(slug=project.slug).roles
        roles.update_or_create(name=name, defaults={"definition": definition})

    return assign
