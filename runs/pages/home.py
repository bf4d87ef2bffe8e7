"""The home page: what waits for this person, what is running, and their projects."""

from collections.abc import Iterable, Mapping
from typing import Any
from zlib import crc32

from django.core.paginator import Paginator
from django.db.models import OuterRef, QuerySet, Subquery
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

ROWS_ON_A_PAGE = 30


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
    """The query says which page of each list it shows, under the list's name."""
    mine = visible_projects(actor).filter(archived=False)
    steered = visible_projects(actor, Level.EDITOR)
    latest = Run.objects.filter(project=OuterRef("pk")).order_by("-number")[:1]
    runs = Run.objects.select_related("project", "endpoint").order_by("started_at", "pk")
    lists: dict[str, QuerySet[Any]] = {
        "page": mine.annotate(
            latest=Subquery(latest.values("pk")),
            used_at=Coalesce(Subquery(latest.values("created_at")), "created_at"),
        ).order_by("-used_at", "-pk"),
        "archived": visible_projects(actor).filter(archived=True).order_by("name", "pk"),
        "waiting": runs.filter(project__in=steered, status=Run.Status.WAITING),
        "running": runs.filter(project__in=mine, status=Run.Status.RUNNING),
    }
    pages = {
        name: Paginator(rows, ROWS_ON_A_PAGE).get_page(query.get(name))
        for name, rows in lists.items()
    }
    last_runs = runs.in_bulk([project.latest for project in pages["page"] if project.latest])
    return pages | {
        "projects": [(project, last_runs.get(project.latest)) for project in pages["page"]],
        "cursor": _fingerprint(pages, last_runs.values()),
        "socket_query": urlencode({name: page.number for name, page in pages.items()}),
    }


def _fingerprint(pages: Context, last_runs: Iterable[Run]) -> int:
    """Projects number their events apart, so this page's cursor is a hash of what it shows."""
    projects = [*pages["page"], *pages["archived"]]
    runs = [*last_runs, *pages["waiting"], *pages["running"]]
    facts = (
        [page.paginator.count for page in pages.values()],
        [(project.pk, project.name, project.archived) for project in projects],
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
