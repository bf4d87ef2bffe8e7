"""What roles can do. A tool is a class: its fields are the arguments, its docstring the help."""

from collections.abc import Sequence

from pydantic import ValidationError

from projects.text import shorten
from runs.protocol.arguments import explain, read_json, tool_name
from runs.protocol.steps import Call
from runs.tools.base import BadCall, Tool
from runs.tools.closing import Deliver, GiveUp, GiveVerdict, MakePlan, Respond
from runs.tools.commands import RunCommand
from runs.tools.questions import AskForHelp, AskUser, Recall
from runs.tools.reading import ReadFile
from runs.tools.searching import SearchFiles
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
    name = tool_name(call.name, offered)
    unknown = f"There is no tool {shorten(call.name, 80)!r}. The tools are: {', '.join(offered)}."
    if call.name and name is None:
        raise BadCall(unknown)
    try:
        arguments, _ = read_json(call.arguments.strip() or "{}")
    except ValueError as error:
        advice = "Nothing was done. If they were cut off, send less at a time."
        raise BadCall(f"The arguments are not valid JSON: {error}. {advice}") from None
    if name is None:
        raise BadCall(unknown)
    try:
        return TOOLS[name].model_validate(arguments)
    except ValidationError as error:
        raise BadCall(f"{explain(error)}. {name} takes: {TOOLS[name].signature()}.") from None
