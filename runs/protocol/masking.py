"""Making a conversation fit a window. The journal stays whole: only the model's view shrinks.

A mask is a step, so the view is the same on every worker, and stays the same until the next mask.
"""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from projects.text import clip, left_out, storable
from runs.protocol.arguments import fold, read_json
from runs.protocol.steps import Call, Mask, Note, Prompt, Reply, Step, ToolResult

# Bytes in a token. Tokenizers differ, so masking starts by the first and refusing by the second.
TIGHT, LOOSE = 3, 4
_SHORT = 300  # Text of this many characters is always kept.
_TOLD = "Older results and arguments were left out to make room. Read again what you still need."
Tools = Sequence[dict[str, Any]]


def texts_of(steps: Sequence[Step], tools: Tools) -> Iterator[str]:
    """What any server reads of a request."""
    yield json.dumps(tools)
    for step in steps:
        match step:
            case Prompt():
                yield from (step.system, step.user)
            case Reply() if not step.cut_off:
                yield from (step.text, *(call.arguments for call in step.calls))
            case ToolResult() | Note():
                yield step.text


def size_of(steps: Sequence[Step], tools: Tools) -> int:
    """In bytes, with an allowance for each message's frame and for echoed reasoning."""
    texts = texts_of(steps, tools)
    echoed = sum(len(step.echo) // 2 for step in steps if isinstance(step, Reply))
    return echoed + sum(24 + len(text if text.isascii() else text.encode()) for text in texts)


def shown(steps: Sequence[Step]) -> Sequence[Step]:
    """The steps as the model sees them."""
    masks = [(at, s.mask) for at, s in enumerate(steps) if isinstance(s, Note) and s.mask]
    if not masks:
        return steps
    view: list[Step] = []
    answers: set[str] = set()  # What the person said cannot be read again.
    for at, step in enumerate(steps):
        keeps = [0 if at < mask.before else mask.keep for end, mask in masks if at < end]
        keep = min((keep for keep in keeps if keep is not None), default=None)
        if isinstance(step, Reply):
            answers = {call.id for call in step.calls if fold(call.name).endswith("askuser")}
            if keep is not None:
                calls = [_masked(call, keep) for call in step.calls]
                changed = {"text": _cut(step.text, keep), "calls": calls}
                step = step.model_copy(update=changed | ({} if keep else {"echo": ""}))
        elif isinstance(step, ToolResult) and keep is not None and step.call_id not in answers:
            step = step.model_copy(update={"text": _cut(step.text, keep)})
        view.append(step)
    return view


def mask_for(steps: Sequence[Step], tools: Tools, room: int) -> Note | None:
    """The gentlest mask that fits `room` bytes, or the hardest. None if it would gain nothing."""
    replies = [at for at, step in enumerate(steps) if isinstance(step, Reply)]
    if not replies:
        return None
    # Each mask costs the prefix cache, so it aims well below the room and lasts many rounds.
    tries = [(Mask(before=replies[-kept:][0]), room // 2) for kept in (8, 4, 2)]
    keeps = (None, 16_000, 8000, 4000, 2000, 1000, _SHORT)
    tries += [(Mask(before=replies[-1], keep=keep), room) for keep in keeps]
    for mask, aim in tries:
        note = Note(cause="masked", text=_TOLD, mask=mask)
        if (size := size_of(shown([*steps, note]), tools)) <= aim:
            break
    return note if size < size_of(shown(steps), tools) - _SHORT else None


def _cut(text: str, keep: int) -> str:
    if len(text) <= _SHORT:
        return text
    if keep:
        return clip(text, keep)
    first_line = text[:80].partition("\n")[0]  # Such as a command's exit code.
    return f"{first_line}\n{left_out(len(text) - len(first_line))}"


def _masked(call: Call, keep: int) -> Call:
    if len(call.arguments) <= max(keep, _SHORT):
        return call
    try:
        given, _ = read_json(call.arguments)
    except ValueError:
        given = None
    pairs = given.items() if isinstance(given, dict) else ()
    kept = {name: _cut(value, keep) if isinstance(value, str) else value for name, value in pairs}
    return call.model_copy(update={"arguments": storable(json.dumps(kept, ensure_ascii=False))})
