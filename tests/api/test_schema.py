"""The OpenAPI description, held to the real server by public tools."""

import importlib
import os
import subprocess
import sys
from pathlib import Path

import jsonschema

from agency.api_examples import EXAMPLES
from projects.models import Project as ProjectRow
from runs.models import Run
from tests.api import routes
from tests.support.browser import add_member
from tests.support.fuzzing import fuzz
from tests.support.replies import calls, delivers, passes
from tests.support.site import Project
from tests.support.web import LocalWeb

# Each would have the server call an address or a model, or change what other tests share.
LEFT_OUT = {
    *("add_endpoint", "update_endpoint", "delete_endpoint", "test_endpoint", "list_models"),
    *("add_role", "update_role", "delete_role", "import_role", "update_web_settings"),
    "start_sample",
}
RETIRING = {"set_archived", "delete_project"}


def test_schemathesis_finds_no_server_error_and_no_mismatch(
    site, schema, api, new_api, project, model, furnished
):
    model.script(scheduler=[calls("ask_user", question="Which?")])
    waiting = project.run()  # Every run that is started stays queued behind it.
    administrator, other = new_api(admin=True), new_api()
    member = add_member(project, other.username, "viewer")
    furnished.update(members=member.pk, users=member.user.pk)
    spare = {"projects": Project(api, "Spare").slug}
    try:
        with LocalWeb() as local:
            faults = fuzz(
                site,
                schema,
                left_out=LEFT_OUT,
                client=lambda name: (
                    administrator if routes.API.get(name) == "administrator" else api
                ),
                things=lambda name: furnished | (spare if name in RETIRING else {}),
                address=local.url(),
                examples=int(os.environ.get("FUZZ_EXAMPLES", 3)),
            )
            assert not local.requests
    finally:
        row = ProjectRow.objects.get(slug=project.slug)
        row.schedules.all().delete()
        row.runs.filter(status=Run.Status.QUEUED).update(status=Run.Status.CANCELLED)
    assert not faults, "\n\n".join(faults)
    assert project.wait(waiting)["status"] == "waiting"


def test_the_examples_fit_the_schema(schema):
    for name in EXAMPLES:
        described = schema["components"]["schemas"][name]
        assert set(described["example"]) <= set(described["properties"]), name
        jsonschema.validate(described["example"], described | {"components": schema["components"]})


def test_a_generated_client_runs_a_request_and_its_follow_up(
    site, api, model, tmp_path, monkeypatch
):
    (tmp_path / "config.yml").write_text("post_hooks: []")
    generator = Path(sys.executable).with_name("openapi-python-client")
    options = "--meta none --config config.yml --output-path generated --fail-on-warning"
    command = [generator, "generate", "--url", f"{site.url}/api/v1/schema/", *options.split()]
    made = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert made.returncode == 0, made.stdout + made.stderr
    monkeypatch.syspath_prepend(tmp_path)
    models = importlib.import_module("generated.models")
    token = api.headers["Authorization"].removeprefix("Bearer ")

    def call(operation, *arguments, **options):
        module = importlib.import_module(f"generated.api.{operation}")
        return module.sync(*arguments, client=client, **options)

    model.script(
        coder=[delivers({"notes.md": "One"}), delivers({"notes.md": "One, two"})],
        tester=[passes(), passes()],
    )
    with importlib.import_module("generated").AuthenticatedClient(site.url, token) as client:
        slug = call("projects.create_project", body=models.NewProject(name="Generated")).slug
        for request, change in [("Write notes.", "added"), ("Now add two.", "changed")]:
            body = models.NewRun(request=request, intent="write_code")
            started = call("runs.start_run", slug, body=body, idempotency_key=request)
            run = call("runs.get_run", started.id, wait=60)
            assert (run.status, run.files[0].status) == (models.RunStatus.DELIVERED, change)
        assert call("files.get_file", slug, "notes.md").payload.read() == b"One, two"
        assert call("projects.get_project", "nothing").error.code == "not_found"
