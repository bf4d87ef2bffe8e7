"""A project's workspace and its history."""

from django.db import models
from django.utils import timezone

from projects.models.project import Project
from projects.models.trail import Covered


class GitObject(models.Model):
    pk = models.CompositePrimaryKey("project", "sha")
    project = models.ForeignKey(Project, models.CASCADE, db_index=False)
    sha = models.CharField(max_length=40, db_collation="C")
    kind = models.PositiveSmallIntegerField(help_text="Git's type number.")
    data = models.BinaryField()

    class Meta:
        indexes = [models.Index(fields=["project"], condition=models.Q(kind=1), name="commits")]


class Revision(Covered):
    """One commit that is, or was, the head."""

    COVERED = ("commit", "tree", "previous_tree", "message", "author", "run_id", "created_at")

    project = models.ForeignKey(Project, models.CASCADE, related_name="revisions")
    commit = models.CharField(max_length=40)
    tree = models.CharField(max_length=40)
    previous_tree = models.CharField(max_length=40)
    message = models.TextField()
    author = models.CharField(max_length=150)
    run_id = models.UUIDField(null=True)
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        # Not unique: a reset to the upstream can make an earlier commit the head again.
        indexes = [models.Index(fields=["project", "commit"], name="revision_by_commit")]

    def git_objects(self) -> list[str]:
        return [self.commit]


class Upstream(models.Model):
    """The repository that a project merges from, and pushes its results to."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    url = models.CharField(max_length=500)
    branch = models.CharField(max_length=200)
    sealed_token = models.TextField(blank=True)
    tip = models.CharField(max_length=40, blank=True, help_text="The branch, when last fetched.")
    problem = models.TextField(blank=True, help_text="Why the last merge did not happen.")
    checked_at = models.DateTimeField(null=True)


class FileChange(models.Model):
    """One file that one revision added, changed or deleted."""

    pk = models.CompositePrimaryKey("file", "revision")
    file = models.UUIDField(help_text="A hash of the project and the path.")
    revision = models.ForeignKey(Revision, models.CASCADE, related_name="+")
