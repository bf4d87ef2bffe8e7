"""Which endpoint an envelope's calls go to, and whether the budget allows another."""

from projects.roles import Role
from runs.engine.journal import Journal
from runs.models import Endpoint


async def endpoints_for(journal: Journal, role: Role) -> list[Endpoint]:
    """The endpoint to use, and then its fallback, if any."""
    return [journal.stretch.run.endpoint]


async def permit_call(journal: Journal) -> None:
    """Raises if no new call may start."""
    if journal.stretch.question:
        raise journal.stretch.question
