"""The solution, loaded in the judge's own process."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from types import ModuleType
from typing import Any

from grader.course.topic import Topic
from grader.errors import TopicError, Unreadable
from grader.judge.remote import Endpoint
from grader.judge.running import Here, Running
from grader.loading.slicing.outline import package
from grader.loading.source import Source
from grader.sandbox.servant import Exchange
from grader.values.outcome import Raised
from grader.values.wire import refers_to_objects

MAX_CACHED_BYTES = 16 * 2**20


class Reference:
    def __init__(self, topic: Topic) -> None:
        self.topic = topic
        try:
            self.source = Source(topic.document, self.helpers)
        except Unreadable as error:
            raise TopicError(f"{topic.solution}: {error}") from None
        self.functions = set(self.source.callables)
        imports_helpers = not self.source.imported.isdisjoint(
            name.removesuffix(".py") for name in self.helpers
        )
        self._surroundings = self.importable if imports_helpers else nullcontext
        self._here = Here({}, self._surroundings)
        self._plain = Running(self.source, lambda _: self._here, self.functions, topic.settings.seconds)

    @cached_property
    def helpers(self) -> dict[str, bytes]:
        """The modules beside the solution, which it may import."""
        return {path.name: path.read_bytes() for path in self.topic.folder.glob("*.py")}

    def running(self, given: Mapping[str, Any] | None = None) -> Running:
        """A copy of the solution with globals of its own, in which `given` replaces some names."""
        seconds = self.topic.settings.seconds
        return Running(self.source, lambda _: Here(given or {}, self._surroundings), self.functions, seconds)

    def value(self, name: str) -> Any:
        """The object itself. Raises AttributeError, with the cause if its statement failed."""
        if name in self.source.defined:
            self._plain.need(name)
            self._plain.load()
        names = self._here.servant.workspace.names
        if name not in names or name not in self.source.defined:
            raise AttributeError(self._absence(name))
        return names[name]

    def classify(self, names: Iterable[str]) -> None:
        """Find the functions among `names` that no `def` gives away, such as a lambda."""
        for name in set(names) - self.functions:
            with suppress(AttributeError):
                if callable(self.value(name)):
                    self.functions.add(name)

    def imports(self, names: Iterable[str]) -> set[str]:
        """The libraries that `names` need."""
        modules, own = self._plain.program(names).modules, self.helpers
        return {module for module in modules if f"{package(module)}.py" not in own}

    def position(self, name: str) -> tuple[int, int]:
        """Where the solution first defines `name`."""
        places = (step.place for step in self._plain.program([name]).steps if name in step.binds)
        return next(((place.cell or 0, place.line) for place in places), (0, 0))

    def _absence(self, name: str) -> str:
        for step, why in self._plain.failures.items():
            if name in step.binds and isinstance(why, Raised):
                return f"{self.topic.solution.name} could not define {name}: {why.kinds[0]}: {why.message}"
        return f"{self.topic.solution.name} does not define {name}"

    @contextmanager
    def importable(self) -> Iterator[None]:
        """In the block, `from solution import f` gives the reference without running the lesson."""
        module = ModuleType("solution")
        vars(module).update(__getattr__=self.value, __all__=self.source.callables)
        folder = self.topic.folder
        before, wrote = dict(sys.modules), sys.dont_write_bytecode
        sys.modules["solution"] = module
        sys.path[:0] = [str(folder), str(folder.parent)]
        sys.dont_write_bytecode = True  # a cached copy could hide a fix made within the same second
        try:
            yield
        finally:
            sys.dont_write_bytecode = wrote
            sys.path.remove(str(folder))
            sys.path.remove(str(folder.parent))
            del sys.modules["solution"]
            for name in sys.modules.keys() - before.keys():  # another topic may have a module of this name
                if str(vars(sys.modules[name]).get("__file__")).startswith(str(folder.parent)):
                    del sys.modules[name]
            if "solution" in before:
                sys.modules["solution"] = before["solution"]


class Cached:
    """An endpoint without state, asked each question only once."""

    stand_ins = ()

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._replies: dict[bytes, bytes] = {}
        self._size = 0

    def ask(self, request: bytes, serve: Exchange) -> bytes:
        if reply := self._replies.get(request):
            return reply
        reply = self.endpoint.ask(request, serve)
        if not (refers_to_objects(request) or refers_to_objects(reply)):
            self._size += len(request) + len(reply) + 200
            if self._size > MAX_CACHED_BYTES:
                self._replies, self._size = {}, 0
            self._replies[request] = reply
        return reply
