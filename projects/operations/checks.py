"""Standing checks that a person writes."""

from projects.access import Actor, changing
from projects.errors import Conflict, Refusal, checked_text
from projects.events import record
from projects.models import Check, Project
from projects.operations.rows import get_row

MAX_SECONDS = 3600


def checked_command(command: str, expect: str) -> tuple[str, str]:
    # A browser's form sends CRLF, which a shell would read as part of the command.
    command = checked_text(command, "command", 10_000).replace("\r\n", "\n").strip()
    return command, checked_text(expect, "expected text", 1000, required=False)


def save_check(
    actor: Actor,
    project: Project,
    *,
    command: str,
    expect: str = "",
    seconds: int | None = None,
    check_id: int | None = None,
) -> Check:
    """Add a standing check, or change one. Either way it becomes a person's."""
    command, expect = checked_command(command, expect)
    if seconds is not None and not 1 <= seconds <= MAX_SECONDS:
        raise Refusal(f"The time limit is between 1 and {MAX_SECONDS:,} seconds.")
    with changing(actor, project) as project:
        twin = project.checks.filter(command=command).first()
        if check_id is None:
            check = twin or Check(project=project)
        else:
            check = get_row(project.checks.all(), check_id)
        if twin and twin != check:
            raise Conflict("Another standing check has this command.")
        check.command, check.expect, check.seconds, check.by_person = command, expect, seconds, True
        check.save()
        record(project, actor, "check.saved", command=command, expect=expect, seconds=seconds)
    return check


def delete_check(actor: Actor, project: Project, check_id: int) -> None:
    with changing(actor, project) as project:
        check = get_row(project.checks.all(), check_id)
        check.delete()
        record(project, actor, "check.removed", command=check.command)
