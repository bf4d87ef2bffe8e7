import asyncio
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from projects.models import Project
from runs.billing.bill import usage_of
from runs.billing.prices import cost_of
from runs.llm.exchange import Usage
from runs.models import Endpoint, Entry
from tests.support.browser import Visitor
from tests.support.replies import calls, delivers, passes
from tests.support.site import ok
from tests.support.terminal import succeeds
from tests.support.usage import refuses, using

HELLO = calls("reply", text="Hello.")
OPENAI = "https://api.openai.com/v1"  # Only looked up in the price table: nothing is sent.
OWN = {"input_price": Decimal(1), "output_price": Decimal(10)}


@pytest.mark.parametrize(
    ("address", "name", "prices", "reported", "cost"),
    [
        (OPENAI, "gpt-4o", {}, None, "0.00325"),
        (OPENAI, "gpt-4o", OWN, None, "0.002"),
        (OPENAI, "gpt-4o", OWN | {"cached_price": Decimal(0)}, None, "0.0018"),
        (OPENAI, "gpt-4o", OWN, Decimal("0.5"), "0.5"),
        (OPENAI, "gpt-4o", OWN, Decimal(-1), "0.002"),
        (OPENAI, "no-such-model", {}, None, None),
        ("http://127.0.0.1:1/v1", "gpt-4o", {}, None, None),
        ("https://127.0.0.1:1/v1", "gpt-4o", {}, None, None),
        ("https://api.mistral.ai/v1", "mistral-ocr-latest", {}, None, None),
    ],
)
def test_whose_price_counts(address, name, prices, reported, cost):
    endpoint = Endpoint(provider="openai", base_url=address, model=name, **prices)
    found = asyncio.run(cost_of(endpoint, Usage(1000, 200, 100, cost=reported)))
    assert found == (cost and Decimal(cost))


def test_the_bill_by_role_and_by_call(site, api, admin, other, add, assign, project, model):
    endpoint = add(name="priced", input_price=2, cached_price=0.5, output_price=10)
    assign("coder", endpoint="priced")
    other.script(coder=[refuses(503, "Busy."), using(delivers({"a.txt": "a"}), 10_000, 500, 4000)])
    model.script(tester=[using(passes(), 3000, 100)])
    run = project.code()
    bill, coder, tester = run["bill"], *run["bill"]["by_role"].values()
    assert (coder["calls"], coder["failed_calls"], coder["usd"]) == (2, 1, 0.019)
    assert (tester["usd"], tester["known_usd"]) == (None, None)
    assert (bill["usd"], bill["known_usd"], bill["unpriced_calls"]) == (None, 0.019, 1)
    assert (bill["tokens"], bill["cached_tokens"]) == (13_600, 4000)

    ok(admin.patch(f"endpoints/{endpoint['id']}/", json={"input_price": 99}))
    assert [(c["role"], c["failed"], c["usd"]) for c in project.list("calls", run)] == [
        ("coder", True, 0),
        ("coder", False, 0.019),
        ("tester", False, None),
    ]
    second = ok(api.get(ok(api.get(f"runs/{run['id']}/calls/?limit=2")).json()["next"])).json()
    assert [call["role"] for call in second["results"]] == ["tester"]
    visitor = Visitor(site, api.username)
    for page in (f"/runs/{run['id']}/", f"/runs/{run['id']}/bill/", f"/{project.path}usage/"):
        assert "$0.0190 + unknown" in visitor.read(page)
    assert "$0.0190 + unknown" in succeeds(site.command("usage", project.slug)).stdout


def test_usage_over_time_takes_one_query(api, project, model):
    days = [(1, 31, 1000), (2, 1, 2000), (2, 2, 4000)]
    for month, day, tokens in days:
        model.script(scheduler=[using(HELLO, tokens, cost=0.25)])
        entries = Entry.objects.filter(envelope__run=project.run()["id"])
        entries.update(created_at=datetime(2026, month, day, 23, 59, tzinfo=UTC))

    def periods(by):
        usage = ok(api.get(f"{project.path}usage/?by={by}")).json()
        assert (usage["total"]["tokens"], usage["total"]["usd"]) == (7000, 0.75)
        return [(period["start"], period["bill"]["tokens"]) for period in usage["periods"]]

    assert periods("day") == [("2026-02-02", 4000), ("2026-02-01", 2000), ("2026-01-31", 1000)]
    assert periods("week") == [("2026-02-02", 4000), ("2026-01-26", 3000)]
    assert periods("month") == [("2026-02-01", 6000), ("2026-01-01", 1000)]
    assert api.get(f"{project.path}usage/?by=year").status_code == 400
    row = Project.objects.get(slug=project.slug)
    with CaptureQueriesContext(connection) as queries:
        usage_of(row, "day")
    assert len(queries) == 1
