"""The home page: what waits for this person, what is running, and their projects."""

from collections.abc import Mapping
from typing import Any
from zlib import crc32

from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.urls import reverse
from django.utils.http import urlencode

from projects.access import Actor, Level, visible_projects
from projects.live.listener import ANY_PROJECT
from projects.operations.projects import create_project
from projects.pages.common.base import Context, Page
from runs.models import Run
from runs.operations.endpoints import NoEndpoint, default_endpoint
from runs.operations.sample import start_sample
from runs.pages.live import Feed, Part

PROJECTS_ON_A_PAGE = 30


class Home(Page):
    template = "runs/home/page.html"

    def context(self) -> Context:
        return _overview(self.actor, self.request.GET) | {
            "no_endpoint": missing_endpoint(),
            "archived_open": "archived" in self.request.GET,
        }

    def do_create(self) -> str:
        secret = "secret_slug" in self.typed
        project = create_project(self.actor, self.field("name"), secret_slug=secret)
        return reverse("project", args=[project.slug])

    def do_sample(self) -> str:
        return start_sample(self.actor)[0].get_absolute_url()


class HomeFeed(Feed):
    pause = 1  # Any project's news wakes it, since that may be a new membership.
    watched = ANY_PROJECT

    def __init__(self, actor: Actor, query: Mapping[str, Any]) -> None:
        self.overview = _overview(actor, query)

    @property
    def cursor(self) -> int:
        return int(self.overview["cursor"])

    def has_news(self, after: int) -> bool:
        return self.cursor != after

    def parts(self, after: int) -> list[Part]:
        return [("runs/home/overview.html", self.overview)]


def _overview(actor: Actor, query: Mapping[str, Any]) -> Context:
    """`?page=` and `?archived=` say which page of each list of projects it shows."""
    mine = visible_projects(actor).filter(archived=False)
    latest = Run.objects.filter(project=OuterRef("pk")).order_by("-number")[:1]
    by_use = mine.annotate(
        latest=Subquery(latest.values("pk")),
        used_at=Coalesce(Subquery(latest.values("created_at")), "created_at"),
    ).order_by("-used_at", "-pk")
    # A page's type forgets the annotations.
    page: Any = Paginator(by_use, PROJECTS_ON_A_PAGE).get_page(query.get("page"))
    by_name = visible_projects(actor).filter(archived=True).order_by("name", "pk")
    archived = Paginator(by_name, PROJECTS_ON_A_PAGE).get_page(query.get("archived"))
    runs = Run.objects.select_related("project", "endpoint").order_by("started_at")
    last_runs = runs.in_bulk([project.latest for project in page if project.latest])
    steered = visible_projects(actor, Level.EDITOR)
    shown = {
        "page": page,
        "projects": [(project, last_runs.get(project.latest)) for project in page],
        "archived": archived,
        "waiting": list(runs.filter(project__in=steered, status=Run.Status.WAITING)),
        "running": list(runs.filter(project__in=mine, status=Run.Status.RUNNING)),
    }
    place = urlencode({"page": page.number, "archived": archived.number})
    return shown | {"cursor": _fingerprint(shown), "socket_query": place}


def _fingerprint(shown: Context) -> int:
    """Projects number their events apart, so this page's cursor is a hash of what it shows."""
    pages = (shown["page"], shown["archived"])
    runs = [*(run for _, run in shown["projects"] if run), *shown["waiting"], *shown["running"]]
    facts = (
        [page.paginator.count for page in pages],
        [(project.pk, project.name, project.archived) for page in pages for project in page],
        [(run.pk, run.status, run.waiting_for, run.adopted_by) for run in runs],
    )
    return crc32(repr(facts).encode())


def missing_endpoint() -> str:
    """How to set up a model, if there is none."""
    try:
        default_endpoint()
    except NoEndpoint as refusal:
        return str(refusal)
    return ""
