"""Facts and links: what the work rests on, checked against what was really read."""

import re
from collections.abc import Iterator
from itertools import pairwise

from django.db.models import Q

from projects.models import Source
from projects.sources import held, is_address, plain_address
from projects.text import shorten
from projects.workspace.store import Store
from runs.gate.quotes import find_quote
from runs.gate.testfiles import is_test
from runs.models import Run
from runs.protocol.proof import Citation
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


def prose_files(store: Store, run: Run, tree: str) -> list[str]:
    changes = store.changes(run.base, tree)
    return [p for p, c in changes.items() if c.new and p.endswith(_PROSE) and not is_test(p)]


def unseen_links(store: Store, run: Run, tree: str) -> list[str]:
    """Links in the delivered text that were in no source, request, rule or earlier version."""
    changes = store.changes(run.base, tree)
    olds, news = store.versions({path: changes[path] for path in prose_files(store, run, tree)})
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


def _links(data: bytes) -> Iterator[str]:
    for link in _LINK.findall(data.decode(errors="replace")):
        yield plain_address(link.rstrip(".,;:!?*_"))


def _phrases(data: bytes) -> set[tuple[str, str]]:
    return set(pairwise(re.findall(r"[\u3040-\u9fff]|\w+", data.decode(errors="replace"))))
