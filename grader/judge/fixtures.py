"""The fixtures and marks that a topic's tests use."""

import hashlib
import random
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

from grader.judge.client import RpcClient
from grader.judge.exercises import Test, case_id
from grader.judge.proxy import Namespace
from grader.sandbox import inside


@dataclass(frozen=True)
class Stage:
    """Who answers in one run of one case."""

    student: RpcClient
    reference: RpcClient
    seed: int
    placed: bool = False  # as the exercise is

    def fixtures(self, item: pytest.Item) -> dict[str, Any]:
        """The data depends on the seed and the case alone, even where a test uses the global generators."""
        digest = hashlib.sha256(f"{self.seed} {case_id(item)}".encode(errors="backslashreplace")).digest()
        np.random.seed(int.from_bytes(digest[:4]))
        random.seed(int.from_bytes(digest[4:12]))
        return {
            "student": Namespace(self.student, "student"),
            "reference": Namespace(self.reference, "reference"),
            "rng": np.random.default_rng(int.from_bytes(digest[12:])),
        }

    def run_inside(self, item: pytest.Function, test: Test, parameters: dict[str, Any]) -> None:
        """A placed test is like a cell: it uses the global generators as the notebook has left them."""
        rng = self.fixtures(item)["rng"]
        arguments, seed = {**parameters, "rng": rng}, None if self.placed else int(rng.integers(2**32))
        self.student.request(inside.FILENAME, "inside", test.bare_source, test.name, arguments, seed)


FIXTURES = pytest.StashKey[dict[str, Any]]()


def pytest_configure(config: pytest.Config) -> None:
    for line in (
        "exercise(name, points=1, mutates=False, uses=(), seconds=None, formerly=()): what a test grades",
        "hidden: keep a test out of the students' self-check",
        "public: give students the test's source, and run it in their kernel",
        "inside: run the test in the sandbox, beside the student's code",
    ):
        config.addinivalue_line("markers", line)


def _staged(request: pytest.FixtureRequest) -> Any:
    if FIXTURES not in request.node.stash:
        raise pytest.FixtureLookupError(request.fixturename, request)
    return request.node.stash[FIXTURES][request.fixturename]


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Any:
    """The student's functions and values, which live in another process."""
    return _staged(request)


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Any:
    """The solution's functions and values."""
    return _staged(request)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> Any:
    """A numpy Generator derived from the run's seed and the test's id."""
    return _staged(request)
