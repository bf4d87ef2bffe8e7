"""The bundled cases, and what is said of a faulty suite."""

import asyncio
import re
from collections import Counter
from pathlib import Path

import pytest
import yaml

MANUAL = Path(__file__).parents[3] / "docs/eval.md"
EXAMPLE = re.search(r"```yaml\n(.*?)```", MANUAL.read_text(), re.DOTALL)[1]


def changed(**fields):
    return yaml.safe_dump(yaml.safe_load(EXAMPLE) | fields)


def test_validation_passes_the_bundled_suite_and_names_each_faulty_case(db, tmp_path):
    from agency.eval.cases import BUNDLED, load_suite
    from agency.eval.evaluation import own_machine
    from agency.eval.hidden_checks import validate

    bundled = load_suite(BUNDLED)
    kinds = Counter(case.kind for case in bundled.values())
    assert kinds == dict.fromkeys(["code", "copy", "data", "email", "news"], 5)
    assert all(len(case.requests) == 2 for case in load_suite(BUNDLED, ["code"]).values())

    (tmp_path / "example.yaml").write_text(EXAMPLE)
    (tmp_path / "lax.yaml").write_text(changed(checks={"any": "pass"}))
    exits = {"app.py": "import os; os._exit(0)"}
    (tmp_path / "exits.yaml").write_text(changed(checks={"a": "import app"}, reference=exits))
    with own_machine([]) as machine:
        assert asyncio.run(validate(machine, bundled | load_suite(tmp_path))) == [
            "exits: the reference answer fails. The checks ended early.",
            "lax: the wrong answer passes.",
            "lax: the starting files pass, with no work done.",
        ]


def test_roles_can_read_every_figure_and_link_of_the_bundled_pages():
    from agency.eval.cases import BUNDLED, SITE, load_suite
    from runs.web.extraction import read

    for case in load_suite(BUNDLED, ["news"]).values():
        for name, page in case.pages.items():
            body = page.replace(SITE, "http://127.0.0.1").encode()
            text = read(body, f"http://127.0.0.1/{name}", "text/html").text
            wanted = re.findall(r"\w+\.html|(?<=<p>).*?(?=</p>)", page)
            assert wanted and all(part in text for part in wanted), (name, text)


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("kind: [", "not valid YAML"),
        ("- a list", "must hold the fields kind, requests"),
        (EXAMPLE + "checks: {}", "'checks' appears twice"),
        (changed(checks={}), "checks: Dictionary should have at least 1"),
        (changed(checks={"sum": "assert ("}), "checks.sum: .*not Python"),
        (changed(request="Do it."), "request: Extra inputs"),
        (changed(requests=[" "]), "request"),
        (changed(files={"../out": ""}), "outside the workspace"),
        (changed(files={"a": "", "a/b": ""}), "both a file and a folder"),
        (changed(files={"price.md/b": ""}), "both a file and a folder"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_bad_case_is_refused_by_file_and_cause(tmp_path, text, complaint):
    from agency.eval.cases import load_suite
    from projects.errors import Refusal

    (tmp_path / "bad.yaml").write_text(text)
    with pytest.raises(Refusal, match=f"bad.yaml.*{complaint}"):
        load_suite(tmp_path)
