"""Split a text into sentences and clauses, with exact offsets."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import regex
from sentencex import get_sentence_boundaries

from unbarb.text.lexicon import ENGLISH, FUNCTION
from unbarb.text.protected import find_fences, find_protected
from unbarb.text.spans import Word, blank_out
from unbarb.text.words import find_words, plain_text

# The generator was trained on at most 20 words and copies well up to about this many. The limit
# on characters keeps two clauses together inside every model's 512 tokens.
_CLAUSE_WORDS = 32
_CLAUSE_CHARACTERS = 250
_SENTENCE_CLAUSES = 6
_WINDOW = 2000

# A line, with the lines that only continue it: hard-wrapped prose goes on in lower case.
_BLOCK = regex.compile(r"(?:[^\r\n]++|(?<=[\p{L},] ?)\r?\n(?= {0,3}\p{Ll}))+")
_MARKERS = regex.compile(r"(?:\s*+(?:>|(?:[-*+•]|\d{1,3}[.)]|#{1,6}|\[[ xX]\])(?=\s)))*+\s*+")
_NOT_ASCII = regex.compile(r"[^ -~\n]")
_WIDE_END = regex.compile(r"[。！？]+")
_BEFORE_CUT = regex.compile(r"[\s。！？]")
_PLAIN_END = regex.compile(r"(?<![\w.])(\p{L}{2,20})(\.|[!?…]+) +(?=\p{Lu})")
_WHOLE_WORDS = (ENGLISH | FUNCTION) - {"ll", "ve", "re"}
_PAUSES = frozenset(",.;:!?…—")
_JOINERS = frozenset(
    ["and", "but", "because", "so", "or", "while", "when", "if", "which", "who", "that", "then"]
)


@dataclass(frozen=True)
class Passage:
    """`text[start:end]`, a sentence or a clause, with its one or more words.

    `text` is the whole source with its markup blanked out, so offsets are the source's own.
    """

    text: str
    start: int
    end: int
    words: tuple[Word, ...]

    def plain(self, *, cased: bool = False) -> str:
        return plain_text(self.text, self.words, self.end, cased=cased)

    @property
    def shouted(self) -> bool:
        letters = "".join(self.spelling(word) for word in self.words if not word.protected)
        return len(letters) > 1 and letters.isupper()

    def spelling(self, word: Word) -> str:
        return self.text[word.start : word.end]

    def is_emoji(self, word: Word) -> bool:
        return not any(map(str.isalnum, self.spelling(word)))

    def pauses_before(self, index: int) -> bool:
        """Whether punctuation, or the passage's edge, lies just before `words[index]`."""
        if not 0 < index < len(self.words):
            return True
        return not _PAUSES.isdisjoint(
            self.text[self.words[index - 1].end : self.words[index].start]
        )


def split_sentences(text: str) -> list[Passage]:
    """The sentences that have words. Code blocks and list, quote and heading marks are in none."""
    prose = blank_out(text, find_fences(text), "\n")
    protected = find_protected(prose)
    words = find_words(prose, protected)
    starts = [word.start for word in words]
    # Full stops inside links and disguises end no sentence.
    odd = [
        word for word in words if not word.protected and not prose[word.start : word.end].isalnum()
    ]
    outline = blank_out(blank_out(prose, protected, "X"), odd, "X")
    view = blank_out(text, [span for span in protected if not span.reading], "\0")
    sentences: list[Passage] = []
    for start, end in _sentence_spans(outline):
        inside = words[bisect_left(starts, start) : bisect_left(starts, end)]
        if inside:
            sentences += _bounded(Passage(view, start, end, tuple(inside)))
    return sentences


def _bounded(sentence: Passage) -> Iterator[Passage]:
    """A run-on of many clauses counts as several sentences, so that none takes long."""
    clauses = split_clauses(sentence)
    for first in range(0, len(clauses), _SENTENCE_CLAUSES):
        part = clauses[first : first + _SENTENCE_CLAUSES]
        start, words = part[0].start, tuple(word for clause in part for word in clause.words)
        end = start + len(sentence.text[start : part[-1].end].rstrip())
        yield Passage(sentence.text, start, max(end, words[-1].end), words)


def split_clauses(sentence: Passage) -> list[Passage]:
    """The sentence itself if it is short, else parts that are, cut where a reader would pause."""
    text, words = sentence.text, sentence.words
    clauses, first, start = [], 0, sentence.start
    while (room := _room(words[first : first + _CLAUSE_WORDS])) < len(words) - first:
        middle = first + min(room, (len(words) - first) // 2)
        cut = max(
            range(first + max(1, room // 4), first + room + 1),
            key=lambda i: (_pause(text, words, i) * (len(words) - i > 2), -abs(i - middle)),
        )
        clauses.append(Passage(text, start, words[cut].start, words[first:cut]))
        first, start = cut, words[cut].start
    return [*clauses, Passage(text, start, sentence.end, words[first:])]


def _room(words: Sequence[Word]) -> int:
    """How many of `words` fit in a clause."""
    total, previous = 0, words[0].start
    for count, word in enumerate(words):
        total += len(word.reading) + min(word.start - previous, 5) + (word.start == previous)
        previous = word.end
        if total > _CLAUSE_CHARACTERS - 5:
            return max(count, 1)
    return len(words)


def _pause(text: str, words: Sequence[Word], index: int) -> int:
    gap = text[words[index - 1].end : words[index].start]
    if regex.search(r"[.!?;…—]|: | - ", gap):
        return 4
    return 2 * ("," in gap) + (words[index].reading in _JOINERS)


def _sentence_spans(outline: str) -> Iterator[tuple[int, int]]:
    for block in _BLOCK.finditer(outline):
        markers = _MARKERS.match(block[0])
        start = block.start() + (markers.end() if markers else 0)
        for cut in [*_cuts(outline, start, block.end()), block.end()]:
            raw = outline[start:cut]
            if raw.strip():
                yield cut - len(raw.lstrip()), start + len(raw.rstrip())
            start = cut


def _cuts(outline: str, start: int, end: int) -> Iterator[int]:
    """Where sentences start. The splitter sees a window at a time, which keeps the time linear."""
    while start < end:
        stop = min(start + _WINDOW, end)
        found = get_sentence_boundaries("en", _NOT_ASCII.sub(_ascii, outline[start:stop]))
        cuts = [start + boundary["start_index"] for boundary in found[1:]]
        # The splitter reads "me." and "no." as abbreviations, and does not cut inside quotes.
        for match in _PLAIN_END.finditer(outline, start, stop):
            if match[2] != "." or match[1].lower() in _WHOLE_WORDS:
                cuts.append(match.end())
        cuts += [match.end() for match in _WIDE_END.finditer(outline, start, stop)]
        # Never inside a word, and never inside "file.txt".
        cuts = sorted({c for c in cuts if start < c < stop and _BEFORE_CUT.match(outline[c - 1])})
        yield from cuts
        start = cuts[-1] if cuts and stop < end else stop


def _ascii(match: regex.Match) -> str:
    """A stand-in of the same kind. The splitter panics on some characters of several bytes."""
    character = match[0]
    if character.isalnum():
        return "X" if character.isupper() else "x"
    return " " if character.isspace() else {"“": '"', "”": '"', "’": "'"}.get(character, "~")
