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


def endpoint_from_environment() -> Endpoint | None:
    """Store the endpoint that this process's settings name, so that any worker can use it."""
    if not settings.AGENCY_MODEL or not (settings.OPENAI_BASE_URL or settings.OPENAI_API_KEY):
        return None
    endpoint, _ = Endpoint.objects.update_or_create(
        base_url=settings.OPENAI_BASE_URL or "https://api.openai.com/v1",
        model=settings.AGENCY_MODEL,
        defaults={"kind": Endpoint.Kind.CHAT, "sealed_key": seal(settings.OPENAI_API_KEY)},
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
