"""Writes, git, runs and the terminal."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count

from bench.support.browser import Browser
from bench.support.stage import USER, Stage
from bench.wide.seeding import CHECK, TEST, Subject, await_proposal, zipped
from bench.wide.timing import Probe
from tests.support.git import GitServer, Repo, address
from tests.support.replies import always, calls, gives_up, passes, plans
from tests.support.site import Process, Site, agency, environment, ok, until

_numbers = count(1)
_COMMANDS = [
    *("--help", "list", "list PROJECT", "show PROJECT", "show PROJECT --diff", "watch PROJECT"),
    *("usage PROJECT", "audit verify PROJECT", "audit export PROJECT", "budget PROJECT"),
    *("approvals PROJECT", "schedule list PROJECT", "endpoint list", "doctor"),
    *(f"token {USER}", f"password {USER}"),
]


def writes(stage: Stage, browser: Browser) -> Iterator[Probe]:
    def send(method: str, s: Subject, path: str, **body: object) -> None:
        ok(stage.api.request(method, s.project.path + path, **body))

    forks: list[str] = []

    def edit(s: Subject) -> None:
        path, text = f"/{s.project.path}edit/{s.things['edit']}", f"N = {next(_numbers)}\n"
        browser.submit(path, do="save", text=text)

    def fork(s: Subject) -> None:
        path = f"/{s.project.path}history/{s.things['history']}/"
        forks.append(browser.submit(path, do="fork", name=f"Fork {next(_numbers)}"))

    def put(s: Subject) -> None:
        s.project.put({"lib/p0/q0/new.py": f"N = {next(_numbers)}\n"})

    def upload(s: Subject) -> None:
        send("POST", s, "uploads/", files={"files": (f"{next(_numbers)}.txt", b"Text")})

    yield Probe("Put a file", put)
    yield Probe("Open a file's form, and save it", edit)
    yield Probe("Add a rule", lambda s: s.project.add("rules", text=f"Rule {next(_numbers)}."))
    yield Probe("Upload one file", upload)
    yield Probe(
        "Restore a revision",
        lambda s: send("POST", s, f"revisions/{s.things['revisions']}/restore/"),
        before=put,
    )
    yield Probe(
        "Open a revision, and fork it", fork, after=lambda s: await_proposal(stage, forks.pop())
    )
    archives: dict[str, bytes] = {}
    yield Probe(
        "Upload all files as a zip, to a new project",
        lambda s: ok(stage.api.post(f"{stage.project('Zip').path}archive/", content=archives[""])),
        before=lambda s: archives.update({"": zipped(s.files)}),
    )


def git(stage: Stage, server: GitServer) -> Iterator[Probe]:
    def url(s: Subject) -> str:
        return str(address(stage.site, stage.api, s.project.slug))

    clones: dict[str, Repo] = {}

    def mine(s: Subject) -> Repo:
        if s.project.slug not in clones:
            clones[s.project.slug] = Repo(stage.folder / s.project.slug, url(s))
            clones[s.project.slug]("config", "gc.auto", "0")
            clones[s.project.slug]("repack", "-adfq")
        return clones[s.project.slug]

    def commit(s: Subject) -> None:
        mine(s)("pull", "--ff-only")
        mine(s).commit({"lib/p0/q0/pushed.py": f"N = {next(_numbers)}\n"})

    def clone(source: Callable[[Subject], str], *options: str) -> Callable[[Subject], object]:
        return lambda s: Repo(stage.folder / "clone", source(s), "--bare", *options)

    def tidy(s: Subject) -> None:
        shutil.rmtree(stage.folder / "clone")

    def push_all(s: Subject) -> None:
        project = stage.project("Pushed")
        mine(s)("push", address(stage.site, stage.api, project.slug), "main")
        fresh.append(project.path)

    fresh: list[str] = []
    yield Probe("`git ls-remote`", lambda s: mine(s)("ls-remote"), before=mine)
    yield Probe("`git clone --bare`", clone(url), after=tidy)
    yield Probe("`git clone --bare --depth 1`", clone(url, "--depth=1"), after=tidy)
    theirs = clone(lambda s: f"http://{server.host}/{s.project.slug}")
    yield Probe("`git clone --bare` from `git http-backend`, packed", theirs, mine, tidy)
    yield Probe(
        "`git fetch` of one commit",
        lambda s: mine(s)("fetch"),
        before=lambda s: (mine(s), s.project.put({"fetched.txt": str(next(_numbers))})),
    )
    yield Probe("`git push` of one commit", lambda s: mine(s)("push"), before=commit)
    yield Probe(
        "`git push` of everything, to a new project",
        push_all,
        before=mine,
        after=lambda s: await_proposal(stage, fresh.pop()),
    )


def runs(stage: Stage) -> Iterator[Probe]:
    def carry(s: Subject, outcome: str, **fields: str) -> None:
        run = stage.finish(s.project.start(**fields))
        assert outcome in (run["reason_code"], run["assurance"]), run
        scratch = stage.folder / "site" / "scratch"  # Removing its checkouts is part of its cost.
        until(lambda: all(path.name.startswith("tools-") for path in scratch.glob("*/*")))

    def giving_up(name: str, steps: list[object]) -> Probe:
        act = partial(carry, outcome="gave_up", intent="write_code")
        return Probe(name, act, lambda s: _script(stage, coder=always(steps + gives_up())))

    def script_edit(s: Subject) -> None:
        n = int(s.project.read("app.py").split(b"< ")[1].split()[0])
        edit = calls("edit_file", path="app.py", old=f"x < {n} ", new=f"x < {n + 1} ")
        edit += calls("deliver", files=["app.py"], conclusions="Done.")
        test = calls("write_file", path=f"tests/test_{n}.py", content=TEST.format(n=n))
        _script(stage, scheduler=[plans()], coder=[edit], tester=[test + passes(CHECK)])

    commands = [call for n in range(21) for call in calls("run", command=f"echo {n} > note.txt")]
    yield giving_up("A run that only gives up", [])
    yield giving_up("A run with one command", calls("run", command="true"))
    yield giving_up("A run with 21 commands", commands)
    yield giving_up("A run that searches all files", calls("search_files", pattern="absent"))
    verified = partial(carry, outcome="verified")
    yield Probe("A run that edits one line, with a pytest check", verified, script_edit)


def terminal(stage: Stage) -> Iterator[Probe]:
    def command(line: str, s: Subject, status: int = 0) -> None:
        done = stage.site.command(*line.replace("PROJECT", s.project.slug).split())
        assert done.returncode == status, done.stdout + done.stderr

    for line in _COMMANDS:
        yield Probe(f"`agency {line}`", partial(command, line), lambda s: _script(stage))
    yield Probe(
        "`agency run`, which only gives up",
        partial(command, "run PROJECT Work --intent write_code", status=1),
        lambda s: _script(stage, coder=always(gives_up())),
    )

    waiting: list[dict[str, object]] = []

    def ask(s: Subject) -> None:
        _script(stage, coder=always(calls("ask_user", question="Which?")))
        waiting.append(s.project.code())

    yield Probe(
        "`agency cancel`", lambda s: command(f"cancel PROJECT {waiting.pop()['number']}", s), ask
    )


def starts(stage: Stage, started: ExitStack) -> Iterator[Probe]:
    """These do not depend on a project."""

    def starting(name: str, start: Callable[[], object]) -> Probe:
        return Probe(name, lambda s: start(), after=lambda s: started.close())

    def serve(env: dict[str, str]) -> None:
        site = started.enter_context(Site(env))
        until(lambda: stage.api.get(f"{site.url}/healthz").is_success)

    def work() -> None:
        started.enter_context(Process(["worker"], stage.site.env))

    def new_home() -> dict[str, str]:
        return dict(environment(stage.folder / f"home-{next(_numbers)}"))

    idle = new_home()
    yield starting("`agency serve` until healthy", lambda: serve(stage.site.env))
    yield starting("`agency serve` until healthy, the first time", lambda: serve(new_home()))
    yield starting("`agency worker` until ready", work)

    def alone(s: Subject) -> None:
        agency(idle, "list").check_returncode()

    yield Probe("`agency list`, starting and stopping Postgres", alone, before=alone)


def _script(stage: Stage, **roles: object) -> None:
    stage.model.assert_complete()
    stage.model.reset()
    stage.model.script(**roles)
