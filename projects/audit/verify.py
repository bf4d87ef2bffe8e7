"""Verifying a trail in the database, with the rows and git objects that its events cover."""

from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple

from django.apps import apps
from django.core.exceptions import ValidationError
from django.db import connection, transaction
from django.db.models import QuerySet

from projects.audit.chain import Broken, Chain, Verification
from projects.audit.git_objects import Objects
from projects.audit.trails import Owner, batches, events_of
from projects.errors import NotFound
from projects.models import EMPTY_TREE, Covered, Project, TrailEvent

_IN_MEMORY = 50  # Rows, of which a prompt is the largest.


def verify(owner: Owner, noted: str = "") -> Verification:
    chain = Chain(noted)
    with transaction.atomic():
        with connection.cursor() as cursor:  # Runs go on meanwhile, and must not look like faults.
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        current = type(owner).objects.filter(pk=owner.pk).first()
        if current is None:
            raise NotFound("There is no such project.")
        try:
            _follow(chain, current)
        except Broken as broken:
            return chain.ended_by(broken)
    return chain.verification


def _follow(chain: Chain, owner: Owner) -> None:
    contents = _Contents(owner) if isinstance(owner, Project) else None
    for batch in batches(events_of(owner)):
        if contents:
            contents.read(batch)
        for event in batch:
            chain.check(exported := event.exported())
            if contents:
                contents.check(event)
            chain.accept(exported)
    chain.check_end(owner.last_event)
    if chain.verification.hash != owner.last_hash:
        last = owner.last_event
        raise Broken(last, f"Event {last} was rewritten, or later events were removed.")
    if contents:
        contents.check_nothing_else()


class _Found(NamedTuple):
    fingerprint: str
    objects: list[str]


class _Contents:
    """What a project's events cover."""

    def __init__(self, project: Project) -> None:
        self.project, self.objects = project, Objects(project)
        covered = [model for model in apps.get_models() if issubclass(model, Covered)]
        self.models = {str(model._meta.model_name): model for model in covered}
        self.counts = Counter[str]()
        self.found: dict[str, _Found] = {}
        self.objects_hold = False

    def read(self, events: list[TrailEvent]) -> None:
        # The events have not been checked yet.
        wanted = {ref for event in events if isinstance(event.covers, dict) for ref in event.covers}
        references = [reference.split(":") for reference in wanted]
        self.found = {}
        for name, model in self.models.items():
            among = _among(model, [key for kind, *key in references if kind == name])
            for row in self._rows(model).filter(**among).order_by().iterator(_IN_MEMORY):
                if (reference := row.reference()) in wanted:
                    self.found[reference] = _Found(row.fingerprint(), _objects(row))
        # All at once. Only a fault is traced to its event.
        named = (sha for found in self.found.values() for sha in found.objects)
        self.objects_hold = not self.objects.fault(named)

    def check(self, event: TrailEvent) -> None:
        for reference, fingerprint in event.covers.items():
            name, _, key = reference.partition(":")
            noun = self.models[name]._meta.verbose_name if name in self.models else name
            found = self.found.get(reference)
            if found is None:
                fault = f"{noun} {key} is missing"
            elif found.fingerprint != fingerprint:
                fault = f"{noun} {key} was altered"
            else:
                fault = "" if self.objects_hold else self.objects.fault(found.objects)
            if fault:
                raise Broken(event.number, f"Event {event.number} does not hold: {fault}.")
            self.counts[name] += 1

    def check_nothing_else(self) -> None:
        for name, model in self.models.items():
            if (extra := self._rows(model).count() - self.counts[name]) > 0:
                noun = model._meta.verbose_name
                raise Broken(None, f"No event covers {extra:,} row(s) of the kind “{noun}”.")
        newest = self.project.revisions.order_by("-id").values_list("commit", "tree").first()
        if (newest or ("", EMPTY_TREE)) != (self.project.head, self.project.tree):
            raise Broken(None, "The project's head was moved without an event.")

    def _rows(self, model: type[Covered]) -> QuerySet[Covered]:
        return model._default_manager.filter(**{model.PROJECT: self.project})


def _among(model: type[Covered], written: list[list[str]]) -> dict[str, set[object]]:
    """A filter that lets these keys through. Column by column is far quicker than key by key."""
    columns: dict[Any, set[object]] = {field: set() for field in model._meta.pk_fields}
    for parts in written:
        with suppress(ValidationError, ValueError):
            for field, part in zip(columns, parts, strict=True):
                columns[field].add(field.to_python(part))
    return {f"{field.attname}__in": values for field, values in columns.items()}


def _objects(row: Covered) -> list[str]:
    try:
        return [sha for sha in row.git_objects() if isinstance(sha, str)]
    except AttributeError:  # A column of JSON was given another shape, as its fingerprint shows.
        return []
