import socket
import threading
from contextlib import ExitStack, contextmanager

import httpx
import pytest
import uvicorn

from unbarb.server import Settings, create_app
from unbarb.server.connections import Impatient


@contextmanager
def serving(rewriter, **settings):
    """A real server on a free loopback port, and a client for it."""
    app = create_app(rewriter, Settings(**settings))
    server = uvicorn.Server(uvicorn.Config(app, http=Impatient, log_level="warning"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        try:
            with httpx.Client(base_url=url, timeout=120, trust_env=False) as client:
                client.scheduler = app.state.scheduler
                client.get("/healthz").raise_for_status()
                yield client
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def client(rewriter):
    with serving(rewriter) as client:
        yield client


@pytest.fixture
def serve(rewriter):
    with ExitStack() as stack:
        yield lambda own=rewriter, **settings: stack.enter_context(serving(own, **settings))
