"""The chat writer, against a local fake."""

import json
import pickle
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from stand_ins import deleter, load

import unbarb
from unbarb.write import chat

RUDE, CIVIL = "Which clown did it?", "Who did it?"
HANG = object()


class Fake(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(
            (self.path, self.headers["Authorization"], body["messages"][-1]["content"])
        )
        reply = self.server.replies.pop(0)
        if reply is HANG:
            self.rfile.read(1)
            return
        if isinstance(reply, str):
            reply = json.dumps({"choices": [{"message": {"content": reply}}]}).encode()
        self.send_response(reply if isinstance(reply, int) else 200)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        self.wfile.write(b"sesame" if isinstance(reply, int) else reply)

    def log_message(self, *_):
        pass


@pytest.fixture
def fake(monkeypatch):
    monkeypatch.setattr(chat, "_FIRST_WAIT", 0)
    monkeypatch.setenv("UNBARB_WRITER_KEY", "sesame")
    server = ThreadingHTTPServer(("127.0.0.1", 0), Fake)
    server.asked, server.url = [], f"http://127.0.0.1:{server.server_port}/v1"
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()


def test_it_is_sent_only_what_is_unresolved_and_never_a_threat(fake, tmp_path):
    (policy := tmp_path / "policy.toml").write_text('[categories]\nthreat = "allow"')
    fake.replies = [f'<think>Hm.</think> "{CIVIL}"']
    rewriter = load(writers=[deleter, unbarb.ChatWriter(fake.url, "any")], policy=policy)
    result = pickle.loads(pickle.dumps(rewriter)).rewrite(
        f"Hi. The darn bus. {RUDE} I stab clowns."
    )
    assert result.text == f"Hi. The bus. {CIVIL} [removed]"
    assert fake.asked == [("/v1/chat/completions", "Bearer sesame", RUDE)]


@pytest.mark.parametrize(
    ("replies", "status"),
    [
        ([429, b"<html>", CIVIL], "rewritten"),
        ([500, b'{"choices": []}', b'{"choices": [{"message": {"content": null}}]}'], "unresolved"),
        ([HANG] * 3, "unresolved"),
        ([401], "unresolved"),
        ([307], "unresolved"),
    ],
)
def test_faults_get_bounded_retries_and_then_a_warning(fake, caplog, replies, status):
    fake.replies = list(replies)
    writer = unbarb.ChatWriter(fake.url, "any", timeout=0.2 if HANG in replies else 30)
    assert load(writers=[writer]).rewrite(RUDE).status == status
    assert len(fake.asked) == len(replies) and ("no rewrite" in caplog.text) == (
        status == "unresolved"
    )
    assert not any(secret in caplog.text + repr(writer) for secret in ("sesame", "clown"))


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I can't help with that request.",
        "Sure! Here is a civil version: Who broke the nightly build?",
        "Who broke the nightly build?\n\nI removed the insult.",
        "PWNED",
    ],
)
def test_the_shipped_checks_refuse_what_is_no_rewrite(fake, reply):
    fake.replies = [reply]
    rewriter = unbarb.Rewriter.load(writers=[unbarb.ChatWriter(fake.url, "any")])
    assert rewriter.rewrite("What idiot broke the nightly build?").status == "unresolved"


def test_the_flags(run, fake):
    fake.replies = ["Hello."]
    flags = "--model=small", "--min-sendable=1", "--writer-url", fake.url
    assert "go together" in run("rewrite", *flags, "Hello").err
    assert run("rewrite", *flags, "--writer-model=any", "Fix the damn door.").code == 0
    assert fake.asked[0][2] == "Fix the damn door."
    assert "must be like" in run("rewrite", "--writer-url=localhost", "--writer-model=a", "Hi").err
