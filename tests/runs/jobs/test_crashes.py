"""Real processes, really killed. Each test has a database of its own."""

import signal
import time
from contextlib import ExitStack

import psutil
import psycopg
import pytest

from agency.postgres import running
from tests.support.model import KEY, Held
from tests.support.replies import (
    calls,
    delivers,
    gives_up,
    passes,
    plans,
    writes,
)
from tests.support.site import AGENCY, Process, Project, Site, environment, until

CUT_OFF_THE_FETCH = """
    SELECT pid, pg_terminate_backend(pid) FROM pg_locks
    WHERE relation = 'procrastinate_jobs'::regclass AND NOT granted
"""


@pytest.fixture
def cluster(tmp_path, model, empty_site):
    """Starts servers and workers that share a database. A worker has a home of its own."""
    home = empty_site(tmp_path / "site")
    env = environment(home, AGENCY_WORKER_TIMEOUT="1.5", **model.environment)

    class Cluster:
        home = tmp_path / "site"
        url = f"postgresql://agency@/agency?host={home}/postgres/data"

        def serve(self, **settings):
            site = stack.enter_context(Site(env | settings))
            return site, stack.enter_context(site.client(empty_site.token))

        def worker(self):
            key = (self.home / "secret_key").read_text()
            shared = {"DATABASE_URL": self.url, "AGENCY_SECRET_KEY": key}
            own = environment(tmp_path / "worker", AGENCY_WORKER_TIMEOUT="1.5", **shared)
            # Not a fork, which would share the server's hash seed, and so its order of sets.
            return stack.enter_context(Process(["worker"], own, AGENCY))

    with ExitStack() as stack:
        yield Cluster()


def sleepers(marker):
    return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == ["sleep", marker]]


def test_after_kill_9_in_a_command_its_effects_happen_once(cluster, model):
    site, api = cluster.serve()
    project = Project(api)
    # It sleeps only if it comes before this moment, which has passed by the second time.
    held = Held(lambda request: calls("run", command=f"{append} -ge {moment} || sleep 60.41"))
    append = "echo x >> log.txt; test $(date +%s)"
    model.script(coder=[held, delivers({"a.txt": "a"})], tester=[passes()])
    run = project.start(intent="write_code")
    held.wait()
    moment = int(time.time()) + 4
    held.release()
    until(lambda: sleepers("60.41"))
    [abandoned] = (cluster.home / "scratch").iterdir()
    site.stop(signal.SIGKILL)
    until(lambda: not sleepers("60.41") and time.time() > moment)

    _, project.api = cluster.serve()
    assert project.wait(run, 30)["status"] == "delivered"
    assert project.read("log.txt") == b"x\n"
    until(lambda: not abandoned.exists())
    assert not list(cluster.home.glob("scratch/*/*/log.txt"))


def test_a_paused_worker_that_wakes_is_refused(cluster, model):
    site, api = cluster.serve()
    project = Project(api)
    stale, fresh = Held(delivers({"a.txt": "stale"})), Held(delivers({"a.txt": "fresh"}))
    model.script(coder=[stale, fresh], tester=[passes()])
    run = project.start(intent="write_code")
    stale.wait()
    worker = cluster.worker()
    site.process.send_signal(signal.SIGSTOP)
    fresh.wait()
    stale.release()
    site.process.send_signal(signal.SIGCONT)
    until(lambda: "No longer this worker's" in site.log)
    fresh.release()
    assert project.wait(run)["status"] == "delivered"
    assert project.read("a.txt") == b"fresh"
    assert f"run={run['id']}" in worker.log
    for log in (site.log, worker.log):
        assert KEY not in log and "You are the" not in log


def test_sigterm_hands_the_run_back_and_a_question_outlasts_restarts(cluster, model):
    site, api = cluster.serve()
    project = Project(api)
    held = Held(gives_up())
    ask = writes({"a.txt": "a"}) + calls("ask_user", question="Which colour?")
    model.script(coder=[held, ask, lambda r: delivers({"b.txt": r.last})], tester=[passes()])
    run = project.start(intent="write_code")
    held.wait()
    assert site.stop(signal.SIGTERM) == 0
    held.release()

    site, project.api = cluster.serve()
    assert project.wait(run)["question"] == "Which colour?"
    assert "run.resumed" not in [event["kind"] for event in project.list("events")]
    site.stop(signal.SIGKILL)

    _, project.api = cluster.serve()
    project.act(run, "messages", text="Blue")
    assert project.wait(run)["status"] == "delivered"
    assert (project.read("a.txt"), project.read("b.txt")) == (b"a", b"Blue")


def test_sigterm_does_not_wait_long_for_a_lost_database(cluster, model, monkeypatch):
    site, api = cluster.serve()
    project = Project(api)
    model.script(coder=[held := Held(gives_up()), delivers({"a.txt": "a"})], tester=[passes()])
    run = project.start(intent="write_code")
    held.wait()
    monkeypatch.setenv("AGENCY_HOME", str(cluster.home))
    with running(), psycopg.connect(cluster.url, dbname="postgres", autocommit=True) as server:
        server.execute("ALTER DATABASE agency ALLOW_CONNECTIONS false")
        server.execute(
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = 'agency'"
        )
        assert site.stop(signal.SIGTERM) == 128 + signal.SIGTERM
        server.execute("ALTER DATABASE agency ALLOW_CONNECTIONS true")
    assert "after 6.5 s" in site.log and "not cancelled" in site.log
    held.release()

    _, project.api = cluster.serve()
    assert project.wait(run)["status"] == "delivered"


def test_a_postgres_restart_costs_no_model_call(cluster, model):
    site, api = cluster.serve(AGENCY_WORKER_TIMEOUT="20")
    project = Project(api)
    held = Held(delivers({"a.txt": "a"}))
    model.script(coder=[held], tester=[passes()])
    run = project.start(intent="write_code")
    held.wait()
    with psycopg.connect(cluster.url, autocommit=True) as database, database.transaction():
        database.execute("LOCK procrastinate_jobs IN EXCLUSIVE MODE")
        # So that the worker is surely cut off as it asks for a job, and as it asks again.
        cut = set()
        until(lambda: cut.update(database.execute(CUT_OFF_THE_FETCH)) or len(cut) > 2, 10)
    pid_file = cluster.home / "postgres/data/postmaster.pid"
    postgres = psutil.Process(int(pid_file.read_text().split()[0]))
    postgres.send_signal(signal.SIGINT)
    postgres.wait(20)
    until(lambda: api.get(f"{site.url}/healthz").status_code == 200)
    held.release()
    assert project.wait(run)["status"] == "delivered"
    assert "run.resumed" not in [event["kind"] for event in project.list("events", run)]


def test_a_run_that_always_crashes_fails_with_the_reason(cluster, model):
    site, api = cluster.serve()
    project = Project(api)
    with psycopg.connect(cluster.url, autocommit=True) as database:
        database.execute("ALTER TABLE runs_task ADD CHECK (goal <> 'poison')")
    model.script(scheduler=[plans("poison")], coder=[gives_up()])
    doomed = project.start()
    behind = project.start(intent="write_code")
    assert project.wait(doomed)["reason_code"] == "crashed"
    assert project.wait(behind)["reason_code"] == "gave_up"
    assert f"run={doomed['id']} IntegrityError" in site.log and "poison" not in site.log
