"""Reading and searching the web. Every failure is a `Refusal` that gives the real cause."""

from runs.web.fetching import Page, fetch
from runs.web.searching import PROVIDERS, Hit, search

__all__ = ["PROVIDERS", "Hit", "Page", "fetch", "search"]
