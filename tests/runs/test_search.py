"""Searching a project's runs, on the page and in the API."""

from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from projects.models import User
from runs.models import Run
from tests.support.browser import words
from tests.support.replies import calls
from tests.support.site import ok


def test_search_among_a_thousand_runs(api, project, model):
    model.script(scheduler=[calls("reply", text="销售额增长了 5%_ <b>")])
    first = Run.objects.get(pk=project.run("Résumé of the year")["id"])
    client, at = Client(SERVER_NAME="localhost"), f"/projects/{project.slug}/search/"
    client.force_login(User.objects.get(username=api.username))

    def search(query):
        with CaptureQueriesContext(connection) as queries:
            return words(client.get(at, {"q": query}).text), len(queries)

    few = search("year")[1]
    same = {"project": first.project, "endpoint": first.endpoint, "status": "answered"}
    Run.objects.bulk_create(Run(number=n, request=f"Year {n}", **same) for n in range(2, 1001))
    page, many = search("year")
    assert many == few and "Year 1000" in page and "Older" in page
    assert "5%_ <b>" in search("增长")[0] and "No run matches" in search("(\0")[0]
    assert "the limit is 200" in search("x" * 201)[0]
    for query, numbers in [("RÉSUMÉ　销售", [1]), ("%", [1]), ('"year 77" 7', [779, 778])]:
        found = ok(api.get(f"{project.path}runs/", params={"q": query, "limit": 2})).json()
        assert [run["number"] for run in found["results"]] == numbers
