"""A topic's tests under plain `pytest`: on the reference, or on one submission."""

import os
import secrets
from collections.abc import Generator
from contextlib import chdir, nullcontext
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import pytest

from grader.course.topic import Course
from grader.errors import GradewellError
from grader.intake.submission import Work
from grader.judge.cases import run_case
from grader.judge.client import RpcClient
from grader.judge.exercises import Test, case_id, parameters_of
from grader.judge.fixtures import FIXTURES, Stage
from grader.judge.judge import Judge
from grader.judge.submission import answers_of, read_source
from grader.pytest_plugin import is_grader
from grader.results import Check, Verdict
from grader.sandbox.process import Stopped
from grader.values.close import Close

pytest_plugins = ["grader.judge.fixtures"]


class _JudgedTopic:
    """The judge decides whether a submission passes a test. pytest runs it again to show why not."""

    def __init__(self, folder: Path, config: pytest.Config) -> None:
        topic = Course(folder.parent.parent).topic(folder.name)
        submission = config.getoption("--grader-submission")
        path = config.invocation_params.dir / (submission or topic.solution)
        seed = int(os.environ.get("GRADER_SEED") or secrets.randbits(53))
        self.work = Work("student", path.name, path.read_bytes(), {}) if submission else None
        self.judge = judge = Judge(topic, seed, trusted=not submission, private=[path])
        config.add_cleanup(judge.__exit__)
        self._answers = judge.reference.answers()
        if self.work:
            source = read_source(self.work, judge.reference)
            self._answers = answers_of(source, judge.reference, judge.sandbox)
        config.add_cleanup(self._answers.close)
        tests = ((exercise, test) for exercise in judge.exercises for test in exercise.tests)
        self.tests = {case_id(item): (exercise, test) for exercise, test in tests for item in test.cases}

    def stage(self, item: pytest.Item) -> Stage:
        (exercise, test), reference = self.tests[case_id(item)], self.judge.reference
        self.judge.graders()  # learns which names the tests ask for
        extent = "whole" if self.work else reference.extent(exercise)
        student = self._answers.session(exercise, extent=extent, secret=test.is_secret)
        own = reference.session(reference.answers(), exercise)
        clients = RpcClient(student, test.mutates), RpcClient(own, test.mutates)
        return Stage(*clients, self.judge.seed, exercise.placed)

    @cached_property
    def checks(self) -> dict[Test, Check]:
        """The judge's verdict on the submission, test by test."""
        results = self.judge.grade(self.work).exercises if self.work else ()
        pairs = zip(self.judge.exercises, results, strict=False)
        return {
            test: check
            for each, result in pairs
            for test, check in zip(each.tests, result.checks, strict=True)
        }


_TOPICS = pytest.StashKey[dict[Path, _JudgedTopic]]()  # by folder
_STAGE = pytest.StashKey[Stage]()


def _topic_of(item: pytest.Item) -> _JudgedTopic | None:
    """None for a test that grades no exercise."""
    topic = item.config.stash.get(_TOPICS, {}).get(item.path.parent)
    return topic if topic and case_id(item) in topic.tests else None


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    if not (isinstance(collector, pytest.Module) and is_grader(collector.path)):
        return (yield)
    topics, folder = collector.config.stash.setdefault(_TOPICS, {}), collector.path.parent
    try:
        topics[folder] = topics.get(folder) or _JudgedTopic(folder, collector.config)
    except (GradewellError, OSError) as error:
        raise pytest.UsageError(str(error)) from None
    with topics[folder].judge.reference.importable(), chdir(folder):
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, Any]:
    with chdir(item.path.parent) if _topic_of(item) else nullcontext():
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if topic := _topic_of(item):
        item.stash[_STAGE] = stage = topic.stage(item)
        item.stash[FIXTURES] = stage.fixtures(item)
        item.add_report_section("setup", "seed", f"GRADER_SEED={stage.seed} draws the same data again.")


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    if not (topic := _topic_of(pyfuncitem)):
        return None
    _exercise, test = topic.tests[case_id(pyfuncitem)]
    check = topic.checks.get(test)
    if check is None:
        _run(pyfuncitem, test)
    elif check.verdict is not Verdict.PASSED:
        if not check.message:
            _run(pyfuncitem, test)
        verdict = f"The test's verdict is {check.verdict}: a case fails, or changes its arguments."
        pytest.fail(check.message or verdict, pytrace=False)
    return True


def _run(item: pytest.Function, test: Test) -> None:
    stage = item.stash[_STAGE]
    run = partial(item.obj, **{name: item.funcargs[name] for name in item._fixtureinfo.argnames})
    if test.inside:
        run = partial(stage.run_inside, item, test, parameters_of(item))
    error = run_case(run, stage.student, stage.reference).error
    if error and not isinstance(error, Stopped):
        raise error


def pytest_assertrepr_compare(op: str, left: Any, right: Any) -> list[str] | None:
    got, expected = (right, left) if isinstance(left, Close) else (left, right)
    if op == "==" and isinstance(expected, Close) and (found := expected.mismatch(got)):
        where = "".join(f"[{key!r}]" for key in found.path)
        lines = [
            f"{found.stage}{where}: {found.message}",
            f"got: {found.got!r}",
            f"expected: {found.expected!r}",
        ]
        return "\n".join(lines).splitlines()
    return None
