"""JavaScript under the controls, really executed."""

import json
import shutil
import subprocess

import pytest

from runs.gate.code import changed_units, hollow_all
from runs.gate.code.javascript.syntax import parse

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed")

# Imports each source as a module, and prints the expression's value and type.
RUNNER = """
const { inspect } = require("util");
(async () => {
  const [sources, expression] = JSON.parse(require("fs").readFileSync(0, "utf8"));
  for (const source of sources) {
    const code = `${source}\n;export default await (${expression});`;
    const value = (await import("data:text/javascript," + encodeURIComponent(code))).default;
    const shown = inspect(value, { breakLength: Infinity, compact: true });
    console.log(JSON.stringify([shown, value?.constructor.name ?? null]));
  }
})();
"""


def units(source, path="a.js"):
    return changed_units({}, {path: source.encode()})


def evaluate(expression, *sources):
    request = json.dumps([[source.decode() for source in sources], expression])
    done = subprocess.run(["node", "-e", RUNNER], input=request, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return [json.loads(line) for line in done.stdout.strip().split("\n")]


def assert_controls(source, call):
    (unit,) = units(source)
    right, hollow, wrong = evaluate(call, source.encode(), unit.hollow(), unit.wrong())
    assert right[0] not in (hollow[0], wrong[0])
    assert wrong[1] == right[1]
    for broken in (unit.hollow(), unit.wrong()):
        assert all(line.strip().encode() in broken for line in source.splitlines())


@needs_node
@pytest.mark.parametrize(
    ("source", "call"),
    [
        ("function f(){return(1)}", "f()"),
        ("#!/usr/bin/env node\r\nfunction f(a = 'é') {\r\n\treturn 1\r\n}", "f()"),
        ("\ufefffunction f() { 'use strict'\n return 1 }", "f()"),
        ("const f = () => ({ a: '\u2028' }) // end", "f()"),
        ("const f = a => b => a + b", "[f].map((g) => typeof g(1) === 'function' && g(1)(2))"),
        ("const f = (n) => n === 0 || f(n - 1)", "f(1)"),
        ("const f = (n) => n === 0 || f(n - 1)", "f(2)"),
        ("async function f(n) { await 0; return n === 0 || f(n - 1) }", "f(1)"),
        ("async function f(n) { await 0; return n === 0 || (await f(n - 1)) }", "f(1)"),
        ("function f() { return Promise.resolve(1) }", "f()"),
        ("function* f(n) { if (n) yield* f(n - 1); else yield true }", "[...f(1)]"),
        ("async function* f() { yield 1 }", "f().next()"),
        ("class A { #x = 1; get x() { return this.#x } }", "new A().x"),
        ("const api = { *f() { yield 1 } }", "[...api.f()]"),
        ("class Map {}\nclass Box { x = 1 }\nconst f = () => new Box()", "f()"),
    ],
)
def test_any_kind_of_function(source, call):
    assert_controls(source, call)


@needs_node
@pytest.mark.parametrize(
    "value",
    [
        *("true", "-1", "NaN", "1n", "''", "'中'", "[]", "[1, 'a']", "({})", "({ a: [1] })"),
        *("new Map([[1, 2]])", "new Set([true, false])", "new Date(0)", "Buffer.from('a')"),
    ],
)
def test_any_result(value):
    assert_controls(f"const f = () => {value}", "f()")


@needs_node
def test_a_throw_does_not_switch_wrong_off():
    (unit,) = units("function f(x) { if (!x) throw Error(); return x }")
    call = "(() => { try { f(0) } catch {} return f(1) })()"
    assert evaluate(call, unit.wrong()) == [["2", "Number"]]


@needs_node
def test_a_hollow_constructor_still_calls_super():
    (unit,) = units("class A extends Object { constructor() { super()\n this.x = 1 } }")
    assert evaluate("new A()", unit.hollow()) == [["A {}", "A"]]
    assert unit.wrong() is None


@needs_node
def test_hollow_all_gives_each_function_its_own_junk():
    f, g, _ = units("const f = () => 1, g = () => 1; function h() { return 1 }")
    source = hollow_all([f, g])["a.js"]
    assert evaluate("[new Set([f(), g(), 1]).size, h()]", source) == [["[ 3, 1 ]", "Array"]]


@needs_node
@pytest.mark.parametrize(
    "source",
    [
        "function go() { console.log('hi'); return +'0' }\nprocess.exit(go())",
        "function main() { return console.log('hi') ? 1 : 0 }\nmain().toFixed()",
    ],
)
def test_starting_a_program_does_not_notice_a_hollow_main(source):
    (unit,) = units(source)
    done = subprocess.run(["node", "-"], input=unit.hollow(), capture_output=True)
    assert (done.returncode, done.stdout, unit.has_wrong) == (0, b"", False)


@pytest.mark.parametrize(
    "source",
    [
        "function f(xs) { xs.forEach((x) => { return x }); return }",
        "const f = (x) => console.log(x)",
        "app.get('/', (req, res) => { return res.status(200).json([]) })",
    ],
)
def test_a_function_with_no_result_has_no_wrong(source):
    assert [unit.has_wrong for unit in units(source)] == [False]


@pytest.mark.parametrize(
    ("path", "language", "source"),
    [
        ("a.ts", "typescript", "namespace N { export const f = <T>(x: T): T => x }"),
        ("a.tsx", "tsx", "export const A = (p: P) => <p>{p.text}</p>"),
    ],
)
def test_typescript_still_parses_and_is_not_type_checked(path, language, source):
    (unit,) = units(source, path)
    for broken in (unit.hollow(), unit.wrong()):
        assert parse(broken, language) is not None
        assert b"@ts-nocheck" in broken.splitlines()[0]
