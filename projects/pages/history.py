from django.urls import reverse

from projects.operations.files import get_revision, restore_revision
from projects.pages.base import Context, ProjectPage, Window
from projects.pages.changes import shown_changes
from projects.workspace.store import Store


class History(ProjectPage):
    template = "projects/history.html"
    tab = "history"

    def context(self) -> Context:
        revisions = Window(self.project.revisions.all(), self.request.GET, 50)
        return super().context() | {"revisions": revisions}


class RevisionPage(ProjectPage):
    template = "projects/revision.html"
    tab = "history"

    def context(self) -> Context:
        revision = get_revision(self.project, self.kwargs["commit"])
        store, only = Store(self.project.pk), self.request.GET.get("path", "")
        return super().context() | {
            "revision": revision,
            "revisions": [revision],
            "body": revision.message.partition("\n")[2].strip(),
            "changes": shown_changes(store, revision.previous_tree, revision.tree, only),
            "files_url": reverse("files", args=[self.project.slug]),
        }

    def do_restore(self) -> str:
        project = restore_revision(self.actor, self.project, self.kwargs["commit"])
        return reverse("revision", args=[project.slug, project.head])
