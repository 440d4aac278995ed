"""A policy as a file that says what each setting does."""

import json
from collections.abc import Iterable

from unbarb.rules import Policy

_MEANINGS = {
    "profanity": "swears, even happily",
    "insult": "demeans a person or their work",
    "threat": "threatens, wishes or urges harm",
    "identity_attack": "demeans people for their race, religion, sex or the like",
    "condescension": "belittles without a rude word",
    "self_harm": "says that they may hurt themselves. Only allow or flag",
}
_FILE = """\
# What is not set here comes from this preset or file: default, gaming, workplace or strict.
extends = "default"

# The probability from which a category's action is taken, unless it has its own.
threshold = {threshold}

# Block quotes. check: as any text. flag: reported, and left as they are. allow: ignored.
quotes = "{quotes}"

# allow: ignored. flag: reported, and left as it is. rewrite: reworded. remove: never reworded.
# A category may have its own numbers: {{ action = "remove", threshold = 0.6, remove_from = 0.9 }}.
# A sentence that has no rewrite is removed from remove_from, and only flagged below it.
# 0 means from the threshold.
[categories]
{categories}

[words]
# Each is excused, but not in a threat or an identity attack.
allow = {allow}
# None stays in a text.
block = {block}
# More entries, one a line, in files relative to this one.
allow_files = []
block_files = []

# Fixed wordings, which keep the case, as in "whitelist" = "allowlist".
[words.replace]
{replace}"""


def as_toml(policy: Policy) -> str:
    return _FILE.format(
        threshold=policy.threshold,
        quotes=policy.quotes,
        categories="\n".join(_category(name, policy) for name in policy.by_category),
        allow=_list(policy.allow),
        block=_list(policy.block),
        replace="".join(f"{_string(a)} = {_string(b)}\n" for a, b in sorted(policy.replace)),
    )


def _category(name: str, policy: Policy) -> str:
    rule = policy.by_category[name]
    numbers = {"threshold": rule.threshold, "remove_from": rule.remove_from}
    given = "".join(f", {key} = {value}" for key, value in numbers.items() if value is not None)
    value = f'{{ action = "{rule.action}"{given} }}' if given else f'"{rule.action}"'
    return f"# The author {_MEANINGS[name]}.\n{name} = {value}"


def _list(entries: Iterable[str]) -> str:
    lines = "".join(f"    {_string(entry)},\n" for entry in sorted(entries))
    return f"[\n{lines}]" if lines else "[]"


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
