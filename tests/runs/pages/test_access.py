"""Only members get in, over HTTP and WebSocket alike."""

from contextlib import ExitStack

import pytest
from django.db import connection
from websockets.exceptions import ConnectionClosed, InvalidStatus

from tests.support.browser import Visitor, add_member
from tests.support.replies import calls

TABS = ["", "files/", "files/a.txt", "history/", "checks/", "rules/", "schedules/", "settings/"]
TABS += ["usage/", "audit/"]


@pytest.fixture
def waiting(project, model):
    """A waiting run in a project that has something on every tab."""
    project.put({"a.txt": "a"})
    project.add("rules", text="Be brief.")
    project.add("checks", command="true")
    project.add("schedules", request="Again.", cron="0 8 1 1 *", time_zone="UTC")
    model.script(scheduler=[calls("ask_user", question="Which?")])
    return project.run()


def addresses(project, run):
    [envelope] = project.list("envelopes", run)
    parts = ["", "progress/", "changes/", "controls/", "files/a.txt", "files/a.txt?raw", "bill/"]
    parts += ["work/", "envelopes/", "checks/", "checks/earlier/"]
    return [
        *(f"/projects/{project.slug}/{tab}" for tab in TABS),
        *(f"/runs/{run['id']}/{part}" for part in [*parts, f"envelopes/{envelope['id']}/"]),
    ]


def sockets(project, run):
    return [f"/projects/{project.slug}/live/", f"/runs/{run['id']}/live/"]


def test_outsiders_and_other_sites_get_nothing(site, api, new_api, project, waiting):
    outsider, stranger = Visitor(site, new_api(admin=True).username), Visitor(site)
    assert "Nothing is here" in outsider.get("/nowhere/").text
    assert project.slug not in outsider.get("/").text
    assert stranger.post(f"/runs/{waiting['id']}/", "cancel").status_code == 403

    owner = Visitor(site, api.username)
    for address in sockets(project, waiting):
        with pytest.raises(InvalidStatus, match="403"), owner.socket(address, "http://127.0.0.1:1"):
            pass


def test_a_viewer_reads_and_changes_nothing(site, new_api, project, waiting):
    viewer = Visitor(site, name := new_api().username)
    add_member(project, name, "viewer")
    for address in addresses(project, waiting):
        page = viewer.get(address)
        assert page.status_code == 200 and 'name="do"' not in page.text
    assert "Waiting for you" not in viewer.read("/")
    refused = viewer.post(f"/runs/{waiting['id']}/", "message", text="My long answer")
    assert refused.status_code == 403 and "My long answer" in refused.text
    assert project.wait(waiting)["status"] == "waiting"


def test_a_removed_member_is_shut_out_at_the_next_push(site, new_api, project, waiting):
    visitor = Visitor(site, name := new_api().username)
    member = add_member(project, name, "viewer")
    with ExitStack() as stack:
        opened = [stack.enter_context(visitor.socket(at)) for at in sockets(project, waiting)]
        for socket in opened:
            pushed = socket.recv(30)
            assert "Which?" in pushed and 'name="do"' not in pushed
        member.delete()
        project.act(waiting, "cancel")
        for socket in opened:
            with pytest.raises(ConnectionClosed, match="4403"):
                socket.recv(30)


def test_sockets_hold_no_connection_and_outlive_the_listeners(site, api, project, waiting):
    owner, address = Visitor(site, api.username), sockets(project, waiting)[1]
    with ExitStack() as stack:
        opened = [stack.enter_context(owner.socket(address)) for _ in range(16)]  # The pool has 12.
        assert all("Which?" in socket.recv(30) for socket in opened)
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT pg_terminate_backend(pid) FROM pg_stat_activity"
                " WHERE datname = current_database() AND query LIKE 'LISTEN agency_events%'"
            )
            assert cursor.rowcount
        project.act(waiting, "cancel")
        for socket in opened:
            pushed = socket.recv(30)
            assert "Cancelled by" in pushed and pushed.count("data-event") == 1
            assert 'id="bill"' not in pushed
