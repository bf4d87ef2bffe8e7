"""A newcomer's first hour, on a site of their own."""

import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

from tests.support.browser import click, tab
from tests.support.model import Held
from tests.support.replies import ADD, BROKEN_ADD, CHECK_ADD, delivers, passes, plans, rejects
from tests.support.site import Site, environment

PASSWORD = "a long walk by the sea"
DOUBLE = "\n\ndef double(a):\n    return add(a, a)\n"
# The browser reports the refused request. It and htmx report each try to reach the stopped server.
EXPECTED = ["409 (Conflict)", "WebSocket connection to", "[object Event]"]


def test_from_the_setup_link_to_a_follow_up(browser, model, tmp_path, empty_site):
    half_set = environment(empty_site(tmp_path), OPENAI_API_KEY="sk-half")
    with Site(half_set) as first, tab(browser, first, allowed=EXPECTED) as page:
        set_up(page, first)
        watch_the_sample(page)
        ask_without_a_model(page)

        first.stop()
        expect(page.get_by_text("Connection lost")).to_be_visible()
        with Site(environment(tmp_path, **model.environment), urlsplit(first.url).port) as second:
            expect(page.get_by_text("Connection lost")).to_be_hidden()
            watch_a_rejection_and_a_fix(page, model)
            read_the_result(page)
            follow_up(page, model)
            sign_out_and_in(page)
    assert "AGENCY_MODEL does not name a model" in first.log and "/setup/" not in second.log
    assert not re.search("Traceback|Warning", first.log + second.log), first.log + second.log


def set_up(page, site):
    link = re.search(r"http\S+/setup/\S+", site.log)[0]
    page.goto("/")
    expect(page.get_by_text("There is no administrator yet")).to_be_visible()
    page.goto(link)
    page.get_by_label("Username").fill("maria")
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Create the administrator")
    expect(page.get_by_text("No model is set up")).to_be_visible()
    assert page.request.get(link).status == 404


def watch_the_sample(page):
    click(page, "Start the recorded sample")
    expect(page.locator("#heading")).to_contain_text(re.compile(r"Verified\s+Recorded"))
    expect(page.locator("#lines")).to_contain_text("A cent is lost")
    expect(page.locator("#bill")).to_contain_text("Estimated")
    page.get_by_role("link", name="Requests").click()
    expect(page.locator("#run-2")).to_contain_text(re.compile(r"Verified\s+Recorded"))
    for name in ("Files", "History", "Checks", "Rules and memory"):
        page.get_by_role("link", name=name, exact=True).click()
        expect(page.locator("main").get_by_text("Recorded", exact=True).first).to_be_visible()


def ask_without_a_model(page):
    page.goto("/")
    page.get_by_label("Project name").fill("Sums")
    click(page, "Create project")
    page.get_by_label("Request", exact=True).fill("Add two numbers.")
    click(page, "Send request")
    expect(page.get_by_role("alert")).to_contain_text("AGENCY_MODEL")
    expect(page.locator(".socket")).to_have_attribute("data-state", "open")


def watch_a_rejection_and_a_fix(page, model):
    fix = Held(delivers({"app.py": ADD}, "`add` sums **two** numbers."))
    model.script(
        scheduler=[plans("Write add.")],
        coder=[delivers({"app.py": BROKEN_ADD}), fix],
        tester=[rejects("It subtracts."), passes(CHECK_ADD)],
    )
    click(page, "Send request")  # With the text that was refused.
    expect(page.locator("#lines")).to_contain_text("returned task 1 (rework 1): It subtracts.")
    expect(page.locator("#plan")).to_contain_text(re.compile(r"reworked once.*Working", re.S))
    expect(page).to_have_title("Running · Add two numbers. · Sums · Agency")
    fix.release()
    expect(page).to_have_title("Delivered · Add two numbers. · Sums · Agency")
    watched = page.locator("main .columns").text_content().split()
    page.reload()
    assert page.locator("main .columns").text_content().split() == watched


def read_the_result(page):
    expect(page.locator("#answer strong").first).to_have_text("two")
    expect(page.locator("#answer")).to_contain_text("fail when any changed function is broken")
    expect(page.locator("#functions")).to_contain_text(re.compile(r"add app.py\s*A check notices"))
    expect(page.locator("#changes .added").last).to_contain_text("return a + b")
    page.locator("#evidence summary").first.click()
    expect(page.get_by_text(re.compile(r"Exit status 0[\s\S]*revision"))).to_be_visible()
    page.get_by_text("broken on purpose").click()
    expect(page.locator("#controls")).to_contain_text("add in app.py, hollow")
    expect(page.locator("#bill tbody th")).to_have_text(["scheduler", "coder", "tester"])
    expect(page.locator("#bill tfoot td").first).to_have_text("5")

    expect(page.locator("#trajectory .badge")).to_have_text(["1"])
    page.get_by_role("link", name="return 1, from the tester").click()
    page.get_by_text("The exact prompt").click()
    expect(page.get_by_text("## Findings to resolve")).to_be_visible()

    page.get_by_role("link", name="View file").click()
    expect(page.locator(".source .k").first).to_have_text("def")
    page.go_back()


def follow_up(page, model):
    check = 'python -c "from app import double; assert double(4) == 8"'
    model.script(
        scheduler=[plans()], coder=[delivers({"app.py": ADD + DOUBLE})], tester=[passes(check)]
    )
    page.get_by_label("What should change?").fill("Now double one.")
    page.keyboard.press("Control+Enter")
    expect(page).to_have_title("Delivered · Now double one. · Sums · Agency")
    expect(page.locator("#evidence")).to_contain_text("Standing check")
    page.get_by_role("link", name="History").click()
    page.get_by_text("Add two numbers.").click()
    page.get_by_role("link", name="Browse these files").click()
    page.get_by_role("link", name="app.py").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.path().read_text() == ADD


def sign_out_and_in(page):
    page.locator("#account-menu summary").click()
    click(page, "Sign out")
    page.goto("/projects/sums/")
    page.get_by_label("Username").fill("maria")
    page.get_by_label("Password").fill("wrong")
    click(page, "Sign in")
    expect(page.get_by_role("alert")).to_contain_text("wrong")
    page.get_by_label("Password").fill(PASSWORD)
    click(page, "Sign in")
    expect(page.locator("#turns > li")).to_contain_text(["Now double one.", "Add two numbers."])
