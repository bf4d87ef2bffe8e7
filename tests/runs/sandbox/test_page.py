import asyncio
from xml.etree import ElementTree

import pytest

from runs.sandbox import host

needs_chromium = pytest.mark.skipif(not host.find_chromium(), reason="needs Chromium")

FILES = {
    "index.html": """
        <link rel="icon" href="favicon.ico"><link rel="stylesheet" href="https://cdn.invalid/a.css">
        <button>你好</button><script type="module" src="app.js"></script>
    """,
    "app.js": "document.querySelector('button').onclick = e => e.target.textContent += '!'",
    "error.html": "<button onclick='undefinedFunction()'>Go</button>",
    "missing.html": "<img src='logo.png'>",
    "test_site.py": """
import asyncio

def test_click(page):
    page.goto("index.html")
    page.click("button")
    assert page.inner_text("button") == "你好!"

def test_error(page):
    page.goto("/error.html")
    page.click("button")

def test_missing(page):
    page.goto("/missing.html")

def test_missing_beside_a_file(page):
    page.goto("file:///workspace/missing.html")

def test_no_such_page(page):
    page.goto("/absent.html")
    assert page.title() == "Home"

def test_asyncio_afterwards():
    asyncio.run(asyncio.sleep(0))
""",
}


@pytest.fixture(scope="module")
def site(sandbox, tmp_path_factory):
    """One run of all the tests above, as starting Chromium is what takes the time."""
    folder = tmp_path_factory.mktemp("site")
    for name, text in FILES.items():
        (folder / name).write_text(text)
    outcome = asyncio.run(sandbox.run("pytest --junitxml=report.xml", folder, seconds=90))
    cases = ElementTree.parse(folder / "report.xml").iter("testcase")
    return outcome, {case.get("name"): "".join(case.itertext()) for case in cases}


@needs_chromium
def test_a_sound_page_passes_and_the_browser_disturbs_no_other_test(site):
    outcome, failures = site
    assert failures["test_click"] == failures["test_asyncio_afterwards"] == ""
    assert "4 failed, 2 passed in" in outcome.output


@needs_chromium
@pytest.mark.parametrize(
    ("test", "reason"),
    [
        ("test_error", "Uncaught script error: ReferenceError: undefinedFunction is not defined"),
        ("test_missing", "Missing file: /logo.png"),
        ("test_missing_beside_a_file", "Missing file: /workspace/logo.png"),
        ("test_no_such_page", "Missing file: /absent.html"),
    ],
)
def test_a_broken_page_fails_with_the_reason(site, test, reason):
    _, failures = site
    assert reason in failures[test]


@needs_chromium
def test_screenshots_are_kept_whether_a_test_passes_or_fails(site):
    outcome, _ = site
    assert {"test_click.png", "test_error.png", "test_no_such_page.png"} <= set(outcome.screenshots)


def test_without_chromium_the_fixture_is_not_offered(make_sandbox, run, folder, monkeypatch):
    monkeypatch.setattr(host, "find_chromium", lambda: None)
    sandbox = make_sandbox()
    (folder / "test_site.py").write_text("def test_it(page): page.goto('/')\n")
    assert "page" not in sandbox.summary
    assert "There is no Chromium here" in run("PATH=/opt/sandbox/bin pytest", sandbox).output
