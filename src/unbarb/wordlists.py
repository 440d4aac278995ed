"""Find a user's own words and phrases in a sentence."""

import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache

import regex

from unbarb.errors import InputError
from unbarb.read import Passage

Span = tuple[int, int]

WORD = regex.compile(
    r"[\p{L}\p{N}](?:[\p{L}\p{N}\p{M}]|(?<=\p{L})['’](?=\p{L}))*+|(?=\p{Extended_Pictographic})\X"
)
_ENTRY = regex.compile(
    rf"(?s)[@#]?(?=(?:{WORD.pattern})).*(?<=[\p{{L}}\p{{N}}\p{{M}}\p{{So}}\p{{Sk}}/])"
)
_POSSESSIVE = regex.compile(r"['’][sS]\Z")
_ACCENTS = regex.compile(r"[\p{M}\p{Emoji_Modifier}]")


class WordList:
    """Whole words in any case, with or without "'s". A link or mention matches as it is spelled."""

    def __init__(self, entries: Iterable[str]) -> None:
        self._wanted: set[tuple[str, ...]] = set()
        for entry in filter(None, (entry.strip() for entry in entries)):
            if not _ENTRY.fullmatch(entry):
                raise InputError(f"A listed word must start and end as a word does: '{entry}'.")
            self._wanted.add((_key(entry),))
            if entry[0] != "@":
                self._wanted.add(tuple(map(_key, WORD.findall(entry))))
        self._sizes = {len(entry) for entry in self._wanted}

    def __bool__(self) -> bool:
        return bool(self._wanted)

    def find(self, text: str, spellings: Mapping[Span, str] | None = None) -> list[Span]:
        """The listed words of `text`, in order. `spellings` has what its stand-ins stand for."""
        if not self._wanted:
            return []
        spelled = {start: spelling for (start, _), spelling in (spellings or {}).items()}
        words = list(WORD.finditer(text))
        keys = [_key(spelled.get(word.start(), word[0])) for word in words]
        found = {
            word.span()
            for size in self._sizes
            for start in range(len(keys))
            if tuple(keys[start : start + size]) in self._wanted
            for word in words[start : start + size]
        }
        return sorted(found)

    def find_in(self, source: str, passage: Passage) -> list[Span]:
        spans = passage.stand_ins if self._wanted else ()
        return self.find(passage.text, {span: passage.spelling(source, *span) for span in spans})


@lru_cache(maxsize=16)
def word_list(entries: tuple[str, ...]) -> WordList:
    return WordList(entries)


def replaced(text: str, spans: Iterable[Span], word: str) -> str:
    """`text` with `word` in each of the ordered `spans`."""
    for start, end in reversed(list(spans)):
        text = text[:start] + word + text[end:]
    return text


def _key(word: str) -> str:
    if not word.isascii():
        word = _ACCENTS.sub("", unicodedata.normalize("NFKD", word)).replace("’", "'")
    return str(_POSSESSIVE.sub("", word.casefold()))
