"""The short cuts that each step of a run takes give what the long way would."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from decimal import Decimal

import pytest
from django.db import connection, transaction
from django.forms import model_to_dict

from projects.access import ENGINE, TERMINAL, locked
from projects.events import record, recording
from projects.live.listener import listen, watching
from projects.models import Check, Project
from projects.operations.projects import create_project
from projects.sql.prepared import prepared
from projects.sql.statements import insert, query, save, update
from runs.bridge import bridge
from runs.models import Endpoint, Run
from runs.operations.start import start_run
from runs.state import lifecycle
from runs.stretch.claims import StaleClaim, write_claimed
from tests.support.site import until


@prepared
def by_id(model, *, id):
    return model.objects.filter(pk=id)


@prepared
def by_command(*, command):
    return Check.objects.filter(command=command).select_related("project")


def test_prepared_statements_agree_with_the_orm(db):
    project = create_project(TERMINAL, "Prepared")
    for number in range(4):  # Postgres is asked to prepare a statement once it has been repeated.
        text = f"'{number}'; %s \\ 谢 $1"
        check = insert(Check(project=project, command=text, by_person=True))
        check.seconds = number or None
        save(check)
        update(project, name=text, budget_amount=Decimal("0.000001"))
        for row in (check, project):
            [found], stored = by_id(type(row), id=row.pk), type(row).objects.get(pk=row.pk)
            assert model_to_dict(found) == model_to_dict(stored)
        assert (Check.objects.get(command=text).seconds, stored.name) == (number or None, text)
        [found] = by_command(command=text)
        assert Check.project.is_cached(found) and found.project.name == text
    assert by_id(Project, id=project.pk)[0].created_at == project.created_at
    assert by_command(command="other") == prepared(Check.objects.none)() == []


def test_the_bridge_replaces_connections_that_the_server_has_ended(db):
    async def backends():
        found = await asyncio.gather(
            *(bridge(query, "SELECT pg_backend_pid() FROM pg_sleep(0.02)") for _ in range(8))
        )
        return {pid for [(pid,)] in found}

    ended = asyncio.run(backends())
    with connection.cursor() as cursor:
        for pid in ended:
            cursor.execute("SELECT pg_terminate_backend(%s, 10000)", [pid])
    assert not ended & asyncio.run(backends())


def test_a_watcher_can_sleep_through_a_runs_steps(db):
    project = create_project(TERMINAL, "Watched")
    acts = [(ENGINE, "tool.used"), (ENGINE, "run.waiting"), (ENGINE, "run.ended")]

    async def woken():
        listening, seen = asyncio.create_task(listen()), []
        with watching(project.pk) as every, watching(project.pk, steps=False) as few:
            every.clear()
            await every.wait()  # The listener wakes everyone once it is connected.
            for actor, kind in [*acts, (TERMINAL, "member.removed")]:
                every.clear()
                few.clear()
                await bridge(record, project, actor, kind)
                await every.wait()
                seen.append(few.is_set())
        listening.cancel()
        with suppress(asyncio.CancelledError):
            await listening
        return seen

    assert asyncio.run(asyncio.wait_for(woken(), 30)) == [False, True, True, True]


@pytest.mark.parametrize("loss", [{"status": "cancelled"}, {"job_id": -1}])
def test_a_one_statement_write_sees_a_claim_that_was_lost_while_it_waited(db, loss):
    project = create_project(TERMINAL, f"Fenced {next(iter(loss))}")
    endpoint = Endpoint.objects.create(model="none", base_url="http://127.0.0.1:1")
    with transaction.atomic():
        run = start_run(TERMINAL, project, "Go.", endpoint=endpoint)
        lifecycle.hand_to_worker(run, delay=3600)  # Out of any server's reach.

    def write(kind):
        clauses = recording(project.pk, ENGINE, kind, run.pk, (), {})
        return asyncio.run(bridge(write_claimed, run, clauses))

    write("gate.tried")
    with ThreadPoolExecutor() as threads:
        with locked(project.pk):
            late = threads.submit(write, "gate.checked")
            until(lambda: query("SELECT FROM pg_locks WHERE NOT granted"))
            Run.objects.filter(pk=run.pk).update(**loss)
        with pytest.raises(StaleClaim):
            late.result()
    Run.objects.filter(pk=run.pk).update(status="cancelled")
    assert project.events.latest("number").kind == "gate.tried"
