import asyncio
import uuid

import psutil
import pytest

from agency.programs import bubblewrap
from runs.sandbox import Limits, Sandbox


@pytest.fixture(scope="session")
def make_sandbox(tmp_path_factory):
    bwrap = bubblewrap()

    def make(slots=None, hidden=(), **limits):
        return Sandbox(bwrap, tmp_path_factory.mktemp("scratch"), Limits(**limits), slots, hidden)

    return make


@pytest.fixture(scope="session")
def sandbox(make_sandbox):
    return make_sandbox()


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "workspace").mkdir()
    return tmp_path / "workspace"


@pytest.fixture
def run(sandbox, folder):
    def run(command, within=sandbox, seconds=60, expect=""):
        return asyncio.run(within.run(command, folder, seconds=seconds, expect=expect))

    return run


class Daemon:
    """A process that leaves its session, and can be recognised from outside the sandbox."""

    def __init__(self):
        self._duration = f"60.{uuid.uuid4().int}"
        self.command = (
            f"setsid sh -c 'touch started; exec sleep {self._duration}' >/dev/null 2>&1 &\n"
            "until [ -e started ]; do sleep 0.01; done\n"
        )

    def alive(self):
        lines = (process.info["cmdline"] for process in psutil.process_iter(["cmdline"]))
        return ["sleep", self._duration] in lines


@pytest.fixture
def daemon():
    return Daemon()
