"""Notice when an answer uses something that the topic forbids.

What counts is the object and not its spelling, so aliases, `getattr` and `importlib` make no difference.
When the student's own code fetches a forbidden object from a module, it gets a tripwire. Libraries get the
real thing, so that a permitted function may be built on a forbidden one. This is a rule of the exercise,
not a wall: code that sets out to get round it can.
"""

import builtins
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from traceback import walk_stack
from types import FrameType, ModuleType
from typing import Any, NoReturn

from grader.values.outcome import Raised


class ForbiddenUse(Exception):
    pass


class Forbidden:
    """Once made with any names, it stays in force for the life of the process."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self.names = names
        self._use: Raised | None = None
        self._paths = {name: _path(name) for name in names}
        self._packages = {path[0] for path in self._paths.values()}
        if names:
            self._scratch = os.getcwd()
            self._install()

    def used(self) -> Raised | None:
        """The first use since this was last asked, even if the answer caught the exception."""
        use, self._use = self._use, None
        return use

    def shadows(self) -> dict[str, Any]:
        """Tripwires for built-in names, to put among the program's globals."""
        paths = self._paths.items()
        return {path[1]: _Tripwire(self, name) for name, path in paths if path[:-1] == ["builtins"]}

    def trip(self, name: str) -> NoReturn:
        frames = [(f.f_code.co_filename, line, f.f_code.co_name) for f, line in walk_stack(sys._getframe())]
        self._use = self._use or Raised(("ForbiddenUse", "Exception"), name, tuple(frames[:50][::-1]))
        raise ForbiddenUse(name)

    def find_spec(self, name: str, path: Sequence[str] | None, _target: object = None) -> ModuleSpec | None:
        """As a finder on `sys.meta_path`: watch the modules that are yet to be imported."""
        spec = PathFinder.find_spec(name, path) if name.partition(".")[0] in self._packages else None
        if spec and isinstance(spec.loader, SourceFileLoader):
            vars(spec.loader)["create_module"] = lambda _spec: self._watched(name)
        return spec

    def _install(self) -> None:
        forbidden = self

        class Watched(ModuleType):
            def __getattribute__(self, attribute: str) -> Any:
                value = super().__getattribute__(attribute)
                if attribute[:2] == "__" or not forbidden._is_students(sys._getframe(1)):
                    return value
                return forbidden._screen(f"{self.__name__}.{attribute}", value)

        self._watched = Watched
        for package in self._packages & sys.stdlib_module_names:
            with suppress(ImportError):
                import_module(package)
        for name, module in list(sys.modules.items()):
            if name.partition(".")[0] in self._packages and type(module) is ModuleType:
                module.__class__ = Watched
        sys.meta_path.insert(0, self)
        self._methods = {path[-1] for path in self._paths.values() if path[-2:-1] and _is_class_name(path)}
        if self._methods:
            sys.setprofile(self._on_call)

    def _is_students(self, frame: FrameType | None) -> bool:
        filename = frame.f_code.co_filename if frame else ""
        return filename.startswith(("<", self._scratch)) and not filename.startswith("<frozen")

    def _screen(self, spelling: str, value: Any) -> Any:
        if not callable(value) or (isinstance(value, type) and issubclass(value, BaseException)):
            return value
        home = f"{getattr(value, '__module__', '')}."
        for name, path in self._paths.items():
            if f"{spelling}.".startswith(f"{name}.") or home.startswith(f"{name}."):
                return _Tripwire(self, spelling)
            if value is _find(path):
                return _Tripwire(self, name)
        return value

    def _on_call(self, frame: FrameType, event: str, function: Any) -> None:
        """Methods are not fetched from a module, so they are caught as they are called."""
        if event == "c_call" and function.__name__ in self._methods:
            called, owner, caller = function.__name__, function.__self__, frame
        elif event == "call" and frame.f_code.co_name in self._methods:
            called, owner, caller = frame.f_code.co_name, frame.f_locals.get("self"), frame.f_back or frame
        else:
            return
        for name, path in self._paths.items():
            kind = _find(path[:-1])
            if not (path[-1] == called and isinstance(kind, type) and isinstance(owner, kind)):
                continue
            if self._is_students(_past_decorators(caller, getattr(kind, called, None))):
                with suppress(ForbiddenUse):  # an exception would switch the profiler off
                    self.trip(name)


class _Tripwire:
    def __init__(self, forbidden: Forbidden, name: str) -> None:
        self.__trip = partial(forbidden.trip, name)

    def __call__(self, *_args: Any, **_kwargs: Any) -> None:
        self.__trip()

    def __getattr__(self, _name: str) -> None:
        self.__trip()


def _past_decorators(frame: FrameType, method: Any) -> FrameType:
    """A decorated method is called by its decorators, and they by the code that wanted it."""
    decorators = []
    while hasattr(method, "__wrapped__"):
        decorators.append(getattr(method, "__code__", None))
        method = method.__wrapped__
    while frame.f_code in decorators and frame.f_back:
        frame = frame.f_back
    return frame


def _path(name: str) -> list[str]:
    parts = name.split(".")
    return ["builtins", *parts] if callable(vars(builtins).get(parts[0])) else parts


def _find(path: list[str]) -> Any:
    """The object, if its module is loaded. If it is not, nobody can have the object either."""
    found: Any = sys.modules.get(path[0]) if path else None
    for part in path[1:]:
        found = getattr(found, "__dict__", {}).get(part)
    return found


def _is_class_name(path: list[str]) -> bool:
    """Whether the last but one part is a class, or is named like one in a module not yet loaded."""
    return isinstance(_find(path[:-1]), type) or path[-2][:1].isupper()
