from django.conf import settings

from projects.text import clip
from runs.bridge import bridge
from runs.protocol.results import Filled
from runs.tools.base import Desk, Tool

OUTPUT_LIMIT = 6000


class RunCommand(Tool):
    """Run a shell command in the workspace. Files that it changes are kept."""

    name = "run"
    command: Filled

    async def use(self, desk: Desk) -> str:
        if (checkout := desk.checkout) is None:
            checkout = desk.checkout = await desk.borrow(desk.tree)
            await bridge(checkout.forget_reads, desk.run.attachments)
        await bridge(checkout.move_to, desk.tree)
        seconds = settings.AGENCY_COMMAND_SECONDS
        outcome = await desk.shell.run(self.command, checkout, seconds=seconds)
        desk.reads += [(path, 0, 0, 0) for path in desk.run.attachments if checkout.was_read(path)]
        notes = await bridge(checkout.capture)
        changes = await bridge(desk.store.changes, desk.tree, checkout.tree)
        desk.tree = checkout.tree
        if changes:
            notes.append(clip(f"Files changed: {', '.join(changes)}", 400))
        status = "stopped" if outcome.exit_code is None else f"exit {outcome.exit_code}"
        return "\n".join(
            [status, clip(outcome.output.rstrip(), OUTPUT_LIMIT), *notes[-10:]]
        ).strip()
