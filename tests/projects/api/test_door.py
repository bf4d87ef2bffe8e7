"""What holds at every address: who gets in, how lists page, and how errors read."""

import httpx2
from django.core.management import call_command
from django.db import connection, transaction
from django.test import Client, override_settings
from drf_spectacular.management.commands import spectacular

from projects.models import User
from tests.support.site import ok, until


def refusal(response):
    error = response.json()["error"]
    assert error["message"] and set(error) <= {"code", "message", "fields"}
    return response.status_code, error["code"]


def test_an_outsider_cannot_tell_that_a_project_exists(new_api, project):
    outsider = new_api(admin=True)
    assert f'"{project.slug}"' not in ok(outsider.get("projects/")).text
    assert outsider.get(project.path).json() == outsider.get("projects/nothing/").json()


def test_a_missing_token_is_explained_and_a_deactivated_user_is_refused(site, api):
    turned = httpx2.get(f"{site.url}/api/v1/projects/")
    assert "agency token" in turned.text and turned.headers["WWW-Authenticate"].startswith("Bearer")
    User.objects.filter(username=api.username).update(is_active=False)
    assert refusal(api.get("projects/")) == (401, "unauthenticated")


def test_bad_bodies_are_refused_with_their_cause(api):
    for body, code, cause in [
        (b'{"name": ', "bad_json", "column"),
        (b'{"name": "\xff"}', "bad_json", "decode"),
        (b"[]", "bad_json", "object"),
        (b'{"name": "a", "name": "b"}', "bad_json", "twice"),
        (b'{"name": ' + b"[" * 100 + b"]" * 100 + b"}", "bad_json", "nested"),
        (b"[" * 100_000, "bad_json", "nested"),
        (b"", "invalid", "name: This field is required"),
        (b'{"name": 5}', "invalid", "must be a string"),
        (b'{"name": null}', "invalid", "null"),
        (b'{"name": " "}', "invalid", "empty"),
        (b'{"name": "a\\u0000"}', "invalid", "Null"),
        (b'{"name": "\\ud800"}', "invalid", "Surrogate"),
        (b'{"name": "a", "\\ud800": 1}', "invalid", "no such field"),
        (b'{"nmae": "a"}', "invalid", "Did you mean name?"),
    ]:
        response = api.post("projects/", content=body)
        assert refusal(response) == (400, code) and cause in response.text, body
    assert refusal(api.post("projects/", content=b" " * (8 << 20) + b"{}")) == (413, "too_large")
    assert ok(api.get("projects/")).json() == {"results": [], "next": None}


def test_json_is_read_whatever_its_content_type_and_when_chunked(api):
    form = {"Content-Type": "application/x-www-form-urlencoded", "Accept": "text/html"}
    made = ok(api.post("projects/", content=iter([b'{"name":', b'"Chunked"}']), headers=form))
    assert made.json()["name"] == "Chunked"


def test_wrong_addresses_and_methods_use_the_error_format(site, api, project):
    for path in ["nothing/", "runs/7/", "projects/a%00b/", f"{project.path}rules/{10**30}/"]:
        assert refusal(api.get(path)) == (404, "not_found"), path
    assert refusal(api.post(f"{site.url}/api/v2/projects/")) == (404, "not_found")
    assert "slash" in api.post("projects", json={"name": "a"}).text
    assert "slash" not in api.get("nothing").text
    response = api.delete("projects/")
    assert refusal(response) == (405, "method_not_allowed") and "POST" in response.headers["Allow"]


def test_pages_do_not_shift_when_rows_are_added(api, project):
    project.put({f"{number}.txt": "x" for number in range(4)})
    first = ok(api.get(f"{project.path}revisions/?limit=2")).json()
    project.put({"late.txt": "x"})
    second = ok(api.get(first["next"])).json()
    messages = [revision["message"] for revision in first["results"] + second["results"]]
    assert messages == [f"Add {number}.txt" for number in (3, 2, 1, 0)]
    assert second["next"] is None


def test_events_follow_a_number(api, project):
    project.put({f"{number}.txt": "x" for number in range(4)})
    page = ok(api.get(f"{project.path}events/?after=1&limit=2")).json()
    assert [event["number"] for event in page["results"]] == [2, 3]
    assert [event["number"] for event in ok(api.get(page["next"])).json()["results"]] == [4, 5]
    assert (page["results"][0]["actor"], page["results"][0]["door"]) == (api.username, "api")
    assert ok(api.get(f"{project.path}events/?after={10**30}")).json()["results"] == []
    for name, value in [("after", "x"), ("after", -1), ("limit", 0), ("limit", 1001)]:
        response = api.get(f"{project.path}events/", params={name: value})
        assert list(response.json()["error"]["fields"]) == [name]
    assert refusal(api.get(f"{project.path}events/?" + "a&" * 2000)) == (400, "invalid")


def test_the_schema_is_valid_and_generated_without_warnings(tmp_path):
    file = tmp_path / "schema.yaml"
    call_command(spectacular.Command(), validate=True, fail_on_warn=True, file=str(file))
    assert "operationId: start_run" in file.read_text()


def test_health_names_the_part_that_is_down(site):
    def health():  # In this process, as the shared server must log no 503.
        response = Client(headers={"Host": "localhost"}).get("/healthz")
        return response.status_code, response.json()

    until(lambda: httpx2.get(f"{site.url}/healthz").status_code == 200)
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("LOCK TABLE procrastinate_workers")  # The database no longer answers.
        assert health() == (503, {"database": "down", "worker": "unknown"})
    assert health() == (200, {"database": "ok", "worker": "ok"})
    with override_settings(AGENCY_WORKER_TIMEOUT=0):  # Every heartbeat is too old.
        assert health() == (503, {"database": "ok", "worker": "down"})
