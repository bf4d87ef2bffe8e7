import asyncio
from importlib import import_module
from typing import TYPE_CHECKING

from projects.secrets import unseal
from runs.llm import recorded
from runs.llm.exchange import Ask, Completion
from runs.models import Endpoint

if TYPE_CHECKING:
    from runs.llm.chat import Chat


class Models:
    """A worker's connections to its endpoints."""

    def __init__(self) -> None:
        self._chats: dict[tuple[str, str], Chat] = {}

    async def complete(self, endpoint: Endpoint, ask: Ask) -> Completion:
        """One call, with no retry. Raises `ModelError`."""
        if endpoint.recorded:
            return await recorded.complete(ask)
        account = (endpoint.base_url, unseal(endpoint.sealed_key))
        if account not in self._chats:
            # Importing the SDK takes most of a second: not at start-up, and not on the event loop.
            module = await asyncio.to_thread(import_module, "runs.llm.chat")
            if account not in self._chats:
                self._chats[account] = module.Chat(*account)
        return await self._chats[account].complete(endpoint.model, ask)

    async def close(self) -> None:
        for chat in self._chats.values():
            await chat.close()
