"""A project's requests and results."""

from collections.abc import Mapping
from itertools import zip_longest
from typing import Any

from django.db.models import QuerySet

from projects.access import Actor, get_project
from projects.budget import parse_budget
from projects.http.bodies import parse_object
from projects.models import Project
from projects.pages.common.base import Context, ProjectPage, Window, number, project_context
from projects.roles.registry import registry
from runs.models import Run
from runs.operations.attachments import uploaded
from runs.operations.start import MAX_CHECKS, start_run
from runs.pages.home import missing_endpoint
from runs.pages.live import Feed, Part
from runs.progress.lines import lines_of
from runs.protocol.routing import intents


class Requests(ProjectPage):
    template = "runs/requests/page.html"
    tab = "requests"

    def context(self) -> Context:
        turns = Window(_runs(self.project), self.request.GET, 20, "number")
        checks = self._checks()
        return super().context() | {
            "check_rows": checks + [{}] * (MAX_CHECKS - len(checks)),
            "turns": turns,
            "socket_query": f"oldest={turns.older or 0}",
            "intents": sorted((r.name, i) for i, r in intents(registry(self.project)).items()),
            "waiting": _waiting_run(self.project),
            "now": _now(self.project),
            "no_endpoint": missing_endpoint(),
        }

    def do_request(self) -> str:
        budget = parse_budget(self.field("budget")) if self.field("budget").strip() else None
        run = start_run(
            self.actor,
            self.project,
            self.field("text"),
            checks=self._checks(),
            budget=budget,
            intent=self.field("intent"),
            attachments=uploaded(self.request.FILES.getlist("attachments")),
            schema=parse_object(self.field("schema").encode(), "schema"),
        )
        return run.get_absolute_url()

    def _checks(self) -> list[dict[str, str]]:
        """The rows of the request box in which something was typed."""
        columns = map(self.request.POST.getlist, ("checks", "expect"))
        rows = (row for row in zip_longest(*columns, fillvalue="") if "".join(row).strip())
        return [{"command": command, "expect": expect} for command, expect in rows]


class RequestsFeed(Feed):
    def __init__(self, actor: Actor, query: Mapping[str, Any], slug: str) -> None:
        self.actor, self.project = actor, get_project(actor, slug)
        self.oldest = number(query, "oldest") or 0  # The page shows no run before this one.

    def parts(self, after: int) -> list[Part]:
        project = self.project
        events = project.events.filter(number__range=(after + 1, project.last_event))
        told = list(events.exclude(run_id=None).values_list("kind", "run_id").distinct())
        if not told:
            return []
        now = {"now": _now(project)}
        changed = {run_id for kind, run_id in told if run_id and kind.startswith("run.")}
        if not changed:
            return [("runs/requests/now.html", now)]
        new = {run_id for kind, run_id in told if kind == "run.requested"}
        context = project_context(self.actor, project)
        runs = _runs(project).filter(pk__in=changed, number__gte=self.oldest).order_by("number")
        turns: list[Part] = [
            (
                "runs/requests/new_turn.html" if run.pk in new else "runs/requests/turn.html",
                context | {"run": run},
            )
            for run in runs
        ]
        waiting = context | {"waiting": _waiting_run(project)}
        return [*turns, ("runs/requests/waiting.html", waiting), ("runs/requests/now.html", now)]


def _runs(project: Project) -> QuerySet[Run]:
    """Those requested up to `project.last_event`. A push adds each later one, and so only once."""
    later = project.events.filter(number__gt=project.last_event, kind="run.requested")
    return project.runs.exclude(pk__in=later.values("run_id")).select_related("endpoint")


def _waiting_run(project: Project) -> Run | None:
    return project.runs.filter(status=Run.Status.WAITING).first()


def _now(project: Project) -> Context:
    """The running run, and the last thing that it did."""
    run = project.runs.filter(status=Run.Status.RUNNING).select_related("endpoint").first()
    if run is None:
        return {}
    lines = lines_of(project.events.filter(run_id=run.pk).order_by("-number")[:5])
    return {"run": run, "lines": lines[:1]}
