"""Taking a job while connections are lost, on a database that no worker serves."""

import asyncio

import psycopg
import pytest
from procrastinate import App

from agency import postgres
from runs.jobs.connector import PatientConnector


@pytest.mark.parametrize("commits", [False, True])
def test_a_job_is_taken_once_when_its_commit_gets_no_answer(
    commits, tmp_path, empty_site, monkeypatch
):
    commit, cut = psycopg.AsyncConnection.commit, []

    async def unanswered(connection):
        if cut:
            return await commit(connection)
        if commits:
            await commit(connection)
        cut.append(await connection.close())
        raise psycopg.OperationalError

    async def take_three():
        app = App(connector=PatientConnector(conninfo=postgres.database_url(), min_size=1))
        async with app.open_async():
            queued = [await app.configure_task("job").defer_async() for _ in range(2)]
            worker = await app.job_manager.register_worker()
            monkeypatch.setattr(psycopg.AsyncConnection, "commit", unanswered)
            taken = [await app.job_manager.fetch_job(None, worker) for _ in range(3)]
            assert cut and [job and job.id for job in taken] == [*queued, None]

    monkeypatch.setenv("AGENCY_HOME", str(empty_site(tmp_path)))
    with postgres.running():
        asyncio.run(take_three())
