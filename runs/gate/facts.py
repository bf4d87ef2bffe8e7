"""Facts, links and attachments: what the work rests on, checked against what was really read."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from django.db.models import Q

from projects.models import Source
from projects.sources import file_source, held, is_address, plain_address
from projects.text import shorten
from projects.workspace.store import Store
from runs.gate.quotes import find_quote
from runs.gate.testfiles import is_test
from runs.models import Entry, Run
from runs.protocol.proof import Attachment, Citation
from runs.protocol.results import Fact

_PROSE = (".md", ".markdown", ".txt", ".rst", ".eml", ".csv")
_LINK = re.compile(r"https?://[^\s<>\"'`)\]|，。；、）】》]+")
_NOWHERE = re.compile(r"https?://(localhost|([\w-]+\.)*example(\.(com|org|net))?)([:/]|$)")
_MAX_LINKS = 200


def cite(store: Store, run: Run, fact: Fact) -> Citation | str:
    """Where the fact's quotation stands, or what is wrong with it."""
    claim = shorten(fact.claim, 200)
    sources = held(store, run.base, fact.source)
    for source in sources:
        if span := find_quote(source.text, fact.quote):
            place = {"source": source.address, "source_id": source.pk, "run": run.number}
            return Citation(
                claim=fact.claim, quote=source.text[slice(*span)], start=span[0], **place
            )
    if sources:
        return f'"{claim}": its quote is not in {fact.source}. Copy the words exactly, or drop it.'
    never = "was never fetched" if is_address(fact.source) else "is no attachment or fetched page"
    return f'"{claim}": its source, {fact.source}, {never}.'


def carried_over(store: Store, run: Run, draft: str) -> list[Citation]:
    """The citations of earlier texts that this work only touches up."""
    changes = store.changes(run.base, draft)
    edited = {p: c for p, c in changes.items() if c.old and c.new and p.endswith(_PROSE)}
    olds, news = store.versions(edited)
    delivered = Run.objects.filter(project_id=run.project_id, status=Run.Status.DELIVERED)
    found = []
    for path in edited:
        old, new = (_phrases(data) for data in (olds[path], news[path]))
        last = delivered.filter(proof__texts__contains=[path]).order_by("-number").first()
        if last and len(old & new) >= len(old) / 2:
            found += last.proven.facts
    return found


def texts_of(store: Store, run: Run, tree: str) -> list[str]:
    changes = store.changes(run.base, tree)
    return [p for p, c in changes.items() if c.new and p.endswith(_PROSE) and not is_test(p)]


def unseen_links(store: Store, run: Run, tree: str) -> list[str]:
    """Links in the delivered text that were in no source, request, rule or earlier version."""
    changes = store.changes(run.base, tree)
    olds, news = store.versions({path: changes[path] for path in texts_of(store, run, tree)})
    links = dict.fromkeys(link for data in news.values() for link in _links(data))
    if not links:
        return []
    said = [*run.messages.values_list("text", flat=True), run.request, run.earlier, str(run.inputs)]
    said += [*run.rules, *run.project.rules.values_list("text", flat=True)]
    known = {link for text in [*map(str.encode, said), *olds.values()] for link in _links(text)}
    sources = Source.objects.filter(project_id=run.project_id)

    def seen(link: str) -> bool:
        holding = sources.filter(Q(address=link) | Q(asked=link) | Q(text__contains=link))
        rows = holding.values_list("address", "asked", "text")[:20]
        return any(link in (url, asked, *_links(text.encode())) for url, asked, text in rows)

    new = [link for link in links if link not in known and not _NOWHERE.match(link)]
    return [link for link in new[:_MAX_LINKS] if not seen(link)] + new[_MAX_LINKS:]


def attachments_of(store: Store, run: Run, producers: Sequence[str]) -> list[Attachment]:
    """How much of each attachment reached a producer, in this run or those that it continues."""
    if not run.attachments:
        return []
    runs, last = [run.pk], run
    while last.continues:
        runs.append((last := last.continues).pk)
    steps = Entry.objects.filter(envelope__run__in=runs, envelope__role__in=producers)
    stored = steps.filter(step__has_key="reads").values_list("step__reads", flat=True)
    reads = [read for each in stored for read in each]
    return [
        _attachment(store, run, path, [read[1:] for read in reads if read[0] == path])
        for path in run.attachments
    ]


def _attachment(store: Store, run: Run, path: str, reads: list[list[int]]) -> Attachment:
    """A read is its first and last line and the number of lines. A command's is all zeros."""
    if (file := store.find(run.base, path)) is None:
        return Attachment(path=path, status="not read", note="It was deleted before the run.")
    source = file_source(store, path, file)
    lines = {line for first, last, _ in reads for line in range(max(first, 1), last + 1)}
    total = max((count for *_, count in reads), default=0)
    if not source.readable:
        return Attachment(path=path, status="unreadable", note=source.note)
    if total and len(lines) >= total:
        return Attachment(
            path=path, status="partly read" if source.note else "read", note=source.note
        )
    if [0, 0, 0] in reads:
        return Attachment(path=path, status="read", note="A command opened it.")
    if total:
        return Attachment(path=path, status="partly read", note=f"{len(lines)} of {total} lines.")
    return Attachment(path=path, status="not read")


def _links(data: bytes) -> Iterator[str]:
    for link in _LINK.findall(data.decode(errors="replace")):
        yield plain_address(link.rstrip(".,;:!?*_"))


def _phrases(data: bytes) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"[\u3040-\u9fff]|\w+", data.decode(errors="replace"))))
