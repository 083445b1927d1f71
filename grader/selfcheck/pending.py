"""Let "Run all" pass over the cells that wait on an exercise, so that a lesson needs no guards of its own.

A statement waits if it reaches a stub's `raise NotImplementedError`, reads a variable that is still `None`,
or reads what a waiting statement would have made. Every other error is the student's own, and shows as usual.
This module also runs on Python 3.10, where the rest of the self-check does not.
"""

import ast
import contextlib
import dis
import re
import sys
import traceback
from collections.abc import Iterable, Iterator
from types import FrameType, ModuleType
from typing import Any, NamedTuple

from grader.i18n import _
from grader.loading.names import names_in

_BLANK_VARIABLE = re.compile(r"(?m)^(\w+) = None  # YOUR CODE HERE")
_UNBOUND = object()
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


class Binding(NamedTuple):
    """A name and the value that it had. Once it has another, the student has moved on."""

    name: str
    value: Any


class Guard:
    def __init__(self, shell: Any, variables: Iterable[str]) -> None:
        self.shell = shell
        self.variables = set(variables)
        self.message = _(
            "This cell waits for {name}. Finish that exercise, then run the cells after it again."
        )
        self.stale: dict[str, tuple[Binding, Binding]] = {}  # what was not made, and the exercise to blame
        self.awaited: Binding | None = None  # set once the current statement is found to wait
        self.ran: dict[str, tuple[ast.stmt, int]] = {}  # what last bound each name, and in which input

    def bound(self, name: str) -> Binding:
        return Binding(name, self.shell.user_ns.get(name, _UNBOUND))

    def blocker(self, names: Iterable[str]) -> Binding | None:
        """The unfinished exercise that one of these names waits on."""
        for name in sorted(names):
            if name in self.variables and self.bound(name).value is None:
                return self.bound(name)
            if name in self.stale and all(self.bound(b.name).value is b.value for b in self.stale[name]):
                return self.stale[name][1]
        return None

    def cause(self, error: BaseException) -> Binding | None:
        """The unfinished exercise that explains an error, if one does."""
        frames = [frame for frame, _line in traceback.walk_tb(error.__traceback__)]
        own = [frame for frame in frames if frame.f_globals is self.shell.user_global_ns]
        if isinstance(error, NotImplementedError) and own and own[-1] is frames[-1]:
            code = own[-1].f_code
            if code.co_name == "<module>":
                return None
            exercise = self.bound(getattr(code, "co_qualname", code.co_name).partition(".")[0])
            half_made = {id(frame.f_locals["self"]) for frame in own if "self" in frame.f_locals}
            names = self.shell.user_ns
            self.hold([name for name, value in names.items() if id(value) in half_made], exercise)
            return exercise
        if isinstance(error, Exception) and (found := self.blocker(n for f in own for n in _globals_of(f))):
            return found
        return self.cause(error.__cause__) if error.__cause__ and error.__cause__ is not error else None

    def hold(self, names: Iterable[str], exercise: Binding) -> None:
        for binding in map(self.bound, names):
            if not isinstance(binding.value, ModuleType):
                self.stale[binding.name] = (binding, exercise)

    def wait(self, exercise: Binding) -> None:
        self.awaited = exercise
        print(self.message.format(name=exercise.name))

    def note(self, statement: ast.stmt) -> None:
        number = len(self.shell.history_manager.input_hist_raw)
        for part in unwrapped(statement):
            self.ran.update(dict.fromkeys(names_in(part).binds, (part, number)))

    def show_error(self, *args: Any, **options: Any) -> None:
        error = sys.exc_info()[1]
        if error is not None and (exercise := self.cause(error)):
            self.wait(exercise)
        else:
            type(self.shell).showtraceback(self.shell, *args, **options)

    async def run_cell(
        self, statements: list[ast.stmt], cell_name: str, interactivity: str = "last_expr", **options: Any
    ) -> bool:
        """Run up to the first statement that waits; after it, only imports and definitions."""
        result, figures, waiting = options.get("result"), _figures(), None
        source = result.info.raw_cell if result else ""
        self.variables.update(_BLANK_VARIABLE.findall(source))
        for statement in statements:
            read, made, changed = _effects(statement)
            is_definition = isinstance(statement, _DEFINITIONS)
            if not is_definition and not waiting and (waiting := self.blocker(read - made)):
                self.wait(waiting)
            if is_definition or not waiting:
                self.awaited = None
                shown = interactivity if interactivity == "all" or statement is statements[-1] else "none"
                run = type(self.shell).run_ast_nodes
                failed = await run(self.shell, [statement], cell_name, interactivity=shown, **options)
                if not self.awaited:
                    if failed:
                        return True
                    self.stale = {name: why for name, why in self.stale.items() if name not in made}
                    self.note(statement)
                    continue
                waiting = self.awaited
                if result:
                    result.error_in_exec = None
            self.hold(made | changed, waiting)
        for figure in _figures() - figures if waiting else ():
            sys.modules["matplotlib.pyplot"].close(figure)  # half drawn
        return False


def _figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()


def _globals_of(frame: FrameType) -> Iterator[str]:
    for instruction in dis.get_instructions(frame.f_code):
        if instruction.opname in ("LOAD_GLOBAL", "LOAD_NAME"):
            yield instruction.argval


def _effects(statement: ast.stmt) -> tuple[set[str], set[str], set[str]]:
    """The names that a statement reads, those it binds, and those it changes in place."""
    parts = [names_in(part) for part in unwrapped(statement)]
    read = {name for part in parts for name in part.reads}
    made = {name for part in parts for name in part.binds}
    return read, made, {name for part in parts for name in part.changes & part.inspects}


def unwrapped(statement: ast.stmt) -> list[ast.stmt]:
    """The statement itself or, as IPython hands the code under `%%time` to the magic as text, that code."""
    match statement:
        case ast.Expr(
            ast.Call(
                ast.Attribute(attr="run_cell_magic" | "run_line_magic"),
                [ast.Constant("time" | "capture"), *_, ast.Constant(str(code))],
            )
        ):
            with contextlib.suppress(SyntaxError):
                return ast.parse(code).body
    return [statement]


def install(shell: Any, variables: list[str]) -> Guard:
    """Guard an IPython shell, in the language now spoken. `variables` names the exercises that are values."""
    guard = Guard(shell, variables)
    guard.ran = getattr(getattr(shell.run_ast_nodes, "__self__", None), "ran", {})  # if the cell is run again
    shell.run_ast_nodes = guard.run_cell
    shell.showtraceback = guard.show_error
    return guard
