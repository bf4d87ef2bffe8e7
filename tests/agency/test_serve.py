"""Starting and stopping, on a database that no other test's worker serves."""

import re
import signal
import socket
from contextlib import ExitStack
from uuid import uuid4

import psutil
import psycopg
import pytest

from agency import postgres
from agency.cli import USAGE
from tests.support.model import Held
from tests.support.replies import calls, plans
from tests.support.site import AGENCY, Process, Site, agency, client, environment, until
from tests.support.terminal import Terminal, blocked, refused, succeeds

HELLO = calls("reply", text="Hello.")


@pytest.fixture(scope="module")
def home(tmp_path_factory, empty_site):
    return empty_site(tmp_path_factory.mktemp("serve"))


@pytest.fixture
def env(home, model):
    yield environment(home, **model.environment)
    until(lambda: not postgres_of(home), 5, "Postgres to stop")
    assert not list(home.glob("scratch/*"))


def postgres_of(home):
    processes = psutil.process_iter(["cwd"])
    return [process for process in processes if (process.info["cwd"] or "").startswith(str(home))]


def starts_a_long_command(model):
    """Returns a function that finds the command's processes."""
    mark = f"600.{uuid4().int % 10**9}"
    model.script(scheduler=[plans()], coder=[calls("run", command=f"sleep {mark}")])
    return lambda: [
        p for p in psutil.process_iter(["cmdline"]) if mark in (p.info["cmdline"] or ())
    ]


def test_a_newcomer_with_no_model(tmp_path):
    env = environment(tmp_path)
    demo = succeeds(agency(env, "demo", program=AGENCY))
    assert demo.stdout.count("delivered (verified)\nRecorded sample") == 2
    assert "rework 1" in demo.stderr and "ERROR" not in demo.stderr
    assert (tmp_path / "secret_key").stat().st_mode & 0o777 == 0o600

    assert "No model is set up" in refused(agency(env, "run", "first", "Hi"))
    assert "first" not in succeeds(agency(env, "list")).stdout
    doctor = agency(env, "doctor")
    assert doctor.returncode == 1 and doctor.stdout.count(" ok: ") == 2
    assert "No model is set up" in doctor.stdout
    assert not postgres_of(tmp_path)


@pytest.mark.parametrize(
    ("command", "how"), [(["serve", "--port", "0"], signal.SIGINT), (["worker"], signal.SIGTERM)]
)
def test_a_signal_stops_everything_and_hands_the_run_back(env, model, command, how):
    sleepers = starts_a_long_command(model)
    with (
        Process(command, env, AGENCY) as server,
        Terminal(env, "run", command[0], "Go.", program=AGENCY) as terminal,
    ):
        (first,) = until(sleepers)
        assert server.process.pid in [parent.pid for parent in first.parents()]
        assert server.stop(how) == 0 and "Traceback" not in server.log
        assert not first.is_running()

        (second,) = until(sleepers)  # The command takes the run over, at the same step.
        assert terminal.process.pid in [parent.pid for parent in second.parents()]
        if how == signal.SIGINT:
            terminal.type("\x03")
        else:
            terminal.process.send_signal(how)
        assert terminal.end() == 128 + how
    assert f"Run 1 of {command[0]}: cancelled" in terminal.text
    assert "lost the run's worker" not in terminal.text
    assert not sleepers()


def test_a_run_outlives_a_killed_server_and_lost_connections(env, model, monkeypatch):
    monkeypatch.setenv("AGENCY_HOME", env["AGENCY_HOME"])
    env = {**env, "AGENCY_WORKER_TIMEOUT": "2"}
    model.script(scheduler=[held := Held(HELLO), HELLO])
    with Site(env) as site, Terminal(env, "run", "killed", "Hi") as terminal:
        held.wait()
        site.stop(signal.SIGKILL)
        with psycopg.connect(postgres.database_url()) as db:
            db.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
        assert terminal.end() == 0 and "Hello." in terminal.text
    held.release()


def test_a_new_worker_erases_only_those_that_are_long_lost(env, monkeypatch):
    def silent():
        return [*db.execute("SELECT id FROM procrastinate_workers WHERE id > 9000")]

    monkeypatch.setenv("AGENCY_HOME", env["AGENCY_HOME"])
    with postgres.running(), psycopg.connect(postgres.database_url(), autocommit=True) as db:
        db.execute(
            "INSERT INTO procrastinate_workers OVERRIDING SYSTEM VALUE VALUES "
            "(9001, now() - interval '5 minutes'), (9002, now() - interval '1 day')"
        )
        with Process(["worker"], {**env, "AGENCY_WORKER_TIMEOUT": "600"}):
            until(lambda: (9002,) not in silent())
        assert silent() == [(9001,)]


def test_a_server_has_more_sockets_than_the_usual_limit_gives(env):
    limited = ["-c", 'ulimit -Sn 64; exec "$0" serve --port 0', AGENCY]
    with Process(limited, env, program="sh") as server, ExitStack() as idle:
        url = re.search(r"http://[\d.]+:(\d+)", server.log)
        for _ in range(100):
            idle.enter_context(socket.create_connection(("127.0.0.1", int(url[1]))))
        with client(url[0]) as visitor:
            assert visitor.get("/sign-in/").status_code in (200, 302)


def test_a_blocked_sandbox_comes_with_its_cure(env, tmp_path):
    env = {**env, **blocked(tmp_path)}
    for arguments in (["serve", "--port", "0"], ["run", "blocked", "Hi"]):
        assert "seccomp=unconfined" in refused(agency(env, *arguments))


def test_a_port_in_use(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = agency(environment(tmp_path), "serve", "--port", str(taken.getsockname()[1]))
    assert "already in use" in refused(result)
    assert not (tmp_path / "postgres/data").exists()


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("DATABASE_URL", "postgresql://ada:hunter2@{tmp}/agency"),
        ("DATABASE_URL", "postgresql://ada:hunter2@{tmp}/agency?colour=red"),
        ("DATABASE_URL", "postgresql://ada:hunter2@{tmp}:port/agency"),
        ("DATABASE_URL", "postgresql://ada:hunter2@{tmp}/agency?options=-csearch_path%3Dmine"),
        ("DATABASE_URL", "sqlite:///{tmp}"),
        ("AGENCY_WORKER_RUNS", "many"),
        ("AGENCY_WORKER_RUNS", "0"),
        ("AGENCY_SANDBOX_SLOTS", "inf"),
        ("OPENAI_BASE_URL", "no-scheme/v1"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, name, value):
    value = value.format(tmp=str(tmp_path).replace("/", "%2F"))
    message = refused(agency(environment(tmp_path, **{name: value}), "worker"))
    assert name in message and "hunter2" not in message
    assert ("`options`" in message) == ("options=" in value)


def test_the_wrong_key_and_a_newer_database(env, monkeypatch):
    monkeypatch.setenv("AGENCY_HOME", env["AGENCY_HOME"])
    with postgres.running(), psycopg.connect(postgres.database_url(), autocommit=True) as db:
        assert "AGENCY_SECRET_KEY" in refused(agency({**env, "AGENCY_SECRET_KEY": "x"}, "worker"))
        db.execute("INSERT INTO django_migrations VALUES (9999, 'runs', '9999_later', now())")
        try:
            assert "older than its database" in refused(agency(env, "worker"))
        finally:
            db.execute("DELETE FROM django_migrations WHERE id = 9999")


def test_help_and_mistakes_start_no_database(tmp_path):
    env = environment(tmp_path)
    assert "--continue N" in succeeds(agency(env, "run", "--help")).stdout
    unknown, incomplete = agency(env, "sevre"), agency(env, "cancel", "x")
    assert unknown.returncode == 2 and "Did you mean serve?" in unknown.stderr
    assert incomplete.returncode == 2 and "required: N" in incomplete.stderr
    assert not (tmp_path / "postgres/data").exists()


def test_the_usage_names_every_command():
    from django.core.management import get_commands

    own = {name for name, app in get_commands().items() if app == "agency"}
    assert set(re.findall(r"^  (\w+)", USAGE, re.M)) == own
