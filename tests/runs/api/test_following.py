"""What a program relies on: safe retries, long polls, sockets, filters and rate limits."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.client import HTTPConnection

import psutil
import pytest
from django.test import Client, override_settings
from websockets.exceptions import ConnectionClosedError, InvalidStatus

from projects.models import Token
from tests.support.browser import add_member
from tests.support.replies import calls, gives_up
from tests.support.site import ok


@pytest.fixture
def waiting(project, model):
    model.script(scheduler=[calls("ask_user", question="Which?")])
    run = project.start()
    return ok(project.api.get(f"runs/{run['id']}/?wait=50")).json()


def test_retries_with_one_key_start_one_run(api, new_api, project, waiting):
    def start(client=api, key="order-1", **fields):
        body = {"request": "Later.", "metadata": {"a": 1, "b": 2}, **fields}
        return client.post(f"{project.path}runs/", json=body, headers={"Idempotency-Key": key})

    with ThreadPoolExecutor(6) as threads:
        [first] = set(threads.map(lambda _: ok(start()).json()["id"], range(6)))
    assert ok(start(metadata={"b": 2, "a": 1})).json()["id"] == first
    for other in [{"request": "Other."}, {"budget": 5000}, {"checks": ["true"]}]:
        refused = start(**other)
        assert (refused.status_code, refused.json()["error"]["code"]) == (409, "key_reused")
    assert start(key="").status_code == start(key="k" * 256).status_code == 400
    add_member(project, (editor := new_api()).username, "editor")
    assert ok(start(editor)).json()["id"] != first

    def numbers(query):
        found = ok(api.get(f"{project.path}runs/?{query}")).json()["results"]
        return [run["number"] for run in found]

    assert numbers("") == numbers("status=queued&status=waiting") == [3, 2, 1]
    assert numbers("waiting_for=answer") == [1] and numbers("until=2020-01-01") == []
    assert numbers(f"status=queued&author={editor.username}") == [3]
    assert "status.0" in api.get(f"{project.path}runs/?status=done").json()["error"]["fields"]


def test_long_polls_hold_no_thread_or_connection(site, api, project, model, waiting):
    assert waiting["waiting_for"] == "answer"
    queued, last = project.start(), project.list("events")[-1]["number"]
    assert ok(api.get(f"runs/{queued['id']}/?wait=1")).json()["status"] == "queued"
    assert "wait" in api.get(f"runs/{queued['id']}/?wait=soon").json()["error"]["fields"]
    server = psutil.Process(site.process.pid)
    paths = [f"runs/{queued['id']}/?", f"runs/{waiting['id']}/events/?after={last}&kind=run.ended&"]
    before, polls = server.num_threads(), []
    with ExitStack() as stack:
        for path in paths * 15:  # The pool has 16 connections.
            polls.append(poll := HTTPConnection(site.url.removeprefix("http://"), timeout=40))
            stack.callback(poll.close)
            poll.request("GET", f"/api/v1/{path}wait=50", headers={**api.headers})
        ok(api.get(f"{project.path}events/?after={last}&wait=1"))
        assert server.num_threads() < before + 15
        model.script(scheduler=[gives_up()])
        project.act(waiting, "cancel")
        answers = [json.load(poll.getresponse()) for poll in polls]
    assert {answer["reason_code"] for answer in answers[::2]} == {"gave_up"}
    assert {answer["results"][0]["data"]["status"] for answer in answers[1::2]} == {"cancelled"}
    api.timeout = 20  # An ended run has no more to wait for.
    assert not ok(api.get(f"runs/{queued['id']}/events/?after=999&wait=50")).json()["results"]


def test_sockets_give_each_event_once_until_the_end_or_the_loss_of_access(
    site, api, new_api, project, waiting
):
    add_member(project, (viewer := new_api()).username, "viewer")
    with (
        site.socket(api, f"runs/{waiting['id']}/events/?after=2") as of_run,
        site.socket(viewer, f"{project.path}events/?kind=run.ended") as of_project,
    ):
        got = [of_run.recv(30)]
        project.act(waiting, "cancel")
        events = project.list("events", waiting)
        assert [json.loads(text) for text in [*got, *of_run]] == events[1:]
        assert json.loads(of_project.recv(30)) == events[-1]
        ok(viewer.delete(f"me/tokens/{Token.objects.get(user__username=viewer.username).pk}/"))
        with pytest.raises(ConnectionClosedError, match="4403"):
            of_project.recv(30)
    with (
        pytest.raises(InvalidStatus) as refused,
        site.socket(api, f"{project.path}events/?after=x"),
    ):
        pass
    assert list(json.loads(refused.value.response.body)["error"]["fields"]) == ["after"]


def test_each_token_has_a_rate_of_its_own(new_api):
    def call(api):  # In this process, which has a setting of its own.
        headers = {"Host": "localhost", "Authorization": api.headers["Authorization"]}
        return Client(headers=headers).get("/api/v1/me/")

    eager, other = new_api(), new_api()
    with override_settings(AGENCY_API_RATE=2):
        assert [call(eager).status_code for _ in range(3)] == [200, 200, 429]
        refused = call(eager)
        assert refused.json()["error"]["code"] == "throttled"
        assert 1 <= int(refused["Retry-After"]) <= 30
        assert call(other).status_code == 200
