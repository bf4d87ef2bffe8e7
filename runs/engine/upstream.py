"""A run's first step in a project that has an upstream: merge what is new there."""

import tempfile
from functools import partial

from projects.access import ENGINE
from projects.errors import Conflict, NotFound, Refusal
from projects.events import record
from projects.models import Project
from projects.operations.upstream import Fetch, get_upstream
from projects.sql.statements import update
from runs.bridge import bridge
from runs.engine.rebase import follow_head
from runs.protocol.endings import Failed, Reason
from runs.stretch import Stretch
from runs.stretch.claims import claimed


async def catch_up(stretch: Stretch) -> None:
    """A conflict ends the run before it costs anything, since a reset would discard its work.

    An upstream that cannot be fetched holds nobody up: the run goes on, and says so.
    """
    run, warning = stretch.run, ""
    try:
        fetch = await bridge(lambda: Fetch(get_upstream(run.project_id)))
        with tempfile.TemporaryFile() as pack:
            tip = await bridge(fetch.store, await fetch.download(pack), pack)
        await bridge(fetch.merge, tip, ENGINE, partial(claimed, run))
    except NotFound:
        pass  # An owner has just removed it.
    except Conflict as conflict:
        raise Failed(Reason.UPSTREAM_CONFLICT, str(conflict)) from None
    except Refusal as refusal:
        await bridge(fetch.note, str(refusal))
        warning = f"This run started without the upstream's latest commits. {refusal}"
    await follow_head(stretch)

    def save(project: Project) -> None:
        update(run, awaits_upstream=False, upstream_warning=warning)
        if warning:
            record(project, ENGINE, "upstream.missed", run.pk, warning=warning)

    await stretch.write(save)
