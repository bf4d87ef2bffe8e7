"""The one loop that every role runs in. It can start from any point of its journal."""

import asyncio
import time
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
from runs.tools.base import Desk, GetHelp, fault_of
from runs.tools.closing import Closing, GiveUp
from runs.tools.questions import AskForHelp
from runs.tools.web import researches, switched_off


async def carry_out(journal: Journal, role: Role, get_help: GetHelp) -> None:
    """Work until the envelope is closed, as done or as failed."""
    envelope = journal.envelope
    async with AsyncExitStack() as holding:
        desk = _desk_for(journal, role, get_help, holding)
        role = await _as_offered(role, envelope, desk.run.project_id)
        try:
            async with asyncio.timeout(envelope.deadline - journal.seconds):
                while envelope.status == Envelope.Status.OPEN:
                    await _step(journal, role, desk)
        except TimeoutError:
            await bridge(journal.reload)  # The deadline may have hidden how a write ended.
            if envelope.status == Envelope.Status.OPEN:
                reason = f"It did not finish in {envelope.deadline:,} s, its deadline."
                await journal.fail(Failed(Reason.DEADLINE, reason))
        except Failed as failure:
            await journal.fail(failure)


async def _step(journal: Journal, role: Role, desk: Desk) -> None:
    """Make the last reply's next call, or else get the help that it asks for, or a new reply."""
    rounds = rounds_of(journal.steps)
    desk.step, desk.reads = f"{journal.envelope.pk}.{len(journal.steps)}", []
    if rounds and rounds[-1].pending:
        await _use_tool(journal, role, desk, rounds[-1])
    elif AskForHelp.name in role.tools and (target := _signalled(rounds)):
        await _heed_signal(journal, desk, target, rounds[-1].reply.text)
    else:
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
        result.text, result.fault = storable(f"Error: {refusal}"), fault_of(refusal)
    await journal.add_result(call, result, desk.tree, time.monotonic() - started, closing)


def _signalled(rounds: list[Round]) -> str:
    """The helper that the last reply's text names, which means the same as `ask_for_help`."""
    if not rounds:
        return ""
    last = rounds[-1]
    if last.reply.cut_off or last.notes or any(c.name == AskForHelp.name for c in last.calls):
        return ""
    helped = sum(note.cause == "help" for each in rounds for note in each.notes)
    return help_signal(last.reply.text) if helped < MAX_HELPS else ""


async def _heed_signal(journal: Journal, desk: Desk, target: str, question: str) -> None:
    try:
        answer = await desk.get_help(desk, target, question)
    except Refusal as refusal:
        answer = f"Error: {refusal}"
    await journal.add_note(Note(cause="help", text=storable(answer)))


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


def _desk_for(journal: Journal, role: Role, get_help: GetHelp, holding: AsyncExitStack) -> Desk:
    stretch = journal.stretch
    return Desk(
        run=stretch.run,
        registry=stretch.registry,
        payload=Payload(**journal.envelope.payload),
        prompt=journal.prompt.user,
        store=stretch.store,
        tree=journal.envelope.tree,
        shell=stretch.shell,
        borrow=lambda tree: holding.enter_async_context(stretch.checkouts.lend(tree)),
        role=role,
        get_help=get_help,
    )


async def _as_offered(role: Role, envelope: Envelope, project_id: int) -> Role:
    """The role without the tools that it cannot use here. A helper cannot ask for help in turn."""
    off = {AskForHelp.name} if envelope.helps else set()
    if researches(role):
        off |= await bridge(switched_off, project_id)
    return role.model_copy(update={"tools": tuple(n for n in role.tools if n not in off)})
