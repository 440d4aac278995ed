"""Errors, each in the form that the API of its route has."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from starlette.responses import Response

MODERATIONS, ANALYZE = "/v1/moderations", "/v1alpha1/comments:analyze"
CLIENT_GONE = 499
Problem = tuple[Sequence[str | int], str]  # The path to a field, and a message.

_HEADERS = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}}
_OPENAI_TYPES = {429: "rate_limit_error", 500: "server_error"}
_OPENAI_CODES = {401: "invalid_api_key", 429: "rate_limit_exceeded"}
_GOOGLE_STATUSES = {
    403: "PERMISSION_DENIED",
    404: "NOT_FOUND",
    408: "DEADLINE_EXCEEDED",
    429: "RESOURCE_EXHAUSTED",
    500: "INTERNAL",
}
_GOOGLE_ERROR = "type.googleapis.com/google.commentanalyzer.v1alpha1.Error"


class RefusedError(Exception):
    """`details` are for Perspective's form."""

    def __init__(
        self,
        code: int,
        *problems: Problem,
        headers: Mapping[str, str] | None = None,
        **details: Any,
    ) -> None:
        self.code, self.problems, self.details = code, problems, details
        self.headers = {**_HEADERS.get(code, {}), **(headers or {})}

    def response(self, route: str) -> Response:
        code, (place, message) = self.code, self.problems[0]
        field = ".".join(map(str, place[1:])) if place[:1] in (["body"], ("body",)) else ""
        named = f"{field}: {message}" if field and not self.details else message
        if route == MODERATIONS:
            code = 400 if code == 422 else code
            kind = _OPENAI_TYPES.get(code, "invalid_request_error")
            error = {"message": named, "type": kind, "code": _OPENAI_CODES.get(code)}
            body: Any = {"error": error | {"param": field.partition(".")[0] or None}}
        elif route.startswith(("/v1alpha1/", "/$discovery/")):
            details = {"errorType": "COMMENT_TOO_LONG" if code == 413 else "INVALID_REQUEST"}
            code = 400 if code in (413, 422) else code
            status = _GOOGLE_STATUSES.get(code, "INVALID_ARGUMENT")
            body = {"error": {"code": code, "message": named, "status": status}}
            if code == 400:
                body["error"]["details"] = [{"@type": _GOOGLE_ERROR, **details, **self.details}]
        else:
            body = {"detail": [{"loc": list(loc), "msg": msg} for loc, msg in self.problems]}
        # Escaped, since a field's name may not be Unicode.
        return Response(json.dumps(body), code, self.headers, "application/json")


def overloaded() -> RefusedError:
    return RefusedError(429, ([], "The queue is full. Try again shortly."))


def route_of(scope: Mapping[str, Any]) -> str:
    return str(scope.get("path", "").removeprefix(scope.get("root_path", "")))
