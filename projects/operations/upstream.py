"""A project's upstream: the team's own repository, which it merges from."""

import re
import tempfile
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from typing import IO

from asgiref.sync import async_to_sync
from django.utils import timezone
from dulwich.refs import Ref, check_ref_format

from projects.access import Actor, Level, changing, require
from projects.addresses import checked_url, is_listed
from projects.errors import Conflict, NotFound, Refusal, checked_text
from projects.events import record
from projects.git.graph import Graph
from projects.git.intake import revisions_to, taking
from projects.git.remote import Remote
from projects.models import EMPTY_TREE, Project, Revision, Site, Upstream
from projects.operations.imports import arrive
from projects.operations.revisions import new_commit
from projects.secrets import seal, unseal
from projects.text import shorten, storable
from projects.workspace.admission import check_tree
from projects.workspace.merge import merge
from projects.workspace.store import Store

Fence = Callable[[], AbstractContextManager[Project]]


def get_upstream(project_id: int) -> Upstream:
    if (upstream := Upstream.objects.filter(project_id=project_id).first()) is None:
        raise NotFound("This project has no upstream.")
    return upstream


def remote_of(upstream: Upstream) -> Remote:
    token = upstream.sealed_token and unseal(upstream.sealed_token)
    return Remote(upstream.url, token, Site.objects.get().allowed_hosts)


def set_upstream(
    actor: Actor, project: Project, url: str, branch: str = "", token: str = ""
) -> Upstream:
    """Saved only if it can be fetched, and then merged. A blank token keeps the old one, at the
    same address. A blank branch is the repository's default."""
    require(actor, project, Level.OWNER)
    upstream = _described(project, url, branch, token)
    fetch = Fetch(upstream)
    tip = fetch.now()
    with changing(actor, project, Level.OWNER) as current:
        upstream.save()
        Project.objects.filter(pk=project.pk).update(has_upstream=True)
        record(current, actor, "upstream.set", url=upstream.url, branch=upstream.branch)
    with suppress(Conflict):  # It is kept as the upstream's problem, and shown.
        fetch.merge(tip, actor, partial(changing, actor, project))
    return get_upstream(project.pk)


def _described(project: Project, url: str, branch: str, token: str) -> Upstream:
    parsed = checked_url(checked_text(url, "address", 500))
    if parsed.query or parsed.fragment or len(url := str(parsed).rstrip("/")) > 500:
        raise Refusal("Give the repository's clone URL, with no ? or # in it.")
    branch = checked_text(branch, "branch", 200, required=False).strip()
    if branch and not check_ref_format(Ref(f"refs/heads/{branch}".encode())):
        raise Refusal(f"{branch!r} is not the name of a branch.")
    if not re.fullmatch(r"[!-~]{0,1000}", token := token.strip()):
        raise Refusal("The token must be plain ASCII without spaces, 1,000 characters at most.")
    sealed = seal(token) if token else ""
    if not token and (old := Upstream.objects.filter(project=project, url=url).first()):
        sealed = old.sealed_token
    allowed = Site.objects.get().allowed_hosts
    listed = is_listed(parsed.raw_host.decode(), parsed.port or 80, allowed)
    if sealed and parsed.scheme == "http" and not listed:
        raise Refusal("A token goes only over https://, or to one of the site's allowed hosts.")
    return Upstream(project=project, url=url, branch=branch, sealed_token=sealed)


def remove_upstream(actor: Actor, project: Project) -> None:
    with changing(actor, project, Level.OWNER) as project:
        get_upstream(project.pk).delete()
        Project.objects.filter(pk=project.pk).update(has_upstream=False)
        record(project, actor, "upstream.removed")


def pull_upstream(actor: Actor, project: Project, *, reset: bool = False) -> Upstream:
    """Merge what is new there or, with `reset`, make the upstream's commit the head."""
    level = Level.OWNER if reset else Level.EDITOR
    require(actor, project, level)
    fetch = Fetch(get_upstream(project.pk))
    try:
        tip = fetch.now()
    except Refusal as refusal:
        fetch.note(str(refusal))
        raise
    fetch.merge(tip, actor, partial(changing, actor, project, level), reset=reset)
    return get_upstream(project.pk)


class Fetch:
    """One look at the upstream, in steps, so that a worker holds no thread while it waits."""

    def __init__(self, upstream: Upstream) -> None:
        self.upstream, self.project_id = upstream, upstream.project_id
        self.remote = remote_of(upstream)
        recent = Revision.objects.filter(project_id=self.project_id).order_by("-id")[:50]
        self.haves = [*filter(None, [upstream.tip]), *recent.values_list("commit", flat=True)]

    def now(self) -> str:
        with tempfile.TemporaryFile() as pack:
            return self.store(async_to_sync(self.download)(pack), pack)

    async def download(self, pack: IO[bytes]) -> str:
        """Returns the branch's commit."""
        branches = await self.remote.branches()
        branch = self.upstream.branch or storable(self.remote.default_branch)[:200] or "main"
        if (tip := branches.get(branch)) is None:
            others = shorten(storable(", ".join(branches)), 200) or "none yet"
            raise Refusal(f"The upstream has no branch {branch}. It has: {others}.")
        self.upstream.branch = branch
        if tip not in self.haves:
            await self.remote.fetch(tip, self.haves, pack)
        return tip

    def store(self, tip: str, pack: IO[bytes]) -> str:
        if tip != self.upstream.tip:
            head = Project.objects.get(pk=self.project_id).tree
            with taking(self.project_id, pack, tip) as graph:
                check_tree(Store(self.project_id), graph.commits[tip].tree, head)
        return tip

    def note(self, problem: str, **more: object) -> None:
        same = Upstream.objects.filter(project_id=self.project_id, url=self.upstream.url)
        same.update(problem=storable(problem), checked_at=timezone.now(), **more)

    def merge(self, tip: str, actor: Actor, fence: Fence, *, reset: bool = False) -> None:
        """Raises Conflict, and changes nothing, if the two do not merge."""
        while True:
            project = Project.objects.get(pk=self.project_id)
            try:
                revisions = self._steps(project, tip, actor, reset=reset)
            except Refusal as refusal:
                self.note(str(refusal), tip=tip)
                raise Conflict(str(refusal)) from None
            with fence() as current:
                if current.head != project.head:
                    continue  # Merge again, unlocked.
                if reset and revisions:
                    record(current, actor, "upstream.reset", commit=tip)
                    revisions[-1].previous_tree = current.tree
                if revisions:
                    arrive(current, actor, "upstream", revisions)
                return self.note("", tip=tip)

    def _steps(self, project: Project, tip: str, actor: Actor, *, reset: bool) -> list[Revision]:
        if tip == project.head:
            return []
        graph = Graph(project.pk)
        base = graph.merge_base(project.head, tip)
        if reset or not project.head or base == project.head:
            return revisions_to(project, graph, tip)
        if base == tip:
            return []
        start = graph.commits[base].tree if base else EMPTY_TREE
        store = Store(project.pk, submodules=True)
        tree, conflicts = merge(store, start, project.tree, graph.commits[tip].tree)
        if conflicts:
            raise Conflict(
                f"The project and the upstream's {self.upstream.branch} conflict in "
                f"{shorten(', '.join(conflicts), 500)}. An owner can reset the project to the "
                "upstream, or an editor can merge the two in a clone and push the result here."
            )
        check_tree(Store(project.pk), tree, project.tree)
        subject = f"Merge the upstream's {self.upstream.branch}"
        return [*revisions_to(project, graph, tip), new_commit(project, actor, tree, subject, tip)]
