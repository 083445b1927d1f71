"""The fixtures and marks that a topic's tests use."""

import hashlib
import random
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

from grader.judge.exercises import case_id
from grader.judge.remote import Namespace, Peer


@dataclass(frozen=True)
class Stage:
    """Who answers in one run of one case."""

    student: Peer
    reference: Peer
    seed: int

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


FIXTURES = pytest.StashKey[dict[str, Any]]()


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "exercise(name, points=1, mutates=False, uses=()): what a test grades")
    config.addinivalue_line("markers", "hidden: keep a test out of the students' self-check")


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
