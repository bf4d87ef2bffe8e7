"""LangGraph: prebuilt agents in a row, with a thread of Postgres checkpoints for each project.

Its argument is "whole" for the defaults, "trimmed" to drop old messages before each request, or
"delta" to store only what each step adds.
"""

import asyncio
import os
import sys
from typing import Annotated, Any, TypedDict

from langchain.agents import AgentState, create_agent
from langchain_core.messages import RemoveMessage, trim_messages
from langchain_core.messages.utils import count_tokens_approximately
from langchain_openai import ChatOpenAI
from langgraph.channels import DeltaChannel
from langgraph.checkpoint.postgres.aio import AsyncPostgresSaver
from langgraph.graph import MessagesState, StateGraph
from langgraph.graph.message import REMOVE_ALL_MESSAGES, _messages_delta_reducer
from psycopg.rows import dict_row
from psycopg_pool import AsyncConnectionPool

from bench.peers.drivers.team import ROLES, take_requests

KEPT_TOKENS = 6000  # Room for the whole of the last request, and not for two.
Deltas = Annotated[list[Any], DeltaChannel(_messages_delta_reducer)]


class TeamDeltas(TypedDict):
    messages: Deltas


class AgentDeltas(AgentState):  # type: ignore[misc]
    messages: Deltas


async def trim(state: MessagesState) -> dict[str, Any]:
    kept = trim_messages(
        state["messages"],
        max_tokens=KEPT_TOKENS,
        token_counter=count_tokens_approximately,
        start_on="human",
    )
    return {"messages": [RemoveMessage(REMOVE_ALL_MESSAGES), *kept]}


def team(mode: str) -> Any:
    model = ChatOpenAI(model="stub", use_responses_api=False, stream_usage=True)
    outer, inner = (TeamDeltas, AgentDeltas) if mode == "delta" else (MessagesState, None)
    nodes = [("trim", trim)] if mode == "trimmed" else []
    for name, (text, tools) in ROLES.items():
        nodes.append((name, create_agent(model, tools, system_prompt=text, state_schema=inner)))
    return StateGraph(outer).add_sequence(nodes).set_entry_point(nodes[0][0])


async def main() -> None:
    options = {"autocommit": True, "prepare_threshold": 0, "row_factory": dict_row}
    async with AsyncConnectionPool(os.environ["DATABASE_URL"], min_size=10, kwargs=options) as pool:
        await (checkpoints := AsyncPostgresSaver(pool)).setup()
        graph = team(sys.argv[1]).compile(checkpointer=checkpoints)

        async def ask(project: str, request: str) -> str:
            given = {"messages": [("user", request)]}
            thread, verdict = {"configurable": {"thread_id": project}}, ""
            stream = graph.astream(given, thread, stream_mode="messages", subgraphs=True)
            async for nodes, (piece, _) in stream:
                if nodes and nodes[0].startswith("tester") and piece.type != "tool":
                    verdict += piece.content
            return verdict

        await take_requests(ask)


if __name__ == "__main__":
    asyncio.run(main())
