"""Pass a case without running its test, where the test is one call and one comparison.

In `assert student.f(x) == close(...)`, with no other mention of `student`, neither the call nor the expected
value can depend on the student. So a reply that is close to the recorded value passes. Any other reply is
judged by running the test.
"""

import ast
import inspect
from contextlib import suppress
from pathlib import Path
from textwrap import dedent

from grader.judge.client import RpcClient
from grader.judge.exercises import Test
from grader.values.wire import decode, refers_to_objects


def is_one_comparison(test: Test) -> bool:
    code = test.cases[0].function.__code__
    with suppress(OSError, SyntaxError, ValueError):
        lines = Path(code.co_filename).read_text(encoding="utf-8-sig").split("\n")[code.co_firstlineno - 1 :]
        [function] = ast.parse(dedent("".join(inspect.getblock([f"{line}\n" for line in lines])))).body
        mentions = sum(isinstance(node, ast.Name) and node.id == "student" for node in ast.walk(function))
        match function:
            case ast.FunctionDef(body=[*_, ast.Assert(ast.Compare(ast.Call(called), [ast.Eq()]))]):
                is_students = isinstance(called, ast.Attribute) and ast.unparse(called.value) == "student"
                return is_students and mentions == 1 and not test.mutates
    return False


def passes(recorded: RpcClient, request: bytes, reply: bytes) -> bool:
    """`recorded` is the case with the reference as the student."""
    if len(recorded.events) != 1 or recorded.functions or refers_to_objects(reply):
        return False
    [call] = recorded.events
    with suppress(Exception):  # the reply is hostile
        if call.request == request and call.close is not None:
            outcome = decode(reply)
            return not (outcome.error or outcome.changed or call.close.mismatch(outcome.value))
    return False
