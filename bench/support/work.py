"""One small request, from the plan to a verified delivery. Its text is a number."""

import time

from tests.support.model import Request
from tests.support.replies import calls, delivers, passes, plans

MODEL_CALLS = 4
CHECK = "python -c 'import app; assert app.f(1) == app.STEP + 1'"


def answer(request: Request, pause: float = 0) -> object:
    """A function of the request alone, since a call in flight at a kill is made again."""
    time.sleep(pause)
    n = int(request.section("Request"))
    if request.role == "scheduler":
        return plans()
    if request.role == "tester":
        return passes(CHECK)
    if not request.turn:
        return calls("run", command=f"echo {n} >> log.txt; sleep {pause}")
    return delivers({"app.py": f"STEP = {n}\n\n\ndef f(x):\n    return x + {n}\n"})
