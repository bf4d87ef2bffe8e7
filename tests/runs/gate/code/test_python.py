"""Python under the controls, really executed."""

import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runs.gate.code import changed_units, hollow_all

IMPORTS = """
import asyncio, collections, contextlib, dataclasses, datetime, enum, functools, pathlib
from decimal import Decimal
Point = collections.namedtuple("Point", "x y")
Colour = enum.Enum("Colour", "RED BLUE")
Box = dataclasses.make_dataclass("Box", ["width", "label"], frozen=True)
"""


def units(source):
    return changed_units({}, {"a.py": source if isinstance(source, bytes) else source.encode()})


def passes(source, check):
    """A crash is neither a pass nor a failed assertion, so it fails the test."""
    scope = {}
    exec(IMPORTS, scope)
    exec(compile(source, "a.py", "exec"), scope)
    try:
        exec(check, scope)
    except AssertionError:
        return False
    return True


def assert_controls(source, call, expected):
    source = source if isinstance(source, bytes) else source.encode()
    (unit,) = units(source)
    real = f"assert {call} == {expected}"
    assert passes(source, real)
    for broken in (unit.hollow(), unit.wrong()):
        assert passes(broken, call)
        assert not passes(broken, real)
        assert all(line.strip() in broken for line in source.splitlines())
    assert passes(unit.wrong(), f"assert type({call}) is type({expected})")


@pytest.mark.parametrize(
    "source",
    [
        b"def f(): return 1",
        b"def f(): 'Doc.'; return 1",
        b"def f(): \\\n  return 1",
        b"def f():\r\n\t'Doc.'\r\n\tif True:\r\n\t\treturn 1\r\n",
        b"def f():\r  for x in [1]:\r    return x\r",
        b"\xef\xbb\xbfdef f(a='\xc3\xa9'): return 1",
        "# coding: latin-1 é\ndef f(a='éé'): return len('é')".encode("latin-1"),
        "# coding: gbk\ndef f(a='中文'): return len('中')".encode("gbk"),
        b"'Doc.'\nfrom __future__ import annotations\n@functools.cache\ndef f(): return(1)",
        b"from __future__ import annotations; f = lambda:1",
        b"def f():\n  @(\n    functools.cache)\n  def g(): return 1\n  return g()",
        b"def f():\n  global x\n  x = 1\n  return x",
        b"def f():\n  match 1:\n    case x: return x",
        b"class A:\n  @staticmethod\n  def __f(): return 1\nf = A._A__f",
    ],
)
def test_any_layout(source):
    assert_controls(source, "f()", "1")


@pytest.mark.parametrize(
    "value",
    [
        *("True", "-1", "1e20", "float('inf')", "1j", "Decimal('1.5')"),
        *("''", "'ab'", "'中'", "'--'", "b'ab'", "bytearray(b'a')"),
        *("[]", "[None, 1]", "()", "(1, 'a')", "Point(1, 2)", "range(0)", "set()", "{True, False}"),
        *("{}", "{'a': [1]}", "collections.Counter('aab')", "collections.deque([1])"),
        *("Colour.RED", "Box(1, 'a')", "datetime.date(2020, 1, 1)", "pathlib.Path('a/b')"),
    ],
)
def test_any_result(value):
    assert_controls(f"def f(): return {value}", "f()", value)


@settings(derandomize=True, database=None, max_examples=60, deadline=None)
@given(
    st.recursive(
        st.booleans() | st.integers() | st.text() | st.binary(),
        lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(st.text(), inner),
        max_leaves=6,
    )
)
def test_any_plain_data(value):
    assert_controls(f"def f(): return {value!a}", "f()", ascii(value))


@pytest.mark.parametrize(
    ("source", "call", "expected"),
    [
        ("def f(n): return n == 0 or f(n - 1)", "f(1)", "True"),
        ("def f(n): return n == 0 or f(n - 1)", "f(2)", "True"),
        ("async def f(n): return n == 0 or await f(n - 1)", "asyncio.run(f(1))", "True"),
        ("def f(n):\n  if n: yield from f(n - 1)\n  else: yield True", "list(f(1))", "[True]"),
        ("def f(): return (x for x in [1])", "list(f())", "[1]"),
        ("@contextlib.contextmanager\ndef f(): yield 1", "f().__enter__()", "1"),
        ("class A:\n  @property\n  def x(self): return 1", "A().x", "1"),
        ("class A:\n  def __len__(self): return 1", "len(A())", "1"),
        ("class A:\n  def __iter__(self): return iter([1])", "list(A())", "[1]"),
        ("def f(): return 1, *[2]", "f()", "(1, 2)"),
    ],
)
def test_any_kind_of_function(source, call, expected):
    assert_controls(source, call, expected)


def test_an_async_generator():
    source = "async def f(): yield 1"
    check = "async def g(): return [x async for x in f()]\nassert asyncio.run(g()) == [1]"
    (unit,) = units(source)
    assert [passes(s, check) for s in (source, unit.hollow(), unit.wrong())] == [True, False, False]


@pytest.mark.parametrize(
    ("value", "lazy", "real"),
    [
        ("1, 2", "a, b = f()", "assert f()[1] == 2"),
        ("{'a': 1, 'b': 2}", "assert set(f()) == {'a', 'b'}", "assert f()['b'] == 2"),
        ("'Hello, Ann'", "assert f()", "assert 'Ann' in f()"),
        ("-1", "assert f()", "assert f() < 0"),
        ("Box(1, 'a')", "assert isinstance(f(), Box)", "assert f().label == 'a'"),
        ("lambda x: x", "assert callable(f())", "assert f()(1) == 1"),
    ],
)
def test_wrong_keeps_the_shape_and_alters_every_part(value, lazy, real):
    (unit,) = units(f"def f(): return {value}")
    assert passes(unit.wrong(), lazy)
    assert not passes(unit.wrong(), real)


def test_wrong_leaves_none_and_shared_values_alone():
    (unit,) = units("ROWS = {'a': [1]}\ndef f(key): return ROWS.get(key)")
    assert passes(unit.wrong(), "assert f('b') is None and f('a') != [1] and ROWS == {'a': [1]}")


def test_a_function_with_no_result_has_no_wrong():
    (unit,) = units("class A:\n  def __init__(self):\n    'Doc.'\n    self.x = 1\n    return None")
    assert (unit.has_wrong, unit.wrong()) == (False, None)
    assert passes(unit.hollow(), "assert vars(A()) == {} and A.__init__.__doc__ == 'Doc.'")


@pytest.mark.parametrize(
    "source",
    [
        "def main():\n  print('hi')\n  return 0\nraise SystemExit(main())",
        "def main(): return 1 if print('hi') else 0\nstatus = main()\nraise SystemExit(status)",
        "import asyncio, sys\nasync def go():\n  return len('')\nsys.exit(asyncio.run(go()))",
    ],
)
def test_starting_a_program_does_not_notice_a_hollow_main(source):
    (unit,) = units(source)
    done = subprocess.run([sys.executable, "-"], input=unit.hollow(), capture_output=True)
    assert (done.returncode, done.stdout, unit.has_wrong) == (0, b"", False)


def test_hollow_all_gives_each_function_its_own_junk():
    f, g, _ = units("def f(): return 1\ng = lambda: 1\ndef h(): return 1")
    check = "assert len({f(), g(), 1}) == 3 and h() == 1"
    assert passes(hollow_all([f, g])["a.py"], check)
