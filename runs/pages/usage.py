"""What a project's model calls used and cost."""

from django.utils.translation import gettext_lazy as _

from projects.pages.common.base import Context, ProjectPage
from runs.billing.bill import usage_of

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
