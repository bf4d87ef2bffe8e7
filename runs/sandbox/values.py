"""What goes into the sandbox, and what comes out."""

from dataclasses import dataclass, field
from pathlib import Path

MB = 1024 * 1024


@dataclass(frozen=True)
class Limits:
    """For one command, with all that it starts. Threads count as processes."""

    memory_mb: int = 2048
    processes: int = 1024
    disk_mb: int = 1024
    output_bytes: int = 64_000


@dataclass
class Provisions:
    """What one project's commands get beyond the bare sandbox."""

    folders: dict[str, Path] = field(default_factory=dict)
    """Shown read-only, by their place."""
    files: dict[str, str] = field(default_factory=dict)
    """Their text, by their place."""
    variables: dict[str, str] = field(default_factory=dict)
    preamble: list[str] = field(default_factory=list)
    """Lines for the shell, whose failure stops nothing."""
    setup: str = ""


@dataclass(frozen=True)
class Outcome:
    exit_code: int | None
    """None when a limit or a failed setup stopped the command."""
    output: str
    seconds: float
    """Not counting the wait for a slot."""
    stopped_by: str = ""
    """Empty, or "time", "memory", "processes", "disk" or "setup"."""
    expected: bool = True
    """Whether the expected text was anywhere in the output, the part left out included."""
    screenshots: dict[str, bytes] = field(default_factory=dict)


class SandboxError(Exception):
    """The sandbox itself could not start. The message holds the cure."""
