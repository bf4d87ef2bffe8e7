"""How a run's work went, as its page shows it: the plan, the trajectory and the envelopes."""

from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from django.db.models import BigIntegerField, QuerySet
from django.db.models.fields.json import KT
from django.db.models.functions import Cast
from django.utils.safestring import SafeString

from projects.pages.common.base import Window
from runs.models import Envelope, Run, Task
from runs.pages.run.diagrams.drawing import draw_flow, draw_trajectory, lane_name, planned
from runs.pages.run.diagrams.trajectory import Ruling, Sent, lay_out, stops_of
from runs.protocol.endings import Reason

# The run's own page shows this much, so that a long run opens as fast.
MOST_STOPS, MOST_ENVELOPES, MOST_LISTED_TASKS = 20, 10, 8
_REFUSALS = (Reason.UNPROVEN, Reason.REWORK_LIMIT, Reason.NO_CHANGE)


class ShownTrajectory(NamedTuple):
    lanes: list[tuple[str, int]]  # Each name, with its number of tracks.
    picture: SafeString
    ways: set[str]
    left_out: int


class Work:
    def __init__(self, run: Run, *, whole: bool = False) -> None:
        self.run, self.whole = run, whole

    @cached_property
    def tasks(self) -> list[Task]:
        return list(self.run.tasks.defer("delivery", "proof", "handoff", "producers"))

    @property
    def lists_tasks(self) -> bool:
        return self.whole or len(self.tasks) <= MOST_LISTED_TASKS

    @cached_property
    def sent(self) -> list[Sent]:
        place = ("id", "task_number", "attempt", "turn", "helps")
        about = ("role", "sender", "status", "result__passed", "created_at")
        return [Sent(*row) for row in self.run.envelopes.values_list(*place, *about)]

    @cached_property
    def latest(self) -> dict[int, int]:
        """The newest envelope of each task."""
        return {sent.task: sent.id for sent in self.sent if not sent.helps}

    @cached_property
    def plan(self) -> list[tuple[Task, str]]:
        """Each task with its state. Work is in review if a review was sent after it last was."""
        run, sent = self.run, self.latest
        reviewing = {
            task.number: task.reviews
            for task in self.tasks
            if task.reviews and sent.get(task.number, 0) > sent.get(task.reviews, 0)
        }
        rows = []
        for task in self.tasks:
            state = task.status
            if state == Task.Status.PENDING and task.number in reviewing:
                state = Task.Status.WORKING
            if state == Task.Status.WORKING and (run.ended or run.waiting_for):
                state = "unfinished" if run.ended else "paused"
            elif state == Task.Status.WORKING and task.number in reviewing.values():
                state = "in_review"
            rows.append((task, state))
        return rows

    @cached_property
    def flow(self) -> str:
        if not self.tasks and self.run.status not in Run.ACTIVE:
            return ""
        return draw_flow(self.run, self.plan, self.latest)

    @cached_property
    def trajectory(self) -> ShownTrajectory | None:
        stops = stops_of(self.sent, [planned(task) for task in self.tasks], self._rulings())
        if not stops:
            return None
        laid = lay_out(stops, None if self.whole else MOST_STOPS)
        return ShownTrajectory(
            [(lane_name(lane), tracks) for lane, tracks in laid.lanes.items()],
            draw_trajectory(self.run, laid, stops[0].at),
            {stop.way for stop in laid.places},
            len(stops) - len(laid.places),
        )

    def _rulings(self) -> list[Ruling]:
        run, tasks = self.run, [task for task in self.tasks if not task.reviews]
        rulings = [Ruling(t.number, "accepted", t.accepted_at) for t in tasks if t.accepted_at]
        # A failed run does not record which task failed it, so that is known only if one was left.
        left = [task.number for task in tasks if task.status == Task.Status.WORKING]
        if run.ended_at and run.reason_code in _REFUSALS and len(left) == 1:
            rulings.append(Ruling(left[0], "rejected", run.ended_at))
        return rulings

    def envelopes(self) -> QuerySet[Envelope]:
        """Those sent up to the moment when the run was read. A push adds each later one, once."""
        project = self.run.project
        later = project.events.filter(
            number__gt=project.last_event, run_id=self.run.pk, kind="envelope.sent"
        )
        too_new = later.values(sent=Cast(KT("data__envelope"), BigIntegerField()))
        return self.run.envelopes.defer("payload", "result").exclude(pk__in=too_new)

    @cached_property
    def newest_envelopes(self) -> Window[Envelope]:
        """With all that can still change, so that each push finds its row on the page."""
        settled = takewhile(lambda sent: self.run.ended or sent.status != "open", self.sent)
        unsettled = len(self.sent) - len(list(settled))
        return Window(self.envelopes(), {}, max(MOST_ENVELOPES, unsettled))
