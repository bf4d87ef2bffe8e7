"""What touches a few files reads a few objects, however many the project holds."""

import io
import re
from contextlib import contextmanager
from unittest.mock import patch

import psycopg
import pytest
from django.test import Client

from agency import startup
from projects.access import TERMINAL
from projects.audit.verify import verify
from projects.git import exports
from projects.git.graph import Graph
from projects.models import EMPTY_TREE, Check, FileChange, Project, User
from projects.operations.files import put_file
from projects.operations.imports import upload_files
from projects.operations.projects import create_project
from projects.operations.revisions import restore_revision
from projects.workspace import objects
from projects.workspace.file_history import changes_of, note_changes
from projects.workspace.store import Content, Store
from projects.workspace.walking import files_after

PATHS = [f"lib/p{n // 25}/q{n // 5 % 5}/m{n}.py" for n in range(500)]


@contextmanager
def counting():
    """Yields the queries that are made, and the objects that are read or looked up."""
    execute, query, found = psycopg.Cursor.execute, objects.query, []

    def noting(*arguments):
        found.extend(rows := query(*arguments))
        return rows

    with (
        patch.object(psycopg.Cursor, "execute", autospec=True, side_effect=execute) as spy,
        patch.object(objects, "query", noting),
    ):
        yield spy.call_args_list, found


@pytest.fixture(scope="module")
def large(db):
    """500 files in 120 folders, and then 40 edits."""
    files = [(path, io.BytesIO(path.encode())) for path in PATHS]
    project = upload_files(TERMINAL, create_project(TERMINAL, "Large"), files)
    for path in PATHS[:480:12]:
        project = put_file(TERMINAL, project, path, f"Edited {path}".encode())
    return project


def test_a_small_change_reads_only_its_own_folders(large):
    with counting() as (_, found):
        upload_files(TERMINAL, large, [(PATHS[1], io.BytesIO(b"New"))])
        restore_revision(TERMINAL, large, large.head)
    assert len(found) < 120


def test_a_fetch_sends_and_reads_only_what_changed(large):
    *_, held, first, second, third = large.revisions.order_by("id")[:41]
    graph, new = Graph(large.pk), {first.commit, second.commit, third.commit}
    with counting() as (_, found):
        sent = graph.to_send(new, graph.reach([held.commit]))
    assert len(sent) == 3 * 6  # A commit, four folders and a file.
    assert len(found) < 50


def test_queries_do_not_follow_the_number_of_revisions_or_files(large):
    revisions = list(large.revisions.order_by("id"))
    FileChange.objects.filter(revision__project=large).delete()
    with counting() as (queries, _):
        note_changes(*revisions)
        assert verify(large).intact
        parts = list(exports.patch(Store(large.pk), EMPTY_TREE, large.tree))
    assert len(queries) < 60
    assert changes_of(large, PATHS[12]).count() == 2
    assert len(parts) == 500 and all(part.count(b".py\n") >= 2 for part in parts)


def test_a_page_of_files_opens_only_folders_near_it(large):
    store = Store(large.pk)
    with counting() as (_, found):
        assert next(files_after(store, large.tree, PATHS[30]))[0] == PATHS[31]
    assert len(found) < 40

    tricky = ["a b", "a-b/c", "a.txt", "a/b", "a/c/d", "a0", "é/x", "中"]
    tree = store.apply(EMPTY_TREE, dict.fromkeys(tricky, Content(b"")))
    for last in ["", "a", "a/", "a/c", "a/c/", "z", *tricky]:
        listed = [path for path, _ in files_after(store, tree, last)]
        assert listed == [path for path in tricky if path > last]


def test_long_lists_come_in_parts_that_leave_nothing_out(api, project):
    row, names = Project.objects.get(slug=project.slug), [f"f{n:03}" for n in range(620)]
    upload_files(TERMINAL, row, [(f"data/{name}", io.BytesIO(b"")) for name in names])
    Check.objects.bulk_create(Check(project=row, command=n, by_person=True) for n in names[:60])
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get(username=api.username))

    def parts(path, pattern):
        address = path = f"/{project.path}{path}"
        while address:
            page = client.get(address).text
            yield re.findall(pattern, page)
            more = re.search(r'href="[^"?]*(\?[^"]+)" rel="next"', page)
            address = more and path + more[1]

    assert list(parts("files/data/", r'class="row" href="\S+/(f\d+)"')) == [
        names[:500],
        names[500:],
    ]
    assert list(parts("files/data/f300", r"<span>(f\d+)</span>")) == [names[250:350]]
    assert list(parts("checks/", r'"verbatim">(f\d+)<')) == [names[10:60], names[:10]]


def test_a_current_database_is_known_without_loading_its_migrations(db):
    with patch.object(startup, "MigrationExecutor") as executor:
        startup.prepare_database()
    executor.assert_not_called()
