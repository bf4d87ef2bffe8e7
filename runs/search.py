"""Finding runs by what was asked and what came of it.

Words are matched as parts of the text, since Chinese has no spaces at which to index it.
"""

import re

from django.db.models import Q, QuerySet

from projects.errors import checked_text
from runs.models import Run

RESULTS = ("reply", "reason", "question")


def search_terms(query: str) -> list[str]:
    """Each word, or each phrase in quotes."""
    checked_text(query, "search", 200, required=False)
    return [phrase or word for phrase, word in re.findall(r'["“]([^"“”]+)["”]|(\S+)', query)]


def matching(runs: QuerySet[Run], terms: list[str]) -> QuerySet[Run]:
    for term in terms:
        places = [(f"{field}__icontains", term) for field in ("request", *RESULTS)]
        runs = runs.filter(Q(*places, _connector=Q.OR))
    return runs
