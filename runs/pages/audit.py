"""A project's audit trail, and the site's."""

import json
from typing import Any
from urllib.parse import urlencode

from django.http import HttpRequest, QueryDict

from projects.audit.trails import FILTERS, Events, Owner, events_of, trail_of
from projects.audit.verify import verify
from projects.errors import Refusal
from projects.pages.common.base import Context, Page, ProjectPage, Window
from runs.audit import download
from runs.models import Run
from runs.progress.lines import describe_for_audit

_RECENT = 2000  # The events whose names and kinds the filters suggest.


class SiteAudit(Page):
    template = "runs/audit/site.html"

    def owner(self) -> Owner:
        return trail_of(self.actor, None)

    def load(self) -> None:
        super().load()
        self.trail = self.owner()

    def get(self, request: HttpRequest) -> Any:
        query, shown = request.GET, self._frame()
        try:
            if "export" in query:
                return download(self.trail, str(query["export"]), query)
            shown |= self._listing(events_of(self.trail, query))
            if "verify" in query:
                shown["verdict"] = verify(self.trail, query.get("hash", ""))
        except Refusal as refusal:
            return self.show(shown | {"refusal": str(refusal)}, refusal.status)
        return self.show(shown)

    def _frame(self) -> Context:
        recent = events_of(self.trail).filter(number__gt=self.trail.last_event - _RECENT)
        seen = set(recent.values_list("actor_type", "actor", "kind").order_by().distinct())
        kinds = {kind for _, _, kind in seen}
        suggestions = {
            "people": {name for who, name, _ in seen if who in ("person", "token", "operator")},
            "roles": {name for who, name, _ in seen if who in ("role", "system")},
            "kinds": kinds | {kind.partition(".")[0] for kind in kinds},
        }
        filters = {name: text for name in FILTERS if (text := self.request.GET.get(name))}
        return {
            "trail": self.trail,
            "suggestions": {name: sorted(values) for name, values in suggestions.items()},
            "filtered": bool(filters),
            "query": QueryDict(urlencode(filters | {"before": ""})),  # What its links keep.
        }

    def _listing(self, events: Events) -> Context:
        window = Window(events, self.request.GET, 100, "number")
        runs = Run.objects.only("number").in_bulk({row.run_id for row in window.rows} - {None})
        rows = [
            (
                row,
                describe_for_audit(row, quiet_too=True),
                runs.get(row.run_id),
                _in_full(row.exported()),
            )
            for row in window.rows
        ]
        return {"window": window, "rows": rows}


class ProjectAudit(SiteAudit, ProjectPage):
    template = "runs/audit/project.html"
    tab = "audit"

    def owner(self) -> Owner:
        return trail_of(self.actor, self.project)


def _in_full(event: dict[str, Any]) -> str:
    return json.dumps(event, indent=2, ensure_ascii=False)
