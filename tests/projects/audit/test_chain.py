"""What Postgres refuses, and what `verify` finds after a superuser has gone round that."""

import io
import json
import re
import subprocess
import sys
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path

import pytest
from django.db import IntegrityError, connection, transaction
from django.test.utils import CaptureQueriesContext

from projects.access import TERMINAL, locked
from projects.audit.canonical import BODY, digest, link, stamp
from projects.audit.chain import verify_export
from projects.audit.erasing import erase_project
from projects.audit.verify import verify
from projects.events import record, record_site
from projects.models import Event, Project, Site, SiteEvent
from projects.operations.projects import create_project
from projects.workspace.store import Store
from runs.audit import export
from runs.models import Entry, Evidence
from tests.support.replies import ADD, CHECK_ADD, delivers, passes
from tests.support.site import Project as Remote
from tests.support.site import agency, environment, ok


def as_superuser(statement, *values):
    """In the test's own database, with its triggers off."""
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")
        cursor.execute(statement, values)
        assert cursor.rowcount > 0, statement


@contextmanager
def tampered(table, where, change=None):
    """The rows are changed or removed, and afterwards put back."""
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT json_agg(t)::text FROM {table} t WHERE {where}")
        (saved,) = cursor.fetchone()
    remove = f"DELETE FROM {table} WHERE {where}"
    as_superuser(f"UPDATE {table} SET {change} WHERE {where}" if change else remove)
    try:
        yield
    finally:
        if change:
            as_superuser(remove)
        rows = f"json_populate_recordset(NULL::{table}, %s)"
        as_superuser(f"INSERT INTO {table} SELECT * FROM {rows}", saved)


def exported(owner):
    owner.refresh_from_db()
    return b"".join(export(owner, "jsonl"))


def test_a_superusers_changes_are_found_and_only_erasing_removes_events(site, api, model):
    project = Remote(api, "Tampered")
    project.put({"notes/é.txt": "é"})
    model.script(coder=[delivers({"app.py": ADD})], tester=[passes(CHECK_ADD)])
    run = project.code(metadata={"b": 1e23, "a": 2.0})
    row = Project.objects.get(slug=project.slug)
    last, noted = row.last_event, row.last_hash
    assert (verify(row, noted).intact, verify(row, noted).noted_at) == (True, last)

    def covering(reference):
        return row.events.get(covers__has_key=reference).number

    entry = Entry.objects.filter(envelope__run=run["id"]).exclude(model="").first()
    control = Evidence.objects.filter(run=run["id"], purpose="control").first()
    first, second = row.revisions.order_by("id")
    blob = Store(row.pk).find(first.tree, "notes/é.txt").sha
    mine = f"project_id = {row.pk}"
    fifth = f"{mine} AND number = 5"
    step = f"envelope_id = {entry.envelope_id} AND position = {entry.position}"
    at_entry, at_control = covering(entry.reference()), covering(control.reference())
    cases = [
        *(
            ("projects_event", fifth, change, 5, "Event 5 was altered")
            for change in (
                *(f"{name} = 'x'" for name in ("kind", "actor", "actor_type", "token", "door")),
                *("data = '[]'", "covers = '7'", """covers = '{"entry:x": 1}'""", "hash = ''"),
                *("run_id = NULL", "created_at = created_at + interval '1 microsecond'"),
            )
        ),
        ("projects_event", fifth, None, 5, "Event 5 is missing"),
        ("projects_event", f"{mine} AND number >= {last - 1}", None, last - 1, "is missing"),
        ("runs_entry", step, "step = '{}'", at_entry, "journal entry"),
        ("runs_entry", step, "output_tokens = output_tokens + 1", at_entry, "was altered"),
        ("runs_entry", step, None, at_entry, "is missing"),
        ("runs_evidence", f"id = {control.pk}", "passed = NOT passed", at_control, "evidence"),
        ("runs_evidence", f"id = {control.pk}", "screenshots = '1'", at_control, "evidence"),
        ("runs_run", mine, "request = 'Else.'", covering(f"run:{run['id']}"), "was altered"),
        ("projects_revision", f"id = {first.pk}", "author = 'eve'", 2, "revision"),
        ("projects_gitobject", f"{mine} AND sha = '{blob}'", "data = 'e'", 2, f"{blob} was"),
        ("projects_gitobject", f"{mine} AND sha = '{blob}'", None, 2, f"{blob} is missing"),
        ("projects_project", f"id = {row.pk}", f"tree = '{first.tree}'", None, "head was moved"),
    ]
    for table, where, change, number, words in cases:
        with tampered(table, where, change):
            verdict = verify(row)
            assert not verdict.intact and verdict.broken_at == number, (change, verdict)
            assert words in verdict.problem, verdict
    assert second.commit == row.head and verify(row).intact

    forged = Entry.objects.create(envelope=entry.envelope, position=99, step={})
    assert "No event covers 1 row(s) of the kind “journal entry”" in verify(row).problem
    forged.cost = Decimal("0.00000000025")  # More places than the column has.
    forged.save()
    assert forged.fingerprint() == Entry.objects.get(pk=forged.pk).fingerprint()
    forged.delete()

    with tampered("projects_event", fifth, "data = '{}', kind = 'tool.used'"):
        result = site.command("audit", "verify", project.slug)
        assert result.returncode == 1 and "Event 5 was altered" in result.stdout, result.stderr
        answer = ok(project.api.get(f"{project.path}events/verify/")).json()
        assert (answer["intact"], answer["broken_at"], answer["events"]) == (False, 5, 4)
        assert project.list("events")[4]["text"] is None

    site_events = Site.objects.get().last_event
    with locked(row.pk) as current:
        erase_project(current, TERMINAL)
    assert not Event.objects.filter(project=row.pk).exists()
    assert not Entry.objects.filter(envelope__run=run["id"]).exists()
    gone = SiteEvent.objects.get(number=site_events + 1)
    assert (gone.kind, gone.data["events"], gone.data["hash"]) == ("project.deleted", last, noted)


def test_a_rewritten_end_is_found_only_by_a_noted_hash(db):
    project = create_project(TERMINAL, "Rewritten")
    record(project, TERMINAL, "rule.saved", text="Be brief.")
    first, last = project.events.order_by("number")
    last.data = {"text": "Be long."}
    body = digest({name: getattr(last, name) for name in BODY})
    forged = link(first.hash, 2, stamp(last.created_at), body)
    change = f"data = '{json.dumps(last.data)}', hash = '{forged}'"
    with tampered("projects_event", f"id = {last.pk}", change):
        assert verify(project).problem.startswith("Event 2 was rewritten")
        with tampered("projects_project", f"id = {project.pk}", f"last_hash = '{forged}'"):
            assert verify(project).intact and verify(project, first.hash).noted_at == 1
            assert "No event has the noted hash" in verify(project, last.hash).problem


def test_postgres_refuses_to_change_either_trail(db):
    project = create_project(TERMINAL, "Guarded")
    record_site(TERMINAL, "hosts.changed", hosts=[])
    for table in ("projects_event", "projects_siteevent"):
        newest = f"WHERE id = (SELECT max(id) FROM {table})"
        changes = f"UPDATE {table} SET actor = 'x' {newest}", f"DELETE FROM {table} {newest}"
        for statement in (*changes, f"TRUNCATE {table}"):
            with pytest.raises(IntegrityError, match="append-only"), connection.cursor() as cursor:
                cursor.execute(statement)
    assert verify(project).events == 1 and verify(Site.objects.get()).intact
    with tampered("projects_siteevent", "number = 1"):
        assert verify(Site.objects.get()).problem.startswith("Event 1 is missing")


def test_any_data_from_many_writers_verifies_in_the_database_and_in_an_export(db, tmp_path):
    project = create_project(TERMINAL, "Odd")
    numbers = [0.1, 1.0, -0.0, 1e16, 1e23, 1.5e300, 5e-324, 1e-7, 2**70, 1 / 3, True, None]
    odd = {"zz": numbers, "b": ("é", "e\u0301", "😀\u2028", '%s"\\\n'), "谢": {10: 1, 9: {}}}
    with CaptureQueriesContext(connection) as queries:
        record(project, TERMINAL, "odd", uuid.uuid4(), **odd)
    assert len(queries) == 1

    def write(_):
        for count in range(130):  # Together, more than one batch.
            record(project, TERMINAL, "odd", count=count)
        connection.close()

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(write, range(4)))
    whole = exported(project)
    lines = whole.splitlines(keepends=True)
    assert verify(project) == verify_export(io.BytesIO(whole))
    assert (verify(project).events, verify(project).hash) == (522, project.last_hash)

    manual = (Path(__file__).parents[3] / "docs/audit.md").read_text()
    script = re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1]
    printed = subprocess.check_output([sys.executable, "-c", script], input=whole)
    assert printed.decode().strip() == project.last_hash

    damaged = [
        (whole.replace(b"0.1,", b"0.2,"), "Event 2 was altered"),
        (whole.replace(b'{"number": 3,', b'{"number": 3, "note": 1,'), "Event 3 was altered"),
        (whole.replace(b'{"number": 3,', b'{"number": 3, "actor": "x",'), "Event 3 cannot be read"),
        (b"".join(lines[:3] + lines[4:]), "Event 4 is missing"),
        (b"".join(lines[:-2]), "Event 521 is missing"),
        (whole[:-20], "Event 522 cannot be read"),
        (b"", "Event 1 is missing"),
        (b"".join(export(project, "csv")), "Only an export in JSON Lines"),
    ]
    for data, words in damaged:
        assert words in verify_export(io.BytesIO(data)).problem

    (file := tmp_path / "trail.jsonl").write_bytes(whole)
    no_database = environment(tmp_path / "home", DATABASE_URL="not an address")
    result = agency(no_database, "audit", "verify", "--file", file, "--hash", project.last_hash)
    assert result.returncode == 0, result.stderr
    assert "Event 522 has the noted hash" in result.stdout
