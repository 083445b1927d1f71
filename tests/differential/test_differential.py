"""An answer gets its points if, and only if, it is right in a real kernel after "Run all"."""

import sys
from hashlib import sha256
from importlib.metadata import distributions
from pathlib import Path

import pytest
from differential.notebooks import disagreements, grade, mixtures, read

from benchmarks import real_kernel

CASES = list(read(Path(__file__).with_name("cases.txt")))
CLASS = [*CASES, *mixtures(CASES, count=15, seed=1)]


@pytest.fixture(scope="module")
def pairs(tmp_path_factory, pytestconfig):
    """A kernel runs a notebook again if it, or anything installed, has changed, and on `--cache-clear`."""
    installed = sorted(f"{each.name} {each.version}" for each in distributions())
    setup = repr([sys.version, installed, Path(real_kernel.__file__).read_bytes()])
    kept = pytestconfig.cache.mkdir(f"kernels-{sha256(setup.encode()).hexdigest()[:16]}")
    return grade(CLASS, tmp_path_factory.mktemp("differential"), kept)


def test_the_kernel_finds_wrong_just_the_cases_that_are_meant_to_be(pairs):
    wrong = {pair.student for pair in pairs if pair.kernel != real_kernel.PASSED}
    assert [case.name for case in CASES if (case.name in wrong) != ("wrong" in case.tags)] == []


def test_grades_are_the_kernels(pairs):
    assert len(pairs) == 2 * len(CLASS)
    if differing := disagreements(CLASS, pairs):
        pytest.fail("\n".join([f"{len(differing)} disagree:", *map(str, differing)]), pytrace=False)
