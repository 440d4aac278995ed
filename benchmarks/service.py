"""Load a server of its own on loopback, with a tenth of texts toxic. It takes about a minute.

python benchmarks/service.py [MODEL]

The clients share the machine with the server, so they speak HTTP with as little work as they can.
"""

import asyncio
import json
import re
import subprocess
import sys
import time
from collections import Counter
from itertools import cycle
from statistics import median, quantiles

import psutil
from machine import describe_machine
from workload import mixed_sentences

import unbarb

TEXTS, SINGLES, CLIENTS, OVERLOAD_SECONDS, MAX_CONNECTIONS = 3000, 200, 32, 15, 800
MODEL = sys.argv[1] if sys.argv[1:] else "default"


async def post(connection, text):
    """The status and seconds of one request. A 200 must answer this very text."""
    (reader, writer), body = connection, json.dumps({"text": text}).encode()
    head = b"POST /v1/rewrite HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n"
    start = time.perf_counter()
    writer.write(head + b"Content-Length: %d\r\n\r\n" % len(body) + body)
    head = await reader.readuntil(b"\r\n\r\n")
    answer = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
    seconds, status = time.perf_counter() - start, int(head.split()[1])
    assert status != 200 or json.loads(answer)["source"] == text
    return status, seconds


async def one_client(connect, rewriter, texts):
    connection, added = await connect(), []
    for text in texts:
        start = time.perf_counter()
        rewriter.rewrite(text)
        alone = time.perf_counter() - start
        added.append((await post(connection, text))[1] - alone)
    print(f"One client: {1000 * median(added):.1f} ms added to the library's time, median")


async def many_clients(connect, texts):
    remaining, answers, start = iter(texts), [], time.perf_counter()

    async def client():
        connection = await connect()
        answers.extend([await post(connection, text) for text in remaining])

    await asyncio.gather(*(client() for _ in range(CLIENTS)))
    rate, times = len(texts) / (time.perf_counter() - start), [1000 * s for _, s in answers]
    assert {status for status, _ in answers} == {200}
    print(f"{CLIENTS} clients: {rate:.1f} texts/s; median {median(times):.0f} ms, ", end="")
    print(f"p95 {quantiles(times, n=20)[-1]:.0f} ms")
    return rate


async def overload(connect, server, texts, rate):
    """Requests arrive at `rate`, whether or not earlier ones have been answered."""
    idle, answers, memory, tasks = asyncio.Queue(), [], [], set()
    room, start = asyncio.Semaphore(MAX_CONNECTIONS), time.perf_counter()

    async def send(text):
        connection = await connect() if idle.empty() else idle.get_nowait()
        answers.append(await post(connection, text))
        idle.put_nowait(connection)
        room.release()

    for sent, text in zip(range(int(rate * OVERLOAD_SECONDS)), cycle(texts)):
        await asyncio.sleep(start + sent / rate - time.perf_counter())
        await room.acquire()
        tasks.add(asyncio.create_task(send(text)))
        if sent % int(5 * rate) == int(rate):
            memory.append(server.memory_info().rss // 10**6)
    offered = len(tasks) / (time.perf_counter() - start)
    await asyncio.gather(*tasks)
    refusals = [1000 * seconds for status, seconds in answers if status == 429]
    print(f"Overload at {offered:.0f} requests/s: {dict(Counter(s for s, _ in answers))}; ", end="")
    print(f"a 429 takes {median(refusals or [0]):.1f} ms, median; MB every five seconds: {memory}")


async def main(server):
    port = int(server.stderr.readline().rsplit(":", 1)[1])

    def connect():
        return asyncio.open_connection("127.0.0.1", port)

    texts, rewriter = mixed_sentences(TEXTS), unbarb.Rewriter.load(MODEL)
    rewriter.models.warm()
    list(rewriter.rewrite_many(texts[:SINGLES]))
    start = time.perf_counter()
    list(rewriter.rewrite_many(texts))
    print(describe_machine("onnxruntime", "fastapi", "uvicorn"))
    print(f"rewrite_many: {TEXTS / (time.perf_counter() - start):.1f} texts/s")
    await one_client(connect, rewriter, texts[:SINGLES])
    capacity = await many_clients(connect, texts)
    await overload(connect, server, texts, 3 * capacity)


if __name__ == "__main__":
    command = [sys.executable, "-m", "unbarb", "serve", "--port", "0", "--model", MODEL]
    with psutil.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            asyncio.run(main(process))
        finally:
            process.terminate()
