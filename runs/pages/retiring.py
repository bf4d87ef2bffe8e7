"""Archiving a project, and deleting it."""

from django.contrib import messages
from django.utils.translation import gettext as _

from projects.access import Level, has_level
from projects.pages.common.base import Context, ProjectPage
from runs.operations.retiring import delete_project, set_archived


class Retiring(ProjectPage):
    template = "runs/retiring.html"
    tab = "settings"

    def context(self) -> Context:
        return super().context() | {"is_owner": has_level(self.actor, self.project, Level.OWNER)}

    def do_archive(self) -> None:
        set_archived(self.actor, self.project, archived=True)

    def do_unarchive(self) -> None:
        set_archived(self.actor, self.project, archived=False)

    def do_delete(self) -> str:
        delete_project(self.actor, self.project, self.field("name"))
        messages.success(self.request, _("The project is deleted."))
        return "/"
