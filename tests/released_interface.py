"""List the importable unbarb's public interface, one fact a line.

To record a release, run this file with that release on PYTHONPATH, and save what it prints as
tests/stored/N/interface.txt.
"""

import dataclasses
import inspect
from collections.abc import Iterator
from importlib import import_module
from typing import Any, Literal, get_args, get_origin, get_type_hints
from unittest.mock import MagicMock

import typer

from unbarb import results
from unbarb.cli import app
from unbarb.options import Overrides
from unbarb.server import create_app

MODULES = ["", ".evaluation", ".server", ".sweep", ".training"]
LIMITS = ("minimum", "exclusiveMinimum", "maximum", "minItems", "maxItems", "maxLength")


def facts() -> list[str]:
    return sorted({*_python(), *_commands(), *_routes()})


def _python() -> Iterator[str]:
    yield from (f"python override {name}" for name in Overrides.__annotations__)
    for name in ("Status", "Reason"):
        yield f"python {name} is one of {', '.join(sorted(_choices(getattr(results, name))))}"
    for module in (import_module(f"unbarb{name}") for name in MODULES):
        for name in module.__all__:
            value, path = getattr(module, name), f"python {module.__name__}.{name}"
            yield path
            if inspect.isclass(value):
                yield from _class(path, value)
            elif callable(value):
                yield from signature(path, value)


def _class(path: str, cls: Any) -> Iterator[str]:
    if issubclass(cls, Exception):
        yield from (f"{path} is a {base.__name__}" for base in cls.__mro__[1:-2])
    elif dataclasses.is_dataclass(cls) or hasattr(cls, "model_fields"):
        yield from signature(path, cls)
    for name in dir(cls):
        owner = next(base for base in cls.__mro__ if name in vars(base))
        if not name.startswith("_") and owner.__module__.startswith("unbarb"):
            yield f"{path}.{name}"
            if callable(member := getattr(cls, name, None)):
                yield from signature(f"{path}.{name}", member)


def signature(path: str, function: Any) -> Iterator[str]:
    """What a caller can rely on. The last line changes if a new parameter has no default."""
    parameters = inspect.signature(function).parameters.values()
    named = [p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)]
    for position, p in enumerate(parameters):
        if p not in named:
            yield f"{path}({'*' if p.kind is p.VAR_POSITIONAL else '**'})"
            continue
        if p.kind is not p.POSITIONAL_ONLY:
            yield f"{path}({p.name}=)"
        if p.kind is not p.KEYWORD_ONLY:
            yield f"{path}({p.name}) is at {position}"
        if p.default is not p.empty:
            yield f"{path}({p.name}) defaults to {p.default!r}"
    yield f"{path}() requires {[p.name for p in named if p.default is p.empty]}"


def _commands() -> Iterator[str]:
    root: Any = typer.main.get_command(app)
    for name, command in {"": root, **root.commands}.items():
        path = f"command unbarb {name}".strip()
        yield f"{path} requires {[p.opts[0] for p in command.params if p.required]}"
        types = get_type_hints(command.callback)
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        for p in command.params:
            names = [f"argument {arguments.index(p)}"] if p in arguments else p.opts
            for flag in (f"{path} {name}" for name in [*names, *p.secondary_opts]):
                yield f"{flag} takes {'nothing' if getattr(p, 'is_flag', False) else 'a value'}"
                yield f"{flag} defaults to {p.default!r}"
                yield from (f"{flag} accepts {value}" for value in _choices(types.get(p.name)))
                if p.multiple or p.nargs == -1:
                    yield f"{flag} repeats"
                if p.envvar:
                    yield f"{flag} reads {p.envvar}"


def _choices(annotation: Any) -> list[str]:
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return [choice for part in get_args(annotation) for choice in _choices(part)]


def _routes() -> Iterator[str]:
    service = create_app(MagicMock())
    for route in service.routes:  # Those that OpenAPI leaves out.
        yield from (f"route {method} {route.path}" for method in getattr(route, "methods", ()))
    document = service.openapi()
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield (route := f"route {method.upper()} {path}")
            bodies = {"request": operation.get("requestBody", {}), **operation["responses"]}
            for name, body in bodies.items():
                if name != "request":
                    yield f"{route} {name}"
                schema = body.get("content", {}).get("application/json", {}).get("schema", {})
                yield from _json(f"{route} {name} $", schema, document["components"]["schemas"])


def _json(path: str, schema: dict[str, Any], schemas: dict[str, Any]) -> Iterator[str]:
    if "$ref" in schema:
        schema = schemas[schema["$ref"].rpartition("/")[2]]
    if "type" in schema:
        yield f"{path} may be {schema['type']}"
    if " request " in path:
        yield from (f"{path} accepts {value}" for value in schema.get("enum", ()))
        yield from (f"{path} has {limit} {schema[limit]}" for limit in LIMITS if limit in schema)
        if "properties" in schema:
            yield f"{path} requires {schema.get('required', [])}"
    elif "enum" in schema:  # A client may not expect another value.
        yield f"{path} is one of {', '.join(sorted(schema['enum']))}"
    for choice in schema.get("anyOf", ()):
        yield from _json(path, choice, schemas)
    for name, field in schema.get("properties", {}).items():
        yield from _json(f"{path}.{name}", field, schemas)
    if "items" in schema:
        yield from _json(f"{path}[]", schema["items"], schemas)


if __name__ == "__main__":
    print(*facts(), sep="\n")
