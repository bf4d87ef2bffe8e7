"""Trying a delivered web page, and working with a project's files and history."""

import re

from playwright.sync_api import expect

from projects.models import Member
from tests.support.browser import add_member, click, tab
from tests.support.replies import calls, gives_up, writes

SITE = {
    "app/index.html": """<!doctype html><html lang="en"><title>Counter</title>
        <link rel="stylesheet" href="../style.css"><script type="module" src="main.js"></script>
        <h1></h1><img src="dot.svg" alt=""><button>Count</button><output></output>
        <a href="more">More</a></html>""",
    "app/main.js": """import { next } from "./lib/next.mjs";
        const [title, output] = document.querySelectorAll("h1, output");
        output.value = localStorage.getItem("count") ?? 0;
        document.querySelector("button").onclick = () => {
          output.value = localStorage.count = next(output.value);
        };
        title.textContent = (await (await fetch("数据.json")).json()).title;""",
    "app/lib/next.mjs": "export const next = (count) => Number(count) + 1;",
    "app/数据.json": '{"title": "计数器"}',
    "app/dot.svg": '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>',
    "app/more/index.html": "<script>document.write(`Counted ${localStorage.count}`)</script>",
    "style.css": "h1 { color: rgb(0, 128, 0) }",
}
REACH = """async (addresses) => {
  const works = async (act) => { try { await act(); return true } catch { return false } };
  const load = (tag, src) => new Promise((onload, onerror) =>
    document.body.append(Object.assign(document.createElement(tag), { onload, onerror, src })));
  const tries = {
    parent: () => parent.document.title,
    top: () => (top.location = "/account/"),
    popup: () => open("/account/").focus(),
    image: () => load("img", "/static/agency/icon.svg?for=frame"),
    script: () => load("script", "/static/agency/api-docs.js"),
  };
  const options = { mode: "no-cors", credentials: "include" };
  for (const at of addresses) tries[at] = () => fetch(at, options);
  const reached = [];
  for (const [name, act] of Object.entries(tries)) if (await works(act)) reached.push(name);
  return { reached, origin: window.origin, cookie: document.cookie };
}"""
BLOCKED = ["Content Security Policy", "sandbox", "403"]


def link(page, name):
    page.get_by_role("link", name=name, exact=True).click()


def test_a_drafts_page_works_and_reaches_nothing_else(browser, site, new_api, project, model):
    model.script(coder=[writes(SITE), gives_up()])
    run = project.code()
    member = add_member(project, name := new_api().username, "viewer")
    with tab(browser, site, name) as page:
        page.goto(f"/runs/{run['id']}/")
        link(page, "Open the preview")
        app = page.frame_locator("iframe")
        expect(app.locator("h1")).to_have_text("计数器")
        expect(app.locator("h1")).to_have_css("color", "rgb(0, 128, 0)")
        expect(app.locator("img")).to_have_js_property("naturalWidth", 9)
        assert page.frames[1].evaluate("document.compatMode") == "CSS1Compat"
        app.get_by_role("button").dblclick()
        link(app, "More")
        expect(app.locator("body")).to_have_text("Counted 2")
        page.reload()
        expect(app.locator("output")).to_have_text("2")
        click(page, "Start afresh")
        expect(app.locator("output")).to_have_text("0")

    project.act(run, "adopt")
    with tab(browser, site, name, allowed=BLOCKED) as page:
        page.goto(f"/projects/{project.slug}/files/app/")
        link(page, "Open the preview")
        expect(page.frame_locator("iframe").locator("h1")).to_have_text("计数器")
        frame, answered = page.frames[1], []
        address = frame.url
        page.on("response", lambda response: answered.append(response.url))
        others = ["/", "/api/v1/projects/", f"/projects/{project.slug}/", "../../../account/"]
        apart = {"reached": ["main.js"], "origin": "null", "cookie": ""}
        assert frame.evaluate(REACH, [*others, "main.js"]) == apart
        with page.expect_console_message(lambda said: "frame-src" in said.text):
            frame.evaluate("location = '/account/'")
        icon = f"{site.url}/static/agency/icon.svg"  # The tab's own, which can arrive late.
        assert set(answered) - {icon} == {address.replace("index.html", "main.js")}

        page.goto(address)  # With no frame around it.
        expect(page.locator("h1")).to_have_text("计数器")
        alone = page.evaluate("[window.origin, document.cookie]")
        assert alone == ["null", ""]
        Member.objects.filter(pk=member.pk).delete()
        assert page.reload().status == 403


def test_from_an_empty_project_to_a_second_one(browser, site, api, project, model):
    options = {"timezone_id": "Asia/Shanghai", "locale": "en-GB", "allowed": ["409", "400"]}
    with tab(browser, site, api.username, **options) as page:
        page.goto(f"/projects/{project.slug}/files/")
        expect(page.get_by_text("No files yet")).to_be_visible()
        write_and_edit(page, project)
        go_back_and_branch_off(page, project)
        ask_and_search(page, project, model)
        page.set_viewport_size({"width": 360, "height": 700})
        link(page, "Settings")
        link(page, "Members")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        page.locator("#account-menu summary").press("Enter")
        page.keyboard.press("Tab")
        expect(page.get_by_role("link", name="Your projects")).to_be_focused()
        page.keyboard.press("Escape")
        expect(page.get_by_role("button", name="Sign out")).to_be_hidden()


def write_and_edit(page, project):
    link(page, "New file")
    page.get_by_label("Name, with any folders").fill("../towns.csv")
    page.get_by_label("Text").fill('town;people\n"<b>北京";21,5\n')
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("outside the workspace")
    page.get_by_label("Name, with any folders").fill("data/towns.csv")
    click(page, "Save")
    expect(page.locator(".sheet :is(th, td)")).to_have_text(["town", "people", "<b>北京", "21,5"])

    project.put({"notes.txt": b"\xef\xbb\xbf\r\none\r\n"})
    page.goto(f"/projects/{project.slug}/files/notes.txt")
    link(page, "Edit")
    expect(page.get_by_label("Text")).to_have_value("\none\n")
    page.get_by_label("Text").fill("\none\nmine\n")
    project.put({"notes.txt": b"\xef\xbb\xbf\r\none\r\ntheirs\r\n"})
    click(page, "Save")
    expect(page.get_by_role("alert")).to_contain_text("changed after you opened it")
    expect(page.locator(".diff .added")).to_contain_text("theirs")
    click(page, "Replace it with my text")
    expect(page.get_by_role("status")).to_contain_text("saved")
    assert project.read("notes.txt") == b"\xef\xbb\xbf\r\none\r\nmine\r\n"
    page.locator("summary", has_text="Delete").click()
    click(page, "Delete the file")
    expect(page.locator("main .rows a")).to_have_text(["data"])


def go_back_and_branch_off(page, project):
    link(page, "History")
    page.get_by_text("Add notes.txt").click()
    link(page, "Compare with another")
    page.get_by_text("Edit notes.txt").first.click()
    expect(page.locator(".diff .added")).to_have_text(re.compile("mine"))
    link(page, "Add notes.txt")
    click(page, "Restore these files")
    expect(page.locator("h1")).to_contain_text("Restore")
    page.get_by_text("New project from here").click()
    page.get_by_label("Name of the new project").fill("Offshoot")
    click(page, "Create project")
    expect(page).to_have_title("Requests · Offshoot · Agency")
    link(page, "Files")
    expect(page.locator("main .rows a")).to_have_text(["data", "notes.txt"])


def ask_and_search(page, project, model):
    model.script(scheduler=[calls("reply", text="北京的人口最多。")])
    page.goto(f"/projects/{project.slug}/")
    page.get_by_label("Request", exact=True).fill("Which town is largest?")
    page.get_by_text("Add files, a role").click()
    expect(page.get_by_label("Command 2", exact=True)).to_be_hidden()
    page.get_by_label("Command 1", exact=True).fill("true")
    page.get_by_label("Expected text 2", exact=True).fill("北京")
    click(page, "Send request")
    expect(page.get_by_role("alert")).to_contain_text("command is empty")
    page.get_by_label("Command 2", exact=True).fill("cat data/towns.csv")
    click(page, "Send request")
    expect(page).to_have_title(re.compile("Answered"))
    [run] = project.list("runs")
    assert run["checks"][1] == {"command": "cat data/towns.csv", "expect": "北京"}

    link(page, "Requests")
    page.get_by_role("searchbox").fill("人口 TOWN")
    click(page, "Search")
    expect(page.locator("#found mark")).to_have_text(["town", "人口"])
    hour = (int(run["created_at"][11:13]) + 8) % 24
    expect(page.locator("#found time")).to_contain_text(f"{hour:02}{run['created_at'][13:16]}")
    link(page, "Usage")
    expect(page.get_by_text("Over time, in Asia/Shanghai")).to_be_visible()
