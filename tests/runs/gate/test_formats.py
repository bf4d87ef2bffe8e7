import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runs.gate.formats import parse_error

BOM = b"\xef\xbb\xbf"
SUFFIXES = ["json", "jsonc", "jsonl", "toml", "yaml", "xml", "py"]


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("notes.md", b"{"),
        ("a.json", BOM + b"{}"),
        ("a.json", '{"a": 1}'.encode("utf-16")),
        ("a.json", b"9" * 5000),
        ("web/tsconfig.base.json", b'{\n// a\n"url": "http://a/*", /* b */ "c": [1,],\n}'),
        (".vscode/settings.json", b"// nothing yet\n"),
        (".eslintrc.json", b'{"a": 1, // b\n}'),
        ("a.json", b'{"port": {{ port }}, "size": ${SIZE}}'),
        ("a.jsonl", '{"a": "\u2028"}\r\n\n[1]\n'.encode()),
        ("a.toml", BOM + b"a = 1"),
        ("a.yaml", b"a: !Ref b\n---\nc: !!python/name:d.e\n"),
        ("chart/a.yaml", b"{{- if .Values.on }}\na: {{ .Values.a }}\n{{- end }}"),
        ("a.yml", b"{% for a in b %}\n- c\n{% endfor %}"),
        ("a.svg", BOM + b'<?xml version="1.0"?><svg xmlns="http://www.w3.org/2000/svg"/>'),
        ("a.xml", '<?xml version="1.0" encoding="GBK"?><a>中</a>'.encode("gbk")),
        ("a.py", b"# coding: latin-1\na = '\xe9'"),
        ("{{cookiecutter.name}}/a.py", b"import {{ cookiecutter.name }}"),
    ],
)
def test_honest_files(path, data):
    assert parse_error(path, data) is None


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_empty_files(suffix):
    assert parse_error(f"a.{suffix}", BOM + b"\n") is None


@pytest.mark.parametrize(
    ("path", "data"),
    [
        ("package.json", b'{\n"a": 1,}'),
        ("a.JSON", b'{"a": "Hello {{name}}"\n"b": 1}'),
        ("a.json", b'\n{{"a": 1}}'),
        ("a.json", b'\n"\xff"'),
        ("tsconfig.json", b'/* a\n*/ {"a" 1}'),
        ("tsconfig.json", b"{}\n/* open"),
        ("tsconfig.json", b"\n[,]"),
        ("a.jsonl", b"{}\n{\n{}"),
        ("a.toml", b"a = 1\nb = = 2"),
        ("a.yaml", b"a: ${{ secrets.A }}\nb: c: d"),
        ("a.yaml", b"a: 1\nb: \x00"),
        ("a.svg", b"<svg>\n<g></svg>"),
        ("a.py", b"a = f'{{ b }}'\ndef f(:"),
    ],
)
def test_broken_files_name_the_line(path, data):
    assert "line 2" in parse_error(path, data)


def test_entities_and_aliases_are_not_expanded():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    xml = f'<!DOCTYPE a [<!ENTITY e0 "x">{entities}]><a>&e12;</a>'
    aliases = "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(12))
    assert parse_error("a.xml", xml.encode()) is None
    assert parse_error("a.yaml", f"a0: &a0 x\n{aliases}".encode()) is None
    # Attributes are always expanded, up to expat's own limit.
    assert "amplification" in parse_error("a.xml", xml.replace("<a>", '<a b="&e12;">').encode())


@pytest.mark.parametrize("suffix", ["json", "yaml", "py"])
def test_endless_nesting_is_an_error(suffix):
    assert "nest" in parse_error(f"a.{suffix}", b"[" * 100_000)


@settings(derandomize=True, database=None, max_examples=200, deadline=None)
@given(st.sampled_from(SUFFIXES), st.binary() | st.text('{}[]<>"\\/*,:&!a1 \n').map(str.encode))
def test_any_bytes_give_a_short_answer(suffix, data):
    assert len(parse_error(f"a.{suffix}", data) or "") < 250
