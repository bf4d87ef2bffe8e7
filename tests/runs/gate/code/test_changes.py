"""Which changes are units."""

import pytest

from runs.gate.code import changed_units, hollow_all

ADD = "def add(a, b):\n    return a + b\n"
JS_ADD = "function add(a, b) { return a + b; }\n"


def units(before, after):
    def encoded(files):
        return {path: text.encode() for path, text in files.items()}

    return changed_units(encoded(before), encoded(after))


def names(path, before, after):
    return [unit.name for unit in units({path: before} if before else {}, {path: after})]


@pytest.mark.parametrize(
    ("path", "before", "after"),
    [
        ("a.py", ADD, 'def add(a: int, b: int) -> int:\n  "Sum."\n  return (a +\n b)  # sum\n'),
        ("a.py", "def f():\n  x = 1\n  return x", "def f():\n  x: int = 1\n  return x"),
        ("a.py", ADD + "def dead(): return 1\n", ADD),
        ("a.py", ADD, "import re\nLIMIT = 60 * 60\nword = re.compile('a')\n" + ADD),
        ("a.py", "limit = 1\nprint(limit)", "limit = 2\nprint(limit)"),
        ("a.py", "", "try:\n  import x\nexcept ImportError:\n  x = None\n"),
        ("a.py", "", "import logging\nlogging.basicConfig()\nclass A:\n  size: int = 3\n"),
        ("a.py", "", "def a(): ...\ndef b():\n  'Doc.'\n  raise NotImplementedError('b')\n"),
        ("a.js", JS_ADD, "// Sum.\nfunction add(a, b,) {\n  return (a + b)\n}"),
        ("a.js", "const f = a => { if (a) g('x') }", 'const f = (a) => { if (a) { g("x"); } };'),
        ("a.js", JS_ADD, f"'use strict'; const fs = require('fs');{JS_ADD}exports.add = add;"),
        ("a.ts", JS_ADD, "function add<T>(a: T, b?: number): number { return a + b! as number }"),
        ("a.ts", "", "interface A { f(): void }\ntype B = 1\nenum C { D }\nexport const e = 1"),
        ("a.ts", "", "class A extends B { constructor(private x: X) { super(x) } f() {} }"),
        ("a.jsx", "const A = () => <p>a b</p>", "const A = () => (\n<p>\n a\n b\n</p>\n)"),
        ("a.d.ts", "", "export function f(): void"),
        ("a.sh", "echo 'a  b'\n", "# Greets.\n\n  echo   'a  b'  # twice\n"),
        ("a.go", "package a\n", "// Package a.\npackage a\n"),
        ("a.html", "<h1>A</h1><script>f(1)</script>", "<h2>B</h2><script>\nf(1);</script>"),
        ("a.html", "", '<script type="application/ld+json">{}</script><!--<script>f()</script>-->'),
        ("setup.py", "", "from setuptools import setup\nsetup(name='a')"),
        ("site/settings.py", "", "if DEBUG:\n  APPS.append('a')"),
        ("vite.config.ts", "", "export default defineConfig(() => ({ base: '/' }))"),
        ("Dockerfile", "", "FROM python"),
        ("a.css", "", "h1 { color: blue }"),
        ("pkg/__init__.py", "", ""),
    ],
)
def test_not_a_change(path, before, after):
    assert names(path, before, after) == []


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        ("a.py", ADD, ADD.replace("+", "-"), "add"),
        ("a.py", ADD, "@cache\n" + ADD, "add"),
        ("a.py", "def f(a=1): return a", "def f(a=1.0): return a", "f"),
        ("a.py", "def f():\n if a:\n  b()\n  c()", "def f():\n if a:\n  b()\n c()", "f"),
        ("a.js", "const f = () => (a + b) * c", "const f = () => a + b * c", "f"),
        ("a.js", "const f = ([, a]) => a", "const f = ([a]) => a", "f"),
        ("a.js", "const f = () => a?.b", "const f = () => a.b", "f"),
        ("a.js", "const f = () => 'a b'", "const f = () => 'a  b'", "f"),
        ("a.js", "function f() { if (a) { b(); c() } }", "function f() { if (a) b(); c() }", "f"),
        ("a.py", "n = sum(xs)\nprint(n)", "n = max(xs)\nprint(n)", ""),
        ("a.py", "a()\nb()", "b()\na()", ""),
        ("a.py", ADD, ADD + "if __name__ == '__main__':\n  main()", ""),
        ("a.py", "", "def broken(:", ""),
        ("a.js", "", "function broken( {", ""),
        ("a.js", "console.log(1)", "console.log(2)", ""),
        ("a.js", "", "require('http').createServer(app).listen(80)", ""),
        ("a.sh", "echo 'a b'", "echo 'a  b'", ""),
        ("a.c", "#define N 1\n", "#define N 2\n", ""),
        ("bin/tool", "", "#!/bin/sh\nls", ""),
        ("bin/tool", "", "#!/usr/bin/env python3\n" + ADD, "add"),
        ("bin/tool", "", "#!/usr/bin/env -S node --no-warnings\n" + JS_ADD, "add"),
        ("a.vue", "<script setup>f(1)</script>", "<script setup>f(2)</script>", ""),
    ],
)
def test_a_change(path, before, after, expected):
    assert names(path, before, after) == [expected]


def test_python_names():
    source = """
class Cart:
    @property
    def total(self): return 1
    @total.setter
    def total(self, value): self.value = value
    class Line:
        async def price(self):
            def nested(): return 2
            return nested()
double = lambda x: x * 2
OPS = {"neg": lambda x: -x}
ORDER = sorted(OPS, key=lambda name: name)
if WINDOWS:
    def home(): return "C:"
"""
    assert names("a.py", "", source) == [
        "Cart.total (line 4)",
        "Cart.total (line 6)",
        "Cart.Line.price",
        "double",
        "OPS.neg",
        "home",
    ]


def test_javascript_names():
    source = """
export class Cart { get total() { return 1 } #tax() { return 2 } add = (x) => x }
const api = { list() { return [] }, one: function named() { return 1 } };
module.exports = { save: async () => 1 };
exports.load = memoize(() => 1);
Old.prototype.size = function () { return 1 };
app.get('/users', (req, res) => res.json([]));
(function () { function inner() { return 1 } })();
export default function () { return 1 }
"""
    assert names("a.js", "", source) == [
        "Cart.total",
        "Cart.#tax",
        "Cart.add",
        "api.list",
        "api.one",
        "save",
        "load",
        "Old.size",
        'app.get("/users")',
        "inner",
        "default",
    ]


def test_moves_and_renames_are_no_change():
    other = "def sub(a, b):\n    return a - b\n"
    assert units({"a.py": ADD + other}, {"a.py": other + ADD}) == []
    assert units({"a.py": ADD + other}, {"a.py": other, "b.py": ADD}) == []
    assert units({"a.sh": "ls", "a.py": "print(1)"}, {"b.sh": "ls", "b.py": "print(1)"}) == []
    assert units({"a.js": JS_ADD}, {"a.ts": JS_ADD.replace("a,", "a: number,")}) == []


def test_swapping_bodies_is_not_a_move():
    other = ADD.replace("+", "-")
    found = units({"a.py": ADD, "b.py": other}, {"a.py": other, "b.py": ADD})
    assert [unit.path for unit in found] == ["a.py", "b.py"]


@pytest.mark.parametrize(
    ("path", "wiring"),
    [
        ("a.py", "if __name__ == '__main__':\n  sys.exit(main())"),
        ("a.py", "if __name__ == '__main__':\n  args = parser.parse_args()\n  print(add(*args))"),
        ("a.py", "log = logging.getLogger()\nif not log.handlers:\n  log.addHandler(h)"),
        ("a.py", "app = Flask(__name__)\napp.register_blueprint(api)"),
        ("a.js", "if (require.main === module) main().catch((e) => { console.error(e) })"),
        ("a.js", "if (typeof module !== 'undefined') { module.exports = { add } }"),
        ("a.js", "const port = env.PORT || 80; app.listen(port, () => console.log('up'))"),
    ],
)
def test_wiring_beside_a_function_is_no_program(path, wiring):
    assert names(path, "", (ADD if path == "a.py" else JS_ADD) + wiring) == ["add"]


def test_a_launcher_beside_a_function_is_no_program():
    launchers = {
        "__main__.py": "from a import main\nraise SystemExit(main())",
        "bin/cli.js": "require('../a').main(process.argv.slice(2))",
    }
    assert [unit.name for unit in units({}, {"a.py": ADD, **launchers})] == ["add"]


@pytest.mark.parametrize(
    ("path", "source"),
    [
        ("a.py", ADD + "for line in sys.stdin:\n  print(add(line, line))"),
        ("a.py", ADD + "if __name__ == '__main__':\n  print(add(1, 2) * 1.2)"),
        ("a.js", JS_ADD + "(async () => { for (const x of xs) console.log(add(x, x)) })()"),
    ],
)
def test_real_logic_beside_a_function_is_a_program(path, source):
    found = units({}, {path: source})
    assert [unit.name for unit in found] == ["add", ""]
    assert hollow_all(found) == {path: b""}


def test_a_program_is_emptied_but_can_still_start():
    (unit,) = units({}, {"a.sh": "#!/bin/sh\nls\n"})
    assert (unit.hollow(), unit.wrong(), unit.has_wrong) == (b"#!/bin/sh\n", None, False)


def test_a_page_loses_only_its_scripts():
    (unit,) = units({}, {"a.html": '<p>é</p><SCRIPT id="a>">f()</SCRIPT><script>g()</script>'})
    assert unit.hollow().decode() == '<p>é</p><SCRIPT id="a>"></SCRIPT><script></script>'
    assert unit.on_page


@pytest.mark.parametrize(
    ("source", "on_page"),
    [
        ("function f() { document.title = name }", True),
        ("function f() { return window.innerWidth }", True),
        ("function f(xs) { const window = xs.slice(1); return window.length }", False),
        ("function f(document) { return document.title }", False),
        (JS_ADD + "window.add = add // for the document.", False),
    ],
)
def test_on_page(source, on_page):
    assert [unit.on_page for unit in units({}, {"a.js": source})] == [on_page]


def test_deep_code_is_read():
    chain = " + ".join(["x"] * 1500)
    assert names("a.py", "", f"def f(x): return {chain}") == ["f"]
    assert names("a.js", "", f"const f = (x) => {chain}") == ["f"]
