"""Searching a project's requests and results."""

import re

from django.utils.html import conditional_escape, format_html_join
from django.utils.safestring import SafeString

from projects.errors import Refusal
from projects.pages.common.base import Context, ProjectPage, Window
from projects.text import storable
from runs.search import RESULTS, matching, search_terms

_BEFORE, _LENGTH = 60, 220  # Characters of an excerpt.


class Search(ProjectPage):
    tab, template = "requests", "runs/requests/search.html"

    def context(self) -> Context:
        query = storable(self.request.GET.get("q", ""))
        context = super().context() | {"q": query}
        try:
            terms = search_terms(query)
        except Refusal as refusal:
            return context | {"refusal": str(refusal)}
        if not terms:
            return context
        runs = self.project.runs.select_related("endpoint").defer("inputs", "earlier")
        window = Window(matching(runs, terms), self.request.GET, 20, "number")
        pattern = re.compile(f"({'|'.join(map(re.escape, terms))})", re.IGNORECASE)
        found = []
        for run in window.rows:
            result = " ".join(getattr(run, field) for field in RESULTS)
            found.append(
                (run, _excerpt(run.request or run.intent, pattern), _excerpt(result, pattern))
            )
        return context | {"window": window, "found": found}


def _excerpt(text: str, pattern: re.Pattern[str]) -> SafeString:
    """The text around the first match, with each match marked."""
    text = " ".join(text.split())
    start = max(first.start() - _BEFORE, 0) if (first := pattern.search(text)) else 0
    end = start + _LENGTH
    before, after = "…" if start else "", "…" if end < len(text) else ""
    parts = pattern.split(before + text[start:end] + after)  # Plain and matched, by turns.
    marked = format_html_join("", "{}<mark>{}</mark>", zip(parts[::2], parts[1::2], strict=False))
    return marked + conditional_escape(parts[-1])
