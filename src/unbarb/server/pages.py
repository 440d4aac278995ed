"""The demonstration page, and the comment box's script."""

from pathlib import Path
from typing import Any

from fastapi import FastAPI, Response

_STATIC = Path(__file__).with_name("static")
_SCRIPT_PARTS = ("strings", "fields", "offers", "panel", "attach")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "cross-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def add_to(app: FastAPI) -> None:
    script = "\n".join(_read(f"box/{part}.js") for part in _SCRIPT_PARTS)
    files = {
        "/": (_read("index.html"), "text/html"),
        "/page.css": (_read("page.css"), "text/css"),
        "/page.js": (_read("page.js"), "text/javascript"),
        "/unbarb.js": (f'(() => {{\n"use strict";\n{script}}})();\n', "text/javascript"),
    }
    for path, file in files.items():
        app.api_route(path, methods=["GET", "HEAD"], include_in_schema=False)(_serving(*file))


def _read(name: str) -> str:
    return (_STATIC / name).read_text(encoding="utf-8")


def _serving(text: str, kind: str) -> Any:
    async def serve() -> Response:
        return Response(text, headers=_HEADERS, media_type=kind)

    return serve
