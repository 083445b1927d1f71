"""A topic's tests under plain `pytest`: on the reference, or on one submission."""

import os
import secrets
from collections.abc import Generator, Iterator
from contextlib import ExitStack, chdir, contextmanager
from pathlib import Path
from typing import Any

import pytest

from grader.course.topic import Course
from grader.errors import GradewellError
from grader.judge import trial
from grader.judge.exercises import Mark, mark_of
from grader.judge.fixtures import FIXTURES, Stage
from grader.judge.marking import sandboxed
from grader.judge.reference import Reference
from grader.judge.remote import Peer
from grader.judge.running import Running
from grader.judge.verdicts import rule, unwritten
from grader.loading.document import read_document
from grader.loading.source import Source
from grader.pytest_plugin import is_grader
from grader.sandbox.process import Stopped
from grader.sandbox.sandbox import Sandbox
from grader.values.close import Close

pytest_plugins = ["grader.judge.fixtures"]


class Bench:
    """One topic's reference, and whoever stands in the student's place."""

    def __init__(self, folder: Path, config: pytest.Config) -> None:
        self.topic = topic = Course(folder.parent.parent).topic(folder.name)
        self.reference = Reference(topic)
        self.seed = int(os.environ.get("GRADER_SEED") or secrets.randbits(53))
        self.submitted: Running | None = None
        if submission := config.getoption("--grader-submission"):
            path = config.invocation_params.dir / submission
            source = Source(read_document(path.read_bytes(), path.name))
            sandbox = Sandbox(topic, [path], trusted=False)
            config.add_cleanup(sandbox.close)
            sandbox.preload(())
            self.submitted = sandboxed(source, {}, self.reference, sandbox)

    def stage(self, mark: Mark) -> Stage:
        student = self.submitted or self.reference.running()
        student.begin(mark.names)
        return Stage(Peer(student, mark.mutates), Peer(self.reference.running(), mark.mutates), self.seed)

    @contextmanager
    def objections(self, mark: Mark, stage: Stage) -> Iterator[None]:
        """Fail a case for what the judge would fail it for, though the test itself says nothing."""
        peer, answer = stage.student, self.submitted
        if answer and (ruling := unwritten(mark.names, answer.program(mark.names), answer)):
            pytest.fail(ruling.message, pytrace=False)
        try:
            yield
        except Stopped as stopped:
            peer.stopped = stopped
        if answer and (ended := trial.fatal(peer)):
            pytest.fail(rule(ended[1], mark.names, answer, self.topic.settings).message, pytrace=False)
        if answer and not (mark.mutates or trial.changed(stage.reference)) and (event := trial.changed(peer)):
            pytest.fail(f"{event.label} changed its arguments.", pytrace=False)


_BENCHES = pytest.StashKey[dict[Path, Bench]]()
_STAGED = pytest.StashKey[tuple[Bench, Mark, Stage]]()


def _bench(node: pytest.Collector | pytest.Item) -> Bench:
    benches, folder = node.config.stash.setdefault(_BENCHES, {}), node.path.parent
    if folder not in benches:
        try:
            benches[folder] = Bench(folder, node.config)
        except (GradewellError, OSError) as error:
            raise pytest.UsageError(str(error)) from None
    return benches[folder]


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector: pytest.Collector) -> Generator[None, Any, Any]:
    with ExitStack() as stack:
        if isinstance(collector, pytest.Module) and is_grader(collector.path):
            stack.enter_context(_bench(collector).reference.importable())
            stack.enter_context(chdir(collector.path.parent))
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if item.path.parent in item.config.stash.get(_BENCHES, {}):
        bench, mark = _bench(item), mark_of(item) or Mark("")
        stage = bench.stage(mark)
        item.stash[_STAGED], item.stash[FIXTURES] = (bench, mark, stage), stage.fixtures(item)
        item.add_report_section("setup", "seed", f"GRADER_SEED={bench.seed} draws the same data again.")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item: pytest.Item) -> Generator[None, Any, Any]:
    is_ours = item.path.parent in item.config.stash.get(_BENCHES, {})
    with chdir(item.path.parent) if is_ours else ExitStack():
        return (yield)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    if _STAGED not in item.stash:
        return (yield)
    bench, mark, stage = item.stash[_STAGED]
    with bench.objections(mark, stage):
        yield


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
