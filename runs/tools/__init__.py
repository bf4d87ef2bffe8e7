"""What roles can do. A tool is a class: its fields are the arguments, its docstring the help."""

import json
from collections.abc import Sequence

from pydantic import ValidationError

from runs.protocol.arguments import explain, fold
from runs.protocol.steps import Call
from runs.tools.base import BadCall, Tool
from runs.tools.closing import Deliver, GiveUp, GiveVerdict, MakePlan, Respond
from runs.tools.commands import RunCommand
from runs.tools.people import AskForHelp, AskUser, Recall
from runs.tools.reading import ReadFile, SearchFiles
from runs.tools.web import FetchWebpage, SearchWeb
from runs.tools.writing import DeleteFile, EditFile, WriteFile

TOOLS: dict[str, type[Tool]] = {
    tool.name: tool
    for tool in (
        *(ReadFile, SearchFiles, Recall, AskUser, GiveUp),
        *(WriteFile, EditFile, DeleteFile, RunCommand, AskForHelp),
        *(SearchWeb, FetchWebpage),
        *(Respond, MakePlan, Deliver, GiveVerdict),
    )
}


def parse_call(call: Call, offered: Sequence[str]) -> Tool:
    name = next((name for name in offered if fold(name) == fold(call.name)), None)
    if name is None:
        raise BadCall(f"There is no tool {call.name!r}. The tools are: {', '.join(offered)}.")
    try:
        return TOOLS[name].model_validate(json.loads(call.arguments or "{}", strict=False))
    except ValidationError as error:
        raise BadCall(f"{explain(error)}. {name} takes: {TOOLS[name].signature()}.") from None
    except (ValueError, RecursionError) as error:
        raise BadCall(f"The arguments are not valid JSON: {error}") from None
