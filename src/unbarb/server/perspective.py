"""Perspective's route for analysing a comment, and the document from which its clients learn it."""

import re
from collections.abc import Callable
from operator import itemgetter
from typing import Annotated, Any, Literal, NoReturn

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field
from pydantic.alias_generators import to_camel

import unbarb
from unbarb.read.language import likeliest_language
from unbarb.results import Score
from unbarb.rules import EDITED, GRAVE
from unbarb.server.answering import options_for, results_of
from unbarb.server.refusals import ANALYZE, RefusedError
from unbarb.server.scheduler import Work
from unbarb.server.schemas import Text

# From a sentence's categories, whatever the policy does with them.
ATTRIBUTES: dict[str, Callable[[dict[str, float]], float]] = {
    "TOXICITY": lambda found: max(found[name] for name in EDITED),
    "SEVERE_TOXICITY": lambda found: max(
        *(found[name] for name in GRAVE), min(found["insult"], found["profanity"])
    ),
    **{name.upper(): itemgetter(name) for name in EDITED},
}
_ENGLISH = re.compile(r"(?i)en(?:[-_]\w+)*")
_VERSION = "v1alpha1"
_PARAMETERS = ("key", "alt", "fields", "prettyPrint", "quotaUser")  # Only the first has an effect.

router = APIRouter()


class _Message(BaseModel):
    """As in Protocol Buffers' JSON, a field has two spellings, and null is its default."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True, extra="forbid")


class TextEntry(_Message):
    text: Text | None = None
    type: Literal["TEXT_TYPE_UNSPECIFIED", "PLAIN_TEXT", "HTML"] | None = None


class AttributeParameters(_Message):
    score_type: Text | None = None
    score_threshold: Annotated[float, Field(allow_inf_nan=False)] | None = None


class AnalyzeCommentRequest(_Message):
    """`context`, `doNotStore`, `sessionId` and `communityId` are accepted, and change nothing."""

    model_config = ConfigDict(
        json_schema_extra={
            "examples": [{"comment": {"text": "You clown."}, "requestedAttributes": {"INSULT": {}}}]
        }
    )

    comment: TextEntry | None = None
    requested_attributes: dict[Text, AttributeParameters | None] | None = None
    languages: list[Text] | Text | None = None
    span_annotations: bool | None = None
    drop_unsupported_attributes: bool | None = None
    client_token: Text | None = None
    context: dict[str, Any] | None = None
    do_not_store: bool | None = None
    session_id: str | None = None
    community_id: str | None = None


class Probability(_Message):
    value: float
    type: Literal["PROBABILITY"]


class SpanScore(_Message):
    begin: int
    end: int
    score: Probability


class AttributeScores(_Message):
    summary_score: Probability
    span_scores: list[SpanScore]


class AnalyzeCommentResponse(_Message):
    attribute_scores: dict[str, AttributeScores]
    languages: list[str]
    detected_languages: list[str]
    client_token: str | None = None


class GoogleStatus(BaseModel):
    code: int
    message: str
    status: str
    details: list[dict[str, Any]] = []


class GoogleError(BaseModel):
    error: GoogleStatus


_REFUSALS: dict[int | str, Any] = {"4XX": {"model": GoogleError}}


@router.post(ANALYZE, responses={200: {"model": AnalyzeCommentResponse}, **_REFUSALS})
async def analyze(body: AnalyzeCommentRequest, request: Request) -> Response:
    """Spans count UTF-16 units. The key may be given as `?key=`."""
    if not (body.comment and (text := body.comment.text)):
        _refuse("Comment must be non-empty.", "COMMENT_EMPTY")
    wanted = _attributes(body)
    languages = [body.languages] if isinstance(body.languages, str) else body.languages or []
    if others := [language for language in languages if not _ENGLISH.fullmatch(language)]:
        return _unsupported(body, wanted, others, {"requestedLanguages": languages})

    options = options_for(request, None)
    options = options.changed(markup="html") if body.comment.type == "HTML" else options
    work = Work([text], options, rewrite=False, english=bool(languages))
    [score] = await results_of(request, work, ["comment", "text"], many=False)
    if score.sentences and not any(sentence.supported for sentence in score.sentences):
        detected = [likeliest_language(text[:1000])]
        return _unsupported(body, wanted, detected, {"detectedLanguages": detected})
    scores = {}
    for name, least in wanted.items():
        found = _scores(score, name, least, spans=bool(body.span_annotations))
        if found["summaryScore"]["value"] >= least:
            scores[name] = found
    return _answer(body, scores, languages or ["en"], ["en"])


@router.get("/$discovery/rest", responses=_REFUSALS)
async def discovery(request: Request, version: Annotated[str, Query()] = _VERSION) -> Response:
    """For Google's client libraries. It points to this service, and needs no key."""
    if version != _VERSION:
        raise RefusedError(404, ([], f"The only version is {_VERSION}."))
    messages = AnalyzeCommentRequest, AnalyzeCommentResponse
    analyse = {
        "id": "commentanalyzer.comments.analyze",
        "path": ANALYZE[1:],
        "httpMethod": "POST",
        "parameters": {},
        "request": {"$ref": messages[0].__name__},
        "response": {"$ref": messages[1].__name__},
    }
    fields = {message.__name__: message.model_fields.values() for message in messages}
    schemas = {
        name: {"id": name, "type": "object", "properties": {f.alias: {"type": "any"} for f in own}}
        for name, own in fields.items()
    }
    return JSONResponse(
        {
            "kind": "discovery#restDescription",
            "discoveryVersion": "v1",
            "id": f"commentanalyzer:{_VERSION}",
            "name": "commentanalyzer",
            "version": _VERSION,
            "revision": unbarb.__version__,
            "title": "unbarb",
            "protocol": "rest",
            "rootUrl": str(request.base_url),
            "baseUrl": str(request.base_url),
            "servicePath": "",
            "parameters": {n: {"type": "string", "location": "query"} for n in _PARAMETERS},
            "resources": {"comments": {"methods": {"analyze": analyse}}},
            "schemas": schemas,
        }
    )


def _attributes(body: AnalyzeCommentRequest) -> dict[str, float]:
    """Each with the least score that is to be given."""
    if not body.requested_attributes:
        _refuse("Missing requested_attributes", "NO_REQUESTED_ATTRIBUTES")
    wanted = {}
    for name, given in body.requested_attributes.items():
        kind, least = (given.score_type, given.score_threshold) if given else (None, None)
        if kind not in (None, "PROBABILITY", "SCORE_TYPE_UNSPECIFIED"):
            _refuse(f"Requested score type {kind} is not supported by attribute {name}")
        if name in ATTRIBUTES:
            wanted[name] = least or 0.0
        elif not body.drop_unsupported_attributes:
            _refuse(f"Unknown requested attribute: {name}")
    return wanted


def _scores(score: Score, attribute: str, least: float, *, spans: bool) -> dict[str, Any]:
    parts = [
        (s.start, s.end, ATTRIBUTES[attribute](s.categories))
        for s in score.sentences
        if s.supported
    ]
    worst = max((value for *_, value in parts), default=0.0)
    found, done, units = [], 0, 0
    for start, end, value in parts if spans and parts else [(0, len(score.source), worst)]:
        begin = units + _units(score.source[done:start])
        done, units = end, begin + _units(score.source[start:end])
        if value >= least:
            found.append({"begin": begin, "end": units, "score": _probability(value)})
    return {"spanScores": found, "summaryScore": _probability(worst)}


def _probability(value: float) -> dict[str, Any]:
    return {"value": value, "type": "PROBABILITY"}


def _units(text: str) -> int:
    return len(text.encode("utf-16-le")) // 2


def _unsupported(
    body: AnalyzeCommentRequest, wanted: dict[str, float], others: list[str], how: dict[str, Any]
) -> Response:
    if not body.drop_unsupported_attributes:
        name = next(iter(wanted))
        _refuse(
            f"Attribute {name} does not support request languages: {', '.join(others)}",
            "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
            languageNotSupportedByAttributeError={**how, "attribute": name},
        )
    return _answer(body, {}, others, how.get("detectedLanguages", []))


def _answer(
    body: AnalyzeCommentRequest, scores: dict[str, Any], languages: list[str], detected: list[str]
) -> Response:
    answer = {"attributeScores": scores, "languages": languages, "detectedLanguages": detected}
    return JSONResponse(answer | ({"clientToken": body.client_token} if body.client_token else {}))


def _refuse(message: str, kind: str = "INVALID_REQUEST", **details: Any) -> NoReturn:
    raise RefusedError(400, ([], message), errorType=kind, **details)
