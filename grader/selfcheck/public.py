"""Run a public test on the student's own objects, with or without pytest on their machine."""

import ast
import builtins
import inspect
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, redirect_stdout
from dataclasses import replace
from pathlib import Path
from textwrap import dedent
from traceback import walk_tb
from types import SimpleNamespace
from typing import Any

import numpy as np

from grader.feedback.display import brief
from grader.i18n import _
from grader.results import Verdict
from grader.scoring.exercises import TestOutcome, award, awarded, not_begun
from grader.selfcheck import minipytest
from grader.selfcheck.live import MISSING, Live
from grader.selfcheck.minipytest import CannotRun
from grader.selfcheck.recording import RecordedTest
from grader.values.calling import Printed, describe
from grader.values.close import Close, close
from grader.values.observe import plotted, printed
from grader.values.outcome import Raised

__all__ = ["CannotRun", "quoted_code", "run_test"]

_FILE = "<public test>"
_SIDES = ("_gradewell_left", "_gradewell_right")


def run_test(test: RecordedTest, live: Live) -> tuple[TestOutcome | None, str]:
    """How it failed, if it did, and what was printed. Raises CannotRun if it needs what is not here."""
    output, failures = Printed(), []
    with redirect_stdout(output):
        module = _load(test.source)
        classes = (each for each in module.values() if isinstance(each, type))
        owner = next((each for each in classes if test.name in vars(each)), None)
        function = getattr(owner(), test.name) if owner else module[test.name]
        for case in minipytest.cases(owner, function):
            try:
                with ExitStack() as cleanup:
                    _call(function, case | _fixtures(live, cleanup), module, cleanup)
            except CannotRun:
                raise
            except (Exception, SystemExit, minipytest.PytestFailure) as error:
                if (share := awarded(describe(error))) < 1:
                    failures.append(replace(_outcome(error, test, live), share=share))
    return min(failures, key=lambda outcome: outcome.share, default=None), output.text


class _KeepSides(ast.NodeTransformer):
    """Makes `assert a == b` keep both values in variables until it has passed, so that they can be shown."""

    def visit_Assert(self, node: ast.Assert) -> Any:
        if not isinstance(test := node.test, ast.Compare) or len(test.ops) > 1:
            return node
        test.left = ast.NamedExpr(ast.Name(_SIDES[0], ast.Store()), test.left)
        test.comparators[0] = ast.NamedExpr(ast.Name(_SIDES[1], ast.Store()), test.comparators[0])
        return [node, ast.copy_location(ast.Delete([ast.Name(_SIDES[0], ast.Del())]), node)]


def _load(source: str) -> dict[str, Any]:
    ours = SimpleNamespace(close=close, award=award, printed=printed, plotted=plotted)

    def find(name: str, *rest: Any, **options: Any) -> Any:
        return {"pytest": minipytest, "grader": ours}.get(name) or builtins.__import__(name, *rest, **options)

    tree = _KeepSides().visit(ast.parse(source))
    module = {"__name__": "public_test", "__builtins__": dict(vars(builtins), __import__=find)}
    try:
        exec(compile(ast.fix_missing_locations(tree), _FILE, "exec"), module)
    except Exception as error:  # a file or a library that only the staff have
        raise CannotRun from error
    return module


def _fixtures(live: Live, cleanup: ExitStack) -> dict[str, Any]:
    class Student:
        def __getattr__(self, name: str) -> Any:
            if (value := live.value(name)) is MISSING:
                raise AttributeError(name, name=name, obj=live)
            return value

    student = Student()
    student.__dict__ = live.names
    monkeypatch = minipytest.MonkeyPatch(cleanup)
    return {"student": student, "rng": np.random.default_rng(0), "monkeypatch": monkeypatch}


def _call(
    function: Callable[..., Any], given: dict[str, Any], module: dict[str, Any], cleanup: ExitStack
) -> Any:
    """Call a test or a fixture, with the fixtures that its parameters name."""
    parameters = inspect.signature(function).parameters.values()
    wanted = [each.name for each in parameters if each.default is each.empty]
    for name in wanted:
        if name == "tmp_path" and name not in given:
            given[name] = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        elif name not in given:
            if not getattr(module.get(name), "is_fixture", False):
                raise CannotRun
            given[name] = _call(module[name], given, module, cleanup)
    arguments = {name: given[name] for name in wanted}
    if inspect.isgeneratorfunction(function):
        return cleanup.enter_context(contextmanager(function)(**arguments))
    return function(**arguments)


def _outcome(error: BaseException, test: RecordedTest, live: Live) -> TestOutcome:
    raised = describe(error)
    place, name = live.place(raised), getattr(error, "name", None)
    is_asked = isinstance(error, NameError) or getattr(error, "obj", None) is live
    if name and is_asked and not place:
        return live.absent(name)
    if raised.kinds[0] == "NotImplementedError":
        return not_begun([raised.frames[-1][2]])
    if raised.kinds[0] == "ForbiddenUse":
        return live.crash(raised, ())
    if raised.kinds[0] == "PartialCredit":
        text = _("It earns {share:.0%} of this test's points.")
        return TestOutcome(Verdict.WRONG, text.format(share=awarded(raised)))
    line = _failing_line(raised, test.source)
    values = {word: live.names.get(word, 0) for word in re.findall(r"\b[^\W_]\w*", line)}
    if blank := [word for word, value in values.items() if value is None or value is ...]:
        return not_begun(blank)
    is_verdict = isinstance(error, AssertionError | minipytest.PytestFailure) and not place
    sentences = [
        line and _("This test fails: `{line}`").format(line=line),
        _sides(error, line) if is_verdict else "",
        _(raised.message.strip()) if is_verdict else f"{raised.kinds[0]}: {raised.message}",
    ]
    message = "\n".join(filter(None, sentences))
    return TestOutcome(Verdict.WRONG if is_verdict else Verdict.CRASHED, message, place)


def quoted_code(test: ast.AST) -> Iterator[str]:
    """An imported test may hold its old cell as text, as in `run_cell(student, "assert x == 1")`."""
    for node in ast.walk(test):
        match node:
            case ast.Call(args=[ast.Name("student"), ast.Constant(str(code)), *_]) if not code.isidentifier():
                yield dedent(code)


def _failing_line(error: Raised, source: str) -> str:
    """The test's statement that failed, in the student's own names."""
    own = [_statement_at(source, line) for file, line, _function in error.frames if file == _FILE]
    if own and (code := next(quoted_code(own[0]), "")):
        lines = [line for file, line, function in error.frames if function == "<module>"]
        own = [_statement_at(code, lines[0]) if lines else ast.parse(code).body[-1]]
    return ast.unparse(own[-1]).partition("\n")[0].replace("student.", "") if own else ""


def _statement_at(source: str, line: int) -> ast.stmt:
    """The innermost one."""
    statements = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.stmt)]
    around = (each for each in reversed(statements) if each.lineno <= line <= (each.end_lineno or 0))
    return next(around, statements[0])


def _sides(error: BaseException, line: str) -> str:
    """The values that a failed `assert a == b` compared."""
    frame = [frame for frame, _line in walk_tb(error.__traceback__)][-1]
    if not (line.startswith("assert") and frame.f_locals.get(_SIDES[0], MISSING) is not MISSING):
        return ""
    sides = (frame.f_locals[side] for side in _SIDES)
    left, right = (brief(x.expected if isinstance(x, Close | minipytest.approx) else x) for x in sides)
    return _("The left side is {left}, and the right side is {right}.").format(left=left, right=right)
