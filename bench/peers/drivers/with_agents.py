"""The OpenAI Agents SDK: the roles take turns in a project's SQLite session."""

import asyncio
from contextlib import closing

import agents
from openai import AsyncOpenAI

from bench.peers.drivers.team import ROLES, take_requests


async def main() -> None:
    agents.set_tracing_disabled(True)
    model = agents.OpenAIChatCompletionsModel("stub", AsyncOpenAI())
    team = [
        agents.Agent(
            name, instructions=text, model=model, tools=[*map(agents.function_tool, tools)]
        )
        for name, (text, tools) in ROLES.items()
    ]

    async def ask(project: str, request: str) -> str:
        with closing(agents.SQLiteSession(project, "sessions.sqlite")) as session:
            for agent, text in zip(team, (request, "Go ahead.", "Test it."), strict=True):
                turn = agents.Runner.run_streamed(agent, text, session=session)
                async for _ in turn.stream_events():
                    pass
        return str(turn.final_output)

    await take_requests(ask)


if __name__ == "__main__":
    asyncio.run(main())
