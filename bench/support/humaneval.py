"""OpenAI's HumanEval problems (MIT licence), each with a right and a broken solution."""

import ast
import copy
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from human_eval.data import read_problems

SECONDS = 5
_ALIKE: list[list[type[ast.AST]]] = [
    [ast.Lt, ast.LtE, ast.Gt, ast.GtE],
    [ast.Eq, ast.NotEq],
    [ast.In, ast.NotIn],
    [ast.Add, ast.Sub],
    [ast.Mult, ast.FloorDiv, ast.Mod],
    [ast.And, ast.Or],
]


@dataclass(frozen=True)
class Problem:
    name: str
    function: str
    right: str
    broken: str
    tests: str  # For pytest, and as a plain script.
    call: str  # The tests' first call that has a result.
    result_type: str


def problems(limit: int | None, seed: int) -> Iterator[Problem]:
    for name, given in list(read_problems().items())[:limit]:
        function, right = given["entry_point"], given["prompt"] + given["canonical_solution"]
        mutants = list(_mutants(right, after_line=given["prompt"].count("\n")))
        random.Random(f"{seed} {name}").shuffle(mutants)
        check = f"{given['test']}\ncheck({function})\n"
        broken = next(mutant for mutant in mutants if _fails(f"{mutant}\n{check}"))
        tests = (
            f"from solution import *\n{given['test']}\n\n"
            f"def test_solution():\n    check({function})\n\n\n"
            "if __name__ == '__main__':\n    test_solution()\n"
        )
        call, result_type = _first_call(f"{right}\n{given['test']}", function, seed)
        yield Problem(name, function, right, broken, tests, call, result_type)


def _mutants(source: str, after_line: int) -> Iterator[str]:
    """The source with one operator, constant or call of the solution changed."""
    module = ast.parse(source)
    for index, node in enumerate(ast.walk(module)):
        if getattr(node, "lineno", 0) > after_line:
            for attribute, value in _changes(node):
                mutant = copy.deepcopy(module)
                setattr(list(ast.walk(mutant))[index], attribute, value)
                yield ast.unparse(mutant) + "\n"


def _changes(node: ast.AST) -> Iterator[tuple[str, object]]:
    match node:
        case ast.BinOp(op=op) | ast.BoolOp(op=op) | ast.AugAssign(op=op):
            yield from (("op", other) for other in _others(op))
        case ast.Compare(ops=[first, *rest]):
            yield from (("ops", [other, *rest]) for other in _others(first))
        case ast.Constant(bool(value)):
            yield "value", not value
        case ast.Constant(int(value) | float(value)):
            yield "value", value + 1
        case ast.Constant(str(value)):
            yield "value", value[1:] if value else " "
        case ast.Return(ast.Call(args=[inner, *_]) | ast.Call(ast.Attribute(inner))):
            yield "value", inner
        case ast.Name("max" | "min" | "sorted" as name):
            yield "id", {"max": "min", "min": "max", "sorted": "list"}[name]
        case ast.Call(ast.Name("list"), [ast.Call(ast.Name("set"), items)]):
            yield "args", items
        case ast.ListComp(generators=[loop]) if loop.ifs:
            yield "generators", [ast.comprehension(loop.target, loop.iter, [], 0)]


def _others(operator: ast.AST) -> list[ast.AST]:
    own = type(operator)
    return [other() for group in _ALIKE if own in group for other in group if other is not own]


def _fails(program: str) -> bool:
    """Judged without the product, so that the gate is not its own yardstick."""
    limits = "import resource; resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))\n"
    command = [sys.executable, "-I", "-S", "-c", limits + program]
    try:
        return subprocess.run(command, capture_output=True, timeout=SECONDS).returncode != 0
    except subprocess.TimeoutExpired:
        return True


def _first_call(program: str, function: str, seed: int) -> tuple[str, str]:
    names: dict[str, Any] = {}
    found: list[tuple[str, str]] = []

    def spy(*arguments: object) -> object:
        call = f"{function}({', '.join(map(repr, arguments))})"
        if (result := names[function](*arguments)) is not None:
            found.append((call, type(result).__name__))
            raise StopIteration
        return result

    random.seed(seed)  # Some tests draw their inputs.
    exec(program, names)
    with suppress(StopIteration):
        names["check"](spy)
    return found[0]
