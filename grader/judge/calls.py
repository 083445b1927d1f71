"""Single calls, lifted out of their tests so that an explanation can make them again."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from operator import is_
from typing import Any, TypeVar, cast
from weakref import WeakKeyDictionary

from grader.feedback.observation import Call
from grader.judge.client import Endpoint, Event, RpcClient
from grader.judge.proxy import Proxy
from grader.sandbox.process import Stopped
from grader.values.outcome import Handle, Outcome, Pickled
from grader.values.wire import WireError, decode, encode, refers_to_objects

T = TypeVar("T")

_CALL, _IN_PLACE = encode("call"), encode("call_in_place")
_requests: WeakKeyDictionary[Call, bytes] = WeakKeyDictionary()  # encoding a Generator again would change it


def call_of(event: Event, functions: Sequence[Callable[..., Any]]) -> tuple[Call, bool]:
    """The call that an event stands for, and whether it can be made again on its own."""
    alone = True

    def resolve(handle: Handle | Pickled) -> Any:
        nonlocal alone
        if isinstance(handle, Pickled):
            return handle
        if isinstance(handle.key, int) and handle.key < 0:
            return functions[-handle.key - 1]
        alone &= isinstance(handle.key, str)
        return handle

    operation, *operands = decode(event.request, resolve)
    if operation in ("apply", "set", "write", "inside"):
        return Call(event.label, None), False
    call = Call(event.label, None) if operation == "get" else Call(event.label, *operands[1:])
    if not refers_to_objects(event.request):
        _requests[call] = (
            event.request.replace(_IN_PLACE, _CALL, 1) if operation == "call_in_place" else event.request
        )
    return call, alone and operation in ("get", "call", "call_in_place")


def calls_back(call: Call) -> bool:
    """Whether an argument is a function of the test's, which may be called back thousands of times."""
    return call not in _requests


def _request(call: Call, export: Callable[[Any], Any] | None = None) -> bytes:
    if call.args is None:
        return encode(("get", call.name))
    if request := _requests.get(call):
        return request
    request = encode(("call", Handle(call.name, ""), call.args, {**call.kwargs}), export)
    return request if refers_to_objects(request) else _requests.setdefault(call, request)


def plain_requests(calls: Iterable[Call]) -> Iterator[bytes]:
    """The requests for those of the calls that pass only data."""
    for call in calls:
        with suppress(WireError):
            yield _request(call)


def ask(endpoint: Endpoint, call: Call) -> Outcome | None:
    """Make a call. Objects come back as bare handles, so nothing that looks at them can reach the process."""
    client = RpcClient(endpoint)
    with suppress(Stopped, WireError):
        return inert(client.outcome(call.name, _request(call, client.export)))
    return None


def inert(value: T) -> T:
    """`value`, with a handle in the place of each remote object. Plain data stays the very same object."""
    return cast(T, _inert(value))


def _inert(value: Any) -> Any:
    if isinstance(value, Outcome):
        return Outcome(inert(value.value), value.error, value.printed, value.changed)
    if type(value) in (list, tuple):
        items = list(map(inert, value))
        return value if all(map(is_, items, value)) else type(value)(items)
    if type(value) is dict:
        items = list(map(inert, value.values()))
        return value if all(map(is_, items, value.values())) else dict(zip(value, items, strict=True))
    return value._handle if isinstance(value, Proxy) else value
