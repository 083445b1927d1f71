"""A student's answers as they stand in a running notebook, and in the modules that it has imported."""

import dis
import inspect
import linecache
import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from dataclasses import replace
from importlib import import_module
from types import CodeType, FunctionType
from typing import Any

from grader.feedback.observation import Call
from grader.feedback.results import not_found
from grader.i18n import _
from grader.results import Place, Verdict
from grader.scoring.exercises import TestOutcome, crashed, not_begun
from grader.selfcheck.recording import RecordedExercise, Recording
from grader.values.calling import attempt
from grader.values.outcome import Handle, Outcome, Raised
from grader.values.wire import WireError, decode, encode

MISSING = object()
_PASSING_ON = re.compile("LOAD_(FAST|GLOBAL)|CALL|RETURN|RESUME|PUSH_NULL")


class Live:
    def __init__(self, names: dict[str, Any], recording: Recording) -> None:
        self.names, self.recording = names, recording

    def namespaces(self) -> list[dict[str, Any]]:
        """The notebook's, then those of the assignment's modules."""
        paths = {os.path.realpath(path) for path in self.recording.modules}
        files = {os.path.basename(path) for path in paths}
        loaded = (getattr(module, "__dict__", {}) for module in (list(sys.modules.values()) if paths else ()))
        named = (each for each in loaded if os.path.basename(each.get("__file__") or "") in files)
        return [self.names, *(each for each in named if os.path.realpath(each["__file__"]) in paths)]

    def value(self, name: str) -> Any:
        """What answers to `name`, or to the name that the exercise had in an earlier release."""
        spellings = self.spellings(name)
        homes = [self.names] if name in self.names and len(spellings) == 1 else self.namespaces()
        found = [home[each] for each in spellings for home in homes if each in home]
        for path, defined in self.recording.modules.items() if not found else ():
            if name in defined and os.path.exists(path):  # the notebook need not import it
                found.append(getattr(import_module(path[:-3].replace("/", ".")), name, MISSING))
        return next((value for value in found if not _is_blank(value)), [*found, MISSING][0])

    def reached(self, names: Iterable[str]) -> set[str]:
        """The names that these answers mention, themselves or through the student's other functions."""
        homes, found, waiting = self.namespaces(), set(names), list(names)
        for name in waiting:
            members = {each: home[each] for home in homes for each in self.spellings(name) if each in home}
            codes = [function.__code__ for home in homes for function in _functions(members, home)]
            for code in codes:
                codes += (inner for inner in code.co_consts if isinstance(inner, CodeType))
                waiting += set(code.co_names) - found
                found.update(code.co_names)
        return found | {name for name, old in self.recording.formerly.items() if found.intersection(old)}

    def hands_over(self, names: Iterable[str], helper: str) -> bool:
        """Whether an answer does nothing but return what `helper` gives for its own arguments."""
        codes = (getattr(self.value(name), "__code__", None) for name in names)
        return any(
            code.co_names == (helper,) and all(_PASSING_ON.search(op.opname) for op in dis.Bytecode(code))
            for code in filter(None, codes)
        )

    def spellings(self, name: str) -> list[str]:
        return [name, *self.recording.formerly.get(name, ())]

    def unready(self, exercise: RecordedExercise) -> TestOutcome | None:
        """The outcome of every test, if the exercise is missing or has not been begun."""
        values = {name: self.value(name) for name in exercise.names}
        for name, value in values.items():
            if value is MISSING:
                return self.absent(name)
            if name not in exercise.kinds and not callable(value):
                text = _("{name} is no longer a function. Run the cell that defines it again.")
                return TestOutcome(Verdict.NOT_ATTEMPTED, text.format(name=name))
        return not_begun(values) if values and all(map(_is_blank, values.values())) else None

    def absent(self, name: str) -> TestOutcome:
        text = _("{name} has not been run. Run the cell that defines it, then check again.")
        others = (other for other in self.names if not other.startswith("_"))
        return replace(not_found(name, others), message=text.format(name=name))

    @contextmanager
    def answering(self, _exercise: RecordedExercise, stand_ins: Mapping[str, Any]) -> Iterator[None]:
        """One try at an exercise, with `stand_ins` in the place of the student's functions."""
        lent = {each: function for name, function in stand_ins.items() for each in self.spellings(name)}
        homes = self.namespaces()
        places = [(home, name) for name in lent for home in homes if name in home or home is self.names]
        own = [(home, name, home.get(name, MISSING)) for home, name in places]
        try:
            for home, name, _value in own:
                home[name] = lent[name]
            with warnings.catch_warnings(action="ignore"):
                yield
        finally:
            for home, name, value in own:
                home[name] = value
                if value is MISSING:
                    del home[name]

    def ask(self, call: Call) -> Outcome:
        """The result goes over the wire and back, so that it is what the final grade would see."""
        value = self.value(call.name)
        outcome = Outcome(value) if call.args is None else attempt(value, *deepcopy((call.args, call.kwargs)))
        try:
            return replace(outcome, value=decode(encode(outcome.value, _handle)))
        except WireError:
            return replace(outcome, value=_handle(outcome.value))

    def crash(self, error: Raised, names: Sequence[str]) -> TestOutcome:
        return crashed(error, names, self.place(error))

    def stopped(self, error: Raised, _exercise: RecordedExercise) -> TestOutcome:
        text = _("You interrupted it. If it was taking long, look for a loop that never ends.")
        return TestOutcome(Verdict.TIMED_OUT, text, self.place(error))

    def place(self, error: Raised) -> Place | None:
        """The last of the student's own lines in a traceback."""
        own = {f.__code__.co_filename for home in self.namespaces() for f in _functions(home, home)}
        for file, line, _function in reversed(error.frames):
            if file in own:
                modules = (path for path in self.recording.modules if file.replace("\\", "/").endswith(path))
                return Place(line, linecache.getline(file, line).strip(), file=next(modules, ""))
        return None


def _functions(members: Mapping[str, Any], home: dict[str, Any]) -> Iterator[FunctionType]:
    """The functions and methods among `members` that were defined in `home`, decorated or not."""
    for member in list(members.values()):
        for value in vars(member).values() if isinstance(member, type) else [member]:
            function = inspect.getattr_static(value, "__wrapped__", value) if callable(value) else value
            if type(function) is FunctionType and function.__globals__ is home:
                yield function


def _handle(value: Any) -> Handle:
    return Handle(0, type(value).__name__)


def _is_blank(value: Any) -> bool:
    """A variable left as it was, or a function that does nothing but end or raise NotImplementedError."""
    if isinstance(value, type):
        methods = [method for method in vars(value).values() if isinstance(method, FunctionType)]
        return bool(methods) and all(map(_is_blank, methods))
    if isinstance(value, FunctionType):
        loaded = {op.argval for op in dis.Bytecode(value) if "LOAD" in op.opname or "CONST" in op.opname}
        return loaded <= {None, "NotImplementedError"}
    return value is None or value is ...
