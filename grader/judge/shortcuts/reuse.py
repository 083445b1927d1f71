"""Do the judge's share of the work once for all students who answer alike.

This is only for tests that do nothing but draw from `rng`, call and compare (`state.py` decides which). Their
verdict is a function of the student's replies. So we keep a tree: each node is the next request, and each
branch a reply seen before. Every student's code still answers every request; only the test itself is not run
again when the replies are, byte for byte, known.
"""

from collections import deque
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from grader.judge.client import Endpoint, RpcClient
from grader.sandbox.process import Stopped
from grader.sandbox.rpc import Exchange
from grader.values.wire import refers_to_objects

T = TypeVar("T")

MAX_BYTES = 24 * 2**20
MAX_PATH_BYTES = 2**20
_NODE_BYTES = 600


@dataclass(slots=True)
class _Node:
    request: bytes | None = None  # None at a leaf
    branches: dict[bytes, "_Node"] = field(default_factory=dict)
    result: Any = None


class _Tape:
    """An endpoint that first gives back the replies that were obtained on the way down the tree."""

    def __init__(self, endpoint: Endpoint, heard: list[tuple[bytes, bytes | Stopped]]) -> None:
        self.endpoint, self.stand_ins = endpoint, endpoint.stand_ins
        self.heard = deque(heard)
        self.path: list[tuple[bytes, bytes]] | None = []  # None once it cannot be kept
        self.size = 0

    def ask(self, request: bytes, serve: Exchange) -> bytes:
        path, self.path = self.path, None
        asked, reply = self.heard.popleft() if self.heard else (None, b"")
        if asked != request:
            reply = self.endpoint.ask(request, serve)
        if isinstance(reply, Stopped):
            raise reply
        self.size += len(request) + 2 * len(reply) + _NODE_BYTES
        is_data = not (refers_to_objects(request) or refers_to_objects(reply))
        if path is not None and asked in (None, request) and is_data and self.size < MAX_PATH_BYTES:
            self.path = path
            path.append((request, reply))
        return reply


class Memo:
    def __init__(self) -> None:
        self._roots: dict[Hashable, _Node] = {}
        self._size = 0

    def run(
        self,
        key: Hashable,
        endpoint: Endpoint,
        compute: Callable[[Endpoint], T],
        gives_none: Callable[[bytes, bytes], bool] = lambda _request, _reply: False,
    ) -> T:
        """What `compute(endpoint)` gives. `gives_none` may foresee None from one request and reply."""
        if self._size > MAX_BYTES:
            self._roots, self._size = {}, 0
        node = self._roots.get(key)
        heard: list[tuple[bytes, bytes | Stopped]] = []
        serve = RpcClient(endpoint).serve
        while node and node.request is not None:
            try:
                reply = endpoint.ask(node.request, serve)
            except Stopped as stopped:
                heard.append((node.request, stopped))
                break
            heard.append((node.request, reply))
            if reply not in node.branches and gives_none(node.request, reply):
                self._size += len(reply) + _NODE_BYTES
                node.branches[reply] = _Node()
            node = node.branches.get(reply)
        if node and node.request is None:
            known: T = node.result
            return known
        tape = _Tape(endpoint, heard)
        result = compute(tape)
        if tape.path is not None and not tape.heard:
            self._keep(key, tape.path, result, tape.size)
        return result

    def expected(self, key: Hashable) -> list[bytes]:
        """The requests that `run` will make first, as far as everyone so far has replied alike."""
        requests, branches = [], [self._roots[key]] if key in self._roots else []
        while len(branches) == 1 and branches[0].request:
            requests.append(branches[0].request)
            branches = list(branches[0].branches.values())
        return requests

    def _keep(self, key: Hashable, path: list[tuple[bytes, bytes]], result: Any, size: int) -> None:
        self._size += size + 4 * _NODE_BYTES
        node = self._roots.setdefault(key, _Node())
        for request, reply in path:
            node.request = request
            node = node.branches.setdefault(reply, _Node())
        node.result = result


class Cached:
    """A pure endpoint of the reference's, which is asked each question only once."""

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
            self._size += len(request) + len(reply) + _NODE_BYTES
            if self._size > MAX_BYTES:
                self._replies, self._size = {}, 0
            self._replies[request] = reply
        return reply
