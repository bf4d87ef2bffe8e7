"""The tools that end an envelope."""

from runs.bridge import bridge
from runs.gate.facts import cite
from runs.protocol.handoff import handoff
from runs.protocol.plan import violations
from runs.protocol.results import Answer, Delivery, GivingUp, Plan, Result, Verdict
from runs.tools.base import BadPlan, Desk, Tool
from runs.tools.web import researches


class Closing(Tool, Result):
    async def use(self, desk: Desk) -> str:
        return "Received."


class Respond(Answer, Closing):
    """Answer the person. Nothing is made. rules: lasting instructions that they gave."""

    name = "reply"


class MakePlan(Plan, Closing):
    """Start the work. ids count from 1. Each producing task needs a review task whose `reviews`
    is its id. Tasks run side by side unless depends_on orders them. refactor: behaviour is meant
    to stay the same. rules: lasting instructions that the person gave."""

    name = "plan"

    async def use(self, desk: Desk) -> str:
        if found := violations(self, desk.registry):
            raise BadPlan("\n".join(["The plan breaks its contract:", *found]))
        return await super().use(desk)


class Deliver(Delivery, Closing):
    """Hand in the work. conclusions: what the person needs to know about all of it, not just your
    last fix, briefly. outdates: earlier test files or check commands that the request makes
    wrong. next_intent: pass the work on, only if another role must add to it."""

    name = "deliver"
    _found: list[str] | None = None

    async def use(self, desk: Desk) -> str:
        if self.facts or researches(desk.role):
            cited = await bridge(lambda: [cite(desk.store, desk.run, fact) for fact in self.facts])
            self._found = [each.claim for each in cited if not isinstance(each, str)]
        return await super().use(desk)

    def handoff(self) -> str:
        return handoff(self.conclusions, self.risks, self.next_step, self._found)


class GiveVerdict(Verdict, Closing):
    """End the review. A check passes on exit 0, with its expect text, if any, in the output."""

    name = "verdict"


class GiveUp(GivingUp, Closing):
    """End the run as failed, when the job cannot be done."""

    name = "give_up"
