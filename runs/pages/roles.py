"""The registry. A role is edited as the file that it exports to."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from projects.access import Level, get_project, may
from projects.errors import Refusal
from projects.http.responses import download
from projects.models import Project
from projects.pages.common.base import Context, Page, project_context
from projects.roles import Role, built_in, parse_role, read_role
from projects.roles.registry import listing
from runs.models import Endpoint
from runs.operations import roles
from runs.tools import TOOLS

EXAMPLE = Role(
    name="translator",
    capabilities=("translate_text",),
    review_intent="check_facts",
    tools=("read_file", "search_files", "ask_user", "give_up", "write_file", "deliver"),
    prompt="You are the translator. Write the translation as a file, then call deliver.",
)


class Roles(Page):
    template = "runs/roles.html"
    project: Project | None = None

    def load(self) -> None:
        if "slug" in self.kwargs:
            self.project = get_project(self.actor, self.kwargs["slug"])
        self.roles = roles.visible_roles(self.actor, self.project)

    def get(self, request: HttpRequest) -> HttpResponse:
        if name := request.GET.get("export"):
            role = roles.get_role(self.actor, self.project, name).role
            return download(role.as_file().encode(), f"{name}.md")
        return self.show()

    def context(self) -> Context:
        project = self.project
        beneath = listing(None) if project else {role.name for role in built_in()}
        return (project_context(self.actor, project) if project else {}) | {
            "tab": "roles",
            "frame": "projects/project.html" if project else "base.html",
            "scope": "project" if project else "site",
            "can_change": project is None or may(self.actor, project, Level.OWNER),
            "roles": self.roles.values(),
            "beneath": beneath,
            "example": EXAMPLE.as_file(),
            "tools": TOOLS,
            "endpoints": list(Endpoint.usable().order_by("name").values_list("name", flat=True)),
        }

    def do_save(self) -> None:
        self._save(parse_role(self.field("text")))

    def do_import(self) -> None:
        if not (files := self.request.FILES.getlist("file")):
            raise Refusal(_("Choose a role's Markdown file."))
        self._save(read_role(files[0].read()))

    def do_delete(self) -> None:
        roles.delete_role(self.actor, self.project, self.field("role"))

    def _save(self, role: Role) -> None:
        roles.save_role(self.actor, self.project, role)
        messages.success(self.request, _("Saved. The next run can use the %s.") % role.name)
