"""How much of each attachment a producer really read, as the journal shows it."""

from collections.abc import Sequence

from projects.roles import Role
from projects.sources import file_source
from projects.workspace.store import Store
from runs.models import Entry, Run
from runs.protocol.proof import Attachment
from runs.protocol.steps import Read


def attachments_of(store: Store, run: Run, registry: Sequence[Role]) -> list[Attachment]:
    """Reads count from this run, and from those that it continues."""
    if not run.attachments:
        return []
    runs, last = [run.pk], run
    while last.continues:
        last = last.continues
        runs.append(last.pk)
    producers = [role.name for role in registry if role.produces]
    steps = Entry.objects.filter(envelope__run__in=runs, envelope__role__in=producers)
    stored = steps.filter(step__has_key="reads").values_list("step__reads", flat=True)
    reads = [Read(*read) for each in stored for read in each]
    return [
        _attachment(store, run, path, [read for read in reads if read.path == path])
        for path in run.attachments
    ]


def _attachment(store: Store, run: Run, path: str, reads: Sequence[Read]) -> Attachment:
    if (file := store.find(run.base, path)) is None:
        return Attachment(path=path, status="not read", note="It was deleted before the run.")
    source = file_source(store, path, file)
    lines = {line for read in reads for line in range(max(read.first, 1), read.last + 1)}
    total = max((read.lines for read in reads), default=0)
    if not source.readable:
        return Attachment(path=path, status="unreadable", note=source.note)
    if total and len(lines) >= total:
        return Attachment(
            path=path, status="partly read" if source.note else "read", note=source.note
        )
    if Read(path) in reads:
        return Attachment(path=path, status="read", note="A command opened it.")
    if total:
        return Attachment(path=path, status="partly read", note=f"{len(lines)} of {total} lines.")
    return Attachment(path=path, status="not read")
