from django.contrib.auth.models import AbstractUser
from django.db import models
from django.db.models.functions import MD5, Coalesce
from django.utils import timezone

from projects.audit.guard import AppendOnly
from projects.audit.rows import Covered, Trail, TrailEvent
from projects.budget import TOKENS, USD, Budget

EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"


class Site(Trail):
    """One row of site-wide settings. `key_digest` lets a process tell whether it's key is right."""

    key_digest = models.CharField(max_length=64)
    search_provider = models.CharField(max_length=20, blank=True)
    search_url = models.CharField(max_length=500, blank=True)
    sealed_search_key = models.TextField(blank=True)
    allowed_hosts = models.JSONField(default=list, help_text="Private hosts that may be reached.")
    is_set_up = models.BooleanField(default=False, help_text="The set-up link is gone for good.")


class User(AbstractUser):
    """A person. `is_superuser` marks an administrator of the site."""

    language = models.CharField(max_length=10, blank=True, help_text="Blank follows the browser.")

    @classmethod
    def able_administrators(cls) -> "models.QuerySet[User]":
        """Those with a password. One whom the terminal made has only tokens."""
        return User.objects.filter(is_superuser=True).exclude(password__startswith="!")


class Attempt(models.Model):
    """A recent try at a password that has not proved right, under one of the keys that count it."""

    key = models.CharField(max_length=64, db_index=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Token(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    project = models.ForeignKey("Project", models.CASCADE, null=True, related_name="+")
    read_only = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


class Budgeted(models.Model):
    """A run with its budget, or a project with the one that its runs get."""

    budget_unit = models.CharField(
        max_length=6, choices=[(TOKENS, TOKENS), (USD, USD)], default=TOKENS
    )
    budget_amount = models.DecimalField(max_digits=19, decimal_places=6, default=5_000_000)

    class Meta:
        abstract = True

    @property
    def budget(self) -> Budget:
        return Budget(self.budget_unit, self.budget_amount)


class Project(Budgeted, Trail):
    class ResultApproval(models.TextChoices):
        NEVER = "never", "Never"
        UNVERIFIED = "unverified", "When it is not verified"
        ALWAYS = "always", "Always"

    name = models.CharField(max_length=100)
    slug = models.SlugField(max_length=120, unique=True, allow_unicode=True)
    # Made in the terminal, or its last owner was deactivated: every administrator owns it.
    for_administrators = models.BooleanField(default=False)
    archived = models.BooleanField(default=False)
    head = models.CharField(max_length=40, blank=True, help_text="The accepted commit, if any.")
    tree = models.CharField(max_length=40, default=EMPTY_TREE, help_text="The head's files.")
    web_access = models.BooleanField(default=True)
    has_imported = models.BooleanField(default=False, help_text="Code has come from outside.")
    has_upstream = models.BooleanField(default=False, help_text="So that no run has to ask.")
    approve_plan = models.BooleanField(default=False)
    approve_result = models.CharField(
        max_length=10, choices=ResultApproval, default=ResultApproval.NEVER
    )
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def has_owner(self) -> bool:
        owners = self.members.filter(level=Member.Level.OWNER, user__is_active=True)
        return self.for_administrators or owners.exists()


class Member(models.Model):
    class Level(models.IntegerChoices):
        VIEWER = 1, "viewer"
        EDITOR = 2, "editor"
        OWNER = 3, "owner"

    project = models.ForeignKey(Project, models.CASCADE, related_name="members")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    level = models.PositiveSmallIntegerField(choices=Level)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="member_once")]


class Link(models.Model):
    """A secret address that works once. With a `user` it resets their password, or else it invites:
    to its project, or to the site alone."""

    digest = models.CharField(max_length=64, unique=True)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="resets")
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    level = models.PositiveSmallIntegerField(choices=Member.Level, null=True)
    administrator = models.BooleanField(default=False)
    note = models.CharField(max_length=100, blank=True, help_text="Whom it is meant for.")
    author = models.ForeignKey(User, models.CASCADE, null=True, related_name="links")
    expires_at = models.DateTimeField()


class StoredRole(models.Model):
    """A role that a person added or edited, for one project or, with none, for the site."""

    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="roles")
    name = models.CharField(max_length=50)
    definition = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                Coalesce("project", 0, output_field=models.BigIntegerField()),
                "name",
                name="role_once",
            ),
        ]


class Lineup(models.Model):
    """A registry as it stood when some run started."""

    digest = models.CharField(max_length=64, primary_key=True)
    roles = models.JSONField()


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


class Check(models.Model):
    """A standing check: every later run must keep it passing."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="checks")
    command = models.TextField()
    expect = models.TextField(blank=True)
    seconds = models.PositiveIntegerField(null=True, help_text="Its own time limit, if any.")
    by_person = models.BooleanField(help_text="No role can drop it.")
    run_id = models.UUIDField(null=True)
    updated_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint("project", MD5("command"), name="command_once")]


class Proposal(models.Model):
    """The test command that was found in a project's files, and what it did when tried."""

    class Status(models.TextChoices):
        TRYING = "trying"
        PASSED = "passed"
        FAILED = "failed"

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    command = models.TextField()
    tree = models.CharField(max_length=40)
    status = models.CharField(max_length=10, choices=Status, default=Status.TRYING)
    exit_code = models.IntegerField(null=True)
    seconds = models.FloatField(null=True)
    output = models.TextField(blank=True)
    answered = models.BooleanField(default=False, help_text="Accepted or declined.")
    job_id = models.BigIntegerField(null=True)
    crashes = models.PositiveSmallIntegerField(default=0)


class CommandEnvironment(models.Model):
    """What an owner gives each of a project's commands."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True)
    sealed = models.JSONField(default=dict, help_text="Each variable's sealed value, by name.")
    setup = models.TextField(blank=True)

    @property
    def names(self) -> list[str]:
        return sorted(self.sealed)


class Rule(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="rules")
    text = models.TextField()
    run_id = models.UUIDField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Memory(models.Model):
    """What one role concluded in one run."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="memories", db_index=False)
    role = models.CharField(max_length=50)
    text = models.TextField()
    accepted = models.BooleanField()
    run_id = models.UUIDField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["project", "role", "-id"], name="latest_memories")]


class Source(models.Model):
    """The text of something that a role has read."""

    class Kind(models.TextChoices):
        PAGE = "page"
        FILE = "file"
        SEARCH = "search"

    project = models.ForeignKey(Project, models.CASCADE, related_name="sources")
    kind = models.CharField(max_length=10, choices=Kind)
    address = models.TextField(blank=True, help_text="A page's address, or a file's path.")
    asked = models.TextField(blank=True, help_text="The address before any redirect.")
    blob = models.CharField(max_length=40, blank=True, help_text="The version of a file.")
    title = models.TextField(blank=True)
    text = models.TextField(blank=True)
    note = models.TextField(blank=True, help_text="What could not be read.")
    readable = models.BooleanField(default=True)
    run_id = models.UUIDField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)


class Event(TrailEvent):
    """One row of a project's audit trail."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events", db_index=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="number_once"),
            AppendOnly(name="events_stay", owner="project"),
        ]
        indexes = [models.Index(fields=["run_id", "number"], name="events_of_run")]


class SiteEvent(TrailEvent):
    """One row of the site's own trail: an act that belongs to no project."""

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["number"], name="site_number_once"),
            AppendOnly(name="site_events_stay"),
        ]
