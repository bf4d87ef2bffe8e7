"""All that commands print about runs goes through here, so no text is ever markup or an escape."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from agency.terminal.text import harmless

_STYLES = {"detail": "dim", "good": "green", "bad": "red", "attention": "yellow", "title": "bold"}
_NAME_WIDTH = 10


def _text(text: str, tone: str = "") -> Text:
    return Text(harmless(text), _STYLES.get(tone, ""), overflow="fold")


class Screen:
    """Lines are wrapped for a terminal, and left whole for a file or a pipe."""

    def __init__(self, *, stderr: bool = False) -> None:
        self._console = Console(stderr=stderr, markup=False, emoji=False, highlight=False)
        self._wraps = self._console.is_terminal
        if not self._wraps:
            self._console.width = 10_000

    def say(self, text: str = "", tone: str = "", end: str = "\n") -> None:
        self._console.print(_text(text, tone), soft_wrap=True, end=end)

    def last_words(self, text: str) -> None:
        """For a process that ends without unwinding, while a spinner may hide the cursor."""
        self.say(text, "bad")
        self._console.show_cursor()

    def section(self, title: str, items: Iterable[str], tone: str = "title") -> None:
        """Items are indented, so that a model's text cannot pass for one of our own lines."""
        lines = [line for item in items if item for line in harmless(item).split("\n")]
        if lines:
            self.say(f"\n{title}", tone)
        for line in lines:
            if self._wraps and line:
                self._console.print(Padding.indent(_text(line), 2))
            else:
                self.say(f"  {line}")

    def entry(self, name: str, text: str, tone: str = "") -> None:
        """A name, and beside it a text that may take several lines."""
        if not self._wraps:
            indented = text.replace("\n", "\n" + " " * (_NAME_WIDTH + 1))
            self.say(f"{name:<{_NAME_WIDTH}} {indented}")
            return
        grid = Table.grid(padding=(0, 1))
        grid.add_column(min_width=_NAME_WIDTH, no_wrap=True)
        grid.add_row(_text(name, "detail" if tone == "detail" else "title"), _text(text, tone))
        self._console.print(grid)

    def table(
        self, heads: Sequence[str], rows: Iterable[Sequence[str | int]], *, wrap: str = ""
    ) -> None:
        """Numbers go to the right. Only the last column wraps, and the one named by `wrap`."""
        rows = list(rows)
        table = Table(box=None, pad_edge=False)
        for index, head in enumerate(heads):
            numeric = any(isinstance(row[index], int) for row in rows)
            wraps = head in (wrap, heads[-1])
            table.add_column(head, justify="right" if numeric else "left", no_wrap=not wraps)
        for row in rows:
            table.add_row(*(_text(f"{cell:,}" if isinstance(cell, int) else cell) for cell in row))
        self._console.print(table)

    @contextmanager
    def busy(self, text: str) -> Iterator[None]:
        """A spinner under the lines, since one model call can take minutes."""
        with self._console.status(_text(text, "detail"), refresh_per_second=5):
            yield


out = Screen()  # What the command was asked for.
aside = Screen(stderr=True)  # Progress, questions and notes.
