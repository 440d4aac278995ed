"""Named policies, calls without a key, and clients that stall."""

import json
import socket
import threading

import pytest
import uvicorn
from stand_ins import load

from unbarb import InputError
from unbarb.server import Settings, connections

SITE = {"Origin": "https://forum.example"}


def test_a_request_picks_a_policy_by_its_name(serve, tmp_path):
    (file := tmp_path / "kids.toml").write_text('[words]\nblock = ["bus"]')
    client = serve(load(), policies={"kids": file})

    def toxic(policy, text):
        return client.post("/v1/score", json={"text": text, "policy": policy}).json().get("toxic")

    assert [toxic(name, "A bus.") for name in (None, "kids", str(file))] == [False, True, None]
    assert [toxic(name, "Darn.") for name in (None, "gaming")] == [True, False]
    assert "kids" in client.get("/v1/policies").json()["policies"]


def test_keyless_calls_reach_one_route_from_named_sites_and_are_rationed(serve):
    client = serve(load(), api_key="sesame", origins=[*SITE.values()], keyless=True, keyless_rate=2)

    def code(route="/v1/rewrite", text="Hello", **headers):
        return client.post(route, json={"text": text}, headers=SITE | headers).status_code

    assert [code("/v1/score"), code(Origin="https://other.example")] == [401, 401]
    assert [code(text="a" * 20_000), code(), code(), code()] == [413, 200, 200, 429]
    assert [code(Authorization="Bearer sesame"), code(**{"X-Forwarded-For": "10.0.0.1"})] == [
        200,
        200,
    ]
    with pytest.raises(InputError, match="--origin"):
        Settings(keyless=True, origins=["*"])


@pytest.mark.parametrize(
    "sent",
    [b"", b"POST /v1/rewrite HTTP/1.1\r\nHost", b"GET /healthz HTTP/1.1\r\nHost: x\r\n\r\nGET"],
)
def test_a_connection_whose_headers_never_come_is_closed(serve, monkeypatch, sent):
    monkeypatch.setattr(connections, "HEADER_SECONDS", 0.3)
    url = serve(load()).base_url
    with socket.create_connection((url.host, url.port), timeout=60) as connection:
        connection.sendall(sent)
        assert connection.makefile().read()[:12] in ("", "HTTP/1.1 200")


def test_shutting_down_does_not_wait_for_a_client_that_never_reads(run, monkeypatch):
    monkeypatch.setattr("unbarb.cli.options.lazy_rewriter", lambda *_, **__: load())
    monkeypatch.setattr("unbarb.cli.serve._SHUTDOWN_SECONDS", 1)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    body = json.dumps({"texts": ["Go! " * 20_000] * 2})
    head = "POST /v1/score HTTP/1.1\r\nHost: x\r\nContent-Type: application/json"
    head += f"\r\nContent-Length: {len(body)}"
    serve = uvicorn.Server.run

    def with_a_client(server, sockets):
        def stall():
            connection.connect(sockets[0].getsockname())
            connection.sendall(f"{head}\r\n\r\n{body}".encode())
            connection.recv(1)
            server.should_exit = True

        with socket.socket() as connection:
            threading.Thread(target=stall, daemon=True).start()
            serve(server, sockets)

    monkeypatch.setattr(uvicorn.Server, "run", with_a_client)
    assert run("serve", "--port", 0).code == 0
