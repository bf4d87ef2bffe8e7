"""Real `agency` processes, and a client for their API."""

import os
import re
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

import httpx2
from websockets.sync.client import connect

from tests.support.forked import Forked

AGENCY = str(Path(sys.executable).with_name("agency"))
# Without its bytecode, each process would compile the product anew.
_SETTINGS = ("AGENCY_", "OPENAI_", "DATABASE_URL", "DJANGO_", "PYTHONDONTWRITEBYTECODE")


def environment(home, **settings):
    """This process's environment, with none of a developer's own settings."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(_SETTINGS)}
    return {**inherited, "AGENCY_HOME": str(home), "AGENCY_SAMPLE_PAUSE": "0", **settings}


def start(arguments, env, streams, program=None):
    """A process on these three descriptors. Under pytest it is a fork, unless given a `program`."""
    if program is None and "PYTEST_VERSION" in os.environ:
        return Forked(arguments, env, streams)
    stdin, stdout, stderr = streams
    command = [*(["setsid", "--ctty"] if os.isatty(stdin) else []), program or AGENCY, *arguments]
    return subprocess.Popen(command, env=env, stdin=stdin, stdout=stdout, stderr=stderr)


def client(base_url, **options):
    """For plain HTTP. Loading the certificates would cost more than most requests."""
    return httpx2.Client(base_url=base_url, timeout=60, verify=False, **options)


def until(condition, seconds=60, what=""):
    """The condition's first true value."""
    started = time.monotonic()
    while not (value := condition()):
        waited = time.monotonic() - started
        assert waited < seconds, f"timed out waiting for {what or condition}"
        time.sleep(min(0.02 + waited / 20, 0.2))
    return value


class Process:
    """`agency serve` or `agency worker`, ready when the constructor returns."""

    def __init__(self, arguments, env, program=None):
        home = Path(env["AGENCY_HOME"])
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.env, self.program = env, program
        self.log_path = home / f"{arguments[0]}-{time.monotonic_ns()}.log"
        with Path(os.devnull).open() as nothing, self.log_path.open("w") as log:
            streams = [nothing.fileno(), log.fileno(), log.fileno()]
            self.process = start(arguments, env, streams, program)
        until(lambda: "Ctrl-C" in self.log or self.process.poll() is not None, 120)
        assert self.process.poll() is None, self.log

    @property
    def log(self):
        return self.log_path.read_text()

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.wait(30)

    def __enter__(self):
        return self

    def __exit__(self, *error):
        if self.process.poll() is None:
            self.process.send_signal(signal.SIGCONT)
            self.stop()


class Site(Process):
    def __init__(self, env, port=0, program=None):
        super().__init__(["serve", "--port", str(port)], env, program)
        self.url = re.search(r"http://[\d.:]+", self.log)[0]

    def command(self, *arguments, **options):
        return agency(self.env, *arguments, program=self.program, **options)

    def client(self, token):
        headers = {"Authorization": f"Bearer {token}"}
        return client(f"{self.url}/api/v1/", headers=headers)

    def socket(self, client, path):
        """A WebSocket under the API, with this client's token."""
        address = f"{self.url.replace('http', 'ws', 1)}/api/v1/{path}"
        headers = {"Authorization": client.headers.get("Authorization", "")}
        return connect(address, additional_headers=headers, proxy=None)


def agency(env, *arguments, program=None, typed=""):
    """Run one command to its end."""
    with TemporaryFile("w+") as out, TemporaryFile("w+") as errors:
        given, keyboard = os.pipe()
        process = start(arguments, env, [given, out.fileno(), errors.fileno()], program)
        try:
            os.write(keyboard, typed.encode())
            os.close(keyboard)
            os.close(given)
            status = process.wait(120)
        finally:
            process.kill()
        out.seek(0)
        errors.seek(0)
        return subprocess.CompletedProcess(arguments, status, out.read(), errors.read())


class Project:
    """One project, through the REST API."""

    def __init__(self, api, name="Test"):
        self.api = api
        self.slug = ok(api.post("projects/", json={"name": name})).json()["slug"]
        self.path = f"projects/{self.slug}/"

    def start(self, request="Do it.", **fields):
        return ok(self.api.post(f"{self.path}runs/", json={"request": request, **fields})).json()

    def wait(self, run, seconds=90):
        """The run, once it has ended or waits for a person."""

        def settled():
            now = ok(self.api.get(f"runs/{run['id']}/", params={"wait": 5})).json()
            return now["status"] not in ("queued", "running") and now

        return until(settled, seconds, "the run to settle")

    def run(self, request="Do it.", **fields):
        return self.wait(self.start(request, **fields))

    def code(self, request="Do it.", **fields):
        """A run that goes straight to the coder."""
        return self.run(request, intent="write_code", **fields)

    def act(self, run, action, **fields):
        return ok(self.api.post(f"runs/{run['id']}/{action}/", json=fields)).json()

    def put(self, files):
        for path, data in files.items():
            ok(self.api.put(f"{self.path}files/{path}", content=data))

    def read(self, path):
        """A file of the head as bytes, or None."""
        response = self.api.get(f"{self.path}files/{path}")
        return None if response.status_code == 404 else ok(response).content

    def add(self, what, **fields):
        return ok(self.api.post(f"{self.path}{what}/", json=fields)).json()

    def list(self, what, run=None):
        url, items = f"runs/{run['id']}/{what}/" if run else f"{self.path}{what}/", []
        while url:
            page = ok(self.api.get(url)).json()
            url, items = page["next"], items + page["results"]
        return items


def cancel_runs(**which):
    """A run that a test has left going would use up the next test's replies."""
    from projects.access import TERMINAL
    from projects.errors import Conflict
    from runs.models import Run
    from runs.operations.steering import cancel_run

    for run in Run.objects.filter(status__in=Run.UNFINISHED, **which).order_by("-number"):
        with suppress(Conflict):  # It ended just now.
            cancel_run(TERMINAL, run)


class Things(dict):
    def address(self, route, **instead):
        """Fills in a route of Django's or of the schema's. What it has nothing for becomes 0."""
        values = self | instead
        return re.sub(r"(\w+)/[<{].*?[>}]", lambda m: f"{m[1]}/{values.get(m[1], 0)}", route)


def ok(response):
    assert response.is_success, f"{response.status_code} {response.text}"
    return response
