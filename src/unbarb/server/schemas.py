"""The bodies of requests, and of the answers that are not the library's own results."""

from dataclasses import dataclass
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from unbarb.options import Markup, Unresolved
from unbarb.results import Rewrite, Score
from unbarb.rules import Quotes

MAX_TEXTS = 256


def _whole_characters(text: str) -> str:
    try:
        text.encode()
    except UnicodeError as error:
        raise ValueError("the text holds a lone surrogate, which is half a character") from error
    return text


Text = Annotated[str, AfterValidator(_whole_characters)]
Phrase = Annotated[str, Field(max_length=100), AfterValidator(_whole_characters)]
Words = Annotated[list[Phrase], Field(max_length=500)]


class ScoreRequest(BaseModel):
    """Give `text` or `texts`. An option that is left out has the server's value."""

    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        json_schema_extra={"examples": [{"text": "Who moved my damn chair?"}]},
    )

    text: Text | None = None
    texts: Annotated[list[Text], Field(max_length=MAX_TEXTS)] | None = None
    policy: str | None = None
    quotes: Quotes | None = None
    threshold: Annotated[float, Field(gt=0, le=1, allow_inf_nan=False)] | None = None
    allow: Words | None = None
    block: Words | None = None
    markup: Markup | None = None

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise ValueError("give either 'text' or 'texts'")
        return self


class RewriteRequest(ScoreRequest):
    """Give `text` or `texts`. An option that is left out has the server's value."""

    unresolved: Unresolved | None = None
    alternatives: Annotated[int, Field(ge=0, le=3)] | None = None
    min_sendable: Annotated[float, Field(ge=0, le=1, allow_inf_nan=False)] | None = None
    explain: bool | None = None


@dataclass(frozen=True)
class Rewrites:
    results: list[Rewrite]


@dataclass(frozen=True)
class Scores:
    results: list[Score]


@dataclass(frozen=True)
class Policies:
    policies: list[str]


@dataclass(frozen=True)
class Problem:
    """`loc` is the path to the field at fault, where there is one."""

    loc: list[str | int]
    msg: str


@dataclass(frozen=True)
class Problems:
    detail: list[Problem]
