"""Asking: the person, another role, or earlier runs."""

from runs.protocol.endings import Question
from runs.protocol.results import Filled
from runs.state.memory import recall
from runs.tools.base import Desk, Tool


class AskUser(Tool):
    """Ask the person and wait. Only when a wrong guess would waste the work."""

    name = "ask_user"
    question: Filled

    def apply(self, desk: Desk) -> str:
        if desk.run.unattended:
            return "Nobody is there to answer. Make a reasonable assumption, state it, and go on."
        if answer := desk.run.messages.filter(asked_at=desk.step).first():
            return answer.text
        raise Question(self.question, desk.step)


class AskForHelp(Tool):
    """Put a question to another role, named by itself or by an intent, and get its answer."""

    name = "ask_for_help"
    intent: Filled
    request: Filled

    async def use(self, desk: Desk) -> str:
        return await desk.get_help(desk, self.intent, self.request)


class Recall(Tool):
    """Search earlier runs by keywords."""

    name = "recall"
    query: Filled

    def apply(self, desk: Desk) -> str:
        return recall(desk.run.project_id, self.query)
