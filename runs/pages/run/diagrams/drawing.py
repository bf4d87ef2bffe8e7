"""A run's diagrams, with their words and links."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime

from django.utils.safestring import SafeString
from django.utils.translation import gettext as _
from django.utils.translation import ngettext, pgettext

from projects.text import shorten
from runs.models import Run, Task
from runs.pages.run.diagrams import flow, svg
from runs.pages.run.diagrams.trajectory import GATE, PERSON, RADIUS, Stop, Trajectory
from runs.templatetags.run_pages import state


def planned(task: Task) -> flow.Planned:
    return flow.Planned(task.number, task.depends_on, task.reviews)


def draw_flow(run: Run, plan: Sequence[tuple[Task, str]], latest: Mapping[int, int]) -> SafeString:
    """`plan` has each task's state, and `latest` its newest envelope."""
    laid = flow.lay_out([planned(task) for task, _state in plan])
    tasks = {task.number: (task, name) for task, name in plan}
    labels = {name: str(state(name).label) for name in {name for _task, name in plan}}
    tones, nodes = {}, []
    for number, (x, y, width) in laid.boxes.items():
        address = _address(run, latest[number]) if number in latest else ""
        extra = ""
        if number in tasks:
            task, name = tasks[number]
            tone, title = state(name).mark, f"{number}. {task.goal}"
            note, label = f"{labels[name]} · {task.intent}", _about_task(task, labels[name])
            extra = svg.badge(width - 20, 0, f"↺{task.reworks}") if task.reworks else ""
        else:
            tone, title, note = _start(run, bool(plan)) if number == flow.START else _end(run)
            label = f"{title}: {note}"
        tones[number] = tone
        shapes = (
            f'<rect width="{width}" height="{flow.HEIGHT}" rx="8"/>{svg.mark(tone, 11, 10)}'
            + svg.text("name", 33, 23, svg.fitted(title, (width - 42) // 7))
            + svg.text("note", 12, 41, svg.fitted(note, (width - 16) // 6))
        )
        nodes.append(svg.node(f"flow-{number}", tone, address, label, (x, y), shapes + extra))
    reached = {number for number in tones if number in latest or tones[number] != "idle"}
    lines = sorted(
        laid.lines, key=lambda line: (line.target in reached, tones[line.target] == "busy")
    )
    kinds = {number: "live" if tones[number] == "busy" else "on" for number in reached}
    arrows = [svg.arrow(kinds.get(line.target, "ahead"), line.points) for line in lines]
    return svg.picture(_("The flow of the plan"), laid.width, laid.height, [*arrows, *nodes])


def _about_task(task: Task, status: str) -> str:
    parts = [_("Task %(number)s") % {"number": task.number}, task.intent]
    if task.reviews:
        parts.append(_("reviews task %(task)s") % {"task": task.reviews})
    elif task.depends_on:
        parts.append(_("after task %(tasks)s") % {"tasks": ", ".join(map(str, task.depends_on))})
    if task.reworks:
        words = ngettext("reworked once", "reworked %(times)s times", task.reworks)
        parts.append(words % {"times": task.reworks})
    return " · ".join([*parts, status, shorten(task.goal, 200)])


def _start(run: Run, has_plan: bool) -> tuple[str, str, str]:
    if run.waiting_for == Run.WaitingFor.PLAN:
        return "attention", _("Plan"), _("To approve")
    if has_plan:
        return "good", _("Plan"), pgettext("of a plan", "Made")
    tone, label = state("paused" if run.waiting_for else "working")
    return tone, _("Plan"), str(label)


def _end(run: Run) -> tuple[str, str, str]:
    if run.waiting_for == Run.WaitingFor.RESULT:
        return "attention", _("Result"), _("To approve")
    tone, label = state(run.status if run.ended else "pending")
    return tone, _("Result"), str(label)


def lane_name(lane: str) -> str:
    return _("person") if lane == PERSON else _("gate") if lane == GATE else lane


def draw_trajectory(run: Run, laid: Trajectory, began: datetime) -> SafeString:
    waiting = "unfinished" if run.ended else "paused" if run.waiting_for else "working"
    states = {
        "open": (state(waiting).mark, str(state(waiting).label)),
        "done": ("done", _("Done")),
        "failed": ("bad", _("Failed")),
        "passed": ("good", _("Passed")),
        "rejected": ("bad", _("Rejected")),
        "returned": ("bad", _("Sent back")),
        "accepted": ("good", _("Accepted")),
    }
    arrows, nodes, badges = [], [], []
    for stop, (x, y) in laid.places.items():
        tone, status = states[stop.state]
        elapsed = _elapsed(stop.at, began)
        if way := laid.ways.get(stop):
            arrows.append(svg.arrow(stop.way, way))
            if stop.number:
                (left, top), (right, bottom) = way[-2:]
                badges.append(svg.badge((left + right) // 2, (top + bottom) // 2, str(stop.number)))
        is_role = stop.lane not in (GATE, PERSON)
        side = 2 * RADIUS
        shapes = (
            f'<rect x="-{RADIUS}" y="-{RADIUS}" width="{side}" height="{side}" '
            f'rx="{RADIUS if is_role else 6}"/>{svg.text("middle", 0, 4, str(stop.task or "•"))}'
        )
        if tone not in ("done", "busy"):  # Colour is not the only sign.
            shapes += svg.mark(tone, 2, -20)
        name = f"stop-{stop.envelope}" if is_role else f"stop-{stop.envelope}-{stop.state}"
        label = " · ".join([*_about_stop(stop), status, elapsed])
        nodes.append(svg.node(name, tone, _address(run, stop.envelope), label, (x, y), shapes))
        nodes.append(svg.text("middle time", x, laid.height - 8, elapsed))
    shapes_in_order = [*arrows, *badges, *nodes]
    return svg.picture(_("The trajectory of the work"), laid.width, laid.height, shapes_in_order)


def _about_stop(stop: Stop) -> Iterator[str]:
    yield lane_name(stop.lane)
    if stop.task:
        yield _("Task %(number)s") % {"number": stop.task}
    if stop.source and stop.way != "on":
        words = {
            "back": _("return %(number)d, from the %(role)s"),
            "chain": _("passed on by the %(role)s"),
            "help": _("helps the %(role)s"),
        }
        yield words[stop.way] % {"number": stop.number, "role": lane_name(stop.source.lane)}


def _elapsed(at: datetime, began: datetime) -> str:
    minutes, seconds = divmod(int((at - began).total_seconds()), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"


def _address(run: Run, envelope: int) -> str:
    return f"{run.get_absolute_url()}envelopes/{envelope}/"
