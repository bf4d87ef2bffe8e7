"""What updates must leave alone, and what they must not miss."""

from playwright.sync_api import expect

from projects.models import Event
from runs.progress import describe
from tests.support.browser import click
from tests.support.model import Held
from tests.support.replies import calls, delivers, passes, plans, writes


def test_updates_keep_typing_open_sections_and_scroll(page, project, model):
    working, reviewing = Held(delivers({"a.txt": "a"})), Held(passes())
    model.script(scheduler=[plans()], coder=[working], tester=[reviewing])
    run = project.start()
    working.wait()
    page.set_viewport_size({"width": 1000, "height": 500})
    page.goto(f"/runs/{run['id']}/")
    page.locator("#envelopes summary").first.click()
    page.get_by_text("The exact prompt").click()
    page.locator("#text").fill("half a thou")
    page.evaluate("scrollTo(0, 150)")

    working.release()
    expect(page.locator("#plan")).to_contain_text("In review")
    assert page.evaluate("scrollY") == 150
    reviewing.release()
    expect(page.locator("#answer")).to_contain_text("Not proven")
    page.keyboard.type("ght")
    expect(page.get_by_label("What should change?")).to_have_value("half a thought")
    expect(page.get_by_text("You are the scheduler")).to_be_visible()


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
    model.script(
        scheduler=[plans("Write a poem."), plans("Write a haiku.")],
        coder=[delivers({"a.txt": "long"}), delivers({"a.txt": "short"})],
        tester=[passes(), passes()],
    )
    project.wait(project.start("Write something."))
    page.goto("/")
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
