"""A run is stopped at each of its writes in turn, and another worker finishes it."""

import asyncio
import math
import random
import time
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import count

from django.db import OperationalError, transaction

from agency.services import workshop
from projects.access import TERMINAL, locked
from projects.models import Project
from projects.operations.projects import create_project
from projects.roles import make_role
from projects.sql.statements import at_once
from projects.workspace.store import Store
from runs.engine.orchestrator import carry
from runs.llm.client import ModelClient
from runs.models import Entry
from runs.operations.roles import save_role
from runs.operations.start import start_run
from runs.state import lifecycle
from runs.stretch import Machine, Stretch, claims
from tests.support.model import Raw
from tests.support.replies import (
    BROKEN_ADD,
    CHECK_ADD,
    TEST_ADD,
    always,
    calls,
    delivers,
    passes,
    plans,
    rejects,
    writes,
)
from tests.support.site import until


class Stopped(Exception):
    pass


def play(model, seed):
    """Replies depend only on the prompt, as a repeated call needs."""
    word = random.Random(seed).randbytes(4).hex()
    note = calls("run", command=f"echo {word} >> log.txt")

    def coder(request):
        if request.section("Findings to resolve"):
            mend = calls("edit_file", path="app.py", old="-", new="+")
            return mend + note + calls("deliver", files=["app.py"], conclusions="Mended.")
        return [writes({"app.py": BROKEN_ADD}) + note, delivers({"a.txt": word})][request.turn]

    def tester(request):
        if "a - b" in request.prompt:
            return writes({"test_app.py": TEST_ADD}) + rejects("It subtracts.")
        return passes(CHECK_ADD if request.section("Findings to resolve") else "true")

    model.script(scheduler=always(plans(rules=[word])), coder=coder, tester=tester)
    return word


def carry_until(stop, run, machine, monkeypatch):
    """The write with this number is rolled back, and none follows it."""
    writes_seen = count(1)
    stretch = Stretch.take(run.pk, run.job_id, Machine(machine[0], ModelClient(), machine[1]))

    @contextmanager
    def failing(project_id):
        with locked(project_id) as project:
            number = next(writes_seen)
            yield project
            if number >= stop:
                raise Stopped

    def failing_at_once(*statement):
        with failing(run.project_id):
            return at_once(*statement)

    async def go():
        with suppress(Stopped):
            await carry(stretch)
        await stretch.machine.models.close()

    with monkeypatch.context() as patch:
        patch.setattr(claims, "locked", failing)
        patch.setattr(claims, "at_once", failing_at_once)
        asyncio.run(go())


def ended(run):
    run.refresh_from_db()
    return run.ended


def test_it_ends_the_same_and_repeats_only_the_call_in_flight(site, model, monkeypatch):
    word, endings = play(model, seed=4), set()
    with workshop() as machine:
        for stop in count(1):
            model.requests.clear()
            with transaction.atomic():
                run = start_run(TERMINAL, create_project(TERMINAL, f"Stop {stop}"), "Add.")
                lifecycle.hand_to_worker(run, delay=3600)  # Out of the server's reach.
            carry_until(stop, run, machine, monkeypatch)
            untouched = ended(run)
            if not untouched:
                with claims.claimed(run):
                    lifecycle.hand_to_worker(run)
                until(lambda run=run: ended(run))

            project = Project.objects.get(pk=run.project_id)
            journalled = Entry.objects.filter(envelope__run=run).exclude(model="").count()
            asked = Counter(request.text for request in model.requests)
            assert len(asked) == journalled and asked.total() <= journalled + 1, stop
            events = Counter(project.events.values_list("kind", flat=True))
            endings.add((run.assurance, project.tree, journalled, str(sorted(events.items()))))
            assert len(endings) == 1, (stop, endings)
            if untouched:
                break
    assert stop > 30 and run.assurance == "verified"
    assert Store(project.pk).read(project.tree, "log.txt") == f"{word}\n{word}\n".encode()


def start_with_a_first_choice(name, **fields):
    """A run for `summarize`, which the role `first` gets before the writer."""
    project = create_project(TERMINAL, name)
    role = {"name": "first", "capabilities": ["summarize"], "tools": ["write_file", "deliver"]}
    role |= {"priority": 5, "prompt": "You are the first.", **fields}
    save_role(TERMINAL, project, make_role(role))
    with transaction.atomic():
        run = start_run(TERMINAL, project, "Sum up.", intent="summarize")
        lifecycle.hand_to_worker(run, delay=3600)
    return run


def test_the_next_role_never_gets_the_files_of_one_that_failed(site, model, monkeypatch):
    model.script(
        first=lambda request: [writes({"half.md": "Half"}), Raw("{}", 400)][request.turn],
        writer=always(delivers({"a.md": "a"})),
        reviewer=always(passes()),
    )
    with workshop() as machine:
        for stop in count(1):
            run = start_with_a_first_choice(f"Fallback {stop}")
            carry_until(stop, run, machine, monkeypatch)
            taken_over = run.envelopes.filter(role="writer").exists()
            carry_until(math.inf, run, machine, monkeypatch)
            tree = Project.objects.get(pk=run.project_id).tree
            assert list(Store(run.project_id).files(tree)) == ["a.md"], stop
            if taken_over:
                break
    assert not any("half.md" in request.prompt for request in model.asked("writer"))


def test_a_closing_write_that_fails_at_the_deadline_closes_nothing(site, model, monkeypatch):
    def hanging(clauses, result):
        if any("deliver" in clause.values for clause in clauses) and not model.asked("writer"):
            time.sleep(1)
            raise OperationalError
        return at_once(clauses, result)

    async def go(stretch):
        await stretch.machine.models.window(stretch.run.endpoint)  # Connecting takes a while.
        monkeypatch.setattr(claims, "at_once", hanging)
        await carry(stretch)
        await stretch.machine.models.close()

    model.script(first=[delivers({"lost.md": "a"})], writer=[delivers({"a.md": "a"})])
    model.script(reviewer=[passes()])
    run = start_with_a_first_choice("Hanging", deadline=1)
    with workshop() as (sandbox, scratch):
        asyncio.run(go(Stretch.take(run.pk, run.job_id, Machine(sandbox, ModelClient(), scratch))))
    assert [each.closed_with for each in run.envelopes.all()] == ["deadline", "deliver", "verdict"]
