"""Short ways to write what a role says. Each gives a list of calls, so `+` joins them."""

ADD = "def add(a, b):\n    return a + b\n"
BROKEN_ADD = "def add(a, b):\n    return a - b\n"
TEST_ADD = "from app import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n"
CHECK_ADD = 'python -c "from app import add; assert add(2, 3) == 5"'


def calls(tool, /, **arguments):
    return [(tool, arguments)]


def plans(*goals, rules=(), **extra):
    """Independent coding tasks, each with its review."""
    tasks = []
    for goal in goals or ["Do it."]:
        number = len(tasks) + 1
        tasks.append({"id": number, "intent": "write_code", "goal": goal, **extra})
        tasks.append({"id": number + 1, "intent": "test_code", "goal": goal, "reviews": number})
    return calls("plan", tasks=tasks, rules=list(rules))


def writes(files):
    return [("write_file", {"path": path, "content": text}) for path, text in files.items()]


def delivers(files, conclusions="Done.", **extra):
    return writes(files) + calls("deliver", files=list(files), conclusions=conclusions, **extra)


def passes(*checks, **extra):
    checks = [{"command": check} if isinstance(check, str) else check for check in checks]
    return calls("verdict", passed=True, findings="It works.", checks=checks, **extra)


def rejects(findings):
    return calls("verdict", passed=False, findings=findings)


def gives_up(reason="It cannot be done."):
    return calls("give_up", reason=reason)


def always(reply):
    """A script for a role that says the same however often it is asked."""
    return lambda request: reply
