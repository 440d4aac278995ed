"""From a request's texts to their results, by way of the queue."""

import asyncio
from collections.abc import Sequence
from typing import Any

from fastapi import Request

from unbarb.errors import InputError
from unbarb.options import Options
from unbarb.server.refusals import CLIENT_GONE, RefusedError, overloaded, route_of
from unbarb.server.scheduler import OverloadedError, Work


def options_for(request: Request, policy: str | None) -> Options:
    """A request names a policy that the server has loaded, and never a file."""
    named: dict[str, Options] = request.app.state.policies
    if policy is not None and policy not in named:
        raise RefusedError(422, (["body", "policy"], f"Choose from: {', '.join(named)}."))
    return request.app.state.options if policy is None else named[policy]


async def results_of(
    request: Request, work: Work, field: Sequence[str], *, many: bool
) -> list[Any]:
    """`field` is where the body has the texts, and `many` says whether that is a list."""
    state, place = request.app.state, ["body", *field]
    for index, text in enumerate(work.texts):
        try:
            work.options.admit(text)
        except InputError as error:
            at: Sequence[Any] = [*place, index] if many else place
            raise RefusedError(422, (at, str(error)), errorType="COMMENT_TOO_LONG") from None
    try:
        state.scheduler.submit(work)
    except OverloadedError:
        raise overloaded() from None
    # The body has been read, so the only message left to come is that the client has gone.
    done = asyncio.wrap_future(work.future)
    gone: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([done, gone], return_when=asyncio.FIRST_COMPLETED)
    finally:
        gone.cancel()
        done.cancel()
    if done.cancelled():
        raise RefusedError(CLIENT_GONE, ([], "The client has gone."))
    if isinstance(failure := done.exception(), InputError):
        raise RefusedError(422, (place, str(failure)))
    if failure:
        raise RefusedError(500, ([], "The request failed. The server's log says where."))
    for result in done.result():
        state.metrics.texts.labels(route_of(request.scope), result.status).inc()
    return done.result()
