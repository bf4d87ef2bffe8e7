"""Every page passes axe-core in light and dark, fits a phone and logs no error."""

from axe_playwright_python.base import AXE_SCRIPT

from projects.models import User
from tests.api import routes
from tests.support.browser import tab
from tests.support.model import Held
from tests.support.replies import calls, gives_up, plans, writes
from tests.support.site import Project, ok

WIDE = "wide" * 60
FILES = {
    "app/main.py": f'"""Sums."""\n\n\ndef add(a):  # {WIDE}\n    return a + 1\n',
    "README.md": f"# Title\n\nA [link](a.txt).\n\n|{WIDE}|\n|-|\n|1|\n\n```\n" + "code\n" * 40,
    "towns.csv": f"town,people\n{WIDE},21\n",
    "dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
    "index.html": '<!doctype html><html lang="en"><title>Hi</title><h1>Hi</h1>',
}
NOT_PAGES = ("zip/", "patch/", "screenshot/")
# A preview's frame holds the member's own page, and only colours differ in the dark.
AUDIT = """async (only) => {
  const slight = axe._audit.rules.filter(({ impact }) => ["minor", "moderate"].includes(impact));
  const rules = Object.fromEntries(slight.map(({ id }) => [id, { enabled: false }]));
  const options = { iframes: false, preload: false, resultTypes: ["violations"], rules, ...only };
  const { violations } = await axe.run(options);
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`);
}"""
SCHEMES = {"light": {}, "dark": {"runOnly": ["color-contrast"]}}
UNFOLD = "for (const fold of document.querySelectorAll('details:not(.menu)')) fold.open = true"


def seed(project, model, things, working):
    """The addresses of every route's page, and of a run in each state."""
    api, base = project.api, f"/projects/{project.slug}/"
    User.objects.filter(username=api.username).update(is_superuser=True)
    sample = ok(api.post("sample/")).json()["slug"]
    second, first = ok(api.get(f"projects/{sample}/runs/")).json()["results"]
    project.act(second, "cancel")
    project.put(FILES)
    model.script(
        scheduler=[calls("ask_user", question="Euros or dollars?"), plans("Write the totals.")],
        coder=[writes({"a.txt": f"{WIDE}\n"}), gives_up(), working],
    )
    runs = [project.code(), project.run("Format the prices."), Project(api, "Busy").start()]
    working.wait()
    runs += [second, project.wait(first)]
    assert [run["status"] for run in runs[:2]] == ["failed", "waiting"]
    return [
        *("/" + things.address(route) for route in routes.PAGES if not route.endswith(NOT_PAGES)),
        *(f"/runs/{run['id']}/" for run in runs),
        *(f"{base}files/{path}" for path in [*FILES, "index.html?preview=1"]),
        *(f"/runs/{runs[-1]['id']}/{part}/" for part in ("controls", "checks/earlier")),
        f"{base}search/?q=prices",
        f"/projects/{sample}/",
        "/nowhere/",
    ]


def faults_of(page, address):
    assert page.goto(address).status == (404 if address == "/nowhere/" else 200), address
    page.evaluate(UNFOLD)
    return audit(page)


def audit(page):
    faults = []
    for scheme, only in SCHEMES.items():
        page.emulate_media(color_scheme=scheme)
        faults += [f"{scheme}, {fault}" for fault in page.evaluate(AUDIT, only)]
    if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
        faults.append("wider than the screen")
    return [f"{page.url} {fault}" for fault in faults]


def test_every_page_is_accessible(browser, site, project, model, furnished):
    working = Held(gives_up())
    addresses = seed(project, model, furnished, working)
    invitation = project.add("invitations", level="viewer")["url"]
    # On a phone the most boxes scroll, and the targets are closest together.
    phone = {"viewport": {"width": 360, "height": 700}, "allowed": ["404"]}
    with tab(browser, site, project.api.username, **phone) as page:
        page.add_init_script(AXE_SCRIPT)
        faults = [fault for address in addresses for fault in faults_of(page, address)]
        page.goto(f"/projects/{project.slug}/members/")
        page.get_by_role("button", name="Leave").click()
        faults += audit(page)
        page.context.clear_cookies()
        faults += faults_of(page, "/sign-in/") + faults_of(page, invitation)
    working.release()
    assert not faults, "\n".join(faults)
