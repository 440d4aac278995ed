"""OpenAI's moderation route."""

import uuid
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from unbarb.results import Score
from unbarb.server.answering import options_for, results_of
from unbarb.server.refusals import MODERATIONS, RefusedError
from unbarb.server.scheduler import Work
from unbarb.server.schemas import MAX_TEXTS, Text

# Each of theirs needs all of ours in one sentence. Those with none are not judged.
_CATEGORIES = {
    "harassment": ("insult",),
    "harassment/threatening": ("threat",),
    "hate": ("identity_attack",),
    "hate/threatening": ("identity_attack", "threat"),
    "illicit": (),
    "illicit/violent": (),
    "self-harm": ("self_harm",),
    "self-harm/instructions": (),
    "self-harm/intent": ("self_harm",),
    "sexual": (),
    "sexual/minors": (),
    "violence": ("threat",),
    "violence/graphic": (),
}

router = APIRouter()


class Part(BaseModel):
    type: Literal["text", "image_url"]
    text: Text | None = None


class ModerationRequest(BaseModel):
    """`model` may name one of the server's policies. Any other name has its default."""

    model_config = ConfigDict(
        strict=True, json_schema_extra={"examples": [{"input": "You absolute clown."}]}
    )

    input: Text | Annotated[list[Text] | list[Part], Field(min_length=1, max_length=MAX_TEXTS)]
    model: Text | None = None

    @field_validator("input", mode="wrap")
    @classmethod
    def _one_message(cls, given: Any, validate: Any) -> Any:
        try:
            return validate(given)
        except ValidationError:
            raise ValueError(f"give a text, or 1 to {MAX_TEXTS} texts or parts") from None


class Moderation(BaseModel):
    flagged: bool
    categories: dict[str, bool]
    category_scores: dict[str, float]
    category_applied_input_types: dict[str, list[Literal["text"]]]


class Moderations(BaseModel):
    id: str
    model: str
    results: list[Moderation]


class OpenAiProblem(BaseModel):
    message: str
    type: str
    param: str | None
    code: str | None


class OpenAiError(BaseModel):
    error: OpenAiProblem


@router.post(MODERATIONS, responses={200: {"model": Moderations}, "4XX": {"model": OpenAiError}})
async def moderations(body: ModerationRequest, request: Request) -> Response:
    """A result for each string, or one for all the parts."""
    given = [body.input] if isinstance(body.input, str) else body.input
    if parts := [item for item in given if isinstance(item, Part)]:
        if any(part.type != "text" or part.text is None for part in parts):
            raise RefusedError(400, (["body", "input"], "Only parts with a text can be judged."))
        given = ["\n\n".join(part.text or "" for part in parts)]
    policy = body.model if body.model in request.app.state.policies else None
    work = Work(list(map(str, given)), options_for(request, policy), rewrite=False)
    results = list(map(_moderation, await results_of(request, work, ["input"], many=False)))
    return JSONResponse({"id": f"modr-{uuid.uuid4().hex}", "model": "unbarb", "results": results})


def _moderation(score: Score) -> dict[str, Any]:
    read = not score.sentences or any(sentence.supported for sentence in score.sentences)
    flagged, scores, applied = {}, {}, {}
    for name, ours in _CATEGORIES.items():
        sentences = score.sentences if ours else ()
        flagged[name] = any({*ours} <= {*sentence.flags} for sentence in sentences)
        scores[name] = max((min(s.categories[c] for c in ours) for s in sentences), default=0.0)
        applied[name] = ["text"] if ours and read else []
    return {
        "flagged": any(flagged.values()),
        "categories": flagged,
        "category_scores": scores,
        "category_applied_input_types": applied,
    }
