from django.conf import settings
from django.db import transaction

from projects.errors import Conflict
from projects.secrets import seal
from runs.models import Endpoint

HOW_TO_SET_UP = (
    "No model is set up. Start Agency with AGENCY_MODEL and OPENAI_API_KEY set, and with "
    "OPENAI_BASE_URL for any provider other than OpenAI. The recorded sample needs none of them."
)


class NoEndpoint(Conflict):
    code = "no_endpoint"


def configured_endpoint() -> Endpoint | None:
    """The endpoint that this process's settings name, unsaved."""
    if not settings.AGENCY_MODEL or not (settings.OPENAI_BASE_URL or settings.OPENAI_API_KEY):
        return None
    return Endpoint(
        kind=Endpoint.Kind.CHAT,
        base_url=settings.OPENAI_BASE_URL or "https://api.openai.com/v1",
        model=settings.AGENCY_MODEL,
        sealed_key=seal(settings.OPENAI_API_KEY),
    )


def endpoint_from_environment() -> Endpoint | None:
    """Store the endpoint that this process's settings name, so that any worker can use it."""
    if (named := configured_endpoint()) is None:
        return None
    endpoint, _ = Endpoint.objects.update_or_create(
        base_url=named.base_url,
        model=named.model,
        defaults={"kind": named.kind, "sealed_key": named.sealed_key},
    )
    return endpoint


def make_default(endpoint: Endpoint) -> None:
    with transaction.atomic():
        Endpoint.objects.filter(is_default=True).exclude(pk=endpoint.pk).update(is_default=False)
        Endpoint.objects.filter(pk=endpoint.pk).update(is_default=True)


def default_endpoint() -> Endpoint:
    endpoint = Endpoint.objects.filter(is_default=True).first()
    if endpoint is None:
        raise NoEndpoint(HOW_TO_SET_UP)
    return endpoint
