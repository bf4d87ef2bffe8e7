"""The tabs where members look after what every run is held to."""

from django.contrib import messages
from django.utils.translation import gettext as _

from projects.access import Level, may
from projects.budget import parse_budget
from projects.models import Project
from projects.operations import checks, memories, rules
from projects.operations.projects import update_project
from projects.pages.base import Context, ProjectPage, Window, number


class Checks(ProjectPage):
    template = "projects/checks.html"
    tab = "checks"

    def context(self) -> Context:
        return super().context() | {
            "checks": Window(self.project.checks.all(), self.request.GET, 50)
        }

    def do_save(self) -> None:
        checks.save_check(
            self.actor,
            self.project,
            command=self.field("command"),
            expect=self.field("expect"),
            seconds=number(self.typed, "seconds"),
            check_id=self.row_id,
        )

    def do_delete(self) -> None:
        checks.delete_check(self.actor, self.project, self.row_id or 0)


class Rules(ProjectPage):
    template = "projects/rules.html"
    tab = "rules"

    def context(self) -> Context:
        return super().context() | {
            "rules": self.project.rules.order_by("id"),
            "memories": Window(self.project.memories.all(), self.request.GET, 30),
        }

    def do_save_rule(self) -> None:
        rules.save_rule(self.actor, self.project, text=self.field("text"), rule_id=self.row_id)

    def do_delete_rule(self) -> None:
        rules.delete_rule(self.actor, self.project, self.row_id or 0)

    def do_save_memory(self) -> None:
        memories.edit_memory(self.actor, self.project, self.row_id or 0, text=self.field("text"))

    def do_delete_memory(self) -> None:
        memories.delete_memory(self.actor, self.project, self.row_id or 0)


class Settings(ProjectPage):
    template = "projects/settings.html"
    tab = "settings"

    def context(self) -> Context:
        approvals = {
            Project.ResultApproval.NEVER: _("Never"),
            Project.ResultApproval.UNVERIFIED: _("When it is not verified"),
            Project.ResultApproval.ALWAYS: _("Always"),
        }
        return super().context() | {
            "is_owner": may(self.actor, self.project, Level.OWNER),
            "approvals": approvals,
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
