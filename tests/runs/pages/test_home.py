"""The home page's lists."""

import re

from projects.models import Member, Project, User
from runs.models import Endpoint, Run
from runs.pages.home import ROWS_ON_A_PAGE
from tests.support.browser import Visitor
from tests.support.replies import gives_up


def listed(html):
    return [int(pk) for pk in re.findall(r'id="project-(\d+)"', html)]


def test_projects_are_paged_and_a_push_keeps_to_its_page(site, api):
    user, size = User.objects.get(username=api.username), ROWS_ON_A_PAGE
    rows = Project.objects.bulk_create(
        Project(name=f"P{n:02}", slug=f"{user.username}-{n}", archived=n > size)
        for n in range(2 * size + 2)
    )
    owner = Member.Level.OWNER
    Member.objects.bulk_create(Member(project=row, user=user, level=owner) for row in rows)
    ids = [row.pk for row in rows]
    active, archived = ids[size::-1], ids[size + 1 :]

    visitor = Visitor(site, api.username)
    first = visitor.get("/").text
    assert listed(first) == active[:size] + archived[:size]
    assert 'href="/?page=2#projects"' in first and 'href="/?archived=2#archived"' in first
    assert listed(visitor.get("/?page=x&archived=99").text) == active[:size] + archived[size:]

    second = visitor.get("/?page=2").text
    address = re.search(r'ws-connect="([^"]+)"', second)[1].replace("&amp;", "&")
    with visitor.socket(address) as socket:
        api.patch(f"projects/{rows[0].slug}/", json={"name": "Renamed"})
        pushed = socket.recv(30)
    assert "Renamed" in pushed
    assert listed(pushed) == listed(second) == active[size:] + archived[:size]


def test_waiting_runs_are_paged(site, api):
    user, endpoint = User.objects.get(username=api.username), Endpoint.objects.create(deleted=True)
    for number in range(ROWS_ON_A_PAGE + 1):
        row = Project.objects.create(name="Waits", slug=f"{user.username}-{number}")
        Member.objects.create(project=row, user=user, level=Member.Level.OWNER)
        Run.objects.create(
            project=row, number=1, endpoint=endpoint, status="waiting", waiting_for="answer"
        )
    visitor = Visitor(site, api.username)
    first, second = (visitor.get(address).text for address in ("/", "/?waiting=2"))
    assert 'href="/?waiting=2#waiting"' in first and "waiting=2" in second
    first, second = (set(re.findall(r'id="run-([\w-]+)"', html)) for html in (first, second))
    assert (len(first), len(second - first)) == (ROWS_ON_A_PAGE, 1)


def test_a_run_with_no_request_is_listed_by_its_intent(site, api, project, model):
    model.script(coder=[gives_up()])
    project.code("", payload={"language": "Python"})
    assert "· write_code" in Visitor(site, api.username).read("/")
