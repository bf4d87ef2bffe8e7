"""What the model says: a plan, two files, a command, a summary, a read, a command and a verdict."""

import codecs
import textwrap
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

CALLS, FUNCTIONS, OUTPUT_BYTES = 8, 3, 1536
Call = tuple[str, dict[str, Any]]


@dataclass(frozen=True)
class Workload:
    code: bool = True  # Otherwise the files are text, and each command is `true`.
    latency: float = 0
    tasks: int = 1
    in_sequence: bool = False

    @property
    def calls(self) -> int:
        return 1 + self.tasks * (CALLS - 1)

    def reply(self, role: str, step: int, task: int, seed: int) -> tuple[Call, str]:
        """The call to make, and for a role's last step the same in words, for the peers."""
        main, tests = ("app.py", "test_app.py") if self.code else (f"a{task}.txt", f"b{task}.txt")
        command = {"command": "python test_app.py" if self.code else "true"}
        words = filler(400 if role in ("coder", "tester") else 600, seed)
        match role, step:
            case "coder", 0:
                text = _program(seed) if self.code else filler(4096, seed)
                return ("write_file", {"path": main, "content": text}), ""
            case "coder", 1:
                text = _tests(seed) if self.code else filler(2048, seed)
                return ("write_file", {"path": tests, "content": text}), ""
            case ("coder", 2) | ("tester", 1):
                return ("run", command), ""
            case "coder", 3:
                return ("deliver", {"files": [main, tests], "conclusions": words}), words
            case "tester", 0:
                return ("read_file", {"path": main}), ""
            case "tester", 2:
                verdict = {"passed": True, "findings": words, "checks": [command]}
                return ("verdict", verdict), f"PASS {words}"
            case "scheduler", 0:
                return ("plan", {"tasks": self._plan(words)}), words
        raise ValueError(f"The {role} has no step {step}.")

    def _plan(self, words: str) -> list[dict[str, object]]:
        plan: list[dict[str, object]] = []
        for task in range(self.tasks):
            number, half = 2 * task + 1, len(words) // 2
            after = [number - 2] if task and self.in_sequence else []
            make, review = (f"Part {task}: {text}" for text in (words[:half], words[half:]))
            plan.append({"id": number, "intent": "write_code", "goal": make, "depends_on": after})
            plan.append(
                {"id": number + 1, "intent": "test_code", "goal": review, "reviews": number}
            )
        return plan


def filler(size: int, seed: int) -> str:
    """A piece of Python's own source, which escapes and compresses as real work does."""
    start = seed * 104_729 % (len(_source()) - size)
    return f"({_source()[start : start + size - 2]})"


@cache
def _source() -> str:
    library = Path(textwrap.__file__).parent
    texts = (path.read_text("ascii", "ignore") for path in sorted(library.glob("[a-t]*.py")))
    text = "".join(texts).replace("\\", "/").replace("'''", '"""')
    # A comment such as "same as before" would be refused, as standing in for a file's content.
    return codecs.encode(text, "rot13")


def _program(seed: int) -> str:
    """Each request widens every function, so earlier tests pass and the gate breaks each anew."""
    return "\n\n".join(
        f"def f{n}(x):\n    note = '''{filler(1305, seed * FUNCTIONS + n)}'''\n"
        f"    return min(x, {seed + CALLS // 2}) + {n}\n"
        for n in range(FUNCTIONS)
    )


def _tests(seed: int) -> str:
    asserts = "".join(f"assert app.f{n}({seed}) == {seed + n}\n" for n in range(FUNCTIONS))
    text = f"TEXT = '''{filler(1920, seed)}'''"
    return f"import app\n\n{text}\n{asserts}print(TEXT[:{OUTPUT_BYTES}])\n"
