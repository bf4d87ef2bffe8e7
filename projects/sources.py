"""The copies of what roles have read, which facts are checked against."""

from urllib.parse import urldefrag
from uuid import UUID

from django.db.models import Q, QuerySet

from projects.documents import read_document
from projects.errors import Refusal
from projects.models import Project, Source
from projects.text import storable
from projects.workspace.store import FOLDER, LINK, File, Store

INPUTS = "inputs/"
_VERSIONS = 5


def is_address(name: str) -> bool:
    return name.strip().lower().startswith(("http://", "https://"))


def plain_address(url: str) -> str:
    """One spelling for a page, with or without its fragment and last slash."""
    try:
        return storable(urldefrag(url.strip()).url.rstrip("/"))
    except ValueError:
        return storable(url.strip())


def citable(project: Project) -> QuerySet[Source]:
    return project.sources.exclude(kind=Source.Kind.SEARCH)


def keep_page(
    project_id: int, run_id: UUID, *, asked: str, url: str, title: str, text: str, note: str
) -> Source:
    """A page that has not changed since it was last read is kept once."""
    same = {"address": plain_address(url), "asked": plain_address(asked), "text": storable(text)}
    pages = Source.objects.filter(project_id=project_id, kind=Source.Kind.PAGE)
    about = {"title": storable(title), "note": storable(note), "run_id": run_id}
    return pages.filter(**same).first() or pages.create(
        project_id=project_id, kind=Source.Kind.PAGE, **same, **about
    )


def file_source(store: Store, path: str, file: File) -> Source:
    """A file as text. Each version is converted once."""
    key = {"project_id": store.project_id, "kind": Source.Kind.FILE, "address": path}
    if known := Source.objects.filter(**key, blob=file.sha).first():
        return known
    document = read_document(path, store.data(file))
    text, note = storable(document.text), storable(document.note)
    return Source.objects.create(
        **key, blob=file.sha, title=path, text=text, note=note, readable=document.readable
    )


def held(store: Store, base: str, name: str) -> list[Source]:
    """The copies of a page, newest first, or the attachment as it was before the run.

    Files that a role wrote are no sources, and nor are search results, which nobody has opened.
    """
    if is_address(name):
        pages = Source.objects.filter(project_id=store.project_id, kind=Source.Kind.PAGE)
        named = Q(address=plain_address(name)) | Q(asked=plain_address(name))
        return list(pages.filter(named).order_by("-id")[:_VERSIONS])
    for spelling in (name, INPUTS + name):
        try:
            path, file = store.locate(base, spelling)
        except Refusal:
            break
        if file and path.startswith(INPUTS) and file.mode not in (FOLDER, LINK):
            return [file_source(store, path, file)]
    return []
