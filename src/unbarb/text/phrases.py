"""Find a user's own words and phrases."""

from collections.abc import Iterable

from unbarb.errors import InputError
from unbarb.text.protected import find_protected
from unbarb.text.sentences import Passage
from unbarb.text.spans import Word
from unbarb.text.words import find_words


class Phrases:
    """Whole words in any case, with or without "'s". A link or mention matches as it is spelled."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self._wanted = set()
        for phrase in filter(None, (phrase.strip().lower() for phrase in phrases)):
            words = find_words(phrase, find_protected(phrase))
            if not words or words[0].start > 0 or words[-1].end < len(phrase):
                raise InputError(f"A listed word must start and end as a word does: '{phrase}'.")
            self._wanted.add(tuple(_key(phrase, word) for word in words))
        self._sizes = {len(phrase) for phrase in self._wanted}

    def find(self, passage: Passage) -> set[Word]:
        keys = [_key(passage.text, word) for word in passage.words] if self._wanted else []
        return {
            word
            for size in self._sizes
            for start in range(len(keys))
            if tuple(keys[start : start + size]) in self._wanted
            for word in passage.words[start : start + size]
        }


def _key(text: str, word: Word) -> str:
    key = text[word.start : word.end].lower() if word.protected else word.reading
    return key.removesuffix("'s")
