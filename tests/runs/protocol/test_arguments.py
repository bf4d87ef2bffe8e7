"""Mangled calls are understood, and doubtful ones are refused."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.protocol.arguments import read_json
from runs.protocol.steps import Call
from runs.tools import TOOLS, parse_call
from runs.tools.base import BadCall

DATA = [
    '{"Path": "x", "cmd": 1,}',
    "```json\n{}\n```",
    "ａ，ｂ：｛｝",
    'it\'s \\ "q"\n\t.',
    "[1]",
    "3",
]
OTHER_NAMES = {
    "path": ["file_path", "filename"],
    "old": ["old_string", "old_str"],
    "new": ["new_string", "new_str"],
    "command": ["cmd"],
    "start": ["start_line"],
}


def parse(name, arguments):
    text = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return parse_call(Call(id="1", name=name, arguments=text), list(TOOLS))


def wide(text):
    return "".join(chr(ord(letter) + 0xFEE0) for letter in text)


def honest(rng):
    text = "".join(rng.sample(DATA, rng.randint(1, 3)))
    task = {"id": 2, "intent": "test_code", "goal": text, "depends_on": [1], "reviews": 1}
    calls = [
        ("write_file", {"path": "a.json", "content": text}),
        ("edit_file", {"path": "a.py", "old": text, "new": ""}),
        ("read_file", {"path": "a.py", "start": 3, "end": 40}),
        ("run", {"command": text}),
        ("plan", {"tasks": [task] * rng.randint(1, 2)}),
        ("deliver", {"files": ["[id].tsx"], "conclusions": text}),
        ("verdict", {"passed": False, "findings": text, "checks": [{"command": "pytest"}]}),
    ]
    return rng.choice(calls)


def respelled(name, rng):
    camel = name[0] + name.title().replace("_", "")[1:]
    return rng.choice([name, name, camel, name.upper(), name.replace("_", "-"), wide(name)])


def mangled(value, rng):
    if isinstance(value, dict):
        pairs = [
            (respelled(rng.choice([key, *OTHER_NAMES.get(key, ())]), rng), mangled(item, rng))
            for key, item in value.items()
        ]
        pairs += rng.sample([("thought", "Hm."), ("risks", None), ("x", {"path": "b"})], 2)
        return dict(rng.sample(pairs, len(pairs)))
    if isinstance(value, list):
        items = [mangled(item, rng) for item in value]
        return rng.choice([items, json.dumps(items), items[0] if len(items) == 1 else items])
    if isinstance(value, int):
        return rng.choice([value, str(value), f" {value}", wide(str(value))])
    return value


def encoded(value, rng):
    value = rng.choice([value] * 4 + [{"arguments": value}, [value]])
    plain = json.dumps(value, ensure_ascii=rng.random() < 0.5)
    text = rng.choice(
        [
            plain,
            repr(value),
            f"{plain[:-1]},\n{plain[-1]}",
            json.dumps(value, separators=("，", "："), ensure_ascii=False),
            plain.replace("\\\\", "\0").replace("\\n", "\n").replace("\0", "\\\\"),
        ]
    )
    return rng.choice([text, text, json.dumps(text), f"```json\n{text}\n```", f"\n{text} "])


def test_every_mangled_but_unambiguous_call_succeeds_at_once():
    for seed in range(5000):
        rng = random.Random(seed)
        name, arguments = honest(rng)
        given = rng.choice(["{}", "functions.{}", "functions.{}:0"]).format(respelled(name, rng))
        tool = parse(given, encoded(mangled(arguments, rng), rng))
        assert (tool.name, tool.model_dump(exclude_unset=True)) == (name, arguments), seed


@given(st.integers())
def test_no_beginning_of_a_call_is_a_call(seed):
    rng = random.Random(seed)
    text = encoded({"path": "a", "content": "".join(rng.sample(DATA, 3))}, rng).rstrip()
    for end in range(len(text)):
        with pytest.raises(ValueError):
            read_json(text[:end])


@pytest.mark.parametrize(
    ("name", "arguments", "error"),
    [
        ("read_file", {"file_path": "a", "filename": "b"}, "path is given twice"),
        ("read_file", {"path": "a", "start": "three"}, "start: Input should be a valid integer"),
        ("write_file", {"path": "a", "content": ["x"]}, "content: Input should be a valid string"),
        ("write_file", "{'path': 'a', 'content': 'print('')'}", "not valid JSON"),
        ("write_file", '{"path": "a", "content": "x"}{"path": "b"}', "not valid JSON"),
        ("run", "[" * 100_000, "nested too deeply"),
        ("os.run", {"command": "ls"}, "There is no tool 'os.run'"),
        ("", {}, "There is no tool ''"),
    ],
    ids=range(8),
)
def test_what_is_doubtful_is_refused_with_the_real_error(name, arguments, error):
    with pytest.raises(BadCall, match=error):
        parse(name, arguments)


def test_names_inside_a_plan_may_be_full_width_and_prose_may_be_a_list():
    task = {"id": 1, "intent": wide("write_code"), "goal": "ｇ", "reviews": ""}
    (parsed,) = parse("plan", {"tasks": task}).tasks
    assert (parsed.intent, parsed.goal, parsed.reviews) == ("write_code", "ｇ", None)
    assert parse("verdict", {"passed": "no", "findings": ["a", "b"]}).findings == "a\nb"
