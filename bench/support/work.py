"""One small request, from the plan to a verified delivery. Its text is a number."""

import time

from tests.support.model import Request
from tests.support.replies import calls, delivers, passes, plans

MODEL_CALLS = 4


def answer(request: Request, pause: float = 0) -> object:
    """A function of the request alone, since a call in flight at a kill is made again."""
    time.sleep(pause)
    n = int(request.section("Request"))
    if request.role == "scheduler":
        return plans()
    if request.role == "tester":
        return passes(f"python -c 'from m{n} import f; assert f(1) == {n + 1}'")
    if not request.turn:
        return calls("run", command=f"echo {n} >> log.txt; sleep {pause}")
    return delivers({f"m{n}.py": f"def f(x):\n    return x + {n}\n"})
