"""The stored copy of a source, with the passage that a footnote names."""

from projects.operations.rows import get_row
from projects.pages.common.base import Context, ProjectPage, number
from projects.sources import citable

AROUND = 50_000  # Characters shown on each side of the passage.


class SourcePage(ProjectPage):
    template = "projects/source.html"
    tab = "requests"

    def context(self) -> Context:
        source = get_row(citable(self.project), self.kwargs["source_id"])
        start = number(self.request.GET, "start") or 0
        text, end = source.text, start + (number(self.request.GET, "length") or 0)
        return super().context() | {
            "source": source,
            "before": text[max(start - AROUND, 0) : start],
            "passage": text[start:end],
            "after": text[end : end + AROUND],
            "is_cut": start > AROUND or len(text) > end + AROUND,
        }
