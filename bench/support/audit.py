"""What must hold after a soak. Each function yields the violations that it finds."""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime

from bench.support.fleet import Mishap
from bench.support.stage import Json
from tests.support.site import Project


def of_project(project: Project, events: Sequence[Json], requests: int) -> Iterator[str]:
    runs = project.list("runs")
    for run in runs:
        if run["status"] != "delivered":
            yield f"{project.slug} run {run['number']} is {run['status']}: {run['reason']}"
    commits = sorted(revision["commit"] for revision in project.list("revisions"))
    if len(runs) != requests or commits != sorted(str(run["revision"]) for run in runs):
        yield f"{project.slug} has {len(commits)} commits for {len(runs)} runs"
    if [event["number"] for event in events] != list(range(1, len(events) + 1)):
        yield f"{project.slug} has a gap in its event numbers"
    log = (project.read("log.txt") or b"").split()
    if list(map(int, log)) != list(range(1, requests + 1)):
        yield f"{project.slug}: a command's effect was lost or repeated: {log}"


def of_run_page(run: Json, shown: Sequence[str], events: Sequence[Json]) -> Iterator[str]:
    seen = [int(number) for number in re.findall(r'data-event="(\d+)"', "".join(shown))]
    due = [event["number"] for event in events if event["run_id"] == run["id"] and event["text"]]
    if seen != due:
        yield f"The page of run {run['id']} showed the events {seen}, and not {due}"


def of_project_page(slug: str, shown: Sequence[str], requests: int) -> Iterator[str]:
    text = "".join(shown)
    added = list(map(int, re.findall(r'afterbegin:#turns">\s*<li id="run-(\d+)"', text)))
    if added != list(range(1, requests + 1)):
        yield f"The page of {slug} added the runs {added}"
    cards = dict(re.findall(r'<li id="run-(\d+)"(.*?)</li>', text, re.DOTALL))
    if stale := [number for number, card in cards.items() if "See the result" not in card]:
        yield f"The page of {slug} does not show the result of the runs {stale}"


def recoveries(mishaps: Sequence[Mishap], events: Sequence[Json]) -> Iterator[tuple[float, bool]]:
    """Seconds from each kill to each of its runs' next step, and whether more befell the run."""
    for kill in (mishap for mishap in mishaps if mishap.kind == "kill"):
        for run in kill.runs:
            steps = (_time(e) for e in events if e["run_id"] == run and e["kind"] != "run.resumed")
            if step := next((at for at in steps if at > kill.at), None):
                later = (mishap for mishap in mishaps if kill.at < mishap.at < step)
                yield step - kill.at, any(run in m.runs or m.kind == "restart" for m in later)


def _time(event: Json) -> float:
    return datetime.fromisoformat(event["created_at"]).timestamp()
