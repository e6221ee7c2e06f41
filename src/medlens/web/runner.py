"""Where a request is worked on: a short one in a thread, and a long one in a helper process.

None is worked on in the event loop, where even a short one that loads a language would hold up
/healthz. A thread would not do for the long ones: it would share the interpreter's lock with the
short ones, could not be stopped, and would take the server with it if a file's parser crashed.
"""

import asyncio
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import anyio
from anyio import to_process, to_thread
from pydantic import BaseModel, ValidationError

from medlens.glance.network import shipped_encoder
from medlens.render.json import dumps
from medlens.web.engines import Engines, Sources, load, sources_of, stamp_of
from medlens.web.problems import Refusal, first_fault, frames_of
from medlens.web.requests import ConversationMany, Highlight, HighlightConversation, Request, Upload
from medlens.web.settings import Settings

LONGEST_SHORT_WORK = 8_000  # characters: about 20 ms of highlighting, or 0.5 s of the glance
TEXT_OVERHEAD = 20  # what each text costs besides, in characters
LONGEST_SHORT_BODY = 64_000  # bytes; a chat that is sent back with its spans is mostly spans
THREADS = 2  # for the glance, and as many for the rest, which so never waits behind it
HELPERS = 4
MOST_SECONDS = 120

_TEXT_FIELDS = ("text", "texts", "messages", "conversations")

Kind = TypeVar("Kind", bound=Request)


class Runner:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.engines = load(sources_of(settings))
        self._stamp: object = None
        self._helpers = anyio.CapacityLimiter(HELPERS)
        self._glancers, self._threads = (anyio.CapacityLimiter(THREADS) for _ in range(2))
        self._starting = asyncio.Lock()
        self._turns: WeakValueDictionary[object, asyncio.Lock] = WeakValueDictionary()
        self._waiting: list[tuple[Highlight, asyncio.Future[bytes]]] = []
        self._highlighting: asyncio.Task[None] | None = None
        shipped_encoder()  # now, and not during the first chat

    async def answer(self, kind: type[Request], body: bytes, stranger: str | None = None) -> bytes:
        """`stranger` is the address of a sender who has no token, under --public."""
        engines = await self._current()
        if len(body) <= LONGEST_SHORT_BODY:
            if len(body) <= LONGEST_SHORT_WORK:
                request, work = _weighed(kind, body)
            else:
                request, work = await to_thread.run_sync(_weighed, kind, body)
            if work <= LONGEST_SHORT_WORK:
                return await self._in_thread(engines, request)
        return await self._in_helper(stranger, _answer_long, engines.sources, kind, body)

    async def answer_upload(
        self,
        kind: type[Upload],
        query: Mapping[str, str],
        content: bytes,
        name: str,
        stranger: str | None = None,
    ) -> bytes:
        """A file's size says little of its work: it may be compressed, or a picture."""
        with _as_refusal():
            request = kind.model_validate(dict(query), strict=False).holding(content, name)
        return await self._in_helper(stranger, _answer, (await self._current()).sources, request)

    async def _current(self) -> Engines:
        workspace = self._settings.workspace
        if workspace and (stamp := stamp_of(workspace)) != self._stamp:
            self.engines = await to_thread.run_sync(lambda: load(sources_of(self._settings)))
            self._stamp = stamp
        return self.engines

    async def _in_helper(
        self, stranger: str | None, answer: Callable[..., bytes], sources: Sources, *request: Any
    ) -> bytes:
        """A stranger has one helper at a time. Cancelling kills the helper that is at work."""
        turn = self._turns.setdefault(stranger or object(), asyncio.Lock())
        async with turn, self._helpers:
            # Its own limiter would be the number of cores, so two files could block the rest.
            limiter = anyio.CapacityLimiter(1)
            with anyio.move_on_after(MOST_SECONDS):
                # A helper that is still starting is not killed: the next request needs it too.
                # They start in turn, so that abandoned requests do not start several.
                async with self._starting:
                    with anyio.CancelScope(shield=True):
                        await to_process.run_sync(_start, sources, limiter=limiter)
                return await to_process.run_sync(
                    answer, sources, *request, cancellable=True, limiter=limiter
                )
        raise Refusal(413, f"this takes more than {MOST_SECONDS} s to read; use medlens batch")

    async def _in_thread(self, engines: Engines, request: Request) -> bytes:
        if isinstance(request, Highlight):
            reply: asyncio.Future[bytes] = asyncio.get_running_loop().create_future()
            self._waiting.append((request, reply))
            if self._highlighting is None or self._highlighting.done():
                self._highlighting = asyncio.create_task(self._highlight_waiting())
            return await reply
        is_glance = isinstance(request, HighlightConversation | ConversationMany)
        return await to_thread.run_sync(
            lambda: dumps(request.answer(engines)).encode(),
            limiter=self._glancers if is_glance else self._threads,
        )

    async def _highlight_waiting(self) -> None:
        """Requests that arrive together go through the model together, which is much faster."""
        while waiting := [each for each in self._waiting if not each[1].cancelled()]:
            threshold = waiting[0][0].threshold
            self._waiting = [each for each in waiting if each[0].threshold != threshold]
            requests, replies = zip(
                *(each for each in waiting if each[0].threshold == threshold), strict=True
            )
            try:
                bodies = await to_thread.run_sync(_highlighted, self.engines, requests)
                for reply, body in zip(replies, bodies, strict=True):
                    if not reply.cancelled():
                        reply.set_result(body)
            except Exception as error:
                for reply in replies:
                    if not reply.done():
                        reply.set_exception(error)
        self._waiting = []


def _highlighted(engines: Engines, requests: Sequence[Highlight]) -> list[bytes]:
    """All have the same threshold."""
    texts = [request.text for request in requests]
    results = engines.highlighter.highlight_many(texts, threshold=requests[0].threshold)
    return [dumps(it.shown(result)).encode() for it, result in zip(requests, results, strict=True)]


def _weighed(kind: type[Request], body: bytes) -> tuple[Request, int]:
    """The request, and its work in characters."""
    request = _parsed(kind, body)
    return request, _work(request)


def _work(part: object) -> int:
    if isinstance(part, str):
        return len(part) + TEXT_OVERHEAD
    if isinstance(part, list):
        return sum(map(_work, part)) + TEXT_OVERHEAD
    if isinstance(part, BaseModel):
        return sum(_work(value) for name, value in vars(part).items() if name in _TEXT_FIELDS)
    return 0


def _start(sources: Sources) -> None:
    load(sources)


def _answer(sources: Sources, request: Request) -> bytes:
    try:
        return dumps(request.answer(load(sources))).encode()
    except Exception as error:  # a traceback does not cross to the server, but an attribute does
        vars(error)["frames"] = frames_of(error)
        raise


def _answer_long(sources: Sources, kind: type[Request], body: bytes) -> bytes:
    return _answer(sources, _parsed(kind, body))


def _parsed(kind: type[Kind], body: bytes) -> Kind:
    try:
        fields = json.loads(body)  # unlike pydantic's parser, this takes half of a cut emoji
    except (ValueError, RecursionError):
        raise Refusal(400, "the body is not JSON") from None
    with _as_refusal():
        return kind.model_validate(fields)


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        raise Refusal(422, first_fault(error.errors())) from None
