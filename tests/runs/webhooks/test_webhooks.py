"""Webhooks, with a receiver on loopback that the administrator has allowed."""

import json
import socket
from datetime import timedelta

import pytest
from django.db.models.functions import Now
from django.test import override_settings
from standardwebhooks import Webhook as Verifier
from standardwebhooks import WebhookVerificationError

from projects.access import TERMINAL, locked
from runs.models import Run, Webhook, WebhookDelivery
from runs.operations.web import set_allowed_hosts
from runs.state import lifecycle
from runs.webhooks.claims import PAUSES, claim
from tests.support.browser import Visitor, words
from tests.support.replies import calls, delivers, gives_up, passes
from tests.support.site import ok, until
from tests.support.web import LocalWeb


@pytest.fixture
def receiver(site, project):
    with LocalWeb() as local:
        set_allowed_hosts(TERMINAL, local.allowed)
        yield local
        Webhook.objects.filter(project__slug=project.slug).delete()
    set_allowed_hosts(TERMINAL, [])


def verified(receiver, secret, path):
    got = [request for request in receiver.requests if request.path == path]
    return [Verifier(secret).verify(request.body, dict(request.headers)) for request in got]


def after_attempts(project, webhook, count):
    def latest():
        log = project.list(f"webhooks/{webhook['id']}/deliveries")
        return log and len(log[0]["attempts"]) >= count and log[0]

    return until(latest, what=f"attempt {count}")


def test_each_result_and_wait_arrives_signed(project, model, receiver):
    every = project.add("webhooks", url=receiver.serve("/private-path"))
    final = project.add("webhooks", url=receiver.serve("/final"), events=["run.ended"])
    ok(project.api.patch(project.path, json={"approve_result": "always"}))
    model.script(coder=[delivers({"notes.md": "Hi"}, "Wrote 笔记.")], tester=[passes()])
    run = project.code(metadata={"ticket": "é 7"})
    project.act(run, "approve")
    run = project.wait(run)
    until(lambda: len(receiver.requests) == 4)

    draft, waiting, ended = verified(receiver, every["secret"], "/private-path")
    assert (draft["type"], draft["data"]["provisional"]) == ("run.provisional", "Wrote 笔记.")
    assert (waiting["type"], waiting["data"]["waiting_for"]) == ("run.waiting", "result")
    assert draft["data"]["metadata"] == waiting["data"]["metadata"] == {"ticket": "é 7"}
    assert ended["data"] == {name: run[name] for name in ended["data"]} | {
        "url": f"/runs/{run['id']}/"
    }
    events = project.list("events")
    assert events[ended["event"] - 1]["kind"] == ended["type"] == "run.ended"
    assert verified(receiver, final["secret"], "/final") == [ended]
    with pytest.raises(WebhookVerificationError):
        verified(receiver, every["secret"], "/final")

    kept = [project.list("webhooks"), events, list(Webhook.objects.values())]
    assert every["secret"][6:] not in str(kept) and "private-path" not in str(events)


def test_a_receiver_that_was_down_gets_it_later_and_can_get_it_again(
    site, api, project, model, receiver
):
    owner, page = Visitor(site, api.username), f"/projects/{project.slug}/webhooks/"
    url = receiver.serve("/in", status=503)
    refused = owner.post(page, "add", url=url)
    assert refused.status_code == 400 and url in refused.text and "Choose one" in refused.text
    shown = words(owner.post(page, "add", url=url, events="run.ended").text)
    secret = "whsec_" + shown.partition("whsec_")[2][:44]
    assert "whsec_" not in owner.read(page)
    [webhook] = project.list("webhooks")
    model.script(scheduler=[gives_up()])
    project.run()

    delivery = after_attempts(project, webhook, 1)
    assert (delivery["status"], delivery["attempts"][0]["status_code"]) == ("pending", 503)
    receiver.serve("/in")
    log = f"{project.path}webhooks/{webhook['id']}/deliveries/"
    until(lambda: ok(api.get(log, params={"status": "delivered"})).json()["results"])
    assert "It answered 503." in owner.read(f"{page}{webhook['id']}/")
    count = len(receiver.requests)
    owner.submit(f"{page}{webhook['id']}/", "resend", id=delivery["id"])
    assert after_attempts(project, webhook, count + 1)["status"] == "delivered"
    assert verified(receiver, secret, "/in") == [delivery["body"]] * (count + 1)
    assert {got.headers["webhook-id"] for got in receiver.requests} == {delivery["message_id"]}
    assert delivery["body"]["data"]["reason_code"] == "gave_up"


def test_the_address_rule_holds_at_every_send_and_retries_end(api, project, model, receiver):
    webhook = project.add("webhooks", url=receiver.redirect("/moved", "/elsewhere"))
    set_allowed_hosts(TERMINAL, [])
    for url, cause in [(receiver.url(), "not a public address"), ("file:///a", "must start")]:
        assert cause in api.post(f"{project.path}webhooks/", json={"url": url}).text
    model.script(scheduler=[gives_up()])
    project.run()
    delivery = after_attempts(project, webhook, 1)
    assert "not a public address" in delivery["attempts"][0]["error"] and not receiver.requests

    set_allowed_hosts(TERMINAL, receiver.allowed)
    row = WebhookDelivery.objects.filter(pk=delivery["id"])
    row.update(failures=len(PAUSES), due_at=Now())
    until(lambda: row.get().status == "failed")
    assert "Redirects are not followed" in row.get().attempts[-1]["error"]
    assert {request.path for request in receiver.requests} == {"/moved"}

    receiver.serve("/moved", status=410)
    resend = f"{project.path}webhooks/{webhook['id']}/deliveries/{delivery['id']}/resend/"
    ok(api.post(resend))
    until(lambda: not project.list("webhooks")[0]["active"])
    assert api.post(resend).status_code == 409
    assert "says that it is gone" in project.list("events")[-1]["text"]


def test_a_message_is_queued_only_with_its_event_and_outlives_its_worker(project, model, receiver):
    project.add("webhooks", url=receiver.serve("/in"), events=["run.ended"])
    model.script(scheduler=[calls("ask_user", question="Which?")])
    run = Run.objects.get(pk=project.run()["id"])
    queued = WebhookDelivery.objects.filter(run=run)
    with pytest.raises(InterruptedError), locked(run.project_id) as row:
        lifecycle.end(row, run, Run.Status.CANCELLED)
        assert json.loads(queued.get().body)["data"]["status"] == "cancelled"
        raise InterruptedError
    assert not queued.exists()

    brief = override_settings(AGENCY_WEBHOOK_SECONDS=0.5, AGENCY_WORKER_TIMEOUT=0.5)
    with brief, locked(run.project_id) as row:  # As a worker that claims it, and then dies.
        lifecycle.end(row, run, Run.Status.CANCELLED)
        assert claim([], 1) == [queued.get()] and not claim([], 1)
    until(lambda: queued.get().status == "delivered")
    assert len(receiver.requests) == 1


def test_a_silent_receiver_holds_up_nothing_and_its_message_stays_queued(
    site, project, model, receiver
):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        host = f"127.0.0.1:{silent.getsockname()[1]}"
        set_allowed_hosts(TERMINAL, [host, receiver.host])
        stuck = project.add("webhooks", url=f"http://{host}/")
        project.add("webhooks", url=receiver.serve("/in"))
        model.script(scheduler=[gives_up(), gives_up()])
        first = project.run()
        with silent.accept()[0]:
            assert project.run()["reason_code"] == "gave_up"
            until(lambda: len(receiver.requests) == 2)
            held = WebhookDelivery.objects.filter(webhook=stuck["id"], run=first["id"])
            assert (held.get().status, held.get().attempts) == ("pending", [])
            assert held.filter(due_at__range=(Now(), Now() + timedelta(minutes=1))).exists()
        assert "connection failed" in until(lambda: held.get().attempts)[0]["error"]
