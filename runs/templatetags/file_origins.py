"""What a file's page shows of the runs behind it."""

from typing import Any

from django import template

from projects.pages.common.base import Window
from projects.workspace.file_history import changes_of

register = template.Library()


@register.inclusion_tag("runs/file_origins.html", takes_context=True)
def file_origins(context: template.RequestContext) -> dict[str, Any]:
    """The revisions and runs that changed the file on this page."""
    project, path = context["project"], context["path"]
    window = Window(changes_of(project, path), context.request.GET, 10, "revision_id")
    revisions = [change.revision for change in window.rows]
    page = {"request": context.request, "project": project, "path": path}
    return page | {"window": window, "revisions": revisions}
