"""The team's own repository, which a project follows."""

from django.contrib import messages
from django.utils.translation import gettext as _

from projects.access import Level, may
from projects.models import Upstream
from projects.operations import upstream
from projects.pages.common.base import Context, ProjectPage


class UpstreamPage(ProjectPage):
    template = "projects/settings/upstream.html"
    tab = "settings"

    def context(self) -> Context:
        return super().context() | {
            "upstream": Upstream.objects.filter(project=self.project).first(),
            "is_owner": may(self.actor, self.project, Level.OWNER),
        }

    def do_save(self) -> None:
        url, branch, token = self.field("url"), self.field("branch"), self.field("token")
        upstream.set_upstream(self.actor, self.project, url, branch, token)
        messages.success(self.request, _("The upstream is saved."))

    def do_pull(self) -> None:
        upstream.pull_upstream(self.actor, self.project)
        messages.success(self.request, _("The project has all of the upstream's commits."))

    def do_reset(self) -> None:
        upstream.pull_upstream(self.actor, self.project, reset=True)
        messages.success(self.request, _("The project is now the same as the upstream."))

    def do_remove(self) -> None:
        upstream.remove_upstream(self.actor, self.project)
