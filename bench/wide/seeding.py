"""A project with a past: files, and runs with all that they leave behind."""

import io
import random
import zipfile
from copy import copy
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.db import connection, transaction

from bench.support.stage import USER, Json, Stage
from projects import models
from projects.access import Actor
from projects.events import record
from projects.models import ActorType, Covered
from projects.operations.revisions import move_head
from projects.secrets import seal
from projects.workspace.store import Content, Store
from runs.models import Entry, Envelope, Evidence, Run, Task, WebhookDelivery
from runs.webhooks.signing import new_secret
from tests.support.long_runs import script_long_run
from tests.support.replies import calls, delivers, passes, plans
from tests.support.site import Project, Things, ok, until

CHECK = "pytest -q tests"
TEST = "from app import rate\n\n\ndef test_rate():\n    assert rate({n}) == {n} * 2\n"
APP = "def rate(x):\n    return x * 2 if x < {n} else 0\n"


@dataclass
class Subject:
    project: Project
    things: Things  # With its latest run.
    long_run: Things
    files: dict[str, str]
    first_revision: str  # The first that has all the files.


def sources(count: int) -> dict[str, str]:
    """Modules of about 4 KB, ten to a folder, no two alike."""
    dice, files = random.Random(count), {}
    for n in range(count):
        numbers = (dice.randrange(10**6) for _ in range(80))
        text = "".join(f"def step_{x}(value):\n    return value + {x}\n\n\n" for x in numbers)
        files[f"lib/p{n // 100}/q{n // 10 % 10}/m{n}.py"] = text
    return files


def zipped(files: dict[str, str]) -> bytes:
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        for path, text in files.items():
            archive.writestr(f"top/{path}", text)
    return data.getvalue()


def await_proposal(stage: Stage, path: str) -> None:
    """After an import, a worker tries the test command that it finds."""
    address = f"{path.lstrip('/')}checks/proposed/"
    until(lambda: stage.api.get(address).json().get("status") != "trying", 600)


def seed(stage: Stage, name: str, runs: int, count: int, parts: int) -> Subject:
    """The engine carries two runs, of which one has `parts` parts. The rest copy the other."""
    project, files = stage.project(name), sources(count)
    script_long_run(stage.model, parts, turns=parts)
    long = _play(stage, project)
    row = models.Project.objects.get(slug=project.slug)
    row.checks.all().delete()
    stage.model.reset()
    work = delivers({"app.py": APP.format(n=1), "tests/test_0.py": TEST.format(n=0)})
    looks = [calls("search_files"), calls("run", command="ls"), calls("search_files", pattern="x")]
    stage.model.script(scheduler=[plans()], coder=[*looks, work], tester=[*looks, passes(CHECK)])
    original = Run.objects.get(pk=_play(stage, project)["id"])
    ok(stage.api.post(f"{project.path}archive/", content=zipped(files)))
    await_proposal(stage, project.path)
    row.refresh_from_db()
    first, past = row.head, _Past(row, original, files)
    with connection.cursor() as cursor:
        cursor.execute("SET synchronous_commit = off")
    for number in range(3, runs + 1):
        with transaction.atomic():
            latest = past.add_run(number)
    yearly = {"request": "Again.", "cron": "0 8 29 2 *", "time_zone": "UTC"}
    things = Things(
        projects=project.slug,
        files=min(files),
        edit=min(files),
        revisions=row.head,
        history=row.head,
        roles="coder",
        checks=row.checks.get().pk,
        rules=project.add("rules", text="Be brief.")["id"],
        schedules=project.add("schedules", **yearly)["id"],
        memories=row.memories.latest("id").pk,
        sources=row.sources.latest("id").pk,
        webhooks=past.webhook.pk,
        endpoints=original.endpoint_id,
    )
    of_long = _of_run(things, Run.objects.get(pk=long["id"])) | {"files": "part0.txt"}
    return Subject(project, _of_run(things, latest), Things(of_long), files, first)


def _play(stage: Stage, project: Project) -> Json:
    run = stage.finish(project.start("Build the importer.", budget={"tokens": 100_000_000}))
    assert run["status"] == "delivered", run
    return run


def _of_run(things: Things, run: Run) -> Things:
    envelope = run.envelopes.filter(role="coder").latest("id")
    return Things(things, runs=run.pk, envelopes=envelope.pk, evidence=run.evidence.latest("id").pk)


class _Past:
    """Copies a run. Each copy changes one file, and its events are chained as real ones are."""

    def __init__(self, project: models.Project, run: Run, files: dict[str, str]) -> None:
        self.project, self.run, self.files = project, run, files
        self.dice, self.store = random.Random(1), Store(project.pk)
        self.tasks, self.envelopes = list(run.tasks.all()), list(run.envelopes.all())
        self.entries = list(Entry.objects.filter(envelope__run=run))
        self.evidence = list(run.evidence.all())
        self.memories = list(project.memories.filter(run_id=run.pk))
        self.events = list(project.events.filter(run_id=run.pk).order_by("number"))
        self.webhook = project.webhooks.create(
            url="https://hooks.invalid/", events=[], active=False, sealed_secret=seal(new_secret())
        )

    def add_run(self, number: int) -> Run:
        project, path = self.project, self.dice.choice(list(self.files))
        text = f"{self.files[path]}LIMIT = {number}\n"
        tree = self.store.apply(project.tree, {path: Content(text.encode())})
        asked = f"Raise the limit in {path} to {number}, and keep the totals right."
        run: Run = _like(self.run, id=uuid4(), number=number, request=asked)
        run.base, run.merged = project.tree, tree
        run.save(force_insert=True)
        copies = self._work_of(run)
        for event in self.events:
            who = Actor(event.actor, "engine", acts_as=ActorType(event.actor_type))
            if event.kind == "revision.created":
                move_head(project, Actor(USER, "engine"), tree, asked, run.pk)
            else:
                rows = [copies[reference] for reference in event.covers]
                record(project, who, event.kind, run.pk, rows, **event.data)
        Run.objects.filter(pk=run.pk).update(revision=project.head)
        models.Memory.objects.bulk_create(_like(m, id=None, run_id=run.pk) for m in self.memories)
        project.sources.create(kind="page", address=f"https://news.invalid/{number}", text=text)
        sent = WebhookDelivery.Status.DELIVERED
        self.webhook.deliveries.create(run=run, kind="run.ended", body="{}", status=sent)
        return run

    def _work_of(self, run: Run) -> dict[str, Covered]:
        """The copies that events cover, by their originals' references."""
        Task.objects.bulk_create(_like(task, id=None, run=run) for task in self.tasks)
        envelopes = {old.pk: _like(old, id=None, run=run) for old in self.envelopes}
        Envelope.objects.bulk_create(envelopes.values())
        day = self.run.created_at - timedelta(days=run.number // 4)
        entries = Entry.objects.bulk_create(
            _like(old, envelope=envelopes[old.envelope_id], created_at=day) for old in self.entries
        )
        evidence = Evidence.objects.bulk_create(
            _like(old, id=None, run=run, key=uuid4(), tree=run.merged) for old in self.evidence
        )
        originals = [self.run, *self.entries, *self.evidence]
        pairs = zip(originals, [run, *entries, *evidence], strict=True)
        return {old.reference(): new for old, new in pairs}


def _like(row: Any, **fields: object) -> Any:
    new = copy(row)
    for name, value in fields.items():
        setattr(new, name, value)
    return new
