"""AutoGen: a project is a round-robin chat, which lives only in this process's memory."""

import asyncio
import warnings
from functools import cache

from autogen_agentchat.agents import AssistantAgent
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_ext.models.openai import OpenAIChatCompletionClient

from bench.peers.drivers.team import ROLES, take_requests


async def main() -> None:
    # It refuses a model whose name it does not know.
    model = OpenAIChatCompletionClient(model="gpt-4o-2024-08-06")
    options = {"max_tool_iterations": 10, "model_client_stream": True}

    @cache
    def chat_of(project: str) -> RoundRobinGroupChat:
        team = [
            AssistantAgent(name, model, system_message=text, tools=tools, **options)
            for name, (text, tools) in ROLES.items()
        ]
        return RoundRobinGroupChat(team, max_turns=len(team))

    async def ask(project: str, request: str) -> str:
        result = await chat_of(project).run(task=request)
        return str(result.messages[-1].content)

    await take_requests(ask)


if __name__ == "__main__":
    warnings.simplefilter("ignore")  # That the stub names another model in its replies.
    asyncio.run(main())
