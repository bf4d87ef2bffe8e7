"""What roles keep from earlier runs: a window of fixed size, and a search of all the rest."""

import operator
import re
from functools import reduce
from uuid import UUID

from django.db.models import Case, IntegerField, Q, QuerySet, Value, When

from projects.models import Memory
from projects.sql.prepared import prepared
from projects.sql.statements import insert
from projects.text import shorten
from runs.models import Envelope, Run

WINDOW_RUNS = 6
WINDOW_CHARACTERS = 1600
_RECALLED = 6
# Chinese and Japanese have no spaces, so they are matched two characters at a time.
_TERM = re.compile(r"(?=([\u3040-\u9fff]{2}))|([^\W\u3040-\u9fff]{2,})")


def remember(run: Run) -> None:
    """Keep each role's last word on each of its tasks."""
    words: dict[str, dict[int, str]] = {}
    for role, task, handoff in _handoffs(run=run.pk):
        words.setdefault(role, {})[task] = handoff.removeprefix("Conclusions: ")
    asked = f'Run {run.number}, "{shorten(run.request, 120)}"'
    about = {"project_id": run.project_id, "accepted": run.succeeded, "run_id": run.pk}
    for role, handoffs in words.items():
        text = f"{asked}: {shorten(' '.join(handoffs.values()), 800)}"
        insert(Memory(role=role, text=text, **about))


@prepared
def _handoffs(*, run: UUID) -> QuerySet[Envelope, tuple[str, int, str]]:
    done = Envelope.objects.filter(run=run, status=Envelope.Status.DONE, helps="")
    return done.values_list("role", "task_number", "handoff")


@prepared
def _latest(*, project: int, role: str) -> QuerySet[Memory]:
    return Memory.objects.filter(project=project, role=role).order_by("-id")[:WINDOW_RUNS]


def window(project_id: int, role: str) -> str:
    lines: list[str] = []
    for memory in _latest(project=project_id, role=role):
        if sum(map(len, lines)) + len(_line(memory)) > WINDOW_CHARACTERS:
            break
        lines.insert(0, _line(memory))
    return "\n".join(lines)


def recall(project_id: int, query: str) -> str:
    """The memories, of any role, that match most of the query's words."""
    terms = {pair or word for pair, word in _TERM.findall(query[:300].lower())} or {query[:300]}
    runs = Run.objects.filter(project_id=project_id)
    matches = (
        Q(text__icontains=term) | Q(run_id__in=runs.filter(request__icontains=term).values("id"))
        for term in terms
    )
    points = (Case(When(m, then=Value(1)), default=0, output_field=IntegerField()) for m in matches)
    scored = Memory.objects.filter(project_id=project_id).annotate(
        score=reduce(operator.add, points)
    )
    found = list(scored.filter(score__gt=0).order_by("-score", "-id")[:_RECALLED])
    lines = [f"{_line(memory)} ({memory.role})" for memory in found]
    # A memory quotes only the start of its request, and the match may lie in the rest.
    for run in runs.filter(pk__in=[memory.run_id for memory in found]).order_by("number"):
        if len(run.request) > 120:
            lines.append(f"- Run {run.number}'s request: {shorten(run.request, 1500)}")
    return "\n".join(lines) or "Nothing in earlier runs matches."


def _line(memory: Memory) -> str:
    return f"- {'' if memory.accepted else '[not accepted] '}{memory.text}"
