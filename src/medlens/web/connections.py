"""Lets go of a client that has stalled, and of the work for one that has gone."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

import anyio
from starlette.requests import ClientDisconnect
from starlette.types import Receive
from uvicorn.protocols.http.h11_impl import H11Protocol

PATIENCE = 15.0  # seconds
LEAST_PROGRESS = 2_000  # bytes in that time, so that a trickle keeps no connection

T = TypeVar("T")


class ImpatientProtocol(H11Protocol):
    """uvicorn itself times out only the pause after a reply."""

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._received = 0
        self._wait()

    def data_received(self, data: bytes) -> None:
        self._received += len(data)
        super().data_received(data)

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _waiting_for(self) -> object:
        """What the client has yet to do, or None while the server is at work."""
        if self.transport.get_write_buffer_size():
            return self.cycle, "read the reply"
        if self.cycle is None or self.cycle.response_complete:
            return self.cycle, "send a request"
        return (self.cycle, "send the body") if self.cycle.more_body else None

    def _progress(self) -> int:
        return self._received - self.transport.get_write_buffer_size()

    def _wait(self) -> None:
        before = self._waiting_for(), self._progress()
        self._timer = self.loop.call_later(PATIENCE, self._check, *before)

    def _check(self, waited_for: object, progress: int) -> None:
        is_still_waiting = waited_for and waited_for == self._waiting_for()
        if is_still_waiting and self._progress() - progress < LEAST_PROGRESS:
            self.transport.abort()
        else:
            self._wait()


async def while_connected(receive: Receive, work: Awaitable[T]) -> T:
    """The request's body must have been read."""

    async def watch() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass
        scope.cancel()

    with anyio.CancelScope() as scope:
        watcher = asyncio.create_task(watch())
        try:
            return await work
        finally:
            watcher.cancel()
    raise ClientDisconnect
