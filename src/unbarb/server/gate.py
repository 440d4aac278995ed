"""What a request must pass before its body is parsed."""

import asyncio
import hmac
import json
import time
from collections.abc import Sequence

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unbarb.server.metrics import Metrics
from unbarb.server.scheduler import Scheduler
from unbarb.server.settings import Settings

ROUTES = ("/v1/rewrite", "/v1/score")
CLIENT_GONE = 499
_BODY_SECONDS = 30
_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}


def refusal(code: int, *problems: tuple[Sequence[str | int], str]) -> Response:
    """Each problem is the path to a field, and a message. Escaped: a path may not be Unicode."""
    body = json.dumps({"detail": [{"loc": list(loc), "msg": msg} for loc, msg in problems]})
    return Response(body, code, _HEADERS.get(code), "application/json")


def overloaded() -> Response:
    return refusal(429, ([], "The queue is full. Try again shortly."))


class Gate:
    """Checks the key, the queue and the body's size, and counts each answer."""

    def __init__(
        self, app: ASGIApp, settings: Settings, scheduler: Scheduler, metrics: Metrics
    ) -> None:
        self.app, self.settings, self.scheduler, self.metrics = app, settings, scheduler, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route = scope.get("path", "").removeprefix(scope.get("root_path", ""))
        if scope["type"] != "http" or not route.startswith(("/v1/", "/metrics")):
            return await self.app(scope, receive, send)
        started, headers = time.perf_counter(), Headers(scope=scope)

        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start" and route in ROUTES:
                self.metrics.answered(route, message["status"], time.perf_counter() - started)
            await send(message)

        if not self._has_key(headers):
            body: bytes | Response = refusal(
                401, (["header", "authorization"], "Send the API key.")
            )
        elif scope["method"] == "POST":
            body = await self._body(headers, receive)
        else:
            return await self.app(scope, receive, counting)
        if isinstance(body, Response):
            return await body(scope, receive, counting)
        unread = [{"type": "http.request", "body": body}]

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self.app(scope, replay, counting)

    def _has_key(self, headers: Headers) -> bool:
        if not self.settings.api_key:
            return True
        scheme, _, token = headers.get("authorization", "").partition(" ")
        given = token if scheme.lower() == "bearer" else headers.get("x-api-key", "")
        return hmac.compare_digest(given.strip().encode("latin-1"), self.settings.api_key.encode())

    async def _body(self, headers: Headers, receive: Receive) -> bytes | Response:
        """The whole body, or the answer that refuses it."""
        limit, body = self.settings.max_body, bytearray()
        size = int(headers.get("content-length", 0))
        if self.scheduler.is_full():
            return overloaded()
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                message: Message = {"more_body": True}
                while size <= limit and message.get("more_body"):
                    message = await receive()
                    body += message.get("body", b"")
                    size = len(body)
        except TimeoutError:
            return refusal(408, (["body"], f"The body took over {_BODY_SECONDS} seconds."))
        if size > limit:
            return refusal(413, (["body"], f"The body is over the limit of {limit:,} bytes."))
        if message["type"] == "http.disconnect":
            return Response(status_code=CLIENT_GONE)
        if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
            return refusal(
                415, (["header", "content-type"], "Send Content-Type: application/json.")
            )
        return bytes(body)
