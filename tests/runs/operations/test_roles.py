"""Changing the registry, through the API and the pages."""

from tests.support.browser import Visitor, add_member
from tests.support.replies import calls, delivers, passes
from tests.support.site import ok

TRANSLATOR = {
    "name": "translator",
    "capabilities": ["translate_text"],
    "prompt": "You are the translator.",
    "tools": ["write_file", "deliver"],
}


def test_a_translator_added_through_the_api_does_the_next_request(new_api, api, project, model):
    admin = new_api(admin=True)
    assert api.post("roles/", json=TRANSLATOR).status_code == api.get("roles/").status_code == 403
    assert ok(admin.post("roles/", json=TRANSLATOR)).json()["review_intent"] == "check_facts"
    try:
        tasks = [
            {"id": 1, "intent": "translate_text", "goal": "Translate."},
            {"id": 2, "intent": "check_facts", "goal": "Check.", "reviews": 1},
        ]
        model.script(
            scheduler=[calls("plan", tasks=tasks)],
            translator=[delivers({"de.md": "Hallo"})],
            reviewer=[passes()],
        )
        assert project.run("Hello, in German.")["status"] == "delivered"
        assert "translate_text" in model.asked("scheduler")[0].text
        assert project.read("de.md") == b"Hallo"
        file = ok(admin.get("roles/translator/file/")).content
    finally:
        ok(admin.delete("roles/translator/"))

    own = f"{project.path}roles/translator/"
    assert ok(api.put(f"{own}file/", content=file)).json()["origin"] == "project"
    changed = ok(api.patch(own, json={"priority": 3})).json()
    assert (changed["priority"], changed["prompt"]) == (3, TRANSLATOR["prompt"])
    assert "no endpoint named" in api.patch(own, json={"endpoint": "gone"}).text
    assert "renamed" in api.patch(own, json={"name": "other"}).text
    assert admin.get(own).status_code == 404
    assert "translator" in [role["name"] for role in project.list("roles")]


def test_a_role_is_edited_and_reset_on_its_page(site, api, new_api, project):
    owner, tab = Visitor(site, api.username), f"/projects/{project.slug}/roles/"
    file = owner.get(f"{tab}?export=writer").text
    refused = owner.post(tab, "save", role="writer", text=file.replace("recall", "fly"))
    assert refused.status_code == 400 and "search_files, fly" in refused.text
    owner.submit(tab, "save", role="writer", text=f"{file}Rhyme.")
    viewer = Visitor(site, name := new_api().username)
    assert viewer.get(tab).status_code == 404 and viewer.get("/roles/").status_code == 403
    add_member(project, name, "editor")
    assert "Rhyme." in viewer.read(tab)
    assert viewer.post(tab, "delete", role="writer").status_code == 403
    owner.submit(tab, "delete", role="writer")
    assert "Rhyme." not in owner.read(tab)
