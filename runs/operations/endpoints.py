"""What administrators do to endpoints. A key goes in, and never comes out but to its address."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from django.db import connection
from django.db.models import QuerySet

from projects.access import Actor, require_administrator
from projects.errors import Conflict, NotFound, checked_text
from projects.events import record_site
from projects.models import StoredRole
from projects.operations.rows import get_row
from projects.sql.prepared import prepared
from projects.text import storable
from runs.llm.exchange import ModelError
from runs.models import Endpoint
from runs.operations.endpoint_fields import SETTINGS, apply_access, apply_fields, configured_model
from runs.operations.site import site_locked

HOW_TO_SET_UP = (
    "No model is set up. An administrator can add one on the Endpoints page, at /endpoints/, "
    "or with `agency endpoint add`. Or start Agency with AGENCY_MODEL and OPENAI_API_KEY set, and "
    "with OPENAI_BASE_URL for any provider other than OpenAI. The recorded sample needs no model."
)


class NoEndpoint(Conflict):
    code = "no_endpoint"


class EndpointFailed(Conflict):
    code = "endpoint_failed"


def default_endpoint() -> Endpoint:
    if not (found := _default()):
        raise NoEndpoint(HOW_TO_SET_UP)
    return found[0]


@prepared
def _default() -> QuerySet[Endpoint]:
    return Endpoint.objects.filter(is_default=True)


def visible_endpoints(actor: Actor) -> QuerySet[Endpoint]:
    require_administrator(actor)
    return Endpoint.usable().order_by("id")


def get_endpoint(actor: Actor, endpoint_id: int) -> Endpoint:
    return get_row(visible_endpoints(actor), endpoint_id)


def find_endpoint(actor: Actor, name: str) -> Endpoint:
    found = visible_endpoints(actor).filter(name=checked_text(name, "name", 100)).first()
    if found is None:
        raise NotFound(f"There is no endpoint named {name!r}.")
    return found


def add_endpoint(actor: Actor, fields: Mapping[str, Any]) -> Endpoint:
    require_administrator(actor)
    with site_locked():
        endpoint = Endpoint()
        apply_fields(endpoint, {"model": "", "name": "", **fields})
        endpoint.is_default |= not Endpoint.objects.filter(is_default=True).exists()
        endpoint.is_chosen = endpoint.is_default
        save_endpoint(endpoint)
        record_site(actor, "endpoint.added", endpoint=endpoint.pk, **_public(endpoint))
    return endpoint


def update_endpoint(actor: Actor, endpoint_id: int, fields: Mapping[str, Any]) -> Endpoint:
    """Change the fields that are given, and keep the rest."""
    with site_locked():
        endpoint = get_endpoint(actor, endpoint_id)
        before, key = _public(endpoint), endpoint.key
        if endpoint.is_default and fields.get("is_default") is False:
            raise Conflict("The site needs a default. Make another endpoint the default instead.")
        apply_fields(endpoint, fields)
        if endpoint.name != before["name"] and (roles := roles_by_endpoint()[before["name"]]):
            raise Conflict(f"These roles name it, so it cannot be renamed: {', '.join(roles)}.")
        if fields.get("is_default") or not endpoint.from_environment:
            # To choose the one that the settings name is to follow the settings again.
            named = endpoint.from_environment and configured_model() == endpoint.place
            endpoint.is_chosen = endpoint.is_default and not named
        save_endpoint(endpoint)
        changes = {name: new for name, new in _public(endpoint).items() if new != before[name]}
        if endpoint.key != key:
            changes["key_changed"] = True
        if changes:
            about = {"endpoint": endpoint.pk, "name": endpoint.name}
            record_site(actor, "endpoint.changed", **about | changes)
    return endpoint


def delete_endpoint(actor: Actor, endpoint_id: int) -> None:
    """Its key is erased. The row stays, so that past runs keep their history and their bill."""
    with site_locked():
        endpoint = get_endpoint(actor, endpoint_id)
        if endpoint.is_default and Endpoint.usable().count() > 1:
            raise Conflict("This is the default. Make another endpoint the default first.")
        endpoint.deleted, endpoint.sealed_key, endpoint.environment_key = True, "", ""
        endpoint.is_default = endpoint.is_chosen = endpoint.is_lighter = False
        endpoint.save()
        record_site(actor, "endpoint.deleted", endpoint=endpoint.pk, name=endpoint.name)


def try_endpoint(actor: Actor, endpoint_id: int) -> tuple[Endpoint, str]:
    """Run the connection test, and keep what it learns. Returns its findings in words too."""
    from runs.llm.probe import test_endpoint  # HTTP libraries are slow to import.

    tested = get_endpoint(actor, endpoint_id)
    with _calling(tested):
        findings = test_endpoint(tested)
    with site_locked():
        endpoint = get_endpoint(actor, endpoint_id)
        if endpoint.place != tested.place:
            raise Conflict("The endpoint was changed during the test. Test it again.")
        endpoint.kind = findings.kind
        if findings.window and not endpoint.own_window:
            endpoint.window = findings.window
        endpoint.save(update_fields=["kind", "window"])
        learnt = {"name": endpoint.name, "talks": endpoint.kind, "window": endpoint.window}
        record_site(actor, "endpoint.tested", endpoint=endpoint.pk, **learnt)
    return endpoint, findings.sentence


def offered_models(actor: Actor, fields: Mapping[str, Any], endpoint_id: int | None) -> list[str]:
    """The models at an address. A stored endpoint lends its key only for its own address."""
    from runs.llm.probe import list_models

    require_administrator(actor)
    endpoint = Endpoint() if endpoint_id is None else get_endpoint(actor, endpoint_id)
    apply_access(endpoint, fields)
    with _calling(endpoint):
        return list_models(endpoint.base_url, endpoint.key)


def roles_by_endpoint() -> defaultdict[str, list[str]]:
    """The roles that name each endpoint, such as "coder (site, as fallback)"."""
    roles = defaultdict(list)
    for row in StoredRole.objects.select_related("project").order_by("name", "id"):
        where = f"project {row.project.slug}" if row.project else "site"
        for field, how in (("endpoint", ""), ("fallback", ", as fallback")):
            if name := row.definition.get(field):
                roles[name].append(f"{row.name} ({where}{how})")
    return roles


def save_endpoint(endpoint: Endpoint) -> None:
    """Save it, and take from the others whichever mark only one may have. Needs the lock."""
    others = Endpoint.objects.exclude(pk=endpoint.pk)
    if endpoint.is_default:
        others.filter(is_default=True).update(is_default=False, is_chosen=False)
    if endpoint.is_lighter:
        others.filter(is_lighter=True).update(is_lighter=False)
    endpoint.save()


@contextmanager
def _calling(endpoint: Endpoint) -> Iterator[None]:
    connection.close()  # A slow server must not hold one of the pool's connections.
    try:
        yield
    except ModelError as error:
        key, cause = endpoint.key, storable(error.message)
        if len(key) >= 8:  # Some servers quote it. A shorter one is a placeholder, such as "x".
            cause = cause.replace(key, "[key]")
        raise EndpointFailed(f"{endpoint.base_url}: {cause}") from None


def _public(endpoint: Endpoint) -> dict[str, Any]:
    values = {name: getattr(endpoint, name) for name in SETTINGS}
    return {k: v if v is None or isinstance(v, str | int) else float(v) for k, v in values.items()}
