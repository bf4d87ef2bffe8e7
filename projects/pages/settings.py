"""A project's name, budget, approvals and web access."""

from django.contrib import messages
from django.utils.translation import gettext as _

from projects.access import Level, may
from projects.budget import parse_budget
from projects.models import Project
from projects.operations.projects import update_project
from projects.pages.common.base import Context, ProjectPage


class Settings(ProjectPage):
    template = "projects/settings/settings.html"
    tab = "settings"

    def context(self) -> Context:
        return super().context() | {
            "is_owner": may(self.actor, self.project, Level.OWNER),
            "approvals": Project.ResultApproval.choices,
        }

    def do_save(self) -> None:
        update_project(
            self.actor,
            self.project,
            name=self.field("name"),
            approve_plan="approve_plan" in self.typed,
            web_access="web_access" in self.typed,
            approve_result=self.field("approve_result"),
            budget=parse_budget(self.field("budget")) if "budget" in self.typed else None,
        )
        messages.success(self.request, _("The settings are saved."))
