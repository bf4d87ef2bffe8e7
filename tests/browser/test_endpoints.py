"""Setting up a model on the pages alone."""

from playwright.sync_api import expect

from runs.models import Endpoint
from tests.support.browser import Visitor, tab
from tests.support.model import KEY


def test_an_administrator_adds_and_tests_an_endpoint(browser, site, new_api, model):
    model.pages["/v1/models"] = {"data": [{"id": "large"}, {"id": "<small>"}]}
    with tab(browser, site, new_api(admin=True).username, allowed=["400"]) as page:
        page.goto("/")
        page.locator("#account-menu summary").click()
        page.get_by_role("link", name="Administration").click()
        page.get_by_role("link", name="Add an endpoint").click()
        page.get_by_label("Provider").select_option("vllm")
        page.get_by_label("Address", exact=True).fill(model.url)
        page.get_by_label("Key", exact=True).fill(KEY)
        page.get_by_role("button", name="List its models").click()
        page.locator("[name=listed_model]").select_option("<small>")
        assert KEY not in page.content()

        page.get_by_label("Address", exact=True).fill(f"{model.url}/elsewhere")
        page.get_by_role("button", name="Save").click()
        expect(page.get_by_role("alert")).to_contain_text("give the key again")
        page.get_by_label("Address", exact=True).fill(model.url)
        page.get_by_label("Calls in flight").fill("2")
        page.keyboard.press("Enter")

        row = page.locator(".endpoint", has_text="<small>")
        row.get_by_role("button", name="Test").click()
        expect(row).to_contain_text("Chat Completions")
        endpoint = Endpoint.usable().get(name="<small>")
        assert (endpoint.key, endpoint.max_in_flight) == (KEY, 2)

        row.get_by_role("link", name="Edit").click()
        page.get_by_role("button", name="Save").click()
        expect(row).to_contain_text("Has a key · Chat Completions")
        row.get_by_role("link", name="Edit").click()
        page.get_by_text("Delete this endpoint").click()
        page.get_by_role("button", name="Delete").click()
        expect(page.get_by_role("heading", name="Endpoints")).to_be_visible()
        expect(row).to_have_count(0)


def test_no_one_else_gets_in(site, api):
    visitor, default = Visitor(site, api.username), Endpoint.objects.get(is_default=True)
    assert "Endpoints" not in visitor.read("/")
    for path in ("/endpoints/", "/endpoints/new/", f"/endpoints/{default.pk}/"):
        assert visitor.get(path).status_code == 403
        assert visitor.post(path, "test", id=default.pk).status_code == 403
