"""Reading what a test runner printed: pytest, unittest, node --test, Jest, go and cargo."""

import re
from dataclasses import dataclass

_FAILED = re.compile(
    r"""^(?:FAILED|ERROR)\ ([^\s(]\S*?\.py(?:::.+?)?)(?:\ -\ .*)?$
    | ^(?:FAIL|ERROR):\ (\w+\ \(.+?\).*)$
    | ^\s*not\ ok\ \d+\ -\ (.+)$
    | ^\s*[✖✕]\ (?!failing\ tests:)(.+?)(?:\ \([\d.]+\ ?m?s\))?$
    | ^\s*---\ FAIL:\ (\S+)
    | ^test\ (\S+)\ \.\.\.\ FAILED$""",
    re.MULTILINE | re.VERBOSE,
)
_PASSED = re.compile(r"\b[1-9]\d* passed|^[#ℹ] pass [1-9]|^\s*--- PASS", re.MULTILINE)
_RAN = re.compile(r"^Ran (\d+) tests?", re.MULTILINE)
_COUNT = re.compile(
    r"\d+(?= passed| passing| tests?\b)|(?<=passed, )\d+(?= total)|(?<=\bpass )\d+|(?<=\btests )\d+"
)


@dataclass(frozen=True)
class Report:
    failed: frozenset[str]  # Empty where the runner does not say.
    some_passed: bool

    def covers(self, later: "Report") -> bool:
        """Whether each test that fails later failed here too, itself or with its whole file."""
        return bool(later.failed) and all(
            name in self.failed or name.partition("::")[0] in self.failed for name in later.failed
        )


def read_report(output: str) -> Report:
    failed = frozenset("".join(groups) for groups in _FAILED.findall(output))
    ran = sum(map(int, _RAN.findall(output)))
    return Report(failed, bool(_PASSED.search(output)) or ran > len(failed))


def ends_early(command: str, output: str) -> bool:
    """Whether a failing test keeps the rest from running, as in `pytest -x` or `pytest && mypy`."""
    return "stopping after" in output or "test" in command.rpartition("&&")[0]


def recount(expect: str, output: str, *, may_fall: bool) -> str | None:
    """`expect` with the number of tests that the output shows, if only that number differs."""
    counts = [int(count) for count in _COUNT.findall(expect)]
    if not counts:
        return None
    pattern = r"(\d+)".join(re.escape(part) for part in _COUNT.split(expect))
    match = re.search(pattern.replace(r"\ test\ ", r"\ tests?\ "), output)
    if match and (
        may_fall or all(int(n) >= c for n, c in zip(match.groups(), counts, strict=True))
    ):
        return match[0]
    return None
