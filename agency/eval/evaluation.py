"""What the command does once it is in the evaluation's own home. Each returns its exit status."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from agency.eval.cases import Case
from agency.eval.estimate import estimate
from agency.eval.hidden_checks import validate
from agency.eval.report import Report
from agency.eval.runner import Runner
from agency.eval.trials import ARMS, Trial, stop_at_outage
from agency.eval.web_pages import serving
from agency.services import run_until_signal, workshop
from agency.terminal.screen import aside, out
from agency.terminal.signals import Stopped
from agency.terminal.stdin import at_terminal
from projects.access import TERMINAL
from projects.budget import Budget
from projects.errors import Refusal
from runs.llm.client import ModelClient
from runs.models import Endpoint
from runs.operations.endpoints import try_endpoint
from runs.sandbox import SandboxError
from runs.stretch import Machine


@contextmanager
def own_machine(hidden: Sequence[Path]) -> Iterator[Machine]:
    with workshop(*hidden) as (sandbox, scratch):
        yield Machine(sandbox, ModelClient(), scratch, on_model_error=stop_at_outage)


def validate_suite(machine: Machine, suite: Mapping[str, Case]) -> int:
    problems: list[str] = []

    async def find() -> None:
        problems.extend(await validate(machine, suite))

    try:
        with aside.busy("Running the checks"):
            run_until_signal(find())
    except SandboxError as error:
        raise Refusal(str(error)) from None
    out.say("\n".join(problems) or f"The suite is valid. Cases: {len(suite)}.")
    return int(bool(problems))


def evaluate(
    machine: Machine,
    suite: Mapping[str, Case],
    endpoint: Endpoint,
    budget: Budget,
    *,
    jobs: int,
    yes: bool,
    as_json: bool,
) -> int:
    trials = [Trial(name, case, arm) for name, case in suite.items() for arm in ARMS]
    if cost := estimate(trials, endpoint, budget):
        aside.say(cost)
        if not yes:
            _ask()
        if not endpoint.kind:  # Or the first trial would pay for finding how to talk to it.
            with aside.busy("Testing the endpoint"):
                try_endpoint(TERMINAL, endpoint.pk)
    with serving(suite) as address:
        runner = Runner(trials, machine, address, budget)
        try:
            with aside.busy("Working"):
                run_until_signal(runner.carry_out(jobs))
        except Stopped:
            aside.say("\nStopped. The same command goes on from here.", "attention")
            raise
    report = Report(trials, runner.scores, runner.unscored)
    report.show(aside if as_json else out)
    aside.say(f"\nThe work is kept in {settings.AGENCY_HOME}")
    if as_json:
        about = {"model": endpoint.model, "budget": budget.as_json(), "home": settings.AGENCY_HOME}
        print(json.dumps(about | report.as_json(), indent=2, default=str), flush=True)
    return int(bool(runner.unscored))


def _ask() -> None:
    if not at_terminal():
        raise Refusal("Nothing was spent. Add --yes to go ahead.")
    aside.say("Go ahead? [y/N] ", "title", end="")
    try:
        answer = input()
    except EOFError:
        answer = ""
    if answer.strip().lower() not in ("y", "yes"):
        raise Refusal("Nothing was spent.")
