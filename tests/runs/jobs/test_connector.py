"""Taking a job when its commit fails, on a database that no worker serves."""

import asyncio

import psycopg
import pytest
from procrastinate import App

from agency import postgres
from runs.jobs import connector

COMMIT = psycopg.AsyncConnection.commit


@pytest.fixture
def take_three(tmp_path, empty_site, monkeypatch):
    """Queues two jobs and asks for three, with this for a commit. Returns both lists of ids."""

    async def take(commit):
        app = App(connector=connector.PatientConnector(conninfo=postgres.database_url()))
        async with app.open_async(), asyncio.timeout(20):
            queued = [await app.configure_task("job").defer_async() for _ in range(2)]
            worker = await app.job_manager.register_worker()
            monkeypatch.setattr(psycopg.AsyncConnection, "commit", commit)
            taken = [await app.job_manager.fetch_job(None, worker) for _ in range(3)]
            return queued, [job.id for job in taken if job]

    monkeypatch.setenv("AGENCY_HOME", str(empty_site(tmp_path)))
    with postgres.running():
        yield lambda commit: asyncio.run(take(commit))


@pytest.mark.parametrize("commits", [False, True])
def test_a_job_is_taken_once_when_its_commit_gets_no_answer(take_three, commits):
    cut = []

    async def unanswered(connection):
        if cut or commits:
            await COMMIT(connection)
        if not cut:
            cut.append(await connection.close())
            raise psycopg.OperationalError

    queued, taken = take_three(unanswered)
    assert cut and taken == queued


def test_a_commit_that_always_fails_is_given_up(take_three, monkeypatch):
    async def disk_full(connection):
        taken = await connection.execute("SELECT FROM procrastinate_jobs WHERE status = 'doing'")
        await connection.rollback()
        if taken.rowcount:
            raise psycopg.errors.DiskFull

    monkeypatch.setattr(connector, "_PATIENCE_SECONDS", 0.3)
    with pytest.raises(psycopg.errors.DiskFull):
        take_three(disk_full)
