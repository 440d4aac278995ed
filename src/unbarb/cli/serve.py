import ipaddress
import logging
import os
import signal
import socket
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from unbarb.cli import options as flags
from unbarb.errors import InputError
from unbarb.options import Options
from unbarb.rules import DEFAULT, PRESETS, Policy

logger = logging.getLogger(__name__)

_SHUTDOWN_SECONDS = 20


def serve(
    context: typer.Context,
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    origin: Annotated[
        list[str] | None, Option(help="A site whose pages may call the API. Repeatable.")
    ] = None,
    keyless: Annotated[
        bool, Option("--keyless", help="Let those sites' pages call /v1/rewrite without the key.")
    ] = False,
    keyless_rate: Annotated[
        int, Option(min=1, help="The most such calls a minute, from one address.")
    ] = 120,
    max_body: Annotated[int, Option(min=1, help="Refuse a body of more bytes.")] = 1_000_000,
    max_queue: Annotated[int, Option(min=1, help="The most requests that may wait.")] = 128,
    policy: Annotated[
        list[str] | None,
        Option(
            metavar="[NAME=]FILE|PRESET",
            help="A policy that requests may name. Repeatable. The first is the default.",
        ),
    ] = None,
    model: flags.Model = None,
    writer_url: flags.WriterUrl = None,
    writer_model: flags.WriterModel = None,
    threshold: flags.Threshold = DEFAULT.threshold,
    quotes: flags.Quotes = None,
    unresolved: flags.Unresolved = Options.unresolved,
    allow: flags.Allow = None,
    block: flags.Block = None,
    max_characters: flags.MaxCharacters = Options.max_characters,
    markup: flags.Markup = Options.markup,
    detector: flags.Detector = None,
    min_sendable: flags.MinSendable = Options.min_sendable,
    device: flags.Device = "cpu",
    threads: flags.Threads = None,
    precision: flags.Precision = None,
) -> None:
    """Serve the API and a page that shows it. UNBARB_API_KEY sets a key."""
    from unbarb.server import Settings, create_app  # isort: skip  (first, as it names the extra)
    import uvicorn

    from unbarb.server.connections import Impatient

    key = os.environ.get("UNBARB_API_KEY", "").strip()
    policies = _named(policy or [])
    own = policies.get("default") or next(iter(policies.values()), None)
    rewriter = flags.lazy_rewriter(context, policy=own)
    given: dict[str, Any] = {"threshold": flags.given_threshold(context), "quotes": quotes}
    policies = {n: Options(p).changed(**given).policy for n, p in {**PRESETS, **policies}.items()}
    settings = Settings(
        key or None, origin or (), max_body, max_queue, policies, keyless, keyless_rate
    )
    rewriter.models.warm()
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address[:2], family=family, backlog=2048)
    except OSError as error:
        raise InputError(f"Cannot listen on {host}, port {port}: {error.strerror}.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # Connections inherit it.
    host, port = listener.getsockname()[:2]
    if not key and not ipaddress.ip_address(host).is_loopback:
        logger.warning("Warning: anyone who can reach %s can use this. Set UNBARB_API_KEY.", host)
    # uvicorn raises the signal again once it has finished its requests. That is a clean end.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    logger.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)
    config = uvicorn.Config(
        create_app(rewriter, settings),
        http=Impatient,
        log_level="warning",
        access_log=False,
        timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
    )
    uvicorn.Server(config).run([listener])


def _named(given: list[str]) -> dict[str, Policy]:
    """A file with no name of its own goes by that of the file."""
    from unbarb.policy.loading import load_policy

    policies = {}
    for item in given:
        name, _, place = item.partition("=")
        if not place or os.path.isfile(item):  # noqa: PTH113
            name, place = Path(item).stem, item
        if name in policies:
            raise InputError(f"Two policies are named '{name}'. Give one as NAME={place}.")
        policies[name] = load_policy(place)
    return policies
