"""Only owners see or change webhooks: an address may itself be a secret."""

from collections.abc import Sequence

from django.db.models import QuerySet
from django.db.models.functions import Now

from projects.access import Actor, Level, changing, require, require_level
from projects.addresses import checked_url, resolve
from projects.errors import Conflict, Refusal, checked_text
from projects.events import record
from projects.models import Project, Site
from projects.operations.rows import get_row
from projects.secrets import seal
from runs.models import Webhook, WebhookDelivery
from runs.webhooks.signing import new_secret

MAX_WEBHOOKS = 20
KINDS = tuple(Webhook.Kind.values)


def webhooks_of(actor: Actor, project: Project) -> QuerySet[Webhook]:
    require_level(actor, project, Level.OWNER)
    return project.webhooks.order_by("id")


def add_webhook(
    actor: Actor, project: Project, url: str, events: Sequence[str] = KINDS
) -> tuple[Webhook, str]:
    """Also returns its secret, which is never shown again."""
    require(actor, project, Level.OWNER)
    events, url, secret = _checked_events(events), _checked_address(url), new_secret()
    with changing(actor, project, Level.OWNER) as project:
        if project.webhooks.count() >= MAX_WEBHOOKS:
            raise Conflict(f"A project has at most {MAX_WEBHOOKS} webhooks.")
        webhook = project.webhooks.create(url=url, events=events, sealed_secret=seal(secret))
        _record(project, actor, "webhook.added", webhook, events=events)
    return webhook, secret


def change_webhook(
    actor: Actor,
    project: Project,
    webhook_id: int,
    *,
    url: str | None = None,
    events: Sequence[str] | None = None,
    active: bool | None = None,
) -> Webhook:
    get_row(webhooks_of(actor, project), webhook_id)
    url = None if url is None else _checked_address(url)
    with changing(actor, project, Level.OWNER) as project:
        webhook = get_row(project.webhooks.all(), webhook_id)
        webhook.url = url or webhook.url
        webhook.events = webhook.events if events is None else _checked_events(events)
        webhook.active = webhook.active if active is None else active
        webhook.save()
        state = {"events": webhook.events, "active": webhook.active}
        _record(project, actor, "webhook.changed", webhook, **state)
    return webhook


def delete_webhook(actor: Actor, project: Project, webhook_id: int) -> None:
    with changing(actor, project, Level.OWNER) as project:
        webhook = get_row(project.webhooks.all(), webhook_id)
        _record(project, actor, "webhook.removed", webhook)
        webhook.delete()


def resend(actor: Actor, project: Project, webhook_id: int, delivery_id: int) -> WebhookDelivery:
    """The same message under the same id, with a new round of retries."""
    with changing(actor, project, Level.OWNER) as project:
        webhook = get_row(project.webhooks.all(), webhook_id)
        delivery = get_row(webhook.deliveries.all(), delivery_id)
        if not webhook.active:
            raise Conflict("This webhook is turned off. Turn it on first.")
        pending = WebhookDelivery.Status.PENDING
        webhook.deliveries.filter(pk=delivery_id).update(status=pending, failures=0, due_at=Now())
        _record(project, actor, "webhook.resent", webhook, delivery=delivery_id)
        delivery.refresh_from_db()
    return delivery


def host_of(webhook: Webhook) -> str:
    """All of its address that the audit trail, which every member reads, may hold."""
    return checked_url(webhook.url).netloc.decode()


def _record(project: Project, actor: Actor, kind: str, webhook: Webhook, **data: object) -> None:
    record(project, actor, kind, webhook=webhook.pk, host=host_of(webhook), **data)


def _checked_address(url: str) -> str:
    """Outside the lock, since a name is looked up."""
    url = checked_text(url, "address", 1000).strip()
    resolve(url, Site.objects.get().allowed_hosts)
    return url


def _checked_events(events: Sequence[str]) -> list[str]:
    if not events or set(events) - set(KINDS):
        raise Refusal(f"Choose one or more of these events: {', '.join(KINDS)}.")
    return [kind for kind in KINDS if kind in events]
