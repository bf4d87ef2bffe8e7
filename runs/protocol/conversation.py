"""What a role's loop does next, decided from its journal alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from runs.protocol.endings import Failed, Reason
from runs.protocol.steps import Call, Note, Reply, Step, ToolResult

RETRIES = 2
LOOP_LENGTH = 3


@dataclass
class Round:
    """One reply, and all that followed it."""

    reply: Reply
    results: list[ToolResult] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)

    @property
    def calls(self) -> list[Call]:
        return [] if self.reply.cut_off else self.reply.calls

    @property
    def pending(self) -> list[Call]:
        return self.calls[len(self.results) :]

    def has_fault(self, *faults: str) -> bool:
        return any(result.fault in faults for result in self.results)

    def repeats(self, other: "Round") -> bool:
        return bool(self.calls) and self._exchange() == other._exchange()

    def _exchange(self) -> list[tuple[str, str, str]]:
        pairs = zip(self.calls, self.results, strict=False)
        return [(call.name, call.arguments, result.text) for call, result in pairs]


def rounds_of(steps: Sequence[Step]) -> list[Round]:
    rounds: list[Round] = []
    for step in steps:
        if isinstance(step, Reply):
            rounds.append(Round(step))
        elif isinstance(step, ToolResult):
            rounds[-1].results.append(step)
        elif isinstance(step, Note) and rounds:
            rounds[-1].notes.append(step)
    return rounds


def advice(rounds: Sequence[Round], max_rounds: int, closing: str) -> Note | None:
    """What to tell the role before its next reply. Raises `Failed` when it has had its chances.

    `closing` names the tools that it can finish with.
    """
    if not rounds or any(note.cause != "message" for note in rounds[-1].notes):
        return None
    last, recent = rounds[-1], rounds[-RETRIES - 1 :]
    tried_out = len(recent) > RETRIES
    if sum(each.has_fault("plan") for each in rounds) > RETRIES:
        problem = next(result.text for result in last.results if result.fault == "plan")
        raise Failed(Reason.INVALID_PLAN, f"It made three broken plans. {problem}")
    if len(rounds) > max_rounds:
        raise Failed(Reason.ROLE_FAILED, f"It did not finish in {max_rounds} rounds of tool calls.")
    if tried_out and all(each.reply.cut_off for each in recent):
        raise Failed(Reason.ROLE_FAILED, "Three replies in a row were cut off at the output limit.")
    if tried_out and not any(each.reply.calls or each.reply.cut_off for each in recent):
        raise Failed(Reason.ROLE_FAILED, "It called no tool, even after two reminders.")
    if tried_out and all(each.has_fault("malformed") for each in recent):
        problem = next(result.text for result in last.results if result.fault == "malformed")
        raise Failed(Reason.ROLE_FAILED, f"It made a malformed call three times. {problem}")
    if _looping(rounds) and any(n.cause == "loop" for r in rounds[-LOOP_LENGTH:] for n in r.notes):
        name = last.calls[0].name
        raise Failed(Reason.ROLE_FAILED, f"It kept repeating one call to {name} after a warning.")

    if len(rounds) == max_rounds:
        return Note(cause="wrap_up", text=f"You have no rounds left. Call {closing} now.")
    if last.reply.cut_off:
        again = len(rounds) > 1 and rounds[-2].reply.cut_off
        how = "in smaller parts: a short write_file, then edit_file" if again else "again"
        return Note(cause="cut_off", text=f"Your reply was cut off and not used. Send it {how}.")
    if not last.calls:
        text = f"Text alone does nothing, and proves nothing. Call a tool; finish with {closing}."
        return Note(cause="no_call", text=text)
    if _looping(rounds):
        text = "You are repeating a call that gives the same result. Do something else, or give_up."
        return Note(cause="loop", text=text)
    return None


def _looping(rounds: Sequence[Round]) -> bool:
    """The last round is the third of its kind lately. That catches two that alternate too."""
    return sum(rounds[-1].repeats(each) for each in rounds[-2 * LOOP_LENGTH + 1 :]) >= LOOP_LENGTH
