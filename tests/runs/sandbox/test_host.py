"""Finding the machine's programs."""

import shutil

import pytest

from runs.sandbox.host import find_node


@pytest.mark.parametrize("place", ["lib/node_modules/npm", "share/nodejs/npm"])
def test_npm_is_found_as_its_makers_and_as_debian_install_it(tmp_path, monkeypatch, place):
    node, npm = tmp_path / "bin/node", tmp_path / place / "bin/npm-cli.js"
    for path in (node, npm):
        path.parent.mkdir(parents=True)
        path.touch(0o755)
    node.write_text('#!/bin/sh\necho v20.1.0; echo "$0"')
    monkeypatch.setenv("PATH", str(node.parent))
    assert find_node().commands == {"node": node, "npm": npm}


@pytest.mark.skipif(not shutil.which("node"), reason="Node is not installed.")
def test_node_is_found_whatever_options_the_shell_gives_it(monkeypatch):
    monkeypatch.setenv("NODE_OPTIONS", "--require ./a-projects-own-hook.js")
    assert find_node().commands["node"].is_file()
