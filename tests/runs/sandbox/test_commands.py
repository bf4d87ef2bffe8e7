import os
import shutil

import pytest

from runs.sandbox.screenshots import LARGEST_SCREENSHOT, MOST_SCREENSHOTS


def test_a_command_works_in_the_folder(run, folder):
    (folder / "in.txt").write_text("你好\n")
    outcome = run("pwd; cat in.txt >&2; wc -m <in.txt | tee out.txt; exit 3", expect="你好")
    assert (outcome.exit_code, outcome.stopped_by) == (3, "")
    assert outcome.output == "/workspace\n你好\n3\n"
    assert outcome.expected
    assert (folder / "out.txt").read_text() == "3\n"


@pytest.mark.parametrize(
    ("command", "exit_code"),
    [
        ("", 0),
        ("false | cat", 1),
        ("read line", 1),
        ("no-such-program", 127),
        ("kill -9 $$", 137),
        ("echo 'bwrap: No permissions to create a new namespace' >&2; exit 1", 1),
        pytest.param(": " + "x" * 500_000, 0, id="long"),
        pytest.param(": \x00 \ud800", 0, id="unstorable"),
    ],
)
def test_exit_codes(run, command, exit_code):
    assert run(command).exit_code == exit_code


def test_python_keeps_its_two_streams_in_order(run):
    outcome = run("python3 -c 'import sys; print(1); print(2, file=sys.stderr); print(3)'")
    assert outcome.output == "1\n2\n3\n"


def test_python_has_pytest_and_playwright_and_no_other_package(run, folder):
    (folder / "look.py").write_text(
        "import sqlite3, ssl\n"
        "from importlib.util import find_spec\n"
        "names = 'pytest playwright django agency runs pip yaml'.split()\n"
        "print(*filter(find_spec, names))\n"
    )
    assert run("python look.py").output == "pytest playwright\n"


def test_pytest_imports_from_the_root_and_leaves_nothing(run, folder):
    (folder / "double.py").write_text("def double(n): return 2 * n\n")
    (folder / "tests").mkdir()
    (folder / "tests/test_double.py").write_text(
        "import subprocess, sys\n"
        "from double import double\n"
        "def test_double():\n"
        "    subprocess.run([sys.executable, '-c', 'import double'], env={}, check=True)\n"
        "    assert double(2) == 4 and 'playwright' not in sys.modules\n"
    )
    before = set(folder.rglob("*"))
    outcome = run("pytest -W error && python -m pytest -p no:cacheprovider --strict-config")
    assert outcome.output.count("1 passed in") == 2, outcome.output
    assert set(folder.rglob("*")) == before


def test_libraries_have_their_bytecode(run):
    look = "import os, sys, _pytest.python as m; sys.exit(not os.path.exists(m.__cached__))"
    assert run(f"python -c '{look}'").exit_code == 0


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_node_runs(run, sandbox):
    assert f"Node {run('node -p process.versions.node').output.strip()}" in sandbox.summary


def test_a_node_outside_the_system_folders_is_shown_alone(run, make_sandbox, tmp_path, monkeypatch):
    node = tmp_path / "nvm/bin/node"
    node.parent.mkdir(parents=True)
    node.write_text(f"#!/bin/sh\necho v99.0.0; echo {node}\n")
    node.chmod(0o755)
    node.with_name("other").touch()
    before = make_sandbox().fingerprint
    monkeypatch.setenv("PATH", str(node.parent), prepend=os.pathsep)
    sandbox = make_sandbox()
    assert run(f"node; ls {node.parent}", sandbox).output == f"v99.0.0\n{node}\nnode\n"
    assert sandbox.fingerprint != before


def test_the_fingerprint_follows_the_limits_and_not_the_process(sandbox, make_sandbox):
    assert make_sandbox(slots=7).fingerprint == sandbox.fingerprint
    assert make_sandbox(memory_mb=100).fingerprint != sandbox.fingerprint


def test_only_real_pictures_of_modest_size_are_screenshots(run, folder):
    picture = b"\x89PNG\r\n\x1a\npicture"
    (folder / "a.png").write_bytes(picture)
    outcome = run(
        f"cp a.png /evidence; cd /evidence; ln -s {folder}/a.png link.png; mkfifo pipe.png\n"
        f"mkdir folder.png; echo text >text.png; cp a.png big.png\n"
        f"truncate -s {LARGEST_SCREENSHOT + 1} big.png"
    )
    assert outcome.screenshots == {"a.png": picture}
    many = run(f"for n in $(seq 0 {MOST_SCREENSHOTS}); do cp a.png /evidence/$n.png; done")
    assert len(many.screenshots) == MOST_SCREENSHOTS
    assert run("true").screenshots == {}
