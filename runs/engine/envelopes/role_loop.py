"""The one loop that every role runs in. It can start from any point of its journal."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import AsyncExitStack

from projects.errors import Refusal
from projects.roles import Role
from projects.text import storable
from runs.bridge import bridge
from runs.engine.envelopes.asking import ask_model
from runs.engine.envelopes.journal import Journal
from runs.models import Envelope
from runs.protocol.conversation import Round, advice, rounds_of
from runs.protocol.endings import Failed, Reason
from runs.protocol.payload import Payload
from runs.protocol.routing import MAX_HELPS, help_signal
from runs.protocol.steps import Note, ToolResult
from runs.tools import TOOLS, parse_call
from runs.tools.base import BadCall, BadPlan, Desk
from runs.tools.closing import Closing, GiveUp
from runs.tools.questions import AskForHelp
from runs.tools.web import researches, switched_off


async def carry_out(
    journal: Journal, role: Role, ask_for_help: Callable[[Desk, str, str], Awaitable[str]]
) -> None:
    """Work until the envelope is closed, as done or as failed."""
    stretch, envelope = journal.stretch, journal.envelope
    async with AsyncExitStack() as holding:
        desk = Desk(
            run=stretch.run,
            registry=stretch.registry,
            payload=Payload(**envelope.payload),
            prompt=journal.prompt.user,
            store=stretch.store,
            tree=envelope.tree,
            shell=stretch.shell,
            borrow=lambda tree: holding.enter_async_context(stretch.checkouts.lend(tree)),
            role=role,
            ask_for_help=ask_for_help,
        )
        role = await _as_offered(role, envelope, stretch.run.project_id)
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


async def _as_offered(role: Role, envelope: Envelope, project_id: int) -> Role:
    """The role without the tools that it cannot use here. A helper cannot ask for help in turn."""
    off = {AskForHelp.name} if envelope.helps else set()
    if researches(role):
        off |= await bridge(switched_off, project_id)
    return role.model_copy(update={"tools": tuple(n for n in role.tools if n not in off)})


async def _step(journal: Journal, role: Role, desk: Desk) -> None:
    rounds = rounds_of(journal.steps)
    desk.place, desk.reads = f"{journal.envelope.pk}.{len(journal.steps)}", []
    if rounds and rounds[-1].pending:
        await _use_tool(journal, role, desk, rounds[-1])
        return
    if rounds and AskForHelp.name in role.tools and await _heed_signal(journal, desk, rounds):
        return
    closing = [n for n in role.tools if issubclass(TOOLS[n], Closing) and n != GiveUp.name]
    if note := advice(rounds, role.max_rounds, " or ".join(closing)):
        await journal.add_note(note)
    await _pass_on_messages(journal)
    await ask_model(journal, role)


async def _use_tool(journal: Journal, role: Role, desk: Desk, current: Round) -> None:
    call, started = current.pending[0], time.monotonic()
    result, closing = ToolResult(call_id=call.id, text=""), None
    try:
        tool = parse_call(call, role.tools)
        if isinstance(tool, Closing) and any(earlier.fault for earlier in current.results):
            raise Refusal(f"A call before this one failed. Mend that, then call {tool.name} again.")
        result.text = storable(await tool.use(desk))
        result.reads = desk.reads
        closing = tool if isinstance(tool, Closing) else None
    except Refusal as refusal:
        result.text = storable(f"Error: {refusal}")
        malformed, bad_plan = isinstance(refusal, BadCall), isinstance(refusal, BadPlan)
        result.fault = "malformed" if malformed else "plan" if bad_plan else "refused"
    await journal.add_result(call, result, desk.tree, time.monotonic() - started, closing)


async def _heed_signal(journal: Journal, desk: Desk, rounds: list[Round]) -> bool:
    """Text that names a helper means the same as calling `ask_for_help`."""
    last = rounds[-1]
    helped = sum(note.cause == "help" for each in rounds for note in each.notes)
    target = "" if last.reply.cut_off or last.notes else help_signal(last.reply.text)
    if not target or helped >= MAX_HELPS or any(c.name == AskForHelp.name for c in last.calls):
        return False
    try:
        answer = await desk.ask_for_help(desk, target, last.reply.text)
    except Refusal as refusal:
        answer = f"Error: {refusal}"
    await journal.add_note(Note(cause="help", text=storable(answer)))
    return True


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
