"""The routes."""

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response, Security
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.cors import CORSMiddleware
from fastapi.responses import JSONResponse
from fastapi.security import HTTPBearer
from fastapi_offline import FastAPIOffline
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.exceptions import HTTPException

import unbarb
from unbarb.policy import words
from unbarb.policy.loading import overridden
from unbarb.results import Rewrite, Score
from unbarb.rewriter import Rewriter
from unbarb.rules import PRESETS
from unbarb.server import moderations, pages, perspective
from unbarb.server.answering import options_for, results_of
from unbarb.server.gate import Gate
from unbarb.server.metrics import Metrics
from unbarb.server.refusals import RefusedError, route_of
from unbarb.server.scheduler import Scheduler, Work
from unbarb.server.schemas import Policies, Problems, RewriteRequest, Rewrites, ScoreRequest, Scores
from unbarb.server.settings import Settings

_REFUSALS = {
    400: "The body cannot be read as JSON.",
    401: "The server has an API key, and it was not sent.",
    413: "The body is too large.",
    415: "The Content-Type is not application/json.",
    422: "A field is missing or unusable.",
    429: "The queue is full, or a client without a key has called too often. See Retry-After.",
}

router = APIRouter()


def create_app(rewriter: Rewriter, settings: Settings | None = None) -> FastAPI:
    """An ASGI application. It warms the models before it takes a request."""
    settings = settings or Settings()
    named = {**PRESETS, **settings.policies}
    policies = {name: overridden(rewriter.options, {"policy": named[name]}) for name in named}
    scheduler = Scheduler(rewriter, settings.max_queue)
    metrics = Metrics(lambda: len(scheduler.waiting()))

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        await asyncio.to_thread(rewriter.models.warm)
        for options in policies.values():
            words.prepare(options)
        scheduler.start()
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
        exception_handlers={
            RequestValidationError: _invalid,
            HTTPException: _unserved,
            RefusedError: _refused,
        },
    )
    app.state.options, app.state.scheduler, app.state.metrics = rewriter.options, scheduler, metrics
    app.state.policies = policies
    # The gate checks the key. This only has the OpenAPI page ask for it.
    documented = [Security(HTTPBearer(auto_error=False))] if settings.api_key else []
    for routes in (router, moderations.router, perspective.router):
        app.include_router(routes, dependencies=documented)
    app.get("/healthz")(healthz)
    pages.add_to(app)
    app.add_middleware(Gate, settings=settings, scheduler=scheduler, metrics=metrics)
    if settings.origins:
        app.add_middleware(
            CORSMiddleware,
            allow_origins=settings.origins,
            allow_methods=["POST"],
            allow_headers=["Authorization", "X-API-Key", "X-Goog-Api-Key"],
            expose_headers=["Retry-After"],
        )
    return app


def _responses(model: Any) -> dict[int | str, dict[str, Any]]:
    refusals = {code: {"model": Problems, "description": why} for code, why in _REFUSALS.items()}
    return {200: {"model": model}, **refusals}  # type: ignore[dict-item]


@router.post("/v1/rewrite", responses=_responses(Rewrite | Rewrites))
async def rewrite(body: RewriteRequest, request: Request) -> Response:
    """Rewrite each text's toxic sentences. Offsets count code points."""
    return await _answer(body, request)


@router.post("/v1/score", responses=_responses(Score | Scores))
async def score(body: ScoreRequest, request: Request) -> Response:
    """Give each text's toxicity, and each sentence's."""
    return await _answer(body, request)


@router.get("/v1/policies")
async def policy_names(request: Request) -> Policies:
    """What a request's `policy` may name."""
    return Policies(list(request.app.state.policies))


@router.get("/metrics", response_class=Response)
async def metrics(request: Request) -> Response:
    """Counts in Prometheus's format."""
    counts = generate_latest(request.app.state.metrics.registry)
    return Response(counts, media_type=CONTENT_TYPE_LATEST)


async def healthz(request: Request) -> Response:
    """200 while the models are warm and at work."""
    ready = request.app.state.scheduler.is_alive()
    return JSONResponse({"status": "ready" if ready else "unavailable"}, 200 if ready else 503)


async def _answer(body: ScoreRequest, request: Request) -> Response:
    given = {name: value for name, value in vars(body).items() if value is not None}
    many = body.text is None
    texts = given.pop("texts") if many else [given.pop("text")]
    options = options_for(request, given.pop("policy", None)).changed(**given)
    work = Work(texts, options, rewrite=isinstance(body, RewriteRequest))
    results = await results_of(request, work, ["texts" if many else "text"], many=many)
    answer = {"results": results} if many else results[0]
    # As `to_dict` would give, without its copies.
    text = json.dumps(answer, default=vars, ensure_ascii=False, separators=(",", ":"))
    return Response(text, media_type="application/json")


async def _invalid(request: Request, error: RequestValidationError) -> Response:
    """Not FastAPI's own answer, which repeats the input, and fails if that is not Unicode."""
    problems = [(p["loc"], p["msg"].removeprefix("Value error, ")) for p in error.errors()[:20]]
    return await _refused(request, RefusedError(422, *problems))


async def _unserved(request: Request, error: HTTPException) -> Response:
    problem = ["body"] if error.status_code == 400 else [], error.detail
    return await _refused(request, RefusedError(error.status_code, problem, headers=error.headers))


async def _refused(request: Request, error: RefusedError) -> Response:
    return error.response(route_of(request.scope))
