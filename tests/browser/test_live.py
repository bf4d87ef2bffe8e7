"""What updates must leave alone, and what they must not miss."""

import re

from playwright.sync_api import expect

from projects.models import Event
from runs.models import Entry
from runs.progress.lines import describe
from tests.support.browser import click
from tests.support.model import Held, Raw, Says, stream
from tests.support.replies import calls, delivers, passes, plans, writes


def slowly(says, halfway):
    """Streams a reply up to the word “later”, and the rest once `halfway` is released."""

    def reply(request):
        first, cut, rest = stream(says, request.body).partition('"later"}}]}\n\n')
        assert cut

        def pieces():
            yield (first + cut).encode()
            halfway(request)
            yield rest.encode()

        return Raw(pieces())

    return reply


def test_watching_a_role_work_keeps_typing_open_sections_and_scroll(page, project, model):
    begin, halfway, reviewing = Held(writes({"a.txt": "a"})), Held(None), Held(passes())
    # The stream comes in pieces of seven characters, so "later" is the last one of the text.
    says = Says("<b>More</b>...later", delivers({"b.txt": "b"}))
    begun = Held(slowly(says, halfway))
    model.script(scheduler=[plans()], coder=[begin, begun], tester=[reviewing])
    run = project.start()
    begin.wait()
    page.set_viewport_size({"width": 1000, "height": 500})
    page.goto(f"/runs/{run['id']}/")
    expect(page.locator("#flow .node.busy")).to_have_id("flow-1")
    page.locator("#flow-1").press("Enter")
    coder = page.locator("#envelopes details[id^=envelope]", has_text="scheduler → coder")
    coder.get_by_text("The exact prompt").click()

    begin.release()
    expect(coder.locator("summary", has_text="write_file")).to_contain_text("a.txt")
    expect(page.get_by_text("You are the coder")).to_be_visible()
    begun.release()
    expect(page.locator("#writing p")).to_have_text(["The coder is writing", says.text])
    assert not Entry.objects.filter(envelope__run=run["id"], step__text=says.text).exists()
    page.locator("#text").fill("half a thou")
    page.evaluate("scrollTo(0, 150)")

    halfway.release()
    expect(page.locator("#flow .node.busy")).to_have_id("flow-2")
    expect(page.locator("#writing")).to_be_empty()
    expect(coder).to_contain_text(says.text)
    assert page.evaluate("scrollY") == 150
    reviewing.release()
    expect(page.locator("#answer")).to_contain_text("Not proven")
    page.keyboard.type("ght")
    expect(page.get_by_label("What should change?")).to_have_value("half a thought")
    expect(page.get_by_text("You are the coder")).to_be_visible()


def test_a_reconnect_misses_and_repeats_nothing(page, project, model):
    first, second = Held(writes({"a.txt": "a"})), Held(delivers({"b.txt": "b"}))
    model.script(scheduler=[plans()], coder=[first, second], tester=[passes()])
    links, blocked = [], []

    def link(socket):
        if blocked:
            socket.close(code=1012)
        else:
            socket.connect_to_server()
            links.append(socket)

    page.route_web_socket("**/live/*", link)
    run = project.start()
    page.goto(f"/runs/{run['id']}/")
    first.release()
    expect(page.locator("#lines")).to_contain_text("write_file a.txt")
    expect(page.locator(".socket")).to_have_attribute("data-state", "open")
    blocked.append(True)
    links[0].close(code=1012)
    expect(page.get_by_text("Connection lost")).to_be_visible()
    second.release()
    project.wait(run)
    blocked.clear()

    expect(page.locator("#heading")).to_contain_text("Delivered")
    shown = page.locator("[data-event]").evaluate_all("all => all.map(li => +li.dataset.event)")
    events = Event.objects.filter(run_id=run["id"]).order_by("number")
    assert shown == [event.number for event in events if describe(event)]
    expect(page.locator("#envelope-rows > details strong")).to_have_text(
        ["scheduler", "coder", "tester"]
    )


def test_a_question_shows_on_the_project_and_on_the_run_behind_it(page, project, model):
    asking = Held(calls("ask_user", question="Euros or dollars?"))
    model.script(scheduler=[asking, calls("reply", text="Noted."), calls("reply", text="Hello.")])
    page.goto(f"/projects/{project.slug}/")
    project.start("Format it.")
    queued = project.start("Greet me.")
    behind = page.context.new_page()
    behind.goto(f"/runs/{queued['id']}/")
    expect(page.locator("#turns > li")).to_contain_text(["Queued", "Running"])

    asking.release()
    expect(behind.locator("#answer")).to_contain_text("Run 1 is waiting for an answer")
    expect(page.locator("#waiting")).to_contain_text("Euros or dollars?")
    page.get_by_role("link", name="Answer", exact=True).click()
    page.get_by_label("Your answer").fill("Euros,\nplease.")
    click(page, "Answer")
    expect(page.locator("#answer")).to_contain_text("Noted.")
    expect(behind.locator("#answer")).to_contain_text("Hello.")
    assert "Euros,\nplease." in model.asked("scheduler")[1].last


def test_send_back_and_approve(page, project, model):
    page.goto(f"/projects/{project.slug}/settings/")
    page.get_by_label("A member approves each plan").check()
    page.get_by_label("When it is not verified").check()
    click(page, "Save")
    expect(page.get_by_text("The settings are saved")).to_be_visible()
    planning = Held(plans("Write a poem."))
    model.script(
        scheduler=[planning, plans("Write a haiku.")],
        coder=[delivers({"a.txt": "long"}), delivers({"a.txt": "short"})],
        tester=[passes(), passes()],
    )
    page.goto("/")
    page.get_by_label("Project name").fill("Half a na")
    project.start("Write something.")
    expect(page.locator("#running")).to_contain_text("Write something.")
    planning.release()
    expect(page.locator("#running")).to_have_count(0)
    expect(page.get_by_label("Project name")).to_have_value("Half a na")
    page.locator("#waiting").get_by_text("Write something.").click()
    for comment, revised, part, approve in [
        ("A haiku.", "Write a haiku.", "#answer", "Approve the plan"),
        ("Shorter.", "short", "#changes", "Approve the result"),
    ]:
        expect(page.get_by_role("button", name=approve)).to_be_visible()
        page.get_by_label("Or say what should be different").fill(comment)
        click(page, "Send back")
        expect(page.locator(part)).to_contain_text(revised)
        assert project.read("a.txt") is None
        click(page, approve)
    expect(page.locator("#heading")).to_contain_text("Delivered")
    assert project.read("a.txt") == b"short"
    for number, role in enumerate(["scheduler", "coder"], 1):
        name = re.compile(f"^{role} .*return {number}, from the person")
        expect(page.locator("#trajectory").get_by_role("link", name=name)).to_be_visible()
