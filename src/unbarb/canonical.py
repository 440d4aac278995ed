"""One spelling for all texts that differ only in case and spacing."""

import regex

_TYPOGRAPHY = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'"})
_RULES = [
    (regex.compile(pattern), replacement)
    for pattern, replacement in [
        (r"\b(\w+) ' (s|t|m|d|re|ve|ll)\b", r"\1'\2"),
        (r" n't\b", "n't"),
        (r"(?<=\d) ([.,:]) (?=\d)", r"\1"),
        (r" ([-/]) ", r"\1"),
        (r'" ([^"]*) "', r'"\1"'),
        (r"(?<!\w)' ([^']*) '(?!\w)", r"'\1'"),
        (r" ([.,!?;:%)\]])", r"\1"),
        (r"([(\[$#@]) ", r"\1"),
        (r"\bi\b", "I"),
    ]
]
_SENTENCE_START = regex.compile(r"(?:^\W*|(?<!\.)[.!?] )\p{Ll}")


def canonical(text: str) -> str:
    """Forget the text's case and its spacing around punctuation, then set both as prose does."""
    text = " ".join(regex.findall(r"\w+|\S", text.translate(_TYPOGRAPHY).upper().lower()))
    for pattern, replacement in _RULES:
        text = pattern.sub(replacement, text)
    return str(_SENTENCE_START.sub(lambda match: match[0].upper(), text))
