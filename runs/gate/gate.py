"""The gate's steps, cheapest first. Each raises `Rejected` if the work must go back."""

from collections.abc import Collection, Sequence

from projects import models as project_models
from projects.events import record_once
from runs.bridge import bridge
from runs.gate import standing
from runs.gate.attachments import attachments_of
from runs.gate.controls import Controls, Sensitivity, units_between
from runs.gate.delivery import delivery_problems, size_problem
from runs.gate.examiner import Examiner
from runs.gate.facts import carried_over, cite, prose_files, unseen_links
from runs.gate.json_schema import schema_problems
from runs.gate.judgement import Judgement, judge
from runs.gate.runner import GATE, Command, Purpose, Runner, Target, describe
from runs.gate.testfiles import with_earlier_tests
from runs.models import Task
from runs.protocol.endings import Reason, Rejected
from runs.protocol.proof import Citation, Proof, combine
from runs.protocol.results import Check, Delivery
from runs.stretch import Stretch


class Gate:
    def __init__(
        self, runner: Runner, task: Task, checks: list[project_models.Check], earlier: Proof
    ) -> None:
        self.runner, self.task, self.standing = runner, task, checks
        self.earlier = earlier  # Of the run's accepted tasks that this one builds on.
        self.run, self.store = runner.stretch.run, runner.stretch.store
        self.requested = [Command(**check) for check in self.run.checks]
        self._unbroken = Proof()  # What step 2 last found.
        self._facts: list[Citation] = []  # What step 1 last found.

    async def check_delivery(self, delivery: Delivery, earlier: Delivery | None) -> Delivery:
        """Step 1. Returns the delivery with what still stands of the task's earlier one."""
        delivery = self._with_earlier(delivery, earlier) if earlier else delivery
        problems, cited = await bridge(self._inspect, delivery)
        self._facts = [each for each in cited if isinstance(each, Citation)]
        problems += [each for each in cited if isinstance(each, str)]
        if problems:
            # The next try is a fresh conversation, so it is reminded of the facts that held.
            pairs = zip(delivery.facts, cited, strict=True)
            sound = [fact for fact, found in pairs if isinstance(found, Citation)]
            self.task.delivery = delivery.model_copy(update={"facts": sound}).model_dump()
            raise Rejected(GATE.name, "\n".join(problems))
        return delivery

    def check_change(self, *, last: bool) -> None:
        """The rest of step 1: a task changes a file or lists facts, and a run changes a file."""
        idle = self.task.draft == self.task.base and not self._facts
        if idle or (last and self.task.draft == self.run.base):
            findings = (
                "No file has changed. Write the result to a file, or give_up if none is needed."
            )
            raise Rejected(GATE.name, findings, Reason.NO_CHANGE)

    async def check_nothing_broke(self, tree: str, retired: Collection[str]) -> None:
        """Step 2: the checks of earlier runs and tasks, with the test files that they had."""
        own = {check.command for check in self.standing if check.by_person}
        all_retired = [*self.earlier.retired, *retired]
        found = Proof(retired=[name for name in all_retired if name not in own])
        of_tasks = [check for check in self.earlier.checks if check.command not in retired]
        for commands, base, exempt in (
            (standing.binding(self.standing, all_retired), self.run.base, all_retired),
            (_commands(of_tasks), self.task.base, retired),
        ):
            if commands:
                files = await bridge(with_earlier_tests, self.store, tree, base, exempt)
                await self._examiner(found).require(
                    commands,
                    Target(Purpose.STANDING, files, packages_of=tree),
                    "This breaks earlier work.\nThese checks ran with the test files as they were "
                    "before your change. If the request itself outdates a test file or a check's "
                    "command, name it in outdates; the reviewer must agree, and a check that a "
                    "person wrote always stays.",
                )
        found.retired = [name for name in retired if name not in own]
        # The counts that matter are those with the new tests, which `judge_whole` takes.
        found.recounted = []
        self._unbroken = found

    async def check_request(self, tree: str) -> None:
        """The schema and the checks that came with the request. Neither is ever excused."""
        if self.run.schema:
            found = schema_problems(self.store, self.run.schema, self.run.base, tree)
            if problems := await bridge(list, found):
                raise Rejected(GATE.name, "\n".join(problems))
        results = await self.runner.run(self.requested, Target(Purpose.REQUEST, tree))
        if failed := [describe(result) for result in results if not result.passed]:
            raise Rejected(GATE.name, "\n\n".join(["The request's own checks fail.", *failed]))

    async def failures_of(self, checks: Sequence[Check], tree: str) -> str:
        """The real output behind a reviewer's rejection."""
        results = await self.runner.run(_commands(checks), Target(Purpose.REVIEW, tree))
        return "\n\n".join(describe(result) for result in results if not result.passed)

    async def prove(self, checks: Sequence[Check], *, with_request: bool) -> Judgement:
        """Steps 3 and 4: the reviewers' checks pass, and they mean something."""
        task = self.task
        proof = combine([self._unbroken, Proof(checks=list(checks), facts=self._facts)])
        usable = await self._examiner(proof).require(
            _commands(checks),
            Target(Purpose.REVIEW, task.draft),
            "The reviewer's checks fail in a fresh checkout, which holds only the saved files.",
        )
        if with_request:
            await self.check_request(task.draft)
            usable = list(dict.fromkeys([*usable, *self.requested]))
        units = await bridge(units_between, self.store, task.base, task.draft)
        if not units:
            return judge(Sensitivity(), proof)
        controls = Controls(self.runner, task.draft)
        measured = await controls.measure(usable, units, task.base, refactor=task.refactor)
        judgement = judge(measured, proof)
        if not usable:
            judgement.gaps.insert(0, "Code changed, so a passing verdict must carry checks.")
            judgement.unproven = judgement.unproven or (
                "Code changed, and the reviewer gave no check. Add a check, or adopt the draft."
            )
        found = {"functions": len(units), "gaps": len(judgement.gaps)}
        place = {"task": task.number, "attempt": task.attempt, "tree": task.draft}
        write = self.runner.stretch.write
        await write(record_once, GATE, "gate.controlled", self.run.pk, **found, **place)
        return judgement

    async def judge_whole(self, proof: Proof) -> Proof:
        """The revision that would become the head. What was already judged is not run again."""
        tree = self.run.merged
        if problem := await bridge(size_problem, self.store, self.run.base, tree):
            raise Rejected(GATE.name, problem)
        await self.check_nothing_broke(tree, proof.retired)
        await self.check_request(tree)
        proof = combine([proof, self._unbroken])
        await self._examiner(proof).require(
            standing.after_run(self.standing, proof),
            Target(Purpose.KEPT, tree),
            "With all the work merged and the new test files in place, these checks fail.\n"
            "If the request outdates a check's command, name it in outdates.",
        )
        return combine([proof, await bridge(self._grounds, tree)])

    def _with_earlier(self, delivery: Delivery, earlier: Delivery) -> Delivery:
        delivery = delivery.model_copy()
        delivery.outdates = sorted({*delivery.outdates, *earlier.outdates})
        # A role that lists its facts again replaces them. One that was passed them adds.
        if not delivery.facts or self._facts:
            delivery.facts = [*earlier.facts, *delivery.facts]
        return delivery

    def _inspect(self, delivery: Delivery) -> tuple[list[str], list[Citation | str]]:
        """What is wrong with the files, and each fact's citation or what is wrong with it."""
        store, run, task = self.store, self.run, self.task
        problems = delivery_problems(store, delivery.files, run.base, task.base, task.draft)
        return list(problems), [cite(store, run, fact) for fact in delivery.facts]

    def _grounds(self, tree: str) -> Proof:
        """What the delivered texts rest on."""
        store, run = self.store, self.run
        attachments = attachments_of(store, run, self.runner.stretch.registry)
        return Proof(
            not_proven=[each.sentence for each in attachments if each.status != "read"],
            facts=carried_over(store, run, tree),
            texts=prose_files(store, run, tree),
            unseen_links=unseen_links(store, run, tree),
            attachments=attachments,
        )

    def _examiner(self, proof: Proof) -> Examiner:
        return Examiner(
            self.runner, proof, {check.command: check.expect for check in self.standing}
        )


async def open_gate(stretch: Stretch, task: Task) -> Gate:
    run = stretch.run
    checks, earlier = await bridge(
        lambda: (standing.checks_of(run.project_id), standing.proof_before(run, task))
    )
    return Gate(Runner(stretch, task), task, checks, earlier)


def _commands(checks: Sequence[Check]) -> list[Command]:
    return [Command(check.command, check.expect) for check in checks]
