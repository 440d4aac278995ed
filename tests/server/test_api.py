import json
import re
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest

from unbarb import Rewriter
from unbarb.check.critic import ClassifierCritic

RUDE, CIVIL = "Who moved my damn chair?", "Who moved my chair?"
LONG = " ".join(f"Who moved my damn chair {n} times?" for n in range(2000))
JSON = {"Content-Type": "application/json"}


def as_json(result):
    return json.loads(json.dumps(result.to_dict()))


def until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def send(url, body, length=None):
    """A request on a connection of its own, whose answer is not waited for."""
    connection = socket.create_connection((url.host, url.port), timeout=100)
    size = f"Content-Length: {length or len(body)}" if length != 0 else "Transfer-Encoding: chunked"
    head = (
        f"POST /v1/rewrite HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n{size}\r\n\r\n"
    )
    connection.sendall((head + body).encode())
    return connection


def test_concurrent_requests_get_the_librarys_results(client, rewriter):
    texts = ["", "🙂", "I'm going to stab you.", f"Fine. {RUDE} " * 9, "Das ist ein schönes Haus."]
    options = [{}, {"unresolved": "drop", "block": ["fine"]}, {"allow": ["damn"], "threshold": 0.6}]
    cases = [(text, chosen) for text in texts for chosen in options]
    with ThreadPoolExecutor(8) as pool:
        bodies = [{"text": text, **chosen} for text, chosen in cases]
        answers = list(pool.map(lambda body: client.post("/v1/rewrite", json=body).json(), bodies))
    assert answers == [as_json(rewriter.rewrite(text, **chosen)) for text, chosen in cases]
    scores = client.post("/v1/score", json={"texts": texts}).json()
    assert scores == {"results": [as_json(score) for score in rewriter.score_many(texts)]}
    assert client.post("/v1/rewrite", json={"texts": []}).json() == {"results": []}


@pytest.mark.parametrize(
    ("body", "field"),
    [
        ('{"text": "a', "body"),
        (b'{"text": "\xff"}', "body"),
        ("[" * 100_000, "body"),
        ("{}", "body"),
        ('{"text": "a", "texts": ["b"]}', "body"),
        ('{"text": 7}', "text"),
        ('{"text": "secret \\ud83d"}', "text"),
        ('{"texts": ["a", "\\udc00"]}', "texts"),
        ('{"text": "a", "block": ["\\udc00"]}', "block"),
        ('{"text": "a", "policy": "../policy.toml"}', "policy"),
        ('{"text": "a", "threshold": NaN}', "threshold"),
        ('{"text": "a", "alternatives": 4}', "alternatives"),
        ('{"text": "a", "treshold": 1}', "treshold"),
        ('{"text": "a", "\\ud83d": 1}', "body"),
        (json.dumps({"texts": ["secret " * 20_000]}), "texts"),
    ],
    ids=lambda value: ascii(value[:30]),
)
def test_a_bad_body_gets_a_4xx_that_names_the_field(client, body, field):
    response = client.post("/v1/rewrite", content=body, headers=JSON)
    assert response.status_code in (400, 422) and "secret" not in response.text
    assert field in response.json()["detail"][0]["loc"]


def test_a_large_body_is_refused_before_it_has_all_been_sent(serve):
    client = serve(max_body=100)
    for body, length in [("{", 10**9), (f"c8\r\n{' ' * 200}\r\n", 0)]:
        with send(client.base_url, body, length) as connection:
            assert connection.recv(12) == b"HTTP/1.1 413"
    assert client.post("/v1/score", data={"text": "a"}).status_code == 415


@pytest.mark.parametrize("text", [LONG, LONG.replace("?", "")], ids=["sentences", "run-on"])
def test_a_long_text_lets_short_ones_by_and_is_dropped_when_its_client_leaves(serve, text):
    client = serve()
    with send(client.base_url, json.dumps({"text": text})):
        until(client.scheduler.waiting)
        [work] = client.scheduler.waiting()
        assert client.post("/v1/rewrite", json={"text": RUDE}).json()["text"] == CIVIL
        assert "unbarb_queue_depth 1.0" in client.get("/metrics").text
    until(work.future.cancelled)
    assert work.unread or work.flagged
    counts = client.get("/metrics").text
    assert 'unbarb_texts_total{route="/v1/rewrite",status="rewritten"} 1.0' in counts
    assert 'unbarb_request_seconds_count{route="/v1/rewrite"} 1.0' in counts


def test_a_full_queue_gives_429_and_waiting_requests_share_a_batch(serve, monkeypatch):
    client, resolve, gate, sizes = serve(max_queue=4), Rewriter.resolve, threading.Event(), []

    def held(rewriter, found, options):
        sizes.append(len(found))
        gate.wait(100)
        return resolve(rewriter, found, options)

    monkeypatch.setattr(Rewriter, "resolve", held)
    with ThreadPoolExecutor(4) as pool:
        waiting = [pool.submit(client.post, "/v1/rewrite", json={"text": RUDE})]
        until(lambda: sizes)
        waiting += [pool.submit(client.post, "/v1/rewrite", json={"text": RUDE}) for _ in range(3)]
        until(lambda: sum(bool(work.flagged) for work in client.scheduler.waiting()) == 4)
        refused = client.post("/v1/score", json={"text": "Hello"})
        gate.set()
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "1")
    assert [request.result().json()["text"] for request in waiting] == [CIVIL] * 4
    assert sizes == [1, 3]


def test_a_failure_stays_with_its_request_and_logs_no_text(client, monkeypatch, caplog):
    def broken(_, pairs):
        raise KeyError(pairs)

    with monkeypatch.context() as patch:
        patch.setattr(ClassifierCritic, "__call__", broken)
        assert client.post("/v1/rewrite", json={"text": RUDE}).status_code == 500
    assert "The critic 'ClassifierCritic' failed" in caplog.text and "chair" not in caplog.text
    assert client.post("/v1/rewrite", json={"text": RUDE}).json()["text"] == CIVIL


def test_the_key_and_the_origins(serve, client):
    site, body = {"Origin": "https://forum.example"}, {"text": "Hello"}
    guarded = serve(api_key="sesame", origins=[site["Origin"]])
    for headers, code in [
        ({}, 401),
        ({"Authorization": "Bearer sésame".encode()}, 401),
        ({"Authorization": "bearer sesame"}, 200),
        ({"X-API-Key": "sesame"}, 200),
    ]:
        response = guarded.post("/v1/score", json=body, headers=headers | site)
        assert response.status_code == code and "access-control-allow-origin" in response.headers
    assert [guarded.get(path).status_code for path in ("/metrics", "/healthz")] == [401, 200]
    asking = {
        "Access-Control-Request-Method": "POST",
        "Access-Control-Request-Headers": "x-api-key",
    }
    assert guarded.options("/v1/score", headers=site | asking).status_code == 200
    for server, origin in [(guarded, "https://other.example"), (client, site["Origin"])]:
        response = server.post("/v1/score", json=body, headers={"Origin": origin})
        assert "access-control-allow-origin" not in response.headers


def test_schemathesis_finds_no_server_error(client, tmp_path):
    checks = "not_a_server_error,response_schema_conformance,status_code_conformance"
    flags = f"--checks {checks} --max-examples 15 --seed 0 --phases examples,fuzzing"
    program = Path(sys.executable).with_name("schemathesis")
    command = [program, "run", f"{client.base_url}/openapi.json", *flags.split()]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


def test_the_command_finishes_what_it_accepted_on_sigterm(rewriter):
    command = [sys.executable, "-m", "unbarb", "serve", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            url = httpx.URL(re.search(r"http://127.0.0.1:\d+", server.stderr.readline())[0])
            with send(url, json.dumps({"text": LONG[:700]})) as connection:
                metrics = url.join("/metrics")
                until(lambda: "depth 1" in httpx.get(metrics, trust_env=False).text)
                server.terminate()
                answer = connection.makefile().read()
            assert answer.startswith("HTTP/1.1 200") and "Who moved my chair 15 times?" in answer
            assert (server.wait(60), server.stderr.read()) == (0, "")
        finally:
            server.kill()


def test_the_command_warns_of_an_open_address(run, rewriter, monkeypatch):
    monkeypatch.setattr("unbarb.cli.options.lazy_rewriter", lambda *_, **__: rewriter)
    monkeypatch.setattr("uvicorn.Server.run", lambda _, sockets: sockets[0].close())
    monkeypatch.setattr("signal.signal", lambda *_: None)
    assert "UNBARB_API_KEY" in run("serve", "--host", "0.0.0.0", "--port", 0).err
    monkeypatch.setenv("UNBARB_API_KEY", "sesame")
    assert "Warning" not in run("serve", "--host", "0.0.0.0", "--port", 0).err
    assert "not an origin" in run("serve", "--origin", "https://forum.example/").err
