"""The search services that an administrator can choose from."""

from typing import NamedTuple


class Service(NamedTuple):
    label: str
    usual_url: str = ""


SERVICES = {"searxng": Service("SearXNG"), "tavily": Service("Tavily", "https://api.tavily.com")}
