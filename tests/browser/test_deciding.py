"""A quick edit that fails, what a person does next, and being asked before a removal."""

import re

from playwright.sync_api import expect

from tests.support.browser import add_member, click
from tests.support.replies import gives_up, writes


def file(name, text):
    return {"name": name, "mimeType": "text/plain", "buffer": text.encode()}


def test_a_quick_edit_fails_is_continued_and_is_adopted(page, project, model):
    report = "# Towns\n\n![map](https://elsewhere.invalid/map.png) <script>alert(1)</script>"
    model.script(coder=[writes({"report.md": report}), gives_up("No census."), gives_up("Still.")])
    page.goto(f"/projects/{project.slug}/")
    page.get_by_label("Request", exact=True).fill("Report on the towns.")
    page.get_by_text("Add files, a role").click()
    page.get_by_label("Attachments").set_input_files(file("towns.csv", "town\nOslo\n"))
    page.get_by_label("Go straight to a role").select_option("write_code")
    page.get_by_label("Budget").fill("500k")
    click(page, "Send request")
    expect(page).to_have_title(re.compile("^Failed"))
    expect(page.locator("#answer")).to_contain_text("No census.")
    expect(page.locator("main aside")).to_contain_text("500,000 tokens")
    assert "towns.csv" in model.asked("coder")[0].prompt

    page.get_by_label("New instructions").fill("Guess.")
    click(page, "Continue")
    expect(page.locator("#answer")).to_contain_text("Still.")
    page.get_by_text("Or adopt the draft").click()
    click(page, "Adopt the draft")
    expect(page.get_by_label("What should change?")).to_be_visible()

    page.goto(f"/projects/{project.slug}/upload/")
    drawing = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
    page.get_by_label("Files, or one archive").set_input_files(file("dot.svg", drawing))
    click(page, "Upload")
    page.locator("summary", has_text="Clone").click()
    expect(page.get_by_text("git clone")).to_contain_text(f"/git/{project.slug}.git")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="dot.svg").click()
    expect(page.get_by_alt_text("dot.svg")).to_have_js_property("naturalWidth", 9)
    page.locator(".tree").get_by_role("link", name="report.md").click()
    expect(page.locator(".prose > *")).to_have_text(["Towns", "map <script>alert(1)</script>"])


def test_a_member_is_removed_only_once_it_is_confirmed(page, project, new_api):
    first, second = (add_member(project, new_api().username, "viewer").user for _ in range(2))
    page.goto(f"/projects/{project.slug}/members/")
    click(page, f"Remove {first.username}")
    expect(page.get_by_role("dialog")).to_contain_text(first.username)
    page.keyboard.press("Enter")  # The focus starts on the way back.
    expect(page.get_by_role("dialog")).to_be_hidden()
    click(page, f"Remove {second.username}")
    click(page, "Remove")
    expect(page.locator("main .rows strong")).to_have_count(2)
    expect(page.locator("main .rows")).to_contain_text(first.username)
