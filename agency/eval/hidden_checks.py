"""Running hidden checks. They are never stored, and lie only in a folder that no role gets."""

import json
from collections.abc import Mapping
from contextlib import aclosing
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings

from agency.eval.cases import SITE, Case
from projects.access import TERMINAL
from projects.models import EMPTY_TREE
from projects.operations.environment import unsealed_environment
from projects.operations.projects import find_or_create_project
from projects.text import shorten
from projects.workspace.store import Content, Store
from runs.bridge import bridge
from runs.stretch import Machine, together
from runs.stretch.checkouts import Checkouts
from runs.stretch.shell import Shell

_SCRIPT = Path(__file__).with_name("check_script.py").read_bytes()


async def failed_check(machine: Machine, case: Case, project_id: int, tree: str) -> str:
    """The first check that these files fail, with why. Blank if they pass all."""
    # Code that exits with 0 as it is imported must not pass, so the last check prints a word.
    folder, passed = f".checks-{uuid4().hex}", uuid4().hex
    order = json.dumps({"checks": case.checks, "passed": passed}).encode()
    overlay = {f"{folder}/check_script.py": _SCRIPT, f"{folder}/order.json": order}
    store = Store(project_id)
    shell = Shell(machine.sandbox, store, await bridge(unsealed_environment, project_id), _ignore)
    checkouts, seconds = Checkouts(store, machine.scratch), settings.AGENCY_COMMAND_SECONDS
    async with aclosing(checkouts), checkouts.lend(tree, overlay) as checkout:
        command = f"python {folder}/check_script.py"
        outcome = await shell.run(command, checkout, seconds=seconds, expect=passed, judging=True)
    if outcome.stopped_by:
        return f"The checks passed their limit on {outcome.stopped_by}."
    if outcome.exit_code == 0 and outcome.expected:
        return ""
    return shorten(outcome.output.strip().rpartition("\n")[2], 400) or "The checks ended early."


async def validate(machine: Machine, suite: Mapping[str, Case]) -> list[str]:
    """What is amiss: each case's checks must pass its reference, and nothing else that it has."""
    project = await bridge(find_or_create_project, TERMINAL, "validation")

    async def judge(case: Case, answer: Mapping[str, str]) -> str:
        files = {**case.files, **answer}
        tree = await bridge(tree_of, project.pk, files, "http://127.0.0.1/case")
        return await failed_check(machine, case, project.pk, tree)

    async def problems(name: str, case: Case) -> list[str]:
        found = []
        if failed := await judge(case, case.reference):
            found.append(f"{name}: the reference answer fails. {failed}")
        if not await judge(case, case.wrong):
            found.append(f"{name}: the wrong answer passes.")
        if not await judge(case, {}):
            found.append(f"{name}: the starting files pass, with no work done.")
        return found

    return [each for some in await together(problems(*t) for t in suite.items()) for each in some]


def tree_of(project_id: int, files: Mapping[str, str], site: str) -> str:
    contents = {path: Content(text.replace(SITE, site).encode()) for path, text in files.items()}
    return Store(project_id).apply(EMPTY_TREE, contents)


async def _ignore(kind: str, data: dict[str, Any]) -> None:
    """What a check installs is no part of the project's history."""
