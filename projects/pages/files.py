"""Browsing a tree of files: a revision's, or a run's draft."""

import posixpath
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import quote, urlencode

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from projects.documents.export import exported
from projects.errors import NotFound
from projects.http.responses import absolute, raw_file
from projects.models import Revision
from projects.operations.files import read_file
from projects.operations.revisions import tree_at
from projects.pages.common.base import Context, ProjectPage
from projects.pages.common.file_view import file_view
from projects.pages.security import POLICY
from projects.previews.entry import INDEX, is_web_page
from projects.previews.grants import preview_root
from projects.previews.serving import SANDBOX
from projects.workspace.editing import editable_text
from projects.workspace.paths import parents
from projects.workspace.store import FOLDER, LINK, File, Store

MOST_LISTED, MOST_BESIDE = 500, 100  # Entries of one folder: on its page, and in the side tree.


@dataclass
class Node:
    name: str
    path: str
    url: str
    is_folder: bool
    children: "Branch | None" = None


@dataclass
class Branch:
    """A folder in the side tree."""

    nodes: list[Node]
    url: str
    left_out: int


class Files(ProjectPage):
    template = "projects/files/files.html"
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
        if "preview" in request.GET and is_web_page(self.path):
            root = absolute(request, preview_root(self.actor, self.project, self.tree()))
            response = self.show({"preview": {"root": root, "sandbox": SANDBOX}})
            # Only the page around a frame can keep it from going to another address.
            response["Content-Security-Policy"] = f"{POLICY}; frame-src {root} blob:"
            return response
        return self.show()

    def context(self) -> Context:
        store, tree, path = Store(self.project.pk), self.tree(), self.path
        found = store.find(tree, path) if path else File(FOLDER, tree)
        if found is None:
            raise NotFound(_("There is no such file."))
        steps = [*parents(path), path] if path else []
        context = super().context() | {
            "path": path,
            "version": self.request.GET.get(self.version),
            "root": self._url(""),
            "revisions": self.revisions(),
            "crumbs": [(step.rpartition("/")[2], self._url(step)) for step in steps],
            "branch": self._branch(store, tree, "", steps) if path else None,
        }
        is_head = self.version == "revision" and tree == self.project.tree
        context["can_change"] = context["can_edit"] and is_head
        shown = self._folder if found.mode == FOLDER else self._file
        return context | shown(store, path, found)

    def _file(self, store: Store, path: str, file: File) -> Context:
        data = store.data(file)
        return {
            "file": file_view(path, data, "source" in self.request.GET),
            "editable": file.mode != LINK and editable_text(data) is not None,
            "web_page": is_web_page(path) and self._url(path, preview="1"),
        }

    def _folder(self, store: Store, path: str, folder: File) -> Context:
        entries = store.entries(folder.sha)
        context: Context = {}
        for name in (name for name, entry in entries.items() if entry.mode != FOLDER):
            if name.lower() == "readme.md":
                context["readme"] = file_view(name, store.data(entries[name])).get("prose")
            elif name == INDEX:
                context["web_page"] = self._url(posixpath.join(path, name), preview="1")
        part = Paginator(_in_order(entries), MOST_LISTED).get_page(self.request.GET.get("page"))
        listing = [self._node(path, name, entries[name]) for name in part]
        return context | {"listing": listing, "part": part}

    def _branch(self, store: Store, tree: str, folder: str, opened: list[str]) -> Branch:
        """Of a large folder, the entries around the one that is open."""
        entries, here = store.entries(tree), posixpath.basename(opened[0]) if opened else ""
        names = _in_order(entries)
        middle = names.index(here) if here else 0
        start = max(min(middle - MOST_BESIDE // 2, len(names) - MOST_BESIDE), 0)
        nodes = [self._node(folder, n, entries[n]) for n in names[start : start + MOST_BESIDE]]
        for node in nodes:
            if node.name == here and node.is_folder:
                node.children = self._branch(store, entries[here].sha, node.path, opened[1:])
        return Branch(nodes, self._url(folder and f"{folder}/"), len(names) - len(nodes))

    def _node(self, folder: str, name: str, entry: File) -> Node:
        path, is_folder = posixpath.join(folder, name), entry.mode == FOLDER
        # With the slash, the relative links of a folder's README lead into the folder.
        return Node(name, path, self._url(f"{path}/" if is_folder else path), is_folder)

    @cached_property
    def _root(self) -> str:
        return self.root()

    def _url(self, path: str, **query: str) -> str:
        if version := self.request.GET.get(self.version):
            query[self.version] = version
        return self._root + quote(path) + (f"?{urlencode(query)}" if query else "")


def _in_order(entries: dict[str, File]) -> list[str]:
    return sorted(entries, key=lambda name: (entries[name].mode != FOLDER, name.lower()))
