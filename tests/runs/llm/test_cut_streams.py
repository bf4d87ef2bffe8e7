"""No stream, however cut or chunked, writes part of a file."""

import json
import random
from collections import Counter
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from projects.workspace.store import Store
from runs.llm.exchange import ModelError
from runs.protocol.conversation import rounds_of
from runs.tools import parse_call
from runs.tools.base import BadCall
from tests.runs.llm.servers import as_json, responds
from tests.support.model import Raw, Says, stream
from tests.support.replies import gives_up, writes

# Pieces that make a cut look like an end.
PIECES = [
    '"}',
    '"}}]}',
    "```",
    "\\",
    "\n",
    "'}",
    "｝",
    ",}",
    "\u2028",
    "😀",
    "data: [DONE]\n\n",
    "x",
]


def shortened(kind, content, rng, finish):
    """A well-formed stream of a call whose text stops anywhere, or is whole if `rng` is None."""

    def cut(text):
        return text[: rng.randrange(len(text))] if rng else text

    ((name, given),) = call = writes({"a.txt": content})
    if kind == "responses":
        status = "incomplete" if finish == "length" else "completed"
        return responds([(name, cut(json.dumps(given)))], status=status).body.encode()
    if kind == "schema":
        return stream(Says(cut(as_json(call).text), finish=finish), {}).encode()
    return stream(Says(calls=[(name, cut(json.dumps(given)))], finish=finish), {}).encode()


def chunked(data, rng, hang_up=False):
    ends = sorted(rng.sample(range(len(data) + 1), min(len(data), 12)))
    yield from (data[start:end] for start, end in zip([0, *ends], [*ends, None], strict=True))
    if hang_up:
        raise ConnectionError


@pytest.mark.parametrize("kind", ["chat", "responses", "schema"])
def test_a_call_is_whole_or_nothing(ask, server, kind):
    outcomes = Counter()

    @settings(max_examples=150)
    @given(st.lists(st.sampled_from(PIECES), min_size=1).map("".join), st.integers())
    def check(content, seed):
        rng = random.Random(seed)
        harm = rng.choice(["none", "ends", "hangs up", "length", "lies"])
        finish = "length" if harm == "length" else "stop"
        data = shortened(kind, content, rng if harm in ("length", "lies") else None, finish)
        if harm in ("ends", "hangs up"):
            data = data[: rng.randrange(len(data))]
        server.play(Raw(chunked(data, rng, hang_up=harm == "hangs up")))
        written = []
        with suppress(ModelError, BadCall):
            pending = rounds_of([ask(kind=kind).reply])[0].pending
            written = [parse_call(call, ["write_file"]).content for call in pending]
        assert written == [content] or (not written and harm != "none")
        outcomes[harm] += 1

    check()
    assert len(outcomes) == 5


@pytest.mark.parametrize("kind", ["chat", "responses", "schema"])
def test_the_role_is_told_and_no_file_is_made(engine, server, kind):
    rng, content = random.Random(1), "".join(PIECES) * 9
    way = {"chat": list, "responses": responds, "schema": as_json}[kind]
    cuts = [Raw(shortened(kind, content, rng, finish)) for finish in ("length", "stop")]
    server.play(*cuts, way(writes({"b.txt": content})), way(gives_up()))
    run = engine.run(engine.endpoint(kind=kind), intent="write_code")
    assert "was cut off" in str(server.bodies[1]) and "not valid JSON" in str(server.bodies[2])
    store, tree = Store(run.project_id), run.envelopes.get().tree
    assert (store.read(tree, "a.txt"), store.read(tree, "b.txt")) == (None, content.encode())
