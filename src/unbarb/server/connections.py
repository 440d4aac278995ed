"""Deadlines for connections, of which uvicorn has only one: between two requests."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

HEADER_SECONDS = 10
READING_SECONDS = 30


class Impatient(H11Protocol):
    """Closes a connection whose request's headers do not come, or whose answer is not read."""

    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._expect_headers()

    def on_response_complete(self) -> None:
        self._expect_headers()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        super().connection_lost(exc)

    def _expect_headers(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = self.loop.call_later(HEADER_SECONDS, self._give_up)

    def _give_up(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()  # It waits for the client to read what is left.
        if self.transport.is_closing() or self.flow.write_paused:
            self._deadline = self.loop.call_later(READING_SECONDS, self.transport.abort)
