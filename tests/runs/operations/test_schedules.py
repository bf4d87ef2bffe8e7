from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from django.db import connection
from django.utils import timezone

from projects.errors import Refusal
from runs.models import Schedule
from runs.operations.schedules import next_time, start_due_runs
from tests.support.model import Held
from tests.support.replies import (
    calls,
)


def test_monday_at_eight_follows_the_zones_clock():
    winter = next_time("0 8 * * MON", "Europe/Berlin", datetime(2027, 3, 20, tzinfo=UTC))
    summer = next_time("0 8 * * MON", "Europe/Berlin", winter)
    assert winter == datetime(2027, 3, 22, 7, tzinfo=UTC)
    assert summer == datetime(2027, 3, 29, 6, tzinfo=UTC)


@pytest.mark.parametrize("cron", ["each monday", "0 8 31 2 *", "61 * * * *", "* * * * * *"])
def test_a_bad_time_is_refused(cron):
    with pytest.raises(Refusal, match="each Monday at 8"):
        next_time(cron, "UTC", timezone.now())


def test_one_run_starts_however_many_workers_and_missed_times(project, model):
    def worker(_):
        start_due_runs()
        connection.close()

    def come_due():
        schedules.update(next_due=timezone.now() - timedelta(days=4000))
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(worker, range(4)))

    held = Held(calls("reply", text="All quiet."))
    model.script(scheduler=[held])
    added = project.add("schedules", request="Report.", cron="0 8 1 1 *", time_zone="Asia/Shanghai")
    schedules = Schedule.objects.filter(pk=added["id"])
    come_due()
    come_due()
    held.release()
    [run] = project.list("runs")
    assert project.wait(run)["status"] == "answered"
    assert "Nobody can answer" in model.requests[0].prompt
    assert schedules.get().next_due > timezone.now()
    assert [e["kind"] for e in project.list("events")].count("schedule.skipped") == 1
