"""Writing, changing and deleting one file."""

from urllib.parse import quote

from django.contrib import messages
from django.urls import reverse
from django.utils.translation import gettext as _

from projects.errors import NotFound
from projects.models import EMPTY_TREE
from projects.operations.files import delete_file, put_file
from projects.operations.revisions import tree_at
from projects.pages.common.base import Context, ProjectPage
from projects.pages.common.changes import shown_changes
from projects.text import storable
from projects.workspace.editing import editable_text, written_like
from projects.workspace.paths import clean_path, parents
from projects.workspace.store import FOLDER, LINK, Store


class NewFile(ProjectPage):
    template = "projects/files/edit_file.html"
    tab = "files"

    def context(self) -> Context:
        values = self.typed or {"path": self.request.GET.get("folder", "")}
        return super().context() | {"values": values, "back": self.address("")}

    def do_save(self) -> str:
        path, data = self.field("path"), self.field("text").encode()
        put_file(self.actor, self.project, path, data, seen=EMPTY_TREE)
        messages.success(self.request, _("The file is added."))
        return self.address(clean_path(path))

    def address(self, path: str) -> str:
        return reverse("files", args=[self.project.slug]) + quote(path)


class EditFile(NewFile):
    """Its forms name the revision that the person saw, so that no later change is lost unseen."""

    def load(self) -> None:
        super().load()
        self.path, self.store = self.kwargs["path"], Store(self.project.pk)

    def context(self) -> Context:
        found, text = self.store.find(self.project.tree, self.path), None
        if found and found.mode not in (FOLDER, LINK):
            text = editable_text(self.store.data(found))
        elif not self.typed and (found is None or found.mode == FOLDER):
            raise NotFound(_("There is no such file."))
        text = self.typed.get("text", text)
        context = super().context() | {
            "path": self.path,
            "values": None if text is None else {"text": text},
            "back": self.address(self.path if found else ""),
        }
        if seen := self.project.revisions.filter(commit=storable(self.field("seen"))).first():
            context |= {
                "changes": shown_changes(self.store, seen.tree, self.project.tree, self.path),
                "files_url": self.address(""),
                "changes_query": f"from={seen.commit}&",
            }
        return context

    def do_save(self) -> str:
        seen = tree_at(self.project, self.field("seen"))
        data = written_like(self.store.read(seen, self.path) or b"", self.field("text"))
        if put_file(self.actor, self.project, self.path, data, seen=seen).head == self.project.head:
            messages.success(self.request, _("Nothing changed."))
        else:
            messages.success(self.request, _("The file is saved."))
        return self.address(self.path)

    def do_delete(self) -> str:
        seen = tree_at(self.project, self.field("seen"))
        tree = delete_file(self.actor, self.project, self.path, seen=seen).tree
        messages.success(self.request, _("The file is deleted. History still has it."))
        left = [f"{folder}/" for folder in parents(self.path) if self.store.find(tree, folder)]
        return self.address(left[-1] if left else "")
