"""What the loader hands to the sandbox."""

from collections.abc import Mapping
from dataclasses import dataclass
from types import CodeType

from grader.results import Place


@dataclass(frozen=True)
class Step:
    """One top-level statement, compiled."""

    code: CodeType
    place: Place
    binds: frozenset[str]
    quick: bool  # a plain definition, constant or import of a well-known library: needs no budget of its own


@dataclass(frozen=True)
class Broken:
    """A statement that is not valid Python."""

    place: Place
    message: str


@dataclass(frozen=True)
class Program:
    """The statements that some graded names need, in the order in which they run."""

    steps: tuple[Step, ...]
    functions: frozenset[str]  # names that end as the last callable bound to them
    modules: frozenset[str]  # dotted names that the steps import, at any depth
    blank: frozenset[str]  # graded names left as the stub had them, or with a body that does nothing
    missing: frozenset[str]  # graded names that nothing of the student's can bind
    broken: Mapping[str, Broken]  # names whose last definition is not valid Python
    uses: Mapping[str, frozenset[str]]  # for each graded name, the globals that it reaches, defined or not
    stateless: bool  # neither loading nor calling it can leave anything behind for a later call
