"""Every GET route in the URL conf."""

import re
from collections.abc import Iterator

import httpx2

from bench.wide.seeding import Subject
from bench.wide.timing import Probe
from tests.api.routes import all_routes
from tests.support.site import ok

# They need a secret link, or something that the projects lack.
_ABSENT = re.compile(r"<str:(code|key)>|/screenshot|^api/.*/(upstream|push|proposed)/$")
# Where a query makes a route do other work. A route that needs one is opened only with it.
_QUERIES = {
    "projects/<str:slug>/search/": ["q=absent", "q=limit"],
    "projects/<str:slug>/compare/": ["", "from={first}"],
    "projects/<str:slug>/audit/": ["", "person=nobody"],
    "api/v1/projects/<str:slug>/runs/": ["", "status=failed"],
    "api/v1/projects/<str:slug>/diff/": ["", "from={first}"],
    "api/v1/projects/<str:slug>/events/": ["", "kind=absent"],
}


def reads(pages: httpx2.Client, api: httpx2.Client) -> Iterator[Probe]:
    for route, view in all_routes():
        if route.startswith("^") or _ABSENT.search(route):
            continue
        if view and not (hasattr(view, "get") and "get" in view.http_method_names):
            continue
        client = api if route.startswith("api/") else pages
        for query in _QUERIES.get(route, [""]):
            yield _probe(client, route, query, long=False)
        if "runs/<" in route:
            yield _probe(client, route, "", long=True)


def _probe(client: httpx2.Client, route: str, query: str, *, long: bool) -> Probe:
    def act(subject: Subject) -> None:
        path = (subject.long_run if long else subject.things).address(route)
        tail = query.format(first=subject.first_revision)
        ok(client.get(client.base_url.join(f"/{path}?{tail}"), follow_redirects=True))

    name = re.sub(r"<\w+:(\w+)>", lambda found: found[1].upper().split("_")[-1], route)
    shown = f"?{query.format(first='FIRST')}" if query else ""
    return Probe(f"`GET /{name}{shown}`" + ", a long run" * long, act)
