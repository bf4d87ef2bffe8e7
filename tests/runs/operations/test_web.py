"""The site's settings for reaching the web, through the API and their page."""

from tests.support.browser import Visitor
from tests.support.site import ok


def test_web_settings_never_show_the_key(site, api, new_api, project, web):
    admin = new_api(admin=True)
    page = Visitor(site, admin.username)
    page.submit("/web/", "search", provider="searxng", url=web.url(), key="hush-hush")
    shown = ok(admin.patch("site/web/", json={"allowed_hosts": ["Wiki.internal"]}))
    assert shown.json()["has_search_key"] and shown.json()["allowed_hosts"] == ["wiki.internal"]
    assert "hush-hush" not in shown.text + page.get("/web/").text
    assert "translator" in page.read("/roles/")
    assert api.get("site/web/").status_code == 403
    assert Visitor(site, api.username).get("/web/").status_code == 403
    assert ok(api.patch(project.path, json={"web_access": False})).json()["web_access"] is False


def test_one_services_address_is_not_kept_for_another(site, new_api, web):
    """Or the new service's key would go to the old one."""
    admin, own = new_api(admin=True), web.url().rstrip("/")
    tavily = {"search_provider": "tavily", "search_url": own, "search_key": "one"}
    ok(admin.patch("site/web/", json=tavily))
    assert ok(admin.patch("site/web/", json={"search_key": "two"})).json()["search_url"] == own
    page = Visitor(site, admin.username)
    for refused in (
        admin.patch("site/web/", json={"search_provider": "searxng", "search_key": "three"}),
        page.post("/web/", "search", provider="searxng", url=own, key="three"),
    ):
        assert refused.status_code == 400 and "Give the search service" in refused.text
