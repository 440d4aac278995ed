"""The routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import FileResponse, JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

import unbarb
from unbarb.errors import InputError
from unbarb.results import Rewrite, Score
from unbarb.rewriter import Rewriter
from unbarb.server.gate import CLIENT_GONE, Gate, overloaded, refusal
from unbarb.server.metrics import Metrics
from unbarb.server.scheduler import OverloadedError, Scheduler, Work
from unbarb.server.schemas import Problems, RewriteRequest, Rewrites, ScoreRequest, Scores
from unbarb.server.settings import Settings

_STATIC = Path(__file__).with_name("static")
_FILES = {
    "/": ("index.html", "text/html"),
    "/page.css": ("page.css", "text/css"),
    "/page.js": ("page.js", "text/javascript"),
    "/unbarb.js": ("unbarb.js", "text/javascript"),
}
_FILE_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_REFUSALS = {
    400: "The body cannot be read as JSON.",
    401: "The server has an API key, and it was not sent.",
    413: "The body is too large.",
    415: "The Content-Type is not application/json.",
    422: "A field is missing or unusable.",
    429: "The queue is full. See Retry-After.",
}

router = APIRouter()


def create_app(rewriter: Rewriter, settings: Settings | None = None) -> FastAPI:
    """An ASGI application. It warms the models before it takes a request."""
    settings = settings or Settings()
    scheduler = Scheduler(rewriter, settings.max_queue)
    metrics = Metrics(lambda: len(scheduler.waiting()))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await asyncio.to_thread(rewriter.models.warm)
        scheduler.thread.start()
        yield
        await asyncio.to_thread(scheduler.stop)

    app = FastAPIOffline(
        title="unbarb",
        version=unbarb.__version__,
        summary=unbarb.__doc__,
        redoc_url=None,
        # FastAPI's own log records may quote a request's text.
        telemetry={"auto_configure": False, "logs": False},
        lifespan=lifespan,
        exception_handlers={RequestValidationError: _invalid, HTTPException: _refused},
    )
    app.state.options, app.state.scheduler, app.state.metrics = rewriter.options, scheduler, metrics
    # The gate checks the key. This only has the OpenAPI page ask for it.
    documented = [Security(HTTPBearer(auto_error=False))] if settings.api_key else []
    app.include_router(router, dependencies=documented)
    app.get("/healthz")(healthz)
    for path in _FILES:
        app.api_route(path, methods=["GET", "HEAD"], include_in_schema=False)(_file(path))
    app.add_middleware(Gate, settings=settings, scheduler=scheduler, metrics=metrics)
    if settings.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.origins,
            allow_methods=["POST"],
            allow_headers=["Authorization", "X-API-Key"],
            expose_headers=["Retry-After"],
        )
    return app


def _responses(model: Any) -> dict[int | str, dict[str, Any]]:
    refusals = {code: {"model": Problems, "description": why} for code, why in _REFUSALS.items()}
    return {200: {"model": model}, **refusals}  # type: ignore[dict-item]


@router.post("/v1/rewrite", responses=_responses(Rewrite | Rewrites))
async def rewrite(body: RewriteRequest, request: Request) -> Response:
    """Rewrite each text's toxic sentences. Offsets count code points."""
    return await _answer(body, request, "/v1/rewrite")


@router.post("/v1/score", responses=_responses(Score | Scores))
async def score(body: ScoreRequest, request: Request) -> Response:
    """Give each text's toxicity, and each sentence's."""
    return await _answer(body, request, "/v1/score")


@router.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    """Counts in Prometheus's format."""
    counts = generate_latest(request.app.state.metrics.registry)
    return Response(counts, media_type=CONTENT_TYPE_LATEST)


async def healthz(request: Request) -> Response:
    """200 while the models are warm and at work."""
    ready = request.app.state.scheduler.thread.is_alive()
    return JSONResponse({"status": "ready" if ready else "unavailable"}, 200 if ready else 503)


async def _answer(body: ScoreRequest, request: Request, route: str) -> Response:
    state, single = request.app.state, body.text is not None
    texts = [body.text] if body.text is not None else body.texts or []
    options = replace(
        state.options, **body.model_dump(exclude={"text", "texts"}, exclude_none=True)
    )
    field: list[str | int] = ["body", "text" if single else "texts"]
    for index, text in enumerate(texts):
        try:
            options.admit(text)
        except InputError as error:
            return refusal(422, (field if single else [*field, index], str(error)))

    work = Work(texts, options, rewrite=isinstance(body, RewriteRequest))
    try:
        state.scheduler.submit(work)
    except OverloadedError:
        return overloaded()
    # The body has been read, so the only message left to come is that the client has gone.
    done = asyncio.wrap_future(work.future)
    gone: asyncio.Future[Any] = asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait([done, gone], return_when=asyncio.FIRST_COMPLETED)
    finally:
        gone.cancel()
        done.cancel()
    if done.cancelled():
        return Response(status_code=CLIENT_GONE)
    if isinstance(failure := done.exception(), InputError):
        return refusal(422, (field, str(failure)))
    if failure:
        return refusal(500, ([], "The request failed. The server's log says where."))
    for result in done.result():
        state.metrics.texts.labels(route, result.status).inc()
    results = [result.to_dict() for result in done.result()]
    return JSONResponse(results[0] if single else {"results": results})


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    """Not FastAPI's own answer, which repeats the input, and fails if that is not Unicode."""
    problems = [(p["loc"], p["msg"].removeprefix("Value error, ")) for p in error.errors()[:20]]
    return refusal(422, *problems)


async def _refused(_: Request, error: HTTPException) -> Response:
    response = refusal(
        error.status_code, (["body"] if error.status_code == 400 else [], error.detail)
    )
    response.headers.update(error.headers or {})
    return response


def _file(path: str) -> Any:
    name, kind = _FILES[path]

    async def serve() -> Response:
        return FileResponse(_STATIC / name, headers=_FILE_HEADERS, media_type=kind)

    return serve
