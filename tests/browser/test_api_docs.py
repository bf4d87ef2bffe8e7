from playwright.sync_api import expect

from tests.support.browser import click, tab


def test_the_docs_page_makes_a_call_under_the_sites_policy(browser, site, api):
    with tab(browser, site) as page:
        asked = []
        page.on("request", lambda request: asked.append(request.url))
        assert "script-src 'self';" in page.goto("/api/v1/docs/").headers["content-security-policy"]
        click(page, "Authorize")
        page.get_by_role("textbox").fill(api.headers["Authorization"].removeprefix("Bearer "))
        click(page, "Apply credentials")
        page.click(".close-modal")
        page.click("#operations-tag-projects")
        page.click("#operations-projects-create_project")
        click(page, "Try it out")
        click(page, "Execute")
        expect(page.locator(".live-responses-table")).to_contain_text('"name": "Sums"')
    assert all(url.startswith(site.url) for url in asked)
