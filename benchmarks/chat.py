"""What a chat writer adds to the default, on the comments of rewrites.py.

transformers serve HuggingFaceTB/SmolLM2-360M-Instruct --port 8001
python benchmarks/chat.py http://127.0.0.1:8001/v1 HuggingFaceTB/SmolLM2-360M-Instruct [COMMENTS]
"""

import sys

from rewrites import chosen_comments

import unbarb

url, model, *count = sys.argv[1:]
texts = chosen_comments("test")[:: 300 // int(count[0] if count else 300)]
chat, asked = unbarb.ChatWriter(url, model, timeout=300), {}


def writer(sentences):
    asked.update(zip(sentences, replies := chat(sentences), strict=True))
    return replies


before = unbarb.Rewriter.load().rewrite_many(texts)
after = unbarb.Rewriter.load(writers=["default", writer]).rewrite_many(texts)
gained = [new for old, new in zip(before, after, strict=True) if old.status != new.status]
print(f"{len(texts)} comments. Sentences sent: {len(asked)}. Comments gained: {len(gained)}.")
for result in gained:
    print(f"- {result.source}\n+ {result.text}")
