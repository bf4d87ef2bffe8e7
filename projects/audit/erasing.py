"""The one way in which events go."""

from typing import Any

from django.db.models import CASCADE, QuerySet
from django.db.models.deletion import get_candidate_relations_to_delete

from projects.access import Actor
from projects.events import record_site, wake
from projects.models import Project


def erase_project(project: Project, actor: Actor) -> None:
    """Delete a project for good. The caller holds its lock, and has checked the actor's right.

    The site's trail keeps the last hash, by which an earlier export can be shown to be whole.
    """
    # The stronger lock also keeps out git objects, which are stored without the usual one.
    project = Project.objects.select_for_update().get(pk=project.pk)
    _delete(Project.objects.filter(pk=project.pk))
    wake([project.pk])
    end = {"events": project.last_event, "hash": project.last_hash}
    record_site(actor, "project.deleted", name=project.name, slug=project.slug, **end)


def _delete(rows: QuerySet[Any]) -> None:
    """One statement for each table. Django's own cascade would load every run and envelope."""
    relation: Any
    for relation in get_candidate_relations_to_delete(rows.model._meta):
        if relation.on_delete is CASCADE:
            children = relation.related_model._base_manager
            _delete(children.filter(**{f"{relation.field.name}__in": rows}))
    rows._raw_delete(rows.db)
