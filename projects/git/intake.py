"""Taking in commits from outside, by push or from the upstream."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from typing import IO

from django.db import transaction
from dulwich.errors import ObjectFormatException
from dulwich.objects import parse_tree

from projects.errors import Refusal
from projects.git.graph import Graph, links_of
from projects.git.unpack import Unpacked
from projects.models import EMPTY_TREE, Project, Revision
from projects.text import clip, storable
from projects.workspace import objects
from projects.workspace.objects import BLOB, COMMIT, TREE, Raw
from projects.workspace.paths import clean_path
from projects.workspace.store import FOLDER, LINK, PLAIN, RUNNABLE, SUBMODULE

MOST_REVISIONS = 1000  # Of one import. They are written under the project's lock.
_KINDS = {FOLDER: TREE, PLAIN: BLOB, RUNNABLE: BLOB, LINK: BLOB, 0o100664: BLOB}
_AUTHOR = re.compile(rb"^author ([^<\n]*)(?:<[^\n]*> (\d{1,10}) )?", re.MULTILINE)


@contextmanager
def taking(project_id: int, pack: IO[bytes], tip: str) -> Iterator[Graph]:
    """Store what `tip` needs from the pack. If the block refuses it, nothing is kept."""
    with tempfile.TemporaryFile() as scratch:
        unpacked = Unpacked(project_id, pack, scratch)
        needed = _needed(project_id, unpacked, tip)
        with transaction.atomic():
            # In the order that `Store.save` uses, so that two writers cannot deadlock.
            objects.write(project_id, map(unpacked.get, sorted(needed)))
            yield Graph(project_id)


def _needed(project_id: int, unpacked: Unpacked, tip: str) -> list[str]:
    kinds, pending = {tip: COMMIT}, [tip]
    while pending:
        if (spot := unpacked.spots.get(sha := pending.pop())) and spot.kind != BLOB:
            for target, kind in _references(unpacked.get(sha)):
                if target not in kinds:
                    pending.append(target)
                if kinds.setdefault(target, kind) != kind:
                    raise Refusal(f"The object {target} is used as two kinds of thing.")
    stored = objects.describe(project_id, kinds)
    for sha, kind in kinds.items():
        found = stored.get(sha) or unpacked.spots.get(sha)
        if found is None and kind == COMMIT:
            raise Refusal(
                f"The commit {sha:.8} is missing. If your clone is shallow, "
                "run `git fetch --unshallow` and push again."
            )
        if found is None or found[0] != kind:
            raise Refusal(f"The object {sha} is missing or damaged.")
    return [sha for sha in kinds if sha not in stored]


def _references(item: Raw) -> list[tuple[str, int]]:
    if item.kind != TREE:
        tree, parents = links_of(item.data)
        return [(tree, TREE), *((parent, COMMIT) for parent in parents)]
    try:
        entries = list(parse_tree(item.data, 20))
    except (ObjectFormatException, ValueError):
        raise Refusal(f"The tree {item.sha} is damaged.") from None
    for name, mode, _ in entries:
        _check_entry(name, mode)
    order = [name + b"/" if mode == FOLDER else name for name, mode, _ in entries]
    if order != sorted(order) or len({name for name, _, _ in entries}) < len(entries):
        raise Refusal(f"The tree {item.sha} is out of order, or has a name twice.")
    return [(sha.decode(), _KINDS[mode]) for _, mode, sha in entries if mode != SUBMODULE]


@lru_cache(4096)  # Each version of a folder has nearly the same names.
def _check_entry(name: bytes, mode: int) -> None:
    clean_path(text := name.decode(errors="surrogateescape"))
    if "/" in text or (mode not in _KINDS and mode != SUBMODULE):
        raise Refusal(f"{text!r} is not a file, a link or a folder that git can check out.")


def revisions_to(project: Project, graph: Graph, tip: str) -> list[Revision]:
    """Unsaved rows for the commits from the head up to `tip`, which comes last."""
    commits = graph.since(project.head, tip) or [tip]
    shown = commits[-MOST_REVISIONS:]
    rows = {item.sha: _revision(project, graph, item) for item in objects.read(project.pk, shown)}
    if len(shown) < len(commits):
        rows[shown[0]].previous_tree = project.tree
    return [rows[sha] for sha in shown]


def _revision(project: Project, graph: Graph, commit: Raw) -> Revision:
    tree, parents = graph.commits[commit.sha]
    header, _, message = commit.data.partition(b"\n\n")
    author = _AUTHOR.search(header)
    assert author, "`links_of` has seen the line"
    return Revision(
        project=project,
        commit=commit.sha,
        tree=tree,
        previous_tree=graph.commits[parents[0]].tree if parents else EMPTY_TREE,
        message=clip(_text(message), 10_000) or "(no message)",
        author=_text(author[1])[:150],
        created_at=datetime.fromtimestamp(int(author[2] or 0), UTC),
    )


def _text(data: bytes) -> str:
    return storable(data.decode(errors="replace")).strip()
