"""Laying a plan out from left to right, so that no line passes behind a box."""

from collections.abc import Sequence
from dataclasses import dataclass
from graphlib import TopologicalSorter
from typing import NamedTuple

START, END = 0, -1  # The scheduler and the result, beside the tasks' own numbers.
WIDTH, END_WIDTH, HEIGHT = 212, 112, 52
_ACROSS, _DOWN, _MARGIN = 34, 16, 16
Point = tuple[int, int]


class Planned(NamedTuple):
    number: int
    depends_on: Sequence[int]
    reviews: int | None


class Box(NamedTuple):
    x: int
    y: int
    width: int


class Line(NamedTuple):
    source: int
    target: int
    points: list[Point]


@dataclass
class Flow:
    boxes: dict[int, Box]  # In reading order: each comes after all that it waits for.
    lines: list[Line]
    width: int
    height: int


def lay_out(tasks: Sequence[Planned]) -> Flow:
    before = _predecessors(tasks)
    column: dict[int, int] = {}
    for node, sources in before.items():
        column[node] = max((column[source] + 1 for source in sources), default=0)
    rows = _rows(before, column)

    def box(node: int, at: int) -> Box:
        x = _MARGIN + (END_WIDTH + _ACROSS + (at - 1) * (WIDTH + _ACROSS) if at else 0)
        width = END_WIDTH if at in (0, column[END]) else WIDTH
        return Box(x, _MARGIN + rows[at][node] * (HEIGHT + _DOWN), width)

    def line(source: int, target: int) -> Line:
        passed = [box(source, at) for at in range(column[source], column[target])]
        sides = [
            (x, y + HEIGHT // 2)
            for left, y, width in (*passed, boxes[target])
            for x in (left, left + width)
        ]
        return Line(source, target, sides[1:-1])

    boxes = {node: box(node, column[node]) for node in before}
    lines = [line(source, node) for node, sources in before.items() for source in sources]
    deepest = max(max(taken.values()) for taken in rows)
    height = 2 * _MARGIN + HEIGHT + deepest * (HEIGHT + _DOWN)
    return Flow(boxes, lines, boxes[END].x + END_WIDTH + _MARGIN, height)


def _predecessors(tasks: Sequence[Planned]) -> dict[int, list[int]]:
    """What each node directly waits for, in an order that can be carried out."""
    reviews: dict[int, list[int]] = {}
    for task in tasks:
        if task.reviews is not None:
            reviews.setdefault(task.reviews, []).append(task.number)
    waits: dict[int, set[int]] = {START: set()}
    for number, depends_on, reviewed in tasks:
        ends = {end for other in depends_on for end in reviews.get(other, [other])}
        waits[number] = {START, *ends} if reviewed is None else {reviewed}
    waits[END] = set(waits)
    behind: dict[int, set[int]] = {}
    direct = {}
    for node in TopologicalSorter(waits).static_order():
        implied = set[int]().union(*(behind[source] for source in waits[node]))
        behind[node], direct[node] = waits[node] | implied, sorted(waits[node] - implied)
    return direct


def _rows(before: dict[int, list[int]], column: dict[int, int]) -> list[dict[int, int]]:
    """For each column, the row of each node in it, and of each whose lines pass through it."""
    reach = dict(column)
    for node, sources in before.items():
        for source in sources:
            reach[source] = max(reach[source], column[node] - 1)
    rows = [{START: 0}]
    for at in range(1, column[END] + 1):
        left = rows[-1]
        wanted = [(row, True, node) for node, row in left.items() if reach[node] >= at]
        wanted += [
            (min(left[source] for source in sources), False, node)
            for node, sources in before.items()
            if column[node] == at
        ]
        taken, free = {}, 0
        for row, _, node in sorted(wanted):
            taken[node] = max(row, free)
            free = taken[node] + 1
        rows.append(taken)
    return rows
