"""Give a model's output the case and spacing of its source, which many models forget."""

import re
from difflib import SequenceMatcher

_TOKEN = re.compile(r"(\s*)(\w+|\S)")


def is_shouted(text: str) -> bool:
    """A stand-in for a link or a name is in lower case, so a few such letters do not count."""
    upper = sum(map(str.isupper, text))
    return upper > max(1, 4 * sum(map(str.islower, text)))


def in_style_of(source: str, output: str) -> str:
    """Tokens that stay are typed as in `source`. New ones are shouted if it is."""
    old, new, shouted = _TOKEN.findall(source), _TOKEN.findall(output), is_shouted(source)
    was, now = ([token.lower().replace("’", "'") for _, token in side] for side in (old, new))
    typed = [[space, token.upper() if shouted else token] for space, token in new]
    opening = next((i for i, (_, token) in enumerate(old) if token[0].isalpha()), None)
    for first, second, size in SequenceMatcher(None, was, now, False).get_matching_blocks():
        for step in range(size):
            space, token = old[first + step]
            # The first word's capital may be owed only to its place.
            if not (first + step == opening and second + step > opening and token.istitle()):
                typed[second + step][1] = token
            if step:
                typed[second + step][0] = space
    text = "".join(space + token for space, token in typed).strip()
    if source[:1].isupper() and text.partition(" ")[0].islower():
        return text[0].upper() + text[1:]
    return text
