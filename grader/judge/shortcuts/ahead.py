"""Save round trips by sending calls together, where the answer is pure and so no call can affect another."""

from dataclasses import dataclass

from grader.judge.client import Endpoint
from grader.judge.session import Session
from grader.sandbox.rpc import Exchange
from grader.values.wire import encode


def ask_ahead(session: Session, requests: list[bytes]) -> Endpoint:
    """The session, with its replies to these likely requests fetched already if that is safe and quick."""
    if session.job.asks_ahead and len(requests) > 1:
        replies = session.ask_briefly(encode(("each", requests)))
        if type(replies) is list and set(map(type, replies)) == {bytes}:
            return _Answered(session, list(zip(requests, replies, strict=False)))
    return session


@dataclass
class _Answered:
    """Each reply is given once, since a request is repeated only to see whether its reply varies."""

    session: Session
    waiting: list[tuple[bytes, bytes]]
    stand_ins = ()

    def ask(self, request: bytes, serve: Exchange) -> bytes:
        for position, (asked, _reply) in enumerate(self.waiting):
            if asked == request:
                return self.waiting.pop(position)[1]
        return self.session.ask(request, serve)
