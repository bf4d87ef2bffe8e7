"""Finding a trail, and the events in it that a person asks for."""

from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, time
from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.timezone import get_current_timezone

from projects.access import Actor, Level, require, require_administrator
from projects.errors import Refusal, checked_text
from projects.models import ActorType, Project, Site, SiteEvent, TrailEvent
from projects.text import phrase

Owner = Project | Site
Events = QuerySet[Any]

FILTERS = {
    "person": "A user's name. It finds what they did, in person or with a token.",
    "role": "A role's name, or `gate` or `agency` for the product's own code.",
    "run": "A run's number or id.",
    "kind": "A kind, such as `run.ended`, or its first word, such as `run`.",
    "since": "The first day (in UTC) or moment, in ISO 8601.",
    "until": "The last day (in UTC) or moment, in ISO 8601.",
}
_PEOPLE = (ActorType.PERSON, ActorType.TOKEN, ActorType.OPERATOR)
_BATCH = 500


def trail_of(actor: Actor, project: Project | None) -> Owner:
    """A project's trail is for its members, and the site's is for administrators."""
    if project is None:
        require_administrator(actor)
        return Site.objects.get()
    require(actor, project, Level.VIEWER)
    return project


def events_of(owner: Owner, query: Mapping[str, Any] | None = None) -> Events:
    """Oldest first, and only those that match the query's `FILTERS`."""
    events: Events = owner.events.all() if isinstance(owner, Project) else SiteEvent.objects.all()
    for name in FILTERS:
        if value := checked_text((query or {}).get(name, ""), name, 200, required=False).strip():
            events = events.filter(_condition(owner, name, value))
    return events.order_by("number")


def batches(events: Events) -> Iterator[list[TrailEvent]]:
    """Each is one query of its own, so a slow reader holds nothing in the database."""
    batch = list(events[:_BATCH])
    while batch:
        yield batch
        batch = list(events.filter(number__gt=batch[-1].number)[:_BATCH])


def _condition(owner: Owner, name: str, value: str) -> Q:
    match name:
        case "person":
            return Q(actor=value.removeprefix("@"), actor_type__in=_PEOPLE)
        case "role":
            return Q(actor=value, actor_type__in=(ActorType.ROLE, ActorType.SYSTEM))
        case "run":
            return Q(run_id__in=_runs(owner, value.removeprefix("#")))
        case "kind":
            return Q(kind=value) | Q(kind__startswith=f"{value}.")
        case "since":
            return Q(created_at__gte=_moment(name, value, time.min))
    return Q(created_at__lte=_moment(name, value, time.max))


def _runs(owner: Owner, value: str) -> list[UUID]:
    if value.isdecimal() and len(value) < 10:
        if isinstance(owner, Site):
            return []
        return list(owner.runs.filter(number=int(value)).values_list("pk", flat=True))
    try:
        return [UUID(value)]
    except ValueError:
        raise Refusal(phrase("“run” is a run's number or id.")) from None


def _moment(name: str, value: str, of_day: time) -> datetime:
    try:
        if len(value) <= len("2027-01-31"):
            day = datetime.combine(date.fromisoformat(value), of_day, get_current_timezone())
            return day.astimezone(UTC)
        moment = datetime.fromisoformat(value)
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise Refusal(
            phrase(f"“{name}” is a date such as 2027-01-31, or 2027-01-31T08:00Z.")
        ) from None
