from projects.models.checks import Check, CommandEnvironment, Proposal
from projects.models.files import FileChange, GitObject, Revision, Upstream
from projects.models.people import Attempt, Link, Member, Token, User
from projects.models.project import EMPTY_TREE, Budgeted, Project
from projects.models.roles import Lineup, Memory, Rule, Source, StoredRole
from projects.models.site import Site
from projects.models.trail import ActorType, Covered, Event, SiteEvent, TrailEvent

__all__ = [
    "EMPTY_TREE",
    "ActorType",
    "Attempt",
    "Budgeted",
    "Check",
    "CommandEnvironment",
    "Covered",
    "Event",
    "FileChange",
    "GitObject",
    "Lineup",
    "Link",
    "Member",
    "Memory",
    "Project",
    "Proposal",
    "Revision",
    "Rule",
    "Site",
    "SiteEvent",
    "Source",
    "StoredRole",
    "Token",
    "TrailEvent",
    "Upstream",
    "User",
]
