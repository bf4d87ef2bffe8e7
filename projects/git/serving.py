"""Answering `git clone`, `fetch` and `push`, in version 0 of the smart protocol.

dulwich's server asks its store for one object at a time, which here is a query for each.
"""

import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

from projects.access import Actor
from projects.errors import Refusal
from projects.git.graph import Graph
from projects.git.wire import DATA, FLUSH, NO_COMMIT, PROGRESS, line, lines, on_band, pack
from projects.models import Project
from projects.operations.imports import push_commits
from projects.text import shorten

MAIN = "refs/heads/main"
FETCH, PUSH = "git-upload-pack", "git-receive-pack"
_ABILITIES = {
    FETCH: f"multi_ack_detailed side-band-64k shallow symref=HEAD:{MAIN}",
    PUSH: "report-status delete-refs side-band-64k ofs-delta",
}


def advertise(project: Project, service: str) -> bytes:
    if not project.head:
        refs = [f"{NO_COMMIT} capabilities^{{}}"]
    elif service == FETCH:
        refs = [f"{project.head} HEAD", f"{project.head} {MAIN}"]
    else:
        # Shown the branch, git would turn down a first push of another history by itself, with
        # advice that does not work. This way the push arrives, and gets advice that does.
        refs = [f"{project.head} {MAIN if project.has_imported else '.have'}"]
    refs[0] += f"\0{_ABILITIES[service]}"
    return line(f"# service={service}") + FLUSH + b"".join(map(line, refs)) + FLUSH


def answer_fetch(project: Project, body: IO[bytes]) -> Iterator[bytes]:
    asked = [text.split() for text in lines(body) + lines(body)]

    def given(word: str) -> list[str]:
        return [words[1] for words in asked if words[1:] and words[0] == word]

    wants, ends, haves = given("want"), set(given("shallow")), given("have")
    if not wants:
        return iter([])
    graph = Graph(project.pk)
    served = graph.reach([project.head])
    if not served.issuperset(wants):
        return iter([line("ERR Only the history of main can be fetched. Try again.")])
    common = [sha for sha in haves if sha in served]
    held = graph.reach([*common, *ends], ends)
    reply: list[bytes] = []
    if depths := given("deepen"):
        reply, ends = _deepen(graph, wants, ends, depths[0])
    reply += [line(f"ACK {sha} common") for sha in common]
    if ["done"] not in asked:
        return iter([*reply, line("NAK")] if haves else reply)
    reply.append(line(f"ACK {common[-1]}" if common else "NAK"))
    data = pack(project.pk, graph.to_send(graph.reach(wants, ends) - held, held))
    if any("side-band-64k" in words for words in asked):
        data = chain(on_band(DATA, data), [FLUSH])
    return chain([b"".join(reply)], data)


def _deepen(
    graph: Graph, wants: list[str], ends: set[str], depth: str
) -> tuple[list[bytes], set[str]]:
    """The lines that tell a shallow clone where its history now ends, and those commits."""
    if not re.fullmatch("[0-9]{1,10}", depth):
        raise Refusal("The depth must be a number.")
    cut = graph.at_depth(wants, int(depth))
    opened = (graph.reach(wants, cut) & ends) - cut
    shallow = [line(f"shallow {sha}") for sha in cut - ends]
    return [*shallow, *(line(f"unshallow {sha}") for sha in opened), FLUSH], cut


def answer_push(actor: Actor, project: Project, body: IO[bytes]) -> bytes:
    commands = [text for text in lines(body) if not text.startswith("shallow ")]
    if not commands:  # Before a large push, git tries its password with an empty one.
        return b""
    commands[0], _, abilities = commands[0].partition("\0")
    report, advice = [line("unpack ok")], []
    for command in commands:
        if not (parts := re.fullmatch(r"[0-9a-f]{40} ([0-9a-f]{40}) (\S{1,1000})", command)):
            raise Refusal("This is not a push that git would send.")
        tip, ref = parts.groups()
        try:
            _check_target(ref, tip)
            push_commits(actor, project, tip, body)
            report.append(line(f"ok {ref}"))
        except Refusal as refusal:
            cause, _, cure = str(refusal).partition("\n")
            report.append(line(f"ng {ref} {shorten(cause, 2000)}"))
            if cure:
                advice.append(f"{cause}\n{cure}\n".encode(errors="replace"))
    status = b"".join(report) + FLUSH
    if "side-band-64k" not in abilities:
        return status
    return b"".join([*on_band(PROGRESS, advice[:1]), *on_band(DATA, [status]), FLUSH])


def _check_target(ref: str, tip: str) -> None:
    if not ref.startswith("refs/heads/"):
        raise Refusal("A project keeps no tags or other refs, only the branch main.")
    if ref != MAIN:
        raise Refusal(
            "A project has one branch, main.\nPush your branch to it:\n"
            f"  git push REMOTE {ref.removeprefix('refs/heads/')}:main"
        )
    if tip == NO_COMMIT:
        raise Refusal("The branch main cannot be deleted. To undo work, restore a revision.")
