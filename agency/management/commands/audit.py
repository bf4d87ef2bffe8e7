import sys
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from agency.terminal.command import AgencyCommand, ready_database
from agency.terminal.screen import out
from projects.access import TERMINAL, visible_projects
from projects.audit.chain import Verification, checked_hash, verify_export
from projects.audit.trails import FILTERS, Owner, events_of, trail_of
from projects.audit.verify import verify
from projects.errors import Refusal
from projects.models import Project
from projects.operations.projects import find_project
from runs.audit import FORMATS, export


class Command(AgencyCommand):
    help = "Verify or export the audit trail. `verify` exits with 1 if a trail is broken."
    has_actions = True

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        check = actions.add_parser("verify", help="name the first altered or missing event")
        check.add_argument("project", metavar="PROJECT", nargs="?", help="default: every trail")
        check.add_argument(
            "--file",
            metavar="EXPORT",
            type=Path,
            help="verify this export, with no database; with PROJECT, also hold the project to it",
        )
        check.add_argument("--hash", metavar="NOTED", default="", help="a hash noted earlier")
        write = actions.add_parser("export", help="write a trail to standard output")
        write.add_argument("project", metavar="PROJECT", nargs="?", help="default: the site's")
        write.add_argument("--format", choices=FORMATS, default="jsonl")
        for name, about in FILTERS.items():
            write.add_argument(f"--{name}", default="", help=about)

    def handle(self, *, action: str, project: str | None, **options: Any) -> None:
        if action == "export":
            with ready_database():
                sys.stdout.buffer.writelines(export(_owner(project), options["format"], options))
        elif not _verify(project, options["file"], checked_hash(options["hash"])):
            sys.exit(1)


def _verify(project: str | None, file: Path | None, noted: str) -> bool:
    if file:
        try:
            with file.open("rb") as lines:
                verdict = verify_export(lines, noted)
        except OSError as error:
            raise Refusal(f"Cannot read {file}: {error.strerror}.") from None
        if not _report(str(file), verdict) or project is None:
            return verdict.intact
        noted = verdict.hash
    with ready_database():
        if project is None:
            return _verify_all(noted)
        return _report(_name(owner := _owner(project)), verify(owner, noted))


def _verify_all(noted: str) -> bool:
    intact, held = True, not noted
    for owner in [_owner(None), *visible_projects(TERMINAL).order_by("slug")]:
        holds = bool(noted) and events_of(owner).filter(hash=noted).exists()
        intact &= _report(_name(owner), verify(owner, noted if holds else ""))
        held |= holds
    if not held:
        out.say("No trail has the noted hash. One was rewritten, cut short or removed.", "bad")
    return intact and held


def _report(name: str, verdict: Verification) -> bool:
    out.say(f"{name}: {verdict}", "good" if verdict.intact else "bad")
    if verdict.intact and verdict.hash:
        out.say(f"  Hash: {verdict.hash}")
    return verdict.intact


def _owner(project: str | None) -> Owner:
    return trail_of(TERMINAL, None if project is None else find_project(TERMINAL, project))


def _name(owner: Owner) -> str:
    return owner.slug if isinstance(owner, Project) else "The site"
