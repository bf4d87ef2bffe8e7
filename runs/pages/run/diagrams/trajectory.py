"""Who had the work when: a run's envelopes as stops on lanes, and how the work passed on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import accumulate
from typing import Literal, NamedTuple

from runs.pages.run.diagrams.flow import Planned, Point

# Lanes that are no role's. No role's name can begin so.
PERSON, GATE = "@person", "@gate"
RADIUS = 13
_LANE, _TRACK, _MOST_TRACKS, _AXIS = 46, 24, 4, 24  # The stylesheet has these too.
_ROOM, _LEAST_STEP, _MOST_STEP = 680, 52, 96


class Sent(NamedTuple):
    """An envelope."""

    id: int
    task: int
    attempt: int
    turn: int
    helps: str
    role: str
    sender: str
    status: str
    passed: bool | None  # A reviewer's verdict.
    at: datetime


class Ruling(NamedTuple):
    """The gate's last word on a task."""

    task: int
    state: Literal["accepted", "rejected"]
    at: datetime


@dataclass(eq=False)
class Stop:
    lane: str
    at: datetime
    task: int
    thread: int  # The task, or the one that it reviews.
    state: str  # An envelope's status, or "passed", "rejected", "returned" or "accepted".
    envelope: int  # For the gate and a person: the one that they sent back to, or accepted.
    source: "Stop | None" = None
    way: Literal["on", "chain", "help", "back"] = "on"  # How the work came from there.
    number: int = 0  # Of a way back: which of the run's returns it is.


@dataclass
class Trajectory:
    lanes: dict[str, int]  # From the top, each with its number of tracks.
    places: dict[Stop, Point]
    ways: dict[Stop, list[Point]]  # The line that leads to each.
    width: int
    height: int


def stops_of(
    envelopes: Iterable[Sent], tasks: Sequence[Planned], rulings: Iterable[Ruling]
) -> list[Stop]:
    """In order of time."""
    plan = {task.number: task for task in tasks}
    stops: list[Stop] = []
    by_envelope: dict[int, Stop] = {}
    last: dict[int, Stop] = {}  # Of each task together with its reviews.
    places: set[tuple[int, int, int]] = set()
    returns = 0
    happenings: list[Sent | Ruling] = [*envelopes, *rulings]
    for sent in sorted(happenings, key=lambda happening: happening.at):
        at, number = sent.at, sent.task
        if isinstance(sent, Ruling):
            if (judged := last.get(number)) and judged.state != "rejected":
                last[number] = Stop(GATE, at, number, number, sent.state, judged.envelope, judged)
                stops.append(last[number])
            continue
        state = sent.status if sent.passed is None else "passed" if sent.passed else "rejected"
        task = plan.get(sent.task, Planned(sent.task, (), None))
        thread, place = task.reviews or task.number, (sent.task, sent.attempt, sent.turn)
        stop = by_envelope[sent.id] = Stop(sent.role, at, sent.task, thread, state, sent.id)
        if sent.helps:
            stop.source, stop.way = by_envelope.get(int(sent.helps.partition(".")[0])), "help"
        elif thread not in last:
            earlier = [last[other] for other in (0, *task.depends_on) if other in last]
            stop.source = max(earlier, key=lambda each: each.at, default=None)
        else:
            stop.source = last[thread]
            # In a place that is taken, it only stands in for a role that failed.
            if place not in places and _is_rework(sent, task):
                if returner := _returner(sent, last[thread]):
                    stop.source = returner
                    stops.append(returner)
                returns += 1
                stop.way, stop.number = "back", returns
            elif place not in places and not task.reviews:
                stop.way = "chain"
        if not sent.helps:
            last[thread] = stop
            places.add(place)
        stops.append(stop)
    return stops


def _is_rework(sent: Sent, task: Planned) -> bool:
    """A producer's new attempt starts at turn 0, and a reviewer is asked again in a later turn."""
    return sent.turn > 0 if task.reviews else sent.turn == 0


def _returner(sent: Sent, before: Stop) -> Stop | None:
    """A stop for the gate or the person who sent the work back. A reviewer has one already."""
    if (before.lane, before.state) == (sent.sender, "rejected"):
        return None
    lane = PERSON if sent.sender == "user" else GATE
    return Stop(lane, sent.at, before.thread, before.thread, "returned", sent.id, before)


def lay_out(stops: Sequence[Stop], most: int | None = None) -> Trajectory:
    """The last `most` stops, one to a column. Work moves down the lanes, so a return climbs."""
    shown = stops[-most:] if most else stops
    tracks, rank = _tracks(shown), {PERSON: -1, GATE: 1}
    lanes = dict.fromkeys(sorted((s.lane for s in stops), key=lambda lane: rank.get(lane, 0)), 1)
    for stop in shown:
        lanes[stop.lane] = max(lanes[stop.lane], tracks[stop.thread] + 1)
    heights = (_LANE + _TRACK * (count - 1) for count in lanes.values())
    *tops, bottom = accumulate(heights, initial=0)
    top = dict(zip(lanes, tops, strict=True))

    def level(stop: Stop) -> int:
        track = min(tracks.get(stop.thread, 0), lanes[stop.lane] - 1)
        return top[stop.lane] + _LANE // 2 + _TRACK * track

    step = max(_LEAST_STEP, min(_MOST_STEP, _ROOM // len(shown)))
    places = {stop: (index * step + step // 2, level(stop)) for index, stop in enumerate(shown)}
    ways = {}
    for stop, (x, y) in places.items():
        if stop.source:
            # A source that is too early to be shown lies off the left edge.
            left, height = places.get(stop.source) or (-step // 2, level(stop.source))
            # It changes lanes only in the last gap between columns, where no stop can be.
            turn = (x - step + RADIUS, height)
            ways[stop] = [(left + RADIUS, height), turn, (x - RADIUS - 1, y)]
    return Trajectory(lanes, places, ways, step * len(shown), bottom + _AXIS)


def _tracks(stops: Sequence[Stop]) -> dict[int, int]:
    """Threads that overlap in time keep to different tracks within each lane."""
    ends = {stop.thread: index for index, stop in enumerate(stops)}
    taken_until = [-1] * _MOST_TRACKS
    tracks: dict[int, int] = {}
    for index, stop in enumerate(stops):
        if stop.thread not in tracks:
            track = min(range(_MOST_TRACKS), key=lambda each: max(taken_until[each], index - 1))
            tracks[stop.thread] = track
            taken_until[track] = max(taken_until[track], ends[stop.thread])
    return tracks
