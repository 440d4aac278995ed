"""What a list of 50,000 entries adds to a harmless text's time.

python benchmarks/lists.py
"""

import random
import string
import time

from workload import harmless_sentences

import unbarb

rng, texts = random.Random(0), harmless_sentences()[:2000]
words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randint(5, 10))) for _ in range(50_000)]
common = [word for text in texts[:200] for word in text.split()]
entries = words[:40_000] + [f"{rng.choice(common)} {word}" for word in words[40_000:]]
rewriters = [unbarb.Rewriter.load("small", block=block) for block in ([], entries)]


def seconds(work):
    start = time.perf_counter()
    list(work)
    return time.perf_counter() - start


for name, run in (
    ("Together", lambda r: r.rewrite_many(texts)),
    ("One by one", lambda r: map(r.rewrite, texts[:500])),
):
    plain, listed = map(min, *([seconds(run(r)) for r in rewriters] for _ in range(5)))
    print(f"{name}: {listed / plain - 1:+.0%}")
