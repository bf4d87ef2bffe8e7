import os
import signal
import stat
import subprocess
import sys
import time

import dj_database_url
import psutil
import psycopg
import pytest

from agency.home import StartupError, home
from agency.postgres import cluster, database_url, running
from agency.postgres.account import account
from agency.programs import postgres_folder

USER = """
import os, subprocess, sys, psycopg
from agency.postgres import database_url, running
with running():
    {action}
    try:
        print("ready", flush=True)
        sys.stdin.read()
    except KeyboardInterrupt:
        pass
    print(psycopg.connect(database_url()).execute("SELECT 'answered'").fetchone()[0])
"""


@pytest.fixture(scope="module")
def used_home(tmp_path_factory):
    """Shared by the tests that need no new cluster, to spare an initdb each."""
    return tmp_path_factory.mktemp("home")


@pytest.fixture(autouse=True)
def environment(used_home, monkeypatch):
    monkeypatch.setenv("AGENCY_HOME", str(used_home))
    monkeypatch.delenv("DATABASE_URL", raising=False)


@pytest.fixture
def new_home(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENCY_HOME", str(tmp_path / "home"))


@pytest.fixture
def start_user():
    users = []

    def start(action="pass", wait=True):
        user = subprocess.Popen(
            [sys.executable, "-c", USER.format(action=action)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        users.append(user)
        if wait:
            assert user.stdout.readline() == "ready\n"
        return user

    yield start
    for user in users:
        with user:
            user.kill()


def query(sql):
    with psycopg.connect(database_url()) as connection:
        return connection.execute(sql).fetchone()[0]


def answers(question="SELECT true"):
    try:
        return query(question)
    except psycopg.OperationalError:
        return False


def pid_file():
    return home() / "postgres/data/postmaster.pid"


def postmaster():
    return psutil.Process(int(pid_file().read_text().split()[0]))


def eventually(condition):
    deadline = time.monotonic() + 30
    while not condition():
        if time.monotonic() > deadline:
            return False
        time.sleep(0.02)
    return True


def script(path, body):
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)


def test_a_given_database_is_left_alone(new_home, monkeypatch):
    monkeypatch.setenv("DATABASE_URL", "postgresql:///given")
    with running():
        assert database_url() == "postgresql:///given"
    assert list(home().iterdir()) == []


def test_the_url_suits_django_and_starts_nothing(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENCY_HOME", str(tmp_path / "A b"))
    config = dj_database_url.parse(database_url())
    assert os.path.realpath(config["HOST"]) == str(tmp_path / "A b/postgres/data")
    assert list((home() / "postgres").iterdir()) == []


def test_the_cluster_is_private_and_quiet(capfd):
    with running():
        assert query("SHOW listen_addresses") == ""
        assert query("SHOW server_encoding") == "UTF8"
        assert query("SELECT upper('é')") == "É"
    assert stat.S_IMODE((home() / "postgres").stat().st_mode) == 0o700
    assert capfd.readouterr() == ("", "")


def test_data_outlives_a_stop():
    with running(), psycopg.connect(database_url()) as connection:
        connection.execute("CREATE TABLE kept AS SELECT 7")
    assert not pid_file().exists()
    with running():
        assert query("TABLE kept") == 7


@pytest.mark.parametrize("name", ["long " * 40, "a, 'b' \"$c\" 数据%20"])
def test_any_home_path_works(tmp_path, monkeypatch, start_user, name):
    monkeypatch.setenv("AGENCY_HOME", str(tmp_path / name))
    with running():
        assert start_user().communicate()[0] == "answered\n"


def test_the_first_user_may_leave_first(start_user):
    first = start_user()
    server = postmaster()
    with running():
        first.communicate()
        assert answers()
        assert postmaster() == server
    assert not pid_file().exists()


def test_users_may_all_start_and_leave_at_once(new_home, start_user):
    users = [start_user(wait=False) for _ in range(4)]
    for user in users:
        user.stdin.close()
    assert [user.stdout.read() for user in users] == ["ready\nanswered\n"] * 4
    assert not pid_file().exists()


@pytest.mark.parametrize(
    "child",
    ["subprocess.Popen(['cat'], close_fds=False)", "os.fork() or os._exit(len(os.read(0, 1)))"],
)
def test_killing_the_last_user_stops_postgres_though_its_child_lives(start_user, child):
    user = start_user(child)
    [child] = psutil.Process(user.pid).children()
    user.kill()
    assert eventually(lambda: not pid_file().exists())
    assert child.status() != psutil.STATUS_ZOMBIE


def test_ctrl_c_leaves_the_database_up_until_the_user_is_done(start_user):
    user = start_user()
    os.killpg(user.pid, signal.SIGINT)
    assert user.stdout.read() == "answered\n"
    assert not pid_file().exists()


@pytest.mark.parametrize("victim", [postmaster, lambda: postmaster().parent()])
def test_postgres_comes_back_when_it_or_its_keeper_is_killed(victim):
    with running():
        started = query("SELECT pg_postmaster_start_time()")
        victim().kill()
        assert eventually(lambda: answers(f"SELECT pg_postmaster_start_time() > '{started}'"))
    assert not pid_file().exists()


def test_a_pid_file_from_before_a_reboot_is_ignored():
    with running():
        rest = pid_file().read_text().partition("\n")[2]
    pid_file().write_text(f"{os.getpid()}\n{rest}")
    with running():
        assert answers()


def test_a_failed_start_names_its_cause():
    with running():
        settings = home() / "postgres/data/postgresql.auto.conf"
    settings.write_text("no_such_setting = 1\n")
    try:
        with pytest.raises(StartupError, match="no_such_setting"), running():
            pass
    finally:
        settings.write_text("")


def test_a_failed_initdb_leaves_no_cluster(new_home, tmp_path, monkeypatch):
    script(tmp_path / "initdb", f'{postgres_folder()}/initdb "$@"; echo disk full >&2; exit 1')
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "postgres_folder", lambda: tmp_path)
        with pytest.raises(StartupError, match="disk full"), running():
            pass
    assert not (home() / "postgres/data").exists()
    with running():
        assert answers()
    assert list((home() / "postgres").glob("new-*")) == []


def test_a_cluster_moves_between_hosts_with_and_without_user_namespaces(
    new_home, tmp_path, monkeypatch
):
    script(tmp_path / "unshare", "exit 1")
    blocked = f"{tmp_path}:{os.environ['PATH']}"
    for path in (blocked, os.environ["PATH"], blocked):
        monkeypatch.setenv("PATH", path)
        with running():
            assert answers()
        assert not pid_file().exists()


def test_root_with_no_way_to_be_another_user_is_told_the_cure(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "geteuid", lambda: 0)
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(StartupError, match="as an ordinary user, or set DATABASE_URL"):
        account()


def test_another_users_cluster_is_refused(monkeypatch):
    other = os.geteuid() + 1
    monkeypatch.setattr(os, "geteuid", lambda: other)
    with pytest.raises(StartupError, match="Run Agency as that user"):
        database_url()
