"""A project's requests that repeat."""

import re
from functools import cache
from zoneinfo import available_timezones

from cronsim import CronSim
from django.utils.translation import get_language, gettext_lazy
from django.utils.translation import gettext as _

from projects.errors import Refusal
from projects.pages.common.base import Context, ProjectPage
from runs.models import Schedule
from runs.operations.schedules import add_schedule, delete_schedule

# By the last three fields of a cron expression: day, month and weekday.
DAYS = {
    "* * *": gettext_lazy("Every day"),
    "* * MON-FRI": gettext_lazy("Each weekday"),
    "* * MON": gettext_lazy("Each Monday"),
    "* * TUE": gettext_lazy("Each Tuesday"),
    "* * WED": gettext_lazy("Each Wednesday"),
    "* * THU": gettext_lazy("Each Thursday"),
    "* * FRI": gettext_lazy("Each Friday"),
    "* * SAT": gettext_lazy("Each Saturday"),
    "* * SUN": gettext_lazy("Each Sunday"),
    "1 * *": gettext_lazy("On the first of each month"),
}


class Schedules(ProjectPage):
    template = "runs/schedules.html"
    tab = "settings"

    def context(self) -> Context:
        schedules = self.project.schedules.select_related("author").order_by("id")
        return super().context() | {
            "schedules": [(schedule, _in_words(schedule)) for schedule in schedules],
            "days": DAYS,
            "zones": _zones(),
        }

    def do_add(self) -> None:
        cron = self.field("cron")
        if (days := self.field("days")) in DAYS:
            time = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", self.field("time"))
            if time is None:
                raise Refusal(_("Give a time of day, such as 08:00."))
            cron = f"{int(time[2])} {int(time[1])} {days}"
        request, zone = self.field("text"), self.field("time_zone")
        add_schedule(self.actor, self.project, request=request, cron=cron, time_zone=zone)

    def do_delete(self) -> None:
        delete_schedule(self.actor, self.project, self.row_id)


def _in_words(schedule: Schedule) -> str:
    minute, hour, days = schedule.cron.split(" ", 2)
    if days in DAYS and minute.isdecimal() and hour.isdecimal():
        return _("%(days)s at %(time)s") % {"days": DAYS[days], "time": f"{hour:0>2}:{minute:0>2}"}
    english = CronSim(schedule.cron, schedule.next_due).explain()
    return english if get_language() == "en" else schedule.cron


@cache
def _zones() -> list[str]:
    return sorted(available_timezones())
