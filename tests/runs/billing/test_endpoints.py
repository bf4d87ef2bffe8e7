"""Administering endpoints, and which of them a role's prompts go to."""

import json

import pytest
from django.db import transaction
from django.test import override_settings

from projects.access import TERMINAL
from projects.errors import Refusal
from projects.models import SiteEvent
from runs.models import Endpoint
from runs.operations.configured_endpoint import endpoint_from_environment
from runs.operations.endpoint_fields import apply_access
from runs.operations.endpoints import add_endpoint
from tests.support.model import KEY
from tests.support.replies import calls, delivers, passes
from tests.support.site import ok
from tests.support.terminal import succeeds
from tests.support.usage import refuses

HELLO = calls("reply", text="Hello.")
ASKS = calls("ask_user", question="Which?")
MODELS = {"data": [{"id": "second", "max_model_len": 32_000}, {"id": "first"}]}


def change(admin, endpoint, **fields):
    return admin.patch(f"endpoints/{endpoint['id']}/", json=fields)


def message(response, status=400):
    assert response.status_code == status, response.text
    return response.json()["error"]["message"]


def test_list_add_test_use_and_delete(site, admin, other, add, project, model):
    other.pages["/v1/models"] = MODELS
    listed = ok(admin.post("endpoints/models/", json={"base_url": other.url, "key": KEY}))
    assert listed.json() == {"models": ["first", "second"]}
    endpoint = add(name="ours", provider="vllm", input_price=1, output_price=2)
    assert (endpoint["kind"], endpoint["is_default"], endpoint["has_key"]) == (None, False, True)
    tested = ok(admin.post(f"endpoints/{endpoint['id']}/test/")).json()["endpoint"]
    assert (tested["kind"], tested["window"]) == ("chat", 32_000)

    first = Endpoint.objects.get(is_default=True)
    ok(change(admin, endpoint, is_default=True))
    other.script(scheduler=[HELLO])
    run = project.run()
    assert run["status"] == "answered" and run["bill"]["usd"] > 0
    assert "default first" in message(admin.delete(f"endpoints/{endpoint['id']}/"), 409)
    assert "needs a default" in message(change(admin, endpoint, is_default=False), 409)

    shown = ok(admin.get("endpoints/")).text + json.dumps(project.list("events"))
    stored = str([*Endpoint.objects.values(), *SiteEvent.objects.values()])
    assert KEY not in shown + stored + site.log
    ok(admin.patch(f"endpoints/{first.pk}/", json={"is_default": True}))
    ok(admin.delete(f"endpoints/{endpoint['id']}/"))
    assert admin.get(f"endpoints/{endpoint['id']}/").status_code == 404
    assert not Endpoint.objects.get(pk=endpoint["id"]).sealed_key
    assert project.wait(run)["bill"] == run["bill"]
    assert project.list("calls", run)[0]["endpoint"] == "ours"
    trail = SiteEvent.objects.filter(data__endpoint=endpoint["id"]).order_by("id")
    assert [(event.kind, event.actor, event.door) for event in trail] == [
        (f"endpoint.{act}", admin.username, "api")
        for act in ("added", "tested", "changed", "deleted")
    ]


def test_the_first_becomes_the_default(site, other):
    fields = {"base_url": other.url, "model": "m"}
    with transaction.atomic():
        Endpoint.objects.update(is_default=False)
        assert [add_endpoint(TERMINAL, fields).is_default for _ in range(2)] == [True, False]
        transaction.set_rollback(True)


def test_a_key_goes_only_to_its_own_address(admin, other, add, model):
    endpoint = add()
    other.pages["/v1/models"] = model.pages["/v1/models"] = MODELS
    ok(admin.post("endpoints/models/", json={"endpoint": endpoint["id"]}))
    assert other.headers[-1][1]["Authorization"] == f"Bearer {KEY}"
    elsewhere = {"endpoint": endpoint["id"], "base_url": model.url}
    assert "key again" in message(admin.post("endpoints/models/", json=elsewhere))
    assert "key again" in message(change(admin, endpoint, base_url=model.url))
    assert not model.headers

    assert not ok(change(admin, endpoint, base_url=model.url, key="")).json()["has_key"]
    ok(admin.post("endpoints/models/", json={"endpoint": endpoint["id"]}))
    assert KEY not in str(model.headers[-1][1])


def test_one_providers_key_is_not_kept_for_anothers_address():
    """It checks fields on a row that is never saved or called."""
    endpoint = Endpoint()
    with pytest.raises(Refusal, match="OpenAI needs a key"):
        apply_access(endpoint, {"provider": "openai"})
    with pytest.raises(Refusal, match="That address is OpenAI's"):
        apply_access(endpoint, {"provider": "deepseek", "key": "sk-for-deepseek"})


def test_a_failed_test_names_the_cause_and_not_the_key(admin, other, add):
    other.script(doctor=[refuses(401, f"Incorrect API key: {KEY}")])
    said = message(admin.post(f"endpoints/{add()['id']}/test/"), 409)
    assert "Incorrect API key" in said and KEY not in said


def test_what_was_learnt_goes_with_the_model_and_a_persons_window_stays(admin, other, add):
    other.pages["/v1/models"] = MODELS
    learnt, own = add(), add(window=9000, key=KEY)
    assert own["name"] != learnt["name"]
    for endpoint, window, later in [(learnt, 32_000, None), (own, 9000, 9000)]:
        ok(admin.post(f"endpoints/{endpoint['id']}/test/"))
        now = ok(change(admin, endpoint, max_in_flight=1)).json()
        assert (now["kind"], now["window"]) == ("chat", window)
        now = ok(change(admin, endpoint, model="first")).json()
        assert (now["kind"], now["window"]) == (None, later)


def test_bad_input_is_explained(admin, other, add):
    add(name="taken")
    good = {"base_url": other.url, "model": "m"}
    for fields, words in [
        ({"base_url": "ftp://127.0.0.1"}, "must look like"),
        ({"base_url": "http://[1"}, "must look like"),
        ({"base_url": "http://127.0.0.1:99999"}, "must look like"),
        ({"base_url": "http://me:secret@127.0.0.1"}, "cannot hold a user"),
        ({"base_url": ""}, "Give the server's address"),
        ({"model": " "}, "model is empty"),
        ({"name": "a\nb"}, "one line"),
        ({"key": "sk-a\nb"}, "key holds a space"),
        ({"window": 2**40}, "window is between"),
        ({"window": 1000, "max_output": 1000}, "less than the window"),
        ({"max_in_flight": 0}, "calls in flight is between"),
        ({"input_price": 1}, "both the input price and the output price"),
        *(({"input_price": p, "output_price": 1}, "input price is") for p in (-1, 1e99, 1e-9)),
    ]:
        assert words in message(admin.post("endpoints/", json=good | fields)), fields
    assert "named 'taken'" in message(admin.post("endpoints/", json=good | {"name": "taken"}), 409)


def test_a_role_has_its_own_endpoint_and_a_fallback(admin, other, add, assign, project, model):
    endpoint = add(name="coding")
    assign("coder", endpoint="coding")
    assign("tester", fallback="coding")
    other.script(coder=[delivers({"a.txt": "a"})], tester=[passes()])
    model.script(tester=[refuses(401, "No such key.")])
    assert project.code()["status"] == "delivered"
    assert ok(admin.get(f"endpoints/{endpoint['id']}/")).json()["roles"] == [
        f"coder (project {project.slug})",
        f"tester (project {project.slug}, as fallback)",
    ]
    assert "cannot be renamed" in message(change(admin, endpoint, name="new"), 409)

    ok(admin.delete(f"endpoints/{endpoint['id']}/"))
    run = project.code()
    assert (run["reason_code"], run["bill"]["calls"]) == ("model_error", 0)
    assert "'coding' does not exist" in run["reason"]


def test_a_resumed_run_uses_the_mended_key_and_never_a_deleted_endpoint(
    admin, other, add, project, model
):
    first = Endpoint.objects.get(is_default=True)
    endpoint = add(is_default=True)
    other.script(scheduler=[ASKS, ASKS])
    run = project.run()
    ok(change(admin, endpoint, key="sk-mended-key"))
    other.answer = lambda path, key, body: type(other).answer(other, path, f"Bearer {KEY}", body)
    project.act(run, "messages", text="This.")
    assert project.wait(run)["waiting_for"] == "answer"
    assert other.headers[-1][1]["Authorization"] == "Bearer sk-mended-key"

    ok(admin.patch(f"endpoints/{first.pk}/", json={"is_default": True}))
    ok(admin.delete(f"endpoints/{endpoint['id']}/"))
    project.act(run, "messages", text="That.")
    assert "was deleted" in project.wait(run)["reason"]
    model.script(scheduler=[HELLO])
    assert project.run(continues=run["id"])["status"] == "answered"


@pytest.fixture
def start(other):
    """What a process does as it starts with these settings."""

    def start(name, key=KEY, for_site=True):
        with override_settings(OPENAI_BASE_URL=other.url, OPENAI_API_KEY=key, AGENCY_MODEL=name):
            return endpoint_from_environment(for_site=for_site)

    return start


def test_an_address_in_the_environment_holds_no_password(db, other):
    address = other.url.replace("//", "//ada:hunter2@")
    named = override_settings(OPENAI_BASE_URL=address, AGENCY_MODEL="m")
    with named, pytest.raises(Refusal, match="OPENAI_BASE_URL: The address cannot hold a user"):
        endpoint_from_environment()


def test_the_default_follows_the_environment_until_an_administrator_chooses(admin, add, start):
    own = Endpoint.objects.get(is_default=True)
    assert start("one").is_default and start("two").is_default
    chosen = add(is_default=True)
    assert not start("three").is_default
    assert Endpoint.objects.get(is_default=True).pk == chosen["id"]
    ok(admin.patch(f"endpoints/{own.pk}/", json={"is_default": True}))  # The server's own.
    assert start("three").is_default


def test_a_restart_keeps_what_was_learnt_and_edited(admin, start):
    first = start("second")
    assert first.kind == ""
    ok(admin.post(f"endpoints/{first.pk}/test/"))
    ok(admin.patch(f"endpoints/{first.pk}/", json={"key": "mended", "max_in_flight": 2}))
    again = start("second")
    assert (again.pk, again.kind, again.max_in_flight, again.key) == (first.pk, "chat", 2, "mended")
    again = start("second", key="rotated")
    assert (again.pk, again.kind, again.key) == (first.pk, "chat", "rotated")
    assert start("second", key="one-command's", for_site=False).pk != first.pk
    assert Endpoint.objects.get(is_default=True).key == "rotated"


def test_the_terminal(site, admin, other):
    def endpoint(*arguments, **options):
        return succeeds(site.command("endpoint", *arguments, **options)).stdout

    given = ["--address", other.url, "--model", "second", "--name", "typed", "--lighter"]
    endpoint("add", *given, "--ask-key", typed=f"{KEY}\n")
    assert "called a tool" in endpoint("test", "typed")
    endpoint("set", "typed", "--max-in-flight", "3")
    assert Endpoint.usable().get(name="typed").max_in_flight == 3
    row = next(line for line in endpoint("list").splitlines() if line.startswith("typed"))
    assert row.split() == ["typed", other.url, "second", "chat", "lighter"]
