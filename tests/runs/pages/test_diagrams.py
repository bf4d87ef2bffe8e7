"""The layout of the flow diagram and of the trajectory."""

from datetime import UTC, datetime, timedelta
from itertools import combinations, pairwise

from hypothesis import given, settings
from hypothesis import strategies as st

from runs.pages.run.diagrams import flow, trajectory
from runs.pages.run.diagrams.flow import END, HEIGHT, START, Planned
from runs.pages.run.diagrams.trajectory import GATE, PERSON, Ruling, Sent


def pairs(*dependencies):
    """Tasks 1, 3, 5 and so on, each with its review."""
    return [
        task
        for index, after in enumerate(dependencies)
        for task in (Planned(2 * index + 1, after, None), Planned(2 * index + 2, [], 2 * index + 1))
    ]


def test_a_task_follows_the_reviews_of_what_it_depends_on():
    laid = flow.lay_out(pairs([], [], [1, 3], [1, 5]))
    assert {(line.source, line.target) for line in laid.lines} == {
        *((START, 1), (START, 3), (1, 2), (3, 4), (2, 5), (4, 5)),
        *((5, 6), (6, 7), (7, 8), (8, END)),
    }
    assert laid.boxes[1].x == laid.boxes[3].x and laid.boxes[1].y == laid.boxes[2].y


@settings(max_examples=30)
@given(st.lists(st.sets(st.integers(0, 19), max_size=3), max_size=20))
def test_boxes_never_overlap_and_no_line_passes_behind_one(wishes):
    after = [[2 * n + 1 for n in wish if n < index] for index, wish in enumerate(wishes)]
    laid = flow.lay_out(pairs(*after))
    for a, b in combinations(laid.boxes.values(), 2):
        assert abs(a.y - b.y) > HEIGHT or a.x + a.width < b.x or b.x + b.width < a.x
    for x, y, width in laid.boxes.values():
        assert x + width < laid.width and y + HEIGHT < laid.height
        for line in laid.lines:
            for (left, top), (right, _) in pairwise(line.points):
                assert left < right
                assert right <= x or left >= x + width or not y <= top <= y + HEIGHT


def test_each_return_is_numbered_whoever_made_it():
    def at(second):
        return datetime(2026, 1, 1, tzinfo=UTC) + timedelta(seconds=second)

    rows = [  # Task, attempt, turn, helps, role, sender, status, verdict.
        (0, 1, 0, "", "scheduler", "user", "done", None),
        (1, 1, 0, "", "coder", "scheduler", "done", None),
        (1, 1, 0, "2.3", "researcher", "coder", "done", None),
        (1, 1, 1, "", "writer", "coder", "done", None),
        (1, 2, 0, "", "writer", "gate", "failed", None),
        (1, 2, 0, "", "spare", "gate", "done", None),
        (2, 2, 0, "", "tester", "spare", "done", False),
        (1, 3, 0, "", "spare", "tester", "done", None),
        (2, 3, 0, "", "tester", "spare", "done", True),
        (2, 3, 1, "", "tester", "gate", "done", True),
        (1, 4, 0, "", "spare", "user", "done", None),
    ]
    sent = [Sent(number, *row, at(number)) for number, row in enumerate(rows, 1)]
    stops = trajectory.stops_of(sent, pairs([]), [Ruling(1, "accepted", at(20))])
    ways = [(stop.source.lane, stop.way, stop.number, stop.lane) for stop in stops[1:]]
    assert [way for way in ways if way[1] != "on"] == [
        ("coder", "help", 0, "researcher"),
        ("coder", "chain", 0, "writer"),
        (GATE, "back", 1, "writer"),
        ("tester", "back", 2, "spare"),
        (GATE, "back", 3, "tester"),
        (PERSON, "back", 4, "spare"),
    ]
    assert (stops[-1].lane, stops[-1].state) == (GATE, "accepted")
    laid = trajectory.lay_out(stops, 3)
    assert list(laid.places) == stops[-3:] and [*laid.lanes][:: len(laid.lanes) - 1] == [
        PERSON,
        GATE,
    ]


def test_tasks_that_overlap_in_time_get_tracks_of_their_own():
    began = datetime(2026, 1, 1, tzinfo=UTC)
    turns = [(1, "coder"), (3, "coder"), (2, "tester"), (4, "tester"), (5, "coder")]
    sent = [
        Sent(n, task, 1, 0, "", role, "scheduler", "done", None, began + timedelta(seconds=n))
        for n, (task, role) in enumerate(turns)
    ]
    laid = trajectory.lay_out(trajectory.stops_of(sent, pairs([], [], [1, 3]), []))
    levels = {stop.task: y for stop, (_, y) in laid.places.items()}
    assert levels[1] == levels[5] < levels[3] < levels[2] < levels[4]
