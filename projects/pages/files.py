"""Browsing a tree of files: a revision's, or a run's draft."""

from dataclasses import dataclass
from urllib.parse import quote

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.html import format_html_join
from django.utils.translation import gettext as _

from projects.documents.export import exported
from projects.errors import NotFound
from projects.models import Revision
from projects.operations.files import read_file, tree_at
from projects.pages.base import Context, ProjectPage
from projects.pages.markup import highlighted_lines, markdown
from projects.pages.security import image_type, raw_file
from projects.workspace.paths import parents
from projects.workspace.store import FOLDER, File, Store, is_binary

MOST_SHOWN = 500_000  # Bytes of one file.


@dataclass
class Node:
    name: str
    path: str
    url: str
    is_folder: bool
    children: list["Node"]


class Files(ProjectPage):
    template = "projects/files.html"
    tab = "files"
    version = "revision"  # The query parameter that picks the tree.

    def tree(self) -> str:
        return tree_at(self.project, self.request.GET.get(self.version, ""))

    def revisions(self) -> QuerySet[Revision]:
        """The one that is shown, if the project has any."""
        commit = self.request.GET.get(self.version) or self.project.head
        return self.project.revisions.filter(commit__startswith=commit)[:1]

    def root(self) -> str:
        return reverse("files", args=[self.project.slug])

    @property
    def path(self) -> str:
        return str(self.kwargs.get("path", "")).strip("/")

    def get(self, request: HttpRequest) -> HttpResponse:
        if "raw" in request.GET:
            data = read_file(self.project, self.tree(), self.path)
            data, name = exported(data, self.path, request.GET.get("as"))
            return raw_file(name, data)
        return self.show()

    def context(self) -> Context:
        store, tree, path = Store(self.project.pk), self.tree(), self.path
        found = store.find(tree, path) if path else File(FOLDER, tree)
        if found is None:
            raise NotFound(_("There is no such file."))
        self._root = self.root()
        steps = [*parents(path), path] if path else []
        context = super().context() | {
            "path": path,
            "version": self.request.GET.get(self.version),
            "root": self._url(""),
            "revisions": self.revisions(),
            "crumbs": [(step.rpartition("/")[2], self._url(step)) for step in steps],
            "nodes": self._nodes(store, tree, "", steps),
        }
        if found.mode != FOLDER:
            return context | {"file": _view(path, store.data(found), "source" in self.request.GET)}
        listing = self._nodes(store, found.sha, path, [])
        for node in listing:
            if node.name.lower() == "readme.md" and not node.is_folder:
                data = read_file(self.project, tree, node.path)
                context["readme"] = _view(node.path, data, source=False).get("prose")
        return context | {"listing": listing}

    def _nodes(self, store: Store, tree: str, folder: str, opened: list[str]) -> list[Node]:
        nodes = []
        for name, entry in store.entries(tree).items():
            path, is_folder = f"{folder}/{name}".lstrip("/"), entry.mode == FOLDER
            inside = is_folder and path in opened
            children = self._nodes(store, entry.sha, path, opened) if inside else []
            # With the slash, the relative links of a folder's README lead into the folder.
            nodes.append(Node(name, path, self._url(path + "/" * is_folder), is_folder, children))
        return sorted(nodes, key=lambda node: (not node.is_folder, node.name.lower()))

    def _url(self, path: str) -> str:
        version = self.request.GET.get(self.version)
        return self._root + quote(path) + (f"?{self.version}={quote(version)}" if version else "")


def _view(path: str, data: bytes, source: bool) -> Context:
    is_text = not is_binary(data) and len(data) <= MOST_SHOWN
    is_prose = is_text and path.lower().endswith((".md", ".markdown"))
    view: Context = {"size": len(data), "has_source": is_text and (is_prose or image_type(path))}
    if image_type(path) and not (source and is_text):
        view["image"] = True
    elif is_prose and not source:
        view["prose"] = markdown(data.decode("utf-8-sig", "replace"))
    elif is_text and data:
        lines = enumerate(highlighted_lines(path, data.decode(errors="replace")), 1)
        view["code"] = format_html_join("", '<li id="L{}">{}\n</li>', lines)
    return view
