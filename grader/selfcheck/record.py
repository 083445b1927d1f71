"""Record a topic's tests on the public seed."""

import ast
import inspect
import re
from collections.abc import Callable, Iterable, Iterator
from copy import deepcopy
from dataclasses import replace
from textwrap import dedent
from types import FunctionType
from typing import Any

import numpy as np

from grader.course.lesson import Lesson
from grader.feedback.drawing import picture_call
from grader.feedback.observation import Call, Example
from grader.judge.baseline import Case
from grader.judge.calls import ask
from grader.judge.exercises import Exercise, Test
from grader.judge.judge import Judge
from grader.judge.known import LiveAnswers
from grader.loading.places import PLACE
from grader.selfcheck.recording import RecordedExercise, RecordedTest, Recording
from grader.selfcheck.replay import PROBABILITY, family
from grader.selfcheck.trim import with_shorter_numbers
from grader.values.close import close
from grader.values.outcome import Outcome
from grader.values.wire import WireError, encode, refers_to_objects

PUBLIC_SEED = 0
MAX_CALL_BYTES = 40_000
MAX_HELPER_BYTES = 100_000  # for one exercise
_LOOSE = re.compile(r"approx|student|close\(")
_CHECKS = re.compile(r"assert|\bfail$")


def record(judge: Judge) -> Recording:
    """`judge` has the public seed, since whatever is recorded can be read by students."""
    settings, lesson, exercises = judge.topic.settings, Lesson(judge.topic), []
    with judge.at_work():
        for position, exercise in enumerate(judge.exercises):
            earlier = [name for each in judge.exercises[:position] for name in each.names]
            exercises.append(_exercise(judge, lesson, exercise, earlier if settings.follow_through else []))
    graded = {name for exercise in exercises for name in exercise.names}
    modules = {}
    for path, blanks in judge.topic.module_blanks.items():
        statements = blanks.lesson.statements if blanks else ()
        modules[path] = sorted(graded & {name for each in statements for name in each.binds})
    written = tuple(question.name for question in judge.topic.questions if question.written)
    formerly = {e.names[0]: list(e.formerly) for e in judge.exercises if e.formerly and e.names}
    rules = settings.follow_through, settings.seconds, settings.forbid
    # The value that a seed variable has when grading is secret.
    seed = None if isinstance(settings.seed_each_cell, dict) else settings.seed_each_cell
    return Recording(exercises, *rules, written, modules, formerly, seed)


def _exercise(judge: Judge, lesson: Lesson, exercise: Exercise, earlier: list[str]) -> RecordedExercise:
    known = judge.known_answers(exercise.name)
    replayable = {case: steps for case in known.by_case if (steps := _steps(known, case))}
    examples = [example for steps in replayable.values() for example in steps]
    tests = []
    for test, cases in known.baseline.cases.items():
        order = [examples.index(example) for case in cases for example in replayable.get(case, ())]
        complete = bool(cases) and all(case in replayable for case in cases) and _only_compares(test)
        rules = test.name, test.title, test.points, test.hidden, test.mutates
        tests.append(RecordedTest(*rules, order, complete, test.source if test.public else ""))
    shown = [picture_call(exercise.name, known.picture)] if known.picture else []
    results = [(call, right) for call in shown if _is_data(call) and (right := _kept(known.reference(call)))]
    hints = dict(known.hints) if examples else {}
    variables = [name for name in exercise.names if name not in judge.reference.functions]
    return RecordedExercise(
        exercise.name,
        exercise.names,
        dict.fromkeys(variables, "") | _kinds(known, exercise),
        tuple(known.parameters),
        tests,
        [replace(example, reference=_kept(example.reference) or Outcome()) for example in examples],
        hints,
        {name: [_kept(known.mistake(name, each.call)) for each in examples] for name in hints},
        known.picture if results else None,
        results,
        _helper_calls(judge, exercise, earlier, [*(each.call for each in examples), *shown]),
        exercise.seconds,
        exercise.placed,
        _is_overwritten(lesson, exercise, tests),
    )


def _is_overwritten(lesson: Lesson, exercise: Exercise, tests: list[RecordedTest]) -> bool:
    """Whether, below the place where its tests run, the lesson changes a name that they mention."""
    places = [
        (cell.number, cell.source.count("\n", 0, place.start()) + 1)
        for cell in lesson.cells
        for place in PLACE.finditer(cell.source)
        if place[1] == exercise.name
    ]
    read = {*exercise.names, *(word for test in tests for word in re.findall(r"\w+", test.source))}
    later = (s for s in lesson.statements if places and (s.cell.number, s.node.lineno) > places[-1])
    return any(statement.binds & read - lesson.imported for statement in later)


def _kinds(known: LiveAnswers, exercise: Exercise) -> dict[str, str]:
    """Of the fixed answers that a test compares with one right value. Any other test may accept any kind."""
    kinds = {}
    for case, examples in known.by_case.items():
        for example in filter(None, examples):
            call, value, accepted = example.call, example.reference.value, example.close
            if call.name not in exercise.names or call.arguments or example.reference.error:
                continue
            if accepted is not None or _only_compares(case.test, exactly=True):
                is_share = isinstance(value, float) and 0 < value < 1
                is_share = is_share and accepted is not None and accepted != 1.01 and accepted != -0.01
                kinds[call.name + "()" * (call.args is not None)] = PROBABILITY if is_share else family(value)
    return kinds


def _steps(known: LiveAnswers, case: Case) -> list[Example] | None:
    """The case's calls, if each stands alone, is small, and has a result that is simply right or wrong."""
    steps = []
    for example in known.by_case[case]:
        if case.test.hidden or not example or not _is_data(example.call) or not _kept(example.reference):
            return None
        if example.close is None and not example.reference.error:
            if not _only_compares(case.test, exactly=True):
                return None
            example = replace(example, close=close(example.reference.value, rtol=1e-12, atol=0))
        steps.append(with_shorter_numbers(known, example))
    return steps


def _size(value: Any) -> int:
    try:
        data = encode(value)
    except WireError:
        return MAX_CALL_BYTES
    return MAX_CALL_BYTES if refers_to_objects(data) else len(data)


def _is_data(call: Call) -> bool:
    """Not a matter of chance, nor a variable or a call without arguments, whose value would be the answer."""
    arguments = list(call.arguments.values())
    is_random = any(isinstance(each, np.random.Generator | np.random.RandomState) for each in arguments)
    return bool(arguments) and not is_random and _size(arguments) < MAX_CALL_BYTES


def _kept(outcome: Outcome | None) -> Outcome | None:
    """Without the traceback, which tells of the instructor's files."""
    if outcome is None or _size(outcome.value) >= MAX_CALL_BYTES:
        return None
    return replace(outcome, error=outcome.error and replace(outcome.error, frames=()))


def _only_compares(test: Test, exactly: bool = False) -> bool:
    """Whether all that a test asserts is `… == close(…)`, or `student.f(…) == …` of something else."""
    for node in _nodes(test.cases[0].function, set()):
        match node:
            case ast.Assert(ast.Compare(left, [ast.Eq()], [right])):
                texts = ast.unparse(left), ast.unparse(right)
                is_direct = isinstance(left, ast.Call) and ast.unparse(left.func).count(".") == 1
                is_exact = is_direct and texts[0].startswith("student.") and not _LOOSE.search(texts[1])
                if not is_exact and (exactly or not any(text.startswith("close(") for text in texts)):
                    return False
            case ast.Assert() | ast.Raise() | ast.keyword("match"):
                return False
            case ast.Call(function) if _CHECKS.search(ast.unparse(function)):
                return False
    return True


def _nodes(function: Callable[..., Any], seen: set[Any]) -> Iterator[ast.AST]:
    """Of a function, and of the author's own functions that it mentions."""
    seen.add(function)
    for node in ast.walk(ast.parse(dedent(inspect.getsource(function)))):
        yield node
        other = function.__globals__.get(node.id) if isinstance(node, ast.Name) else None
        if isinstance(other, FunctionType) and other.__module__ == function.__module__ and other not in seen:
            yield from _nodes(other, seen)


def _helper_calls(
    judge: Judge, exercise: Exercise, earlier: list[str], calls: Iterable[Call]
) -> list[tuple[Call, Outcome]]:
    """What the reference asks of earlier exercises, for as many of `calls` as there is room for."""
    made: dict[bytes, tuple[Call, Outcome]] = {}

    def noting(name: str) -> Callable[..., Any]:
        function = judge.reference.value(name)

        def noted(*args: Any, **kwargs: Any) -> Any:
            call = Call(name, deepcopy(args), deepcopy(kwargs))
            value = function(*args, **kwargs)
            if _is_data(call) and _kept(Outcome(value)):
                made[encode((name, call.args, call.kwargs, value))] = call, Outcome(deepcopy(value))
            return value

        return noted

    helpers = [n for n in earlier if n not in exercise.names and inspect.isfunction(judge.reference.value(n))]
    references = [
        judge.reference.session(judge.reference.answers({name: noting(name)}), exercise) for name in helpers
    ]
    kept: list[tuple[Call, Outcome]] = []
    for call in calls:
        for reference in references:
            ask(reference, call)
        if sum(map(len, made)) > MAX_HELPER_BYTES:
            break
        kept = list(made.values())
    return kept
