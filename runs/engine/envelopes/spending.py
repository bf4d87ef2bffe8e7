"""Which endpoint an envelope's calls go to, and whether the budget allows another."""

from decimal import Decimal

from projects.access import ENGINE
from projects.events import record
from projects.roles import Role
from projects.sql.prepared import prepared
from runs.bridge import bridge
from runs.engine.envelopes.journal import Journal
from runs.models import Endpoint
from runs.protocol.endings import Failed, OverBudget, Reason

LIGHTER_FROM = Decimal("0.8")
_usable = prepared(Endpoint.usable)


async def endpoints_for(journal: Journal, role: Role) -> list[Endpoint]:
    """The endpoint to use, and then those to fall back on. They are read once for an envelope."""
    if not journal.endpoints:
        permit_call(journal)  # The choice waits too: a raised budget may change it.
        run = journal.stretch.run
        journal.endpoints = [run.endpoint] if run.endpoint.recorded else await _pick(journal, role)
    return journal.endpoints


def permit_call(journal: Journal) -> None:
    """Raises if no new call may start. It reads only what the run's own writes keep current."""
    stretch = journal.stretch
    if stretch.pause:
        raise stretch.pause
    if stretch.budget_used >= 1:
        raise OverBudget


async def _pick(journal: Journal, role: Role) -> list[Endpoint]:
    stretch, run = journal.stretch, journal.stretch.run
    usable = await bridge(_usable)
    by_id, by_name = {e.pk: e for e in usable}, {e.name: e for e in usable if e.name}
    own = by_name.get(role.endpoint) if role.endpoint else by_id.get(run.endpoint_id)
    named = [endpoint for endpoint in (own, by_name.get(role.fallback)) if endpoint]
    if not named:
        raise Failed(Reason.MODEL_ERROR, _missing(role, run.endpoint))

    first = named[0]
    if journal.began_on is not None:
        first = by_id.get(journal.began_on, first)
    elif stretch.budget_used >= LIGHTER_FROM:
        first = next((endpoint for endpoint in usable if endpoint.is_lighter), first)
        if first != named[0]:
            about = {"role": role.name, "endpoint": first.name}
            await stretch.write(record, ENGINE, "envelope.lightened", run.pk, **about)
    return list(dict.fromkeys([first, *named]))


def _missing(role: Role, of_run: Endpoint) -> str:
    if role.endpoint:
        return (
            f"Its endpoint {role.endpoint!r} does not exist. Add an endpoint of that name, or "
            "give the role another, and continue the run."
        )
    return f"The run's endpoint {of_run.name!r} was deleted. Continue the run to use the default."
