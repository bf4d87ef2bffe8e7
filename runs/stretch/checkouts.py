"""One stretch's folders for commands. Each is written in full once, and then lent again."""

from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager
from pathlib import Path
from uuid import uuid4

from projects.workspace.disk.checkout import Checkout
from projects.workspace.disk.entries import remove
from projects.workspace.store import Store
from runs.bridge import bridge


class Checkouts:
    def __init__(self, store: Store, scratch: Path) -> None:
        self._store, self._scratch = store, scratch
        self._folders: list[Path] = []
        self._idle: list[Checkout] = []

    @asynccontextmanager
    async def lend(
        self, tree: str, overlay: Mapping[str, bytes] | None = None
    ) -> AsyncIterator[Checkout]:
        """A folder with exactly these files. After an error it is not trusted again."""
        checkout = self._idle.pop() if self._idle else self._new()
        await bridge(checkout.reset_to, tree, overlay or {})
        yield checkout
        self._idle.append(checkout)

    async def aclose(self) -> None:
        if self._folders:
            await bridge(self._remove)

    def _new(self) -> Checkout:
        self._folders.append(self._scratch / uuid4().hex)
        return Checkout(self._store, self._folders[-1])

    def _remove(self) -> None:
        self._idle.clear()
        while self._folders:
            remove(self._folders.pop())
