"""Browsing a tree of files: a revision's, or a run's draft."""

from dataclasses import dataclass
from urllib.parse import quote, urlencode

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _

from projects.api.paging import absolute
from projects.documents.export import exported
from projects.errors import NotFound
from projects.models import Revision
from projects.operations.files import read_file, tree_at
from projects.pages.base import Context, ProjectPage
from projects.pages.file_views import file_view
from projects.pages.preview import SANDBOX
from projects.pages.security import POLICY, raw_file
from projects.previews import INDEX, is_web_page, preview_root
from projects.workspace.editing import editable_text
from projects.workspace.paths import parents
from projects.workspace.store import FOLDER, LINK, File, Store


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
        is_head = self.version == "revision" and tree == self.project.tree
        context["can_change"] = context["can_edit"] and is_head
        if found.mode != FOLDER:
            data = store.data(found)
            return context | {
                "file": file_view(path, data, "source" in self.request.GET),
                "editable": found.mode != LINK and editable_text(data) is not None,
                "web_page": is_web_page(path) and self._url(path, preview="1"),
            }
        listing = self._nodes(store, found.sha, path, [])
        for node in (node for node in listing if not node.is_folder):
            if node.name.lower() == "readme.md":
                data = read_file(self.project, tree, node.path)
                context["readme"] = file_view(node.path, data).get("prose")
            elif node.name == INDEX:
                context["web_page"] = self._url(node.path, preview="1")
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

    def _url(self, path: str, **query: str) -> str:
        if version := self.request.GET.get(self.version):
            query[self.version] = version
        return self._root + quote(path) + (f"?{urlencode(query)}" if query else "")
