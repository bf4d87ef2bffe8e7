"""The variables and the setup command that each of a project's commands gets."""

from django.contrib import messages
from django.utils.translation import gettext as _

from projects.access import Level, may
from projects.operations.environment import change_environment, stored_environment
from projects.pages.common.base import Context, ProjectPage


class Environment(ProjectPage):
    template = "projects/settings/environment.html"
    tab = "settings"

    def context(self) -> Context:
        return super().context() | {
            "environment": stored_environment(self.project.pk),
            "is_owner": may(self.actor, self.project, Level.OWNER),
        }

    def do_set(self) -> None:
        self._change_variable(self.field("value"))

    def do_remove(self) -> None:
        self._change_variable(None)

    def do_setup(self) -> None:
        change_environment(self.actor, self.project, setup=self.field("command"))
        messages.success(self.request, _("The setup command is saved."))

    def _change_variable(self, value: str | None) -> None:
        change_environment(self.actor, self.project, variables={self.field("name").strip(): value})
