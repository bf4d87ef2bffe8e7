"""The job that pushes a run's revision to the upstream. It is safe to do again at any point."""

import tempfile
from contextlib import suppress
from typing import IO
from uuid import UUID

from django.db.models import QuerySet
from procrastinate import JobContext

from projects.access import locked
from projects.errors import NotFound, Refusal
from projects.git.graph import Graph
from projects.git.remote import compare_link
from projects.git.wire import pack
from projects.models import EMPTY_TREE
from projects.operations.upstream import get_upstream, remote_of
from projects.sources import INPUTS
from projects.workspace.store import FOLDER, Store
from runs.bridge import bridge
from runs.models import Push
from runs.state.pushes import settle


async def push_upstream(context: JobContext, run_id: str) -> None:
    """If it stops short of settling the push, `recovery` queues it again."""
    held = Push.objects.filter(pk=UUID(run_id), job_id=context.job.id, status=Push.Status.PENDING)
    if (push := await bridge(held.select_related("run").first)) is None:
        return
    try:
        status, error = await _send(push), ""
    except Refusal as refusal:
        status, error = Push.Status.FAILED, str(refusal)
    await bridge(_settle, held, push, status, error)


async def _send(push: Push) -> Push.Status:
    upstream = await bridge(get_upstream, push.run.project_id)
    remote = await bridge(remote_of, upstream)
    branches = await remote.branches(to_push=True)
    if push.branch not in branches:
        with tempfile.TemporaryFile() as file:
            # The last merged commit counts as theirs, though their branch may have moved past it.
            theirs = [*branches.values(), *([upstream.tip] if upstream.branch in branches else [])]
            if not await bridge(_prepare, push, upstream.url, theirs, file):
                return Push.Status.NEEDS_CONSENT
            await remote.create_branch(push.branch, push.run.revision, file)
    elif branches[push.branch] != push.run.revision:
        raise Refusal(f"The upstream already has a branch {push.branch}, with other commits.")
    push.url = upstream.url
    push.compare_url = compare_link(upstream.url, upstream.branch, push.branch)
    return Push.Status.PUSHED


def _prepare(push: Push, url: str, theirs: list[str], file: IO[bytes]) -> bool:
    """Write the pack, unless it would carry attachments that no owner has let go to this URL."""
    graph = Graph(push.run.project_id)
    held = graph.reach(theirs)
    commits = graph.reach([push.run.revision]) - held
    sent = graph.to_send(commits, held)
    paths = _attachments(graph, commits, set(sent))
    if paths and not (push.consented_by and push.url == url and paths <= set(push.attachments)):
        push.url, push.attachments, push.consented_by = url, sorted(paths), ""
        return False
    file.writelines(pack(graph.project_id, sent))
    return True


def _attachments(graph: Graph, commits: set[str], sent: set[str]) -> set[str]:
    """From every commit: a file that was deleted since is still in the history."""
    store = Store(graph.project_id)
    found = (store.find(graph.commits[sha].tree, INPUTS.rstrip("/")) for sha in commits)
    folders = {entry.sha if entry and entry.mode == FOLDER else EMPTY_TREE for entry in found}
    return {
        INPUTS + path
        for folder in folders
        for path, file in store.files(folder).items()
        if file.sha in sent
    }


def _settle(held: QuerySet[Push], push: Push, status: Push.Status, error: str) -> None:
    # The project may have been deleted meanwhile.
    with suppress(NotFound), locked(push.run.project_id) as project:
        if held.exists():
            settle(project, push, status, error)
