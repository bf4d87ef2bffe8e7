"""Revisions: listing, comparing and restoring them, and starting a project from one."""

from django.contrib import messages
from django.urls import reverse
from django.utils.translation import gettext as _

from projects.operations.forks import fork_project
from projects.operations.revisions import get_revision, restore_revision
from projects.pages.common.base import Context, ProjectPage, Window
from projects.pages.common.changes import shown_changes
from projects.workspace.store import Store


class History(ProjectPage):
    template = "projects/history/history.html"
    tab = "history"

    def context(self) -> Context:
        revisions = Window(self.project.revisions.all(), self.request.GET, 50)
        context = super().context() | {"revisions": revisions}
        # With one side of a comparison given, the list is for choosing the other.
        for given, wanted in [("from", "to"), ("to", "from")]:
            if commit := self.request.GET.get(given):
                other = get_revision(self.project, commit)
                context |= {"other": other, "choosing": f"{given}={other.commit}&{wanted}="}
        return context


class Comparison(ProjectPage):
    template = "projects/history/compare.html"
    tab = "history"

    def context(self) -> Context:
        project, query = self.project, self.request.GET
        after = get_revision(project, query.get("to") or project.head)
        if commit := query.get("from"):
            before = get_revision(project, commit)
        else:
            before = project.revisions.filter(pk__lt=after.pk).order_by("-id").first() or after
        only = query.get("path", "")
        return super().context() | {
            "sides": [
                (_("Before"), before, f"to={after.commit}"),
                (_("After"), after, f"from={before.commit}"),
            ],
            "revision": after,
            "changes": shown_changes(Store(project.pk), before.tree, after.tree, only),
            "changes_query": f"from={before.commit}&to={after.commit}&",
            "files_url": reverse("files", args=[project.slug]),
        }


class RevisionPage(ProjectPage):
    template = "projects/history/revision.html"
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
        messages.success(self.request, _("The files are restored, as a new revision."))
        return reverse("revision", args=[project.slug, project.head])

    def do_fork(self) -> str:
        project = fork_project(self.actor, self.project, self.kwargs["commit"], self.field("name"))
        messages.success(self.request, _("The new project has these files. Ask for a change."))
        return reverse("project", args=[project.slug])
