"""The one loop that every role runs in. It can start from any point of its journal."""

import asyncio
import time

from projects.errors import Refusal
from projects.roles import Role
from projects.text import storable
from runs.bridge import bridge
from runs.engine.asking import ask_model
from runs.engine.journal import Journal
from runs.models import Envelope
from runs.protocol.conversation import Round, advice, rounds_of
from runs.protocol.endings import Failed, Reason
from runs.protocol.payload import Payload
from runs.protocol.steps import Note, ToolResult
from runs.tools import TOOLS, parse_call
from runs.tools.base import BadCall, BadPlan, Desk
from runs.tools.closing import Closing, GiveUp


async def carry_out(journal: Journal, role: Role) -> None:
    """Work until the envelope is closed, as done or as failed."""
    stretch, envelope = journal.stretch, journal.envelope
    payload, sandbox = Payload(**envelope.payload), stretch.machine.sandbox
    async with stretch.checkout() as checkout:
        desk = Desk(
            stretch.run, stretch.registry, payload, stretch.store, envelope.tree, sandbox, checkout
        )
        try:
            async with asyncio.timeout(envelope.deadline - journal.seconds):
                while envelope.status == Envelope.Status.OPEN:
                    await _step(journal, role, desk)
        except TimeoutError:
            if envelope.status == Envelope.Status.OPEN:
                reason = f"It did not finish in {envelope.deadline:,} s, its deadline."
                await journal.fail(Failed(Reason.DEADLINE, reason))
        except Failed as failure:
            await journal.fail(failure)


async def _step(journal: Journal, role: Role, desk: Desk) -> None:
    rounds = rounds_of(journal.steps)
    if rounds and rounds[-1].pending:
        await _use_tool(journal, role, desk, rounds[-1])
        return
    closing = [n for n in role.tools if issubclass(TOOLS[n], Closing) and n != GiveUp.name]
    if note := advice(rounds, role.max_rounds, " or ".join(closing)):
        await journal.add_note(note)
    await _pass_on_messages(journal)
    await ask_model(journal, role)


async def _use_tool(journal: Journal, role: Role, desk: Desk, current: Round) -> None:
    call, started = current.pending[0], time.monotonic()
    desk.place = f"{journal.envelope.pk}.{len(journal.steps)}"
    result, closing = ToolResult(call_id=call.id, text=""), None
    try:
        tool = parse_call(call, role.tools)
        if isinstance(tool, Closing) and any(earlier.fault for earlier in current.results):
            raise Refusal(f"A call before this one failed. Mend that, then call {tool.name} again.")
        result.text = storable(await tool.use(desk))
        closing = tool if isinstance(tool, Closing) else None
    except Refusal as refusal:
        result.text = storable(f"Error: {refusal}")
        malformed, bad_plan = isinstance(refusal, BadCall), isinstance(refusal, BadPlan)
        result.fault = "malformed" if malformed else "plan" if bad_plan else "refused"
    await journal.add_result(call, result, desk.tree, time.monotonic() - started, closing)


async def _pass_on_messages(journal: Journal) -> None:
    run = journal.stretch.run
    heard = max((step.heard for step in journal.steps if isinstance(step, Note)), default=0)
    if run.last_message > heard:
        # The answers to its own questions reached it as tool results.
        unheard = run.messages.filter(pk__gt=heard).order_by("id")
        query = unheard.exclude(asked_at__startswith=f"{journal.envelope.pk}.")
        if messages := await bridge(lambda: list(query)):
            text = "\n\n".join(map(str, messages))
            await journal.add_note(Note(cause="message", text=text, heard=messages[-1].pk))
