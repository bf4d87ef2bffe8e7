"""Every URL, git and WebSocket route, as each kind of caller.

No request here may change anything: those who are allowed a change send one that is invalid.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import chain

from websockets.exceptions import InvalidStatus

from agency.asgi import sockets
from projects.models import SiteEvent
from projects.roles import built_in
from tests.api import routes
from tests.support.browser import Visitor, add_member
from tests.support.site import Project, ok
from tests.support.site import client as plain_client

# The owner and the outsider are administrators. The last three are the owner's limited tokens.
MEMBERS = {"viewer", "editor", "owner", "read-only", "held here"}
ALLOWED = {
    "any token": MEMBERS | {"outsider", "held elsewhere"},
    "own account": {"outsider", "viewer", "editor", "owner"},
    "administrator": {"outsider", "owner"},
    "viewer": MEMBERS,
    "editor": {"editor", "owner", "held here"},
    "owner": {"owner", "held here"},
    "nobody": set(),
}
ABSENT = re.compile(r"/(upstream|proposed|push)/$|/screenshot")  # The project has none of these.
ROLE = next(iter(built_in())).as_file()
FORM = {
    "text": "Hi",
    "command": "true",
    "name": "NAME",
    "value": "1",
    "budget": "5000",
    "id": "0",
    "level": "owner",
    "username": "nobody",
    "role": "coder",
    "approve_result": "never",
    "path": "new.txt",
    "cron": "0 8 29 2 *",
    "time_zone": "UTC",
}


def refusal(who, need):
    """The status that turns this caller away, or None."""
    if who in ALLOWED[need]:
        return None
    if who == "stranger":
        return 401
    return 404 if need in ("viewer", "editor", "owner") and who not in MEMBERS else 403


def operations(schema):
    for path, methods in schema["paths"].items():
        for method, described in methods.items():
            yield described["operationId"], method, path


def forms_of(route):
    return dict(pair.split("=") for pair in routes.PAGES[route][1].split())


def check_all_are_known(schema):
    assert {name for name, _, _ in operations(schema)} == set(routes.API)
    views = dict(routes.all_routes())
    described = {path[1:] for path in schema["paths"]}
    rest = {route for route in views if re.sub(r"<\w+:(\w+)>", r"{\1}", route) not in described}
    assert rest == {*routes.PAGES, *routes.OPEN, routes.GIT_ROUTE}
    for route in routes.PAGES:
        forms = forms_of(route)
        assert set(forms) == {name[3:] for name in dir(views[route]) if name[:3] == "do_"}, route
        assert set(forms.values()) <= set(routes.API), route
    known = {*routes.API_SOCKETS, *routes.PAGE_SOCKETS}
    assert {str(socket.pattern) for socket in sockets} == known


def walk_api(site, schema, things, who, client):
    nothing = dict.fromkeys(things.keys() - {"projects", "runs"}, 0) | {"files": "folder/"}
    for name, method, path in operations(schema):
        url = site.url + things.address(path, **({} if method == "get" else nothing))
        got = client.request(method, url, json=None if method == "get" else {"?": 1})
        if status := refusal(who, routes.API[name]):
            fine = got.status_code == status and got.json()["error"]["message"]
        elif method == "get" and not ABSENT.search(url):
            fine = got.status_code == 200
        else:
            hidden = re.search(r"no such (project|run)\b", got.text)
            fine = got.status_code in (204, 400, 404, 409) and not hidden
        if not fine:
            yield f"{name}: {got.status_code} {got.text[:100]}"


def walk_git(site, things, who, client):
    for service, need in routes.GIT.items():
        url = f"{site.url}/git/{things['git']}.git/"
        listed = client.get(f"{url}info/refs?service={service}").status_code
        posted = client.post(url + service, content=b"0000").status_code
        status = refusal(who, need)
        if listed != (status or 200) or posted not in ([status] if status else [200, 400]):
            yield f"{service}: {listed} and {posted}"


def walk_pages(things, who, browser):
    """A page knows no tokens, so their holders are strangers to it."""
    for route, (need, _) in routes.PAGES.items():
        path = "/" + things.address(route)
        got = browser.get(path)
        if who == "stranger":
            fine = got.headers.get("Location", "").startswith("/sign-in/")
        else:
            fine = got.status_code == (refusal(who, need) or (404 if "/screen" in path else 200))
        if not fine:
            yield f"{path}: {got.status_code}"
        for do, name in forms_of(route).items():
            if status := refusal(who, routes.API[name]):
                form = FORM | {"do": do, "csrfmiddlewaretoken": "t" * 32}
                form |= {"text": ROLE} if "roles" in route else {}
                got = browser.post(path, data=form, files={"file": ROLE, "files": ROLE})
                if got.status_code != (302 if status == 401 else status):
                    yield f"{path} {do}: {got.status_code}"


def handshake(connecting):
    try:
        with connecting():
            return None
    except InvalidStatus as refused:
        return refused.response.status_code


def walk_sockets(site, things, who, client, visitor, signed_in_as):
    for route in routes.API_SOCKETS:
        path = things.address(route).removeprefix("api/v1/")
        if handshake(lambda path=path: site.socket(client, path)) != refusal(who, "viewer"):
            yield f"socket {path}"
    for route, need in routes.PAGE_SOCKETS.items():
        path, status = "/" + things.address(route), None if signed_in_as in ALLOWED[need] else 403
        if handshake(lambda path=path: visitor.socket(path)) != status:
            yield f"socket {path}"


def test_every_route_admits_exactly_those_it_should(site, schema, new_api, project, furnished):
    check_all_are_known(schema)
    people = {"outsider": new_api(admin=True), "owner": new_api(admin=True)}
    people |= {"viewer": new_api(), "editor": new_api()}
    for level in ("viewer", "editor", "owner"):
        add_member(project, people[level].username, level)
    limits = {
        "read-only": {"read_only": True},
        "held here": {"project": project.slug},
        "held elsewhere": {"project": Project(people["owner"], "Elsewhere").slug},
    }
    secrets = {"stranger": "wrong"} | {
        who: ok(people["owner"].post("me/tokens/", json={"name": who, **limit})).json()["secret"]
        for who, limit in limits.items()
    }
    visitors = {who: Visitor(site, client.username) for who, client in people.items()}
    before = project.list("events"), SiteEvent.objects.count()

    def walk(who, client):
        visitor, on_pages = visitors.get(who, Visitor(site)), who if who in people else "stranger"
        found = [
            *walk_api(site, schema, furnished, who, client),
            *walk_git(site, furnished, who, client),
            *walk_sockets(site, furnished, who, client, visitor, on_pages),
        ]
        if who in (*people, "stranger", "held here"):
            cookies = visitor.cookies | {"csrftoken": "t" * 32}
            with plain_client(site.url, headers=client.headers, cookies=cookies) as browser:
                found += walk_pages(furnished, on_pages, browser)
        return [f"{who}, {fault}" for fault in found]

    with ExitStack() as stack, ThreadPoolExecutor(2) as threads:
        holders = {who: stack.enter_context(site.client(key)) for who, key in secrets.items()}
        callers = people | holders
        faults = [*chain.from_iterable(threads.map(walk, callers, callers.values()))]
        for route, status in routes.OPEN.items():
            url = f"{site.url}/{furnished.address(route).removeprefix('^')}"
            assert holders["stranger"].get(url).status_code == status, route
    assert not faults, "\n".join(faults)
    assert (project.list("events"), SiteEvent.objects.count()) == before
