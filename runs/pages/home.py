from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.urls import reverse

from projects.access import Level, visible_projects
from projects.operations.projects import create_project
from projects.pages.base import Context, Page
from runs.models import Run
from runs.operations.endpoints import NoEndpoint, default_endpoint
from runs.operations.sample import start_sample


class Home(Page):
    template = "runs/home.html"

    def context(self) -> Context:
        mine = visible_projects(self.actor).filter(archived=False)
        latest = Run.objects.filter(project=OuterRef("pk")).order_by("-number")[:1]
        projects = list(
            mine.annotate(
                latest=Subquery(latest.values("pk")),
                used_at=Coalesce(Subquery(latest.values("created_at")), "created_at"),
            ).order_by("-used_at")
        )
        runs = Run.objects.select_related("project", "endpoint").order_by("started_at")
        last_runs = runs.in_bulk([project.latest for project in projects if project.latest])
        steered = visible_projects(self.actor, Level.EDITOR)
        return {
            "projects": [(project, last_runs.get(project.latest)) for project in projects],
            "archived": visible_projects(self.actor).filter(archived=True).order_by("name"),
            "waiting": runs.filter(project__in=steered, status=Run.Status.WAITING),
            "running": runs.filter(project__in=mine, status=Run.Status.RUNNING),
            "no_endpoint": missing_endpoint(),
        }

    def do_create(self) -> str:
        secret = "secret_slug" in self.typed
        project = create_project(self.actor, self.field("name"), secret_slug=secret)
        return reverse("project", args=[project.slug])

    def do_sample(self) -> str:
        return start_sample(self.actor)[0].get_absolute_url()


def missing_endpoint() -> str:
    """How to set up a model, if there is none."""
    try:
        default_endpoint()
    except NoEndpoint as refusal:
        return str(refusal)
    return ""
