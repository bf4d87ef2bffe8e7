"""What a project's model calls used and cost, and a run's, call by call."""

from django.utils.translation import gettext_lazy as _

from projects.pages.common.base import Context, ProjectPage, Window
from runs.billing.bill import Bill, calls_of, usage_of
from runs.pages.run import AboutRun

_PERIODS = {"day": _("Day"), "week": _("Week"), "month": _("Month")}


class Usage(ProjectPage):
    template = "runs/usage.html"
    tab = "usage"

    def context(self) -> Context:
        by = self.request.GET.get("by", "day")
        total, periods = usage_of(self.project, by)
        form = "%Y-%m" if by == "month" else "%Y-%m-%d"
        return super().context() | {
            "total": total,
            "periods": [(period.start.strftime(form), period.bill) for period in periods],
            "by": by,
            "choices": _PERIODS,
            "heading": _PERIODS[by],
        }


class BillPage(AboutRun):
    template = "runs/bill.html"

    def context(self) -> Context:
        calls = Window(calls_of(self.run.pk), self.request.GET, 200, "place")
        rows = [(call, Bill.of_call(call)) for call in reversed(calls.rows)]
        return super().context() | {"calls": calls, "rows": rows}
