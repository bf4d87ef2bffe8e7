"""Backups, and the data of every release so far."""

import json
import signal
import subprocess
import time
from contextlib import contextmanager

import psycopg
import pytest

from agency.postgres.cluster import Cluster
from agency.programs import postgres_clients
from tests.agency.releases.record import FOLDER, KEY, VARIABLE, answer, row_counts
from tests.support.git import Repo, address
from tests.support.replies import calls, delivers, passes
from tests.support.site import AGENCY, Site, agency, environment, ok
from tests.support.terminal import refused, succeeds

RELEASES = sorted(FOLDER.glob("*.dump"))
LATEST = RELEASES[-1]


@pytest.fixture
def external(db, tmp_path):
    """A home whose database is elsewhere, and belongs to a user with no special rights."""
    cluster, name = Cluster.at_home(), f"other_{abs(hash(tmp_path))}"
    with psycopg.connect(cluster.url(), autocommit=True) as server:
        server.execute(f"CREATE ROLE {name} LOGIN")
        server.execute(f"CREATE DATABASE {name} OWNER {name}")
    with psycopg.connect(cluster.url(name), autocommit=True) as database:  # As Postgres 14 has it.
        database.execute(
            "ALTER SCHEMA public OWNER TO agency; GRANT ALL ON SCHEMA public TO public"
        )
    url = cluster.url(name).replace("//agency@", f"//{name}:p%40ss@")
    return environment(tmp_path / "external", DATABASE_URL=url, AGENCY_SECRET_KEY=KEY)


def assert_holds(now, then, place):
    """A later release may add fields, and nothing else."""
    if isinstance(then, dict):
        for name, value in then.items():
            assert_holds(now[name], value, f"{place} {name}")
    elif isinstance(then, list):
        for index, pair in enumerate(zip(now, then, strict=True)):
            assert_holds(*pair, f"{place} {index}")
    else:
        assert now == then, place


@contextmanager
def opened(env, dump):
    kept = json.loads(dump.with_suffix(".json").read_text())
    with Site(env) as site, site.client(kept["token"]) as api:
        yield site, api, kept
    assert "Traceback" not in site.log and " ERROR" not in site.log, site.log


def finish_the_waiting_run(api, model, path):
    """Returns what its command saw of the project's variable."""
    [run] = ok(api.get(f"{path}runs/", params={"status": "waiting"})).json()["results"]
    for endpoint in ok(api.get("endpoints/")).json()["results"]:
        moved = {"base_url": model.url, "key": model.environment["OPENAI_API_KEY"]}
        ok(api.patch(f"endpoints/{endpoint['id']}/", json=moved))
    ok(api.delete(f"{path}upstream/"))  # Its server is long gone.
    look = calls("run", command='echo "length ${#SEALED}"')
    model.script(coder=[look, delivers({"colour.txt": "Green"})], tester=[passes()])
    ok(api.post(f"runs/{run['id']}/messages/", json={"text": "Yes."}))
    run = ok(api.get(f"runs/{run['id']}/", params={"wait": 50})).json()
    assert run["status"] == "delivered", run["reason"]
    assert "Green." in model.asked("coder")[0].text
    return model.asked("coder")[-1].last.split()[-1]


@pytest.mark.parametrize("dump", RELEASES, ids=lambda dump: dump.stem)
def test_a_releases_data_opens_whole(dump, external, model, tmp_path):
    succeeds(agency(external, "restore", dump))
    with opened(external, dump) as (site, api, kept):
        now = row_counts(external["DATABASE_URL"])
        assert not [table for table, count in kept["rows"].items() if now[table] < count]
        for place, then in kept["answers"].items():
            assert_holds(answer(site, api, place), then, place)
        clone = Repo(tmp_path / "clone", address(site, api, kept["slug"]))
        clone.assert_sound()
        assert (clone.folder / "logo.bin").read_bytes() == bytes(range(256))
        path = f"projects/{kept['slug']}/"
        assert finish_the_waiting_run(api, model, path) == str(len(VARIABLE))
        succeeds(site.command("audit", "verify"))
        assert "Stop them all" in refused(site.command("restore", dump, "--replace"))


def test_to_the_private_cluster_and_back(external, tmp_path):
    private, file = environment(tmp_path / "private"), tmp_path / "site.dump"
    private["PGSERVICE"] = "meant-for-another-server"
    external["PGOPTIONS"] = "-c default_transaction_read_only=on"
    (link := tmp_path / "latest").symlink_to(file)
    piped = LATEST.read_bytes()
    subprocess.run([AGENCY, "restore", "/dev/stdin"], env=external, input=piped, check=True)
    before = row_counts(external["DATABASE_URL"])
    assert "AGENCY_SECRET_KEY" in succeeds(agency(external, "backup", link)).stderr
    assert link.is_symlink() and file.stat().st_mode & 0o777 == 0o600

    assert "another secret key" in refused(agency(private, "restore", file))
    (tmp_path / "private/secret_key").write_text(KEY)
    assert succeeds(agency(private, "restore", file)).stdout == "Restored. Projects: 2.\n"
    succeeds(agency(private, "token", "newcomer"))
    piped = subprocess.run([AGENCY, "backup", "-"], env=private, capture_output=True).stdout

    assert "add --replace" in refused(agency(external, "restore", file))
    file.write_bytes(piped[:-200])
    assert "pg_restore failed" in refused(agency(external, "restore", file, "--replace"))
    assert row_counts(external["DATABASE_URL"]) == before
    subprocess.run([AGENCY, "restore", "-", "--replace"], env=external, input=piped, check=True)
    grown = {t for t, count in row_counts(external["DATABASE_URL"]).items() if count != before[t]}
    assert grown == {"projects_user", "projects_token", "projects_siteevent"}


def test_a_stuck_backup_holds_off_a_restore_and_both_can_be_stopped(external, tmp_path):
    def start(*arguments):
        return subprocess.Popen([AGENCY, *arguments], env=external)

    def waits(process, kind, mode):
        while not database.execute(waiting, [kind, mode]).fetchone():
            assert process.poll() is None
            time.sleep(0.05)

    def stop(process):
        process.terminate()
        assert process.wait(20) == 128 + signal.SIGTERM

    waiting = """SELECT 1 FROM pg_locks JOIN pg_database ON oid = database
        WHERE datname = current_database() AND NOT granted AND locktype = %s AND mode = %s"""
    with psycopg.connect(external["DATABASE_URL"]) as database:
        database.execute("CREATE TABLE projects_site ()")
        database.execute("CREATE TABLE procrastinate_workers (last_heartbeat timestamptz)")
        database.commit()
        database.execute("LOCK projects_site")
        waits(backup := start("backup", tmp_path / "site.dump"), "relation", "AccessShareLock")
        waits(restore := start("restore", LATEST, "--replace"), "advisory", "ExclusiveLock")
        stop(backup)
        waits(restore, "relation", "AccessExclusiveLock")
        waits(command := start("list"), "advisory", "ExclusiveLock")
        stop(command)
        stop(restore)
    assert [path.name for path in tmp_path.iterdir()] == ["external"]


def test_a_lost_key_costs_only_what_it_had_encrypted(external, model):
    external["AGENCY_SECRET_KEY"] = "another key"
    succeeds(agency(external, "restore", LATEST, "--lost-key"))
    with opened(external, LATEST) as (_, api, kept):
        path = f"projects/{kept['slug']}/"
        assert not ok(api.get(f"{path}upstream/")).json()["has_token"]
        assert finish_the_waiting_run(api, model, path) == "0"
        assert ok(api.get("site/events/", params={"kind": "site.key_replaced"})).json()["results"]


def test_what_is_refused_changes_nothing(external, tmp_path):
    notes, foreign, url = tmp_path / "notes.txt", tmp_path / "foreign", external["DATABASE_URL"]
    notes.write_text("Mine")
    assert "not a file that `agency backup` made" in refused(agency(external, "restore", notes))
    assert "database is empty" in refused(agency(external, "backup", foreign))
    with psycopg.connect(url, autocommit=True) as database:
        database.execute("CREATE TABLE orders (id int)")
        major = database.info.server_version // 10_000
        subprocess.run([postgres_clients(major) / "pg_dump", "-Fc", "-f", foreign, url], check=True)
        assert "some other database" in refused(agency(external, "restore", foreign))
        assert "another program's" in refused(agency(external, "restore", LATEST, "--replace"))
        database.execute("CREATE TABLE projects_site (id int)")
        assert "such as orders" in refused(agency(external, "restore", LATEST, "--replace"))
    assert "not a backup" in refused(agency(external, "backup", notes))
    assert notes.read_text() == "Mine"
