"""Code that is made small does what it did."""

import pytest

from grader.selfcheck.minify import minified

SOURCE = '''
"""A docstring."""
from math import floor, tau

REGISTERED = []
UNUSED_LIMIT = tau

def register(function):
    REGISTERED.append(function)

@register
def registered(): return "word, `word` and {word}"

def unused_helper(): return UNUSED_LIMIT

def shortened(word: str, digits: int = 2) -> str:
    """Another docstring."""
    from math import pi
    try:
        return 1 / 0
    except ZeroDivisionError as error:
        return f"{{{word!r:>7}}} {pi:.{digits}f} {floor(pi)} {error.args[0][:3]} {REGISTERED[0]()}"

def entry(word, rel=None):
    return shortened(word), [(word, rel) for word in word]
'''


@pytest.fixture(scope="module")
def small():
    return minified({"grader.sample": SOURCE}, {"entry"})["grader.sample"]


def test_it_gives_the_same_results_and_takes_the_same_keywords(small):
    before, after = {}, {}
    exec(SOURCE, before)
    exec(small, after)
    assert after["entry"]("ab", rel=1) == before["entry"]("ab", rel=1)


@pytest.mark.parametrize(
    "word", ["docstring", "tau", "unused_helper", "shortened", "REGISTERED", "str", "f'"]
)
def test_it_lacks_what_only_a_reader_needs_and_what_nothing_uses(small, word):
    assert word not in small
