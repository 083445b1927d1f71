"""Find the faulty lines of a graded submission: search in the sandbox, then prove with the judge.

The student's code shares a process with the search, so whatever comes back may be forged. Only a repair
that the judge itself passes is believed, and a student is shown nothing of it but which lines it changes.
"""

import ast
import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from hashlib import sha256
from inspect import getsource
from textwrap import dedent
from typing import Any

from grader.errors import GradewellError, Unreadable
from grader.feedback.display import plain
from grader.feedback.observation import Call, Example
from grader.intake.submission import Work
from grader.judge.exercises import Exercise
from grader.judge.judge import Judge
from grader.judge.submission import read_source
from grader.judge.workbench import Workbench, workbench
from grader.loading.source import Source
from grader.repair import sandboxed
from grader.repair.advice import Trace, faulty_lines
from grader.repair.listing import MAX_LINES, Listing, Program, tokens
from grader.repair.outline import nearest
from grader.repair.screen import has_floats
from grader.repair.summary import summary
from grader.repair.trace import VARIABLES, VISITS, WIDTH
from grader.results import ExerciseResult, Place, Result, Verdict

MAX_CODE = 6000  # characters in an answer that is searched, or borrowed from
MAX_EXAMPLES = 40
MAX_EXAMPLE = 20_000  # entries
PROOFS = 4  # repairs that the judge tries
UNSCREENED_PROOFS = 30  # for a function or class whose fault no example shows, so only the judge can tell


@dataclass(frozen=True)
class AnswerCode:
    """An exercise's definition, and those of the functions that it calls. A variable's comes last."""

    text: str
    starts: Mapping[int, Place]  # of each definition, by its first row


def code_of(judge: Judge, source: Source, name: str) -> AnswerCode | None:
    """Other exercises are left out, since each has its own result. None if it is too long or not Python."""
    exercise = _exercise(judge, name)
    others = {each for other in judge.exercises for each in other.names}.difference(exercise.names)
    wanted, definitions = list(exercise.names), dict[Place, str]()
    for each in wanted:
        if found := source.definition(each):
            definitions[found[0]] = found[1]
            words = dict.fromkeys(tokens(found[1]))
            wanted += [w for w in words if w in source.callables and w not in others and w not in wanted]
    rows, starts = list[str](), dict[int, Place]()
    for place in definitions if name in source.callables else reversed(definitions):
        starts[len(rows)] = place
        rows += [*definitions[place].split("\n"), ""]
    text = "\n".join(rows).rstrip()
    try:
        return AnswerCode(text, starts) if len(text) <= MAX_CODE and ast.parse(text).body else None
    except (SyntaxError, ValueError):  # such as a magic inside a function
        return None


def right_code(judge: Judge, task: tuple[Work, Sequence[str]]) -> dict[str, str]:
    """A submission's code for these exercises, which it has passed."""
    work, names = task
    with judge.at_work():
        source = read_source(work, judge.reference)
    return {name: code.text for name in names if (code := code_of(judge, source, name))}


def needs_search(result: ExerciseResult) -> bool:
    return bool(result.code) and not result.searched


def with_lines(judge: Judge, task: tuple[Work, Result, Mapping[str, Sequence[str]]]) -> Result:
    """The work's result with every failed exercise searched. The mapping has the class's right answers."""
    work, result, right = task
    exercises = []
    for exercise in result.exercises:
        if needs_search(exercise):
            try:
                exercise = _searched(judge, work, exercise, right.get(exercise.name, ()))
            except Exception as error:  # the grade stands, with or without lines
                if isinstance(error, GradewellError) and not isinstance(error, Unreadable):
                    raise
                logging.getLogger(__name__).debug("the search gave up", exc_info=True)
            exercise = replace(exercise, searched=True)
        exercises.append(exercise)
    return replace(result, exercises=tuple(exercises))


def _searched(judge: Judge, work: Work, result: ExerciseResult, classmates: Sequence[str]) -> ExerciseResult:
    with judge.at_work():
        code = code_of(judge, read_source(work, judge.reference), result.name)
    if code is None or result.score is None:
        return result
    listing, lent = Listing(code.text), result.helped_by
    judge.sandbox.preload([sandboxed.__name__])
    with workbench(judge, work, result.name, lent) as bench:
        bench.run(sandboxed.SOURCE)
        # Students see these values, so they are taken before any right answer enters the process.
        failing_call = result.evidence.encoded_call if result.evidence else ""
        values, overruns = _checked(_call(bench, "_trace", code.text, failing_call)), 0
        for program in _candidates(judge, bench, listing, result, classmates):
            repair = listing.text(program)
            for seed in (judge.seed, _fresh(judge.seed)):
                verdict = judge.try_work(result.name, work, added=repair, lent=lent, seed=seed).verdict
                if verdict is not Verdict.PASSED:
                    break
            else:
                lines, words = faulty_lines(listing, program, code.starts, values), summary(listing, program)
                return replace(result, listing=code.text, lines=lines, repair=repair, repair_summary=words)
            if (overruns := overruns + (verdict is Verdict.TIMED_OUT)) > 1:
                break
    return result


def _candidates(
    judge: Judge, bench: Workbench, listing: Listing, result: ExerciseResult, classmates: Sequence[str]
) -> Iterator[Program]:
    code, name = listing.code, result.name
    right = [astuple(each) for each in nearest(code, [*_own_answers(judge, name), *classmates])]
    owners = [each.name for each in judge.exercises if set(each.names) & set(result.helped_by)]
    lent = [found.text for each in owners if (found := code_of(judge, judge.reference.source, each))]
    examples = [sandboxed.plain(example) for example in _examples(judge.known_answers(name).examples)]
    mutates = any(test.mutates for test in _exercise(judge, name).tests)
    is_screened = _call(bench, "_begin", code, examples, mutates, right, "\n".join(lent))
    is_variable = name not in judge.reference.source.callables  # each proof may run much of the notebook
    for _proof in range(PROOFS if is_screened or is_variable else UNSCREENED_PROOFS):
        program = _call(bench, "_next")
        if not _is_table(program) or len(program) != len(listing.program):
            return
        if 0 < len(listing.changed(program)) <= MAX_LINES and len(listing.text(program)) <= 2 * MAX_CODE:
            yield program


def _own_answers(judge: Judge, name: str) -> Iterator[str]:
    """The reference, and the author's other right answers."""
    if code := code_of(judge, judge.reference.source, name):
        yield code.text
    for answer in judge.catalogue.alternatives:
        if answer.of == name:
            [definition] = ast.parse(dedent(getsource(answer.code))).body
            if isinstance(definition, ast.FunctionDef):
                definition.name, definition.decorator_list = name, []
                yield ast.unparse(definition)


def _examples(examples: Sequence[Example]) -> list[Example]:
    """Where a test does not use `close` on numbers, it may accept more than the reference's result."""
    usable = [each for each in examples if each.size <= MAX_EXAMPLE]
    strict = [each for each in usable if each.close is not None or not has_floats(each.reference.value)]
    chosen = strict or usable
    return chosen[:: len(chosen) // MAX_EXAMPLES + 1]


def _exercise(judge: Judge, name: str) -> Exercise:
    return next(exercise for exercise in judge.exercises if exercise.name == name)


def _fresh(seed: int) -> int:
    return int.from_bytes(sha256(f"repair {seed}".encode()).digest()[:6])


def _call(bench: Workbench, name: str, *args: Any) -> Any:
    outcome = bench.ask(Call(name, args))
    return outcome.value if outcome else None


def _is_table(value: Any) -> bool:
    return type(value) is tuple and all(
        type(row) is tuple and all(type(x) is str for x in row) for row in value
    )


def _checked(trace: Any) -> Trace:
    """A trace from the sandbox, cut to size."""
    return {
        at: tuple(tuple(plain(text, WIDTH + 1) for text in row[:VARIABLES]) for row in table[: VISITS + 1])
        for at, table in (trace.items() if type(trace) is dict else ())
        if _is_table(table)
    }
