import ipaddress
import logging
import os
import signal
import socket
import sys
from typing import Annotated

from typer import Option

from unbarb.cli import options as flags
from unbarb.errors import InputError
from unbarb.options import Options

logger = logging.getLogger(__name__)


def serve(
    host: Annotated[str, Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free port.")] = 8000,
    origin: Annotated[
        list[str] | None, Option(help="A site whose pages may call the API. Repeatable.")
    ] = None,
    max_body: Annotated[int, Option(min=1, help="Refuse a body of more bytes.")] = 1_000_000,
    max_queue: Annotated[int, Option(min=1, help="The most requests that may wait.")] = 128,
    model: flags.Model = None,
    threshold: flags.Threshold = Options.threshold,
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

    key = os.environ.get("UNBARB_API_KEY", "").strip()
    settings = Settings(key or None, origin or (), max_body, max_queue)
    options = Options(
        threshold, unresolved, allow or (), block or (), 0, max_characters, markup, min_sendable
    )
    rewriter = flags.lazy_rewriter(model, device, threads, precision, options, detector)
    rewriter.rewrite("Hello.")  # A bad word list or model is an error now, not at each request.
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
    config = uvicorn.Config(create_app(rewriter, settings), log_level="warning", access_log=False)
    uvicorn.Server(config).run([listener])
