"""People, and their ways in."""

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.utils import timezone

from projects.models.project import Project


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
    project = models.ForeignKey(Project, models.CASCADE, null=True, related_name="+")
    read_only = models.BooleanField(default=False)
    expires_at = models.DateTimeField(null=True)
    created_at = models.DateTimeField(auto_now_add=True)

    @property
    def expired(self) -> bool:
        return self.expires_at is not None and self.expires_at <= timezone.now()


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
