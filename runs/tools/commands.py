"""Running a role's command, and keeping the files that it changes."""

from django.conf import settings

from projects.text import clip
from projects.workspace.disk.checkout import Checkout
from runs.bridge import bridge
from runs.protocol.results import Filled
from runs.protocol.steps import Read
from runs.tools.base import Desk, Tool

OUTPUT_LIMIT = 6000


class RunCommand(Tool):
    """Run a shell command in the workspace. Files that it changes are kept."""

    name = "run"
    command: Filled

    async def use(self, desk: Desk) -> str:
        attachments = desk.run.attachments
        if (checkout := desk.checkout) is None:
            checkout = desk.checkout = await desk.borrow(desk.tree)
            if attachments:
                await bridge(checkout.forget_reads, attachments)
        if checkout.tree != desk.tree:
            await bridge(checkout.move_to, desk.tree)
        seconds = settings.AGENCY_COMMAND_SECONDS
        outcome = await desk.shell.run(self.command, checkout, seconds=seconds)
        desk.reads += [Read(path) for path in attachments if checkout.was_read(path)]
        notes: list[str] = []
        if not checkout.is_untouched():
            notes = await bridge(_keep_changes, desk.tree, checkout)
        desk.tree = checkout.tree
        status = "stopped" if outcome.exit_code is None else f"exit {outcome.exit_code}"
        return "\n".join(
            [status, clip(outcome.output.rstrip(), OUTPUT_LIMIT), *notes[-10:]]
        ).strip()


def _keep_changes(before: str, checkout: Checkout) -> list[str]:
    notes = checkout.capture()
    if changes := checkout.store.changes(before, checkout.tree):
        notes.append(clip(f"Files changed: {', '.join(changes)}", 400))
    return notes
