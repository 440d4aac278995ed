"""Find a list's words and phrases in a sentence, however they are disguised."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import regex

from unbarb.errors import InputError

Span = tuple[int, int]

WORD = regex.compile(
    r"[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|(?<=\p{L})['’](?=\p{L}))*+|(?=\p{Extended_Pictographic})\X"
)
_TOKEN = regex.compile(rf"({WORD.pattern})|(?=\S)\X")
_PLAIN_TOKEN = re.compile(r"([a-z0-9](?:[a-z0-9]|(?<=[a-z])'(?=[a-z]))*+)|\S")
_IGNORED = regex.compile(r"[\p{M}\p{Emoji_Modifier}\p{Cf}]")
_HOST = re.compile(r"(?:\w+://)?([\w.-]+\.[a-z]+)(?:[/:?#]|$)")
# Signs that stand for letters, and a word that has some.
_LEET = dict(zip("0345789@$€", "oeastbgase", strict=True)) | dict.fromkeys("1!|", "il")
_HINT = re.compile(r"[\d@$*|€]|!\w|([^\W\d])\1")
_DISGUISED = regex.compile(r"[\p{L}\d@$€](?:[\p{L}\d@$€]|[*!|]{1,5}+(?=[\p{L}\d@$]))*+\*{0,5}+")
_STRETCHED = re.compile(r"([^\W\d])\1\1")
_LONGEST_DISGUISE = 30
_END = ""


class Match(NamedTuple):
    start: int
    end: int
    entry: str


class WordList:
    """Whole words in any case, with or without "'s".

    Signs at an entry's ends count, as in "18+". Between its words, any signs or none will do.
    """

    def __init__(self, entries: Iterable[str]) -> None:
        self._trie: dict[str, Any] = {}
        for entry in sorted(entries):
            if keys := keys_of(entry):
                self._add(keys, entry)
                if len(keys) > 1 and " " not in entry.strip():  # As a link or a mention.
                    self._add([_key(entry.strip())], entry)

    def __bool__(self) -> bool:
        return bool(self._trie)

    def _add(self, keys: list[str], entry: str) -> None:
        node = self._trie
        for key in keys:
            node = node.setdefault(key, {})
        node[_END] = entry

    def find(self, text: str, spellings: Mapping[Span, str], typed: str = "") -> list[Match]:
        """The longest matches, in order.

        `spellings` has what the text's stand-ins stand for, and `typed` is the text before it was
        read, which shows whether a doubled letter was a stretched one.
        """
        if not self._trie:
            return []
        tokens = _tokens(text)
        readings = [[(_key(token[0]), index)] for index, token in enumerate(tokens)]
        starts = {token.start(): index for index, token in enumerate(tokens)}
        if _HINT.search(text):
            ends = {token.end(): index for index, token in enumerate(tokens)}
            for (start, end), word in self._undisguised(text, typed):
                if start in starts and end in ends:
                    readings[starts[start]].append((word, ends[end]))
        for (start, _), spelling in spellings.items():
            if (index := starts.get(start)) is not None:
                readings[index] = [(key, index) for key in _spelled_keys(spelling)]

        def matches(node: dict[str, Any], index: int) -> Iterator[tuple[int, str]]:
            for key, last in readings[index] if index < len(tokens) else ():
                if child := node.get(key):
                    if _END in child:
                        yield last, child[_END]
                    yield from matches(child, following := last + 1)
                    while following < len(tokens) and not tokens[following][1]:
                        following += 1
                    if following > last + 1 and key[0].isalnum():
                        yield from matches(child, following)

        found, done = [], -1
        for index, ways in enumerate(readings):
            if index > done and (len(ways) > 1 or ways[0][0] in self._trie):
                done, entry = max(matches(self._trie, index), default=(done, ""))
                found += [Match(tokens[index].start(), tokens[done].end(), entry)] if entry else []
        return found

    def _undisguised(self, text: str, typed: str) -> Iterator[tuple[Span, str]]:
        """The list's words that each word of `text` may stand for."""
        stretched = set(_STRETCHED.findall((typed or text).lower()))
        for word in _DISGUISED.finditer(text):
            key = _key(word[0])
            plain = key.isalpha() and not any(2 * letter in key for letter in stretched)
            if not plain and 2 < len(key) <= _LONGEST_DISGUISE and any(map(str.isalpha, key)):
                pattern = _pattern(key, stretched)
                for initial in _LEET.get(key[0], key[0]):
                    for found in re.findall(pattern, self._words.get(initial, "")):
                        yield word.span(), found

    @cached_property
    def _words(self) -> dict[str, str]:
        """Every word of the list, by its initial, each between line ends."""
        words, nodes = defaultdict(set), [self._trie]
        for node in nodes:
            for key in filter(None, node):
                words[key[0]].add(key)
                nodes.append(node[key])
        return {initial: "\n".join(["", *sorted(found), ""]) for initial, found in words.items()}


@lru_cache(maxsize=32)
def word_list(entries: frozenset[str]) -> WordList:
    if odd := [entry for entry in entries if not isinstance(entry, str)]:
        raise InputError(f"A listed word must be a string, not {type(odd[0]).__name__}.")
    return WordList(entries)


def keys_of(entry: str) -> list[str]:
    """What two entries share if they match the same texts."""
    tokens = _tokens(entry)
    words = [index for index, token in enumerate(tokens) if token[1]] or [0]
    kept = (t for i, t in enumerate(tokens) if t[1] or not words[0] < i < words[-1])
    return list(filter(None, (_key(token[0]) for token in kept)))


def replaced(text: str, spans: Iterable[Span], word: str) -> str:
    """`text` with `word` in each of the ordered `spans`."""
    for start, end in reversed(list(spans)):
        text = text[:start] + word + text[end:]
    return text


def _tokens(text: str) -> list[Any]:
    """Words, which have a first group, and single signs."""
    return list(_PLAIN_TOKEN.finditer(text.lower()) if text.isascii() else _TOKEN.finditer(text))


def _key(word: str) -> str:
    if not word.isascii():
        word = _IGNORED.sub("", unicodedata.normalize("NFKD", word)).replace("’", "'")
    return word.casefold().removesuffix("'s")


def _spelled_keys(spelling: str) -> list[str]:
    """A link also goes by its host, and by each domain that the host is in."""
    key = _key(spelling)
    labels = host[1].split(".") if (host := _HOST.match(key)) else []
    return [key, *(".".join(labels[start:]) for start in range(len(labels) - 1))]


def _pattern(key: str, stretched: set[str]) -> str:
    def part(run: re.Match[str]) -> str:
        sign, count = run[1], len(run[0])
        if sign in stretched and count > 1:
            return f"{sign}{{1,{count}}}"
        letters = r"\w" if sign == "*" else re.escape(sign) + _LEET.get(sign, "")
        return f"[{letters}]{{{1 if sign in _LEET and count > 2 else count},{count}}}"

    return "\n(" + re.sub(r"(.)\1*", part, key) + ")(?=\n)"
