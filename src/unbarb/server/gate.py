"""What a request must pass before its body is parsed."""

import asyncio
import hmac
import time
from urllib.parse import parse_qs, urlencode

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from unbarb.server import allowance
from unbarb.server.metrics import Metrics
from unbarb.server.refusals import (
    ANALYZE,
    CLIENT_GONE,
    MODERATIONS,
    RefusedError,
    overloaded,
    route_of,
)
from unbarb.server.scheduler import Scheduler
from unbarb.server.settings import Settings

ROUTES = ("/v1/rewrite", "/v1/score", MODERATIONS, ANALYZE)
_BODY_SECONDS = 30


class Gate:
    """Checks the key, the queue and the body's size, and counts each answer."""

    def __init__(
        self, app: ASGIApp, settings: Settings, scheduler: Scheduler, metrics: Metrics
    ) -> None:
        self.app, self.settings, self.scheduler, self.metrics = app, settings, scheduler, metrics
        self.allowance = allowance.Allowance(settings.keyless_rate)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        route, in_address = route_of(scope), ""
        query = parse_qs(scope.get("query_string", b"").decode("latin-1"), encoding="latin-1")
        if "key" in query:  # Taken out of the request, which is what an access log prints.
            in_address = query.pop("key")[0]
            scope["query_string"] = urlencode(query, doseq=True).encode()
        if scope["type"] != "http" or not route.startswith(("/v1/", "/v1alpha1/", "/metrics")):
            return await self.app(scope, receive, send)
        started, headers = time.perf_counter(), Headers(scope=scope)

        async def counting(message: Message) -> None:
            if message["type"] == "http.response.start" and route in ROUTES:
                self.metrics.answered(route, message["status"], time.perf_counter() - started)
            await send(message)

        unread: list[Message] = []
        try:
            keyless = self._admit(route, headers, in_address)
            if scope["method"] == "POST":
                body = await self._body(scope, headers, receive, keyless=keyless)
                unread.append({"type": "http.request", "body": body})
        except RefusedError as refused:
            return await refused.response(route)(scope, receive, counting)

        async def replay() -> Message:
            return unread.pop() if unread else await receive()

        return await self.app(scope, replay, counting)

    def _admit(self, route: str, headers: Headers, in_address: str) -> bool:
        """Whether it is let in as a keyless call."""
        settings = self.settings
        scheme, _, token = headers.get("authorization", "").partition(" ")
        given = token if scheme.lower() == "bearer" else headers.get("x-api-key", "")
        if route == ANALYZE:
            given = in_address or headers.get("x-goog-api-key") or given
        key = (settings.api_key or "").encode()
        if key and hmac.compare_digest(given.strip().encode("latin-1"), key):
            return False
        named = settings.keyless and headers.get("origin") in settings.origins
        if named and route == "/v1/rewrite" and not (key and given):
            return True
        if not key:
            return False
        if route != ANALYZE:
            raise RefusedError(401, (["header", "authorization"], "Send the API key."))
        if given:
            raise RefusedError(400, ([], "API key not valid. Please pass a valid API key."))
        raise RefusedError(403, ([], "Send the API key, as ?key=."))

    async def _body(
        self, scope: Scope, headers: Headers, receive: Receive, *, keyless: bool
    ) -> bytes:
        limit, body = self.settings.max_body, bytearray()
        limit = min(limit, allowance.MOST_BYTES) if keyless else limit
        size = int(headers.get("content-length", 0))
        if self.scheduler.is_full():
            raise overloaded()
        message: Message = {"more_body": True}
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                while size <= limit and message.get("more_body"):
                    message = await receive()
                    body += message.get("body", b"")
                    size = len(body)
        except TimeoutError:
            problem = ["body"], f"The body took over {_BODY_SECONDS} seconds."
            raise RefusedError(408, problem, headers={"Connection": "close"}) from None
        if size > limit:
            raise RefusedError(413, (["body"], f"The body is over the limit of {limit:,} bytes."))
        if message["type"] == "http.disconnect":
            raise RefusedError(CLIENT_GONE, ([], "The client has gone."))
        if keyless and (wait := self.allowance.spend((scope.get("client") or [""])[0], size)):
            problem = [], "Too many calls without a key. Try again shortly."
            raise RefusedError(429, problem, headers={"Retry-After": str(wait)})
        if route_of(scope) == ANALYZE:  # Perspective reads any body as JSON.
            MutableHeaders(scope=scope)["content-type"] = "application/json"
        elif (
            headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json"
        ):
            problem = ["header", "content-type"], "Send Content-Type: application/json."
            raise RefusedError(415, problem)
        return bytes(body)
