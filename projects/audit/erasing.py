"""The one way in which events go."""

from projects.access import Actor
from projects.events import record_site
from projects.models import Project


def erase_project(project: Project, actor: Actor) -> None:
    """Delete a project for good. The caller holds its lock, and has checked the actor's right.

    The site's trail keeps the last hash, by which an earlier export can be shown to be whole.
    """
    project.refresh_from_db()
    end = {"events": project.last_event, "hash": project.last_hash}
    record_site(actor, "project.deleted", name=project.name, slug=project.slug, **end)
    project.delete()
