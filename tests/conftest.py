"""Each test process has a database and an `agency serve` of its own, and shares that database.

Nothing is rolled back between tests: each makes its own users and projects.
"""

import gc
import os
import shutil
import signal
import tempfile
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import django
import pytest
from hypothesis import settings

from tests.support.model import ScriptedModel
from tests.support.replies import delivers, passes
from tests.support.site import Project, Site, Things, agency, cancel_runs, environment
from tests.support.terminal import succeeds
from tests.support.web import LocalWeb

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

HOME = Path(tempfile.mkdtemp(prefix="agency-test-"))
SECRET_KEY = "The sites that are copied from one database share its key."
_names = count(1)
# No test cuts the power, or has much data.
_LIGHT_POSTGRES = "fsync=off\nfull_page_writes=off\nwal_init_zero=off\nshared_buffers=32MB\n"
# These folders go first, so that no long test is left for the end. The first of each pair mostly
# waits, and so leaves its core to the second.
_FIRST = (
    *("runs/sandbox", "runs/jobs"),
    *("runs/llm", "browser"),
    *("runs/webhooks", "api"),
    *("runs/pages", "agency"),
    *("runs/dependencies", "runs/gate"),
)


def pytest_configure():
    clean = environment(HOME, DJANGO_SETTINGS_MODULE="agency.settings")
    os.environ.clear()
    # Playwright's event loop runs in the tests' thread, which makes Django wary.
    os.environ.update(clean, DJANGO_ALLOW_ASYNC_UNSAFE="1")
    # A script's background job ignores Ctrl-C, and so would each process that the tests start.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    (HOME / "secret_key").write_text(SECRET_KEY)
    django.setup()
    gc.set_threshold(20_000, 1, 1)


def pytest_collection_modifyitems(items):
    items.sort(key=lambda item: [not item.nodeid.startswith(f"tests/{f}/") for f in _FIRST])


def pytest_collection_finish():
    gc.freeze()  # Or each collection would walk all that the tests have imported.


def pytest_unconfigure():
    shutil.rmtree(HOME, ignore_errors=True)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _no_skips_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _no_skips_in_ci((yield))


def _no_skips_in_ci(report):
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Skipped in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def empty_site(tmp_path_factory, worker_id):
    """Puts a migrated database into a new home. Making one takes longer than most tests.

    Its one user is no administrator, and has the API token `empty_site.token`.
    """
    from agency.home import locked

    base = tmp_path_factory.getbasetemp()
    first = (base if worker_id == "master" else base.parent) / "empty-site"
    with locked(first.with_suffix(".lock")):
        if not first.exists():
            made = agency(environment(first, AGENCY_SECRET_KEY=SECRET_KEY), "token", "resident")
            (first / "token").write_text(succeeds(made).stdout.strip())
            (first / "postgres/data/postgresql.auto.conf").write_text(_LIGHT_POSTGRES)

    def copy_to(home):
        shutil.copytree(first / "postgres", home / "postgres", dirs_exist_ok=True)
        (home / "secret_key").write_text(SECRET_KEY)
        return home

    copy_to.token = (first / "token").read_text()
    return copy_to


@pytest.fixture(scope="session")
def db(empty_site):
    """The ORM works in the test itself."""
    from django.db import connection

    from agency import postgres, startup

    empty_site(HOME)
    with postgres.running():
        startup.prepare_database()
        yield
        connection.close()
        connection.close_pool()


@pytest.fixture(scope="session")
def model_server():
    server = ScriptedModel()
    yield server
    server.close()


@pytest.fixture
def model(model_server):
    model_server.reset()
    yield model_server
    model_server.assert_complete()


@pytest.fixture(scope="session")
def site(db, model_server):
    with Site(environment(HOME, **model_server.environment)) as running:
        yield running
    assert "Traceback" not in running.log and " ERROR" not in running.log, running.log


@pytest.fixture
def new_api(site):
    """Makes a new user, and returns an API client of theirs with their `username`."""
    from projects.operations.accounts import issue_token

    def make(admin=False):
        username = f"user{next(_names)}"
        client = clients.enter_context(site.client(issue_token(username, admin=admin)))
        client.username = username
        return client

    with ExitStack() as clients:
        yield make


@pytest.fixture
def api(new_api):
    return new_api()


@pytest.fixture
def deliver(project, model):
    """Plays one honest request, and returns its delivered run."""

    def play(files, *checks, **fields):
        model.script(coder=[delivers(files)], tester=[passes(*checks)])
        run = project.code(**fields)
        assert run["status"] == "delivered", run["reason"]
        return run

    return play


@pytest.fixture
def project(api, model):
    # The letter keeps its slug from being a part of another, or of a row's id in a page.
    project = Project(api, f"Project {next(_names)}x")
    yield project
    cancel_runs(project__slug=project.slug)


@pytest.fixture
def web(site):
    """A local news site, which the administrator has allowed and set up as the search service."""
    from projects.access import TERMINAL
    from runs.operations.web import set_allowed_hosts, set_search

    with LocalWeb() as local:
        set_allowed_hosts(TERMINAL, local.allowed)
        set_search(TERMINAL, "searxng", local.url())
        yield local
    set_allowed_hosts(TERMINAL, [])
    set_search(TERMINAL, "")


@pytest.fixture
def furnished(project, deliver):
    """Gives the project one of each thing, and returns a function from a route to an address."""
    from projects.models import Project as ProjectRow
    from projects.secrets import seal
    from runs.models import Endpoint, Webhook
    from runs.webhooks.signing import new_secret

    row = ProjectRow.objects.get(slug=project.slug)
    with LocalWeb() as local:  # It is not an allowed host, so nothing is sent to it.
        webhook = row.webhooks.create(
            url=local.url(), events=Webhook.Kind.values, sealed_secret=seal(new_secret())
        )
        project.put({"a.txt": "a"})
        check = project.add("checks", command="true")
        run = deliver({"notes.md": "Hi"})
        yearly = {"request": "Again.", "cron": "0 8 29 2 *", "time_zone": "UTC"}
        # By the part of an address that comes before the value.
        yield Things(
            projects=project.slug,
            git=project.slug,
            runs=run["id"],
            files="a.txt",
            edit="a.txt",
            revisions=run["revision"],
            history=run["revision"],
            roles="coder",
            checks=check["id"],
            rules=project.add("rules", text="Be brief.")["id"],
            schedules=project.add("schedules", **yearly)["id"],
            invitations=project.add("invitations", level="viewer")["id"],
            memories=row.memories.first().pk,
            sources=row.sources.create(kind="page", address=local.url(), text="News.").pk,
            webhooks=webhook.pk,
            deliveries=webhook.deliveries.first().pk,
            envelopes=project.list("envelopes", run)[0]["id"],
            evidence=project.list("evidence", run)[0]["id"],
            endpoints=Endpoint.objects.get(is_default=True).pk,
        )
        row.webhooks.all().delete()
        row.schedules.all().delete()
