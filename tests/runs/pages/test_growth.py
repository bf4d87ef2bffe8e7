"""A long run and a long project open with the queries of small ones, and hide nothing."""

import re
from unittest.mock import patch

import psycopg
from django.db import connection
from django.test import Client

from projects.models import Event, User
from projects.models import Project as ProjectRow
from runs.models import Envelope, Evidence
from tests.support.long_runs import repeat_run, script_long_run
from tests.support.site import Project


def pad(run, events):
    """Repeat the run's tool calls, which is quicker than making them."""
    used = Event.objects.filter(run_id=run["id"], kind="tool.used").values().last()
    projects = ProjectRow.objects.filter(pk=used["project_id"])
    last = projects.get().last_event
    numbers = range(last + 1, last + events + 1)
    Event.objects.bulk_create(Event(**used | {"id": None, "number": n}) for n in numbers)
    projects.update(last_event=numbers[-1])


def test_queries_do_not_grow(api, project, model):
    script_long_run(model, 1, 0)
    small = project.run()
    script_long_run(model, 6, 0)
    large = Project(api).run()
    assert small["status"] == large["status"] == "delivered"
    pad(large, 5000)
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get(username=api.username))

    def opened(path):
        # Django's own count would miss the queries that read files.
        execute = psycopg.Cursor.execute
        with patch.object(psycopg.Cursor, "execute", autospec=True, side_effect=execute) as spy:
            response = client.get(path)
        assert response.status_code == 200
        return spy.call_count, response.text

    address = f"/runs/{large['id']}/"
    opened("/")  # The connection is made.
    count, page = opened(address)
    assert count == opened(f"/runs/{small['id']}/")[0]

    def ids(kind, html):
        return sorted(map(int, re.findall(rf'id="{kind}-(\d+)"', html)))

    envelopes = list(Envelope.objects.filter(run=large["id"]).values_list("pk", flat=True))
    earlier = re.search(r'hx-get="([^"]+envelopes/\?[^"]+)"', page)[1]
    assert ids("envelope", page) != envelopes == ids("envelope", page + opened(earlier)[1])
    assert ids("stop", page) != envelopes == ids("stop", opened(f"{address}work/")[1])
    checks = Evidence.objects.filter(run=large["id"]).exclude(purpose="control")
    more = "".join(opened(address + part)[1] for part in ("checks/", "checks/earlier/"))
    assert ids("evidence", page) != ids("evidence", page + more) == [row.pk for row in checks]

    paths = ["/", f"/projects/{project.slug}/"]
    before = [opened(path)[0] for path in paths]
    with connection.cursor() as cursor:
        repeat_run(cursor, small, 1000)
    assert [opened(path)[0] for path in paths] == before
    assert 'id="run-1000"' in opened(paths[1])[1]
