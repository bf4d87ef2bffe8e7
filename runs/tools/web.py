"""Fetching pages and searching the web, where a project allows that."""

from projects.errors import Refusal
from projects.models import Project, Site, Source
from projects.roles import Role
from projects.secrets import unseal
from projects.sources import keep_page
from projects.text import left_out, shorten, storable
from runs.bridge import bridge
from runs.protocol.results import Filled
from runs.tools.base import Desk, Tool
from runs.web.fetching import fetch
from runs.web.searching import search

PAGE_LIMIT = 8000


class FetchWebpage(Tool):
    """Read the main text of a web page, PDF or feed. It is kept as a source."""

    name = "fetch_webpage"
    url: Filled

    async def use(self, desk: Desk) -> str:
        site = await bridge(_site_for, desk, self.name)
        page = await fetch(self.url, site.allowed_hosts)
        found = {"url": page.url, "title": page.title, "text": page.text, "note": page.note}
        await bridge(keep_page, desk.run.project_id, desk.run.pk, asked=self.url, **found)
        text = page.text
        if len(text) > PAGE_LIMIT:
            hint = f"read_file with this address and start={text.count(chr(10), 0, PAGE_LIMIT) + 1}"
            text = f"{text[:PAGE_LIMIT]}\n{left_out(len(text) - PAGE_LIMIT, hint=hint)}"
        return "\n".join(filter(None, [f"{page.title} <{page.url}>", page.note, text]))


class SearchWeb(Tool):
    """Search the web. Fetch a result before you cite it."""

    name = "search_web"
    query: Filled

    async def use(self, desk: Desk) -> str:
        site = await bridge(_site_for, desk, self.name)
        key = site.sealed_search_key and unseal(site.sealed_search_key)
        hits = await search(site.search_provider, site.search_url, key, self.query)
        text = storable(
            "\n".join(
                f"- {hit.title} <{hit.url}> {hit.date or ''}\n  {shorten(hit.snippet, 240)}"
                for hit in hits[:8]
            )
        )
        # Kept only so that the gate knows that a role has seen these links.
        kept = {"project_id": desk.run.project_id, "run_id": desk.run.pk, "title": self.query}
        await bridge(Source.objects.create, kind=Source.Kind.SEARCH, text=text, **kept)
        return text or "No results."


WEB_TOOLS = {FetchWebpage.name, SearchWeb.name}


def researches(role: Role) -> bool:
    return not WEB_TOOLS.isdisjoint(role.tools)


def switched_off(project_id: int) -> set[str]:
    """The web tools that this project's roles are not offered."""
    if not Project.objects.filter(pk=project_id, web_access=True).exists():
        return WEB_TOOLS
    return set() if Site.objects.get().search_provider else {SearchWeb.name}


def _site_for(desk: Desk, tool: str) -> Site:
    """Asked at each call, since web access can be turned off while a role works."""
    if tool in switched_off(desk.run.project_id):
        raise Refusal("Web access has been turned off for this project.")
    return Site.objects.get()
