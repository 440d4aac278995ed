"""Read characters as they look: mend mojibake, drop the invisible and fold look-alikes."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import regex

from unbarb.read.prose import Change, Prose

_UNUSUAL = re.compile(r"[^\0-\x7f‘’“”–—…]")
# A UTF-8 lead byte and a continuation byte, as Latin-1 or Windows-1252 shows them.
_CONTINUATION = "\x80-\xbfŒœŠšŸŽžƒˆ˜–—‘-„†-•…‰‹›€™"
_MOJIBAKE = re.compile(rf"(?:[Â-ô][{_CONTINUATION}]{{1,3}}){{1,40}}")
_INVISIBLE = regex.compile(
    # Joiners, variation selectors and tags are parts of emoji.
    r"(?:\p{Extended_Pictographic}(?<![🅰-🆉Ⓜ])[\ufe0f\p{Emoji_Modifier}\U000e0020-\U000e007f]*+"
    r"(?:\u200d(?=\p{Extended_Pictographic}))?|\ufe0f\u20e3)(*SKIP)(*FAIL)"
    r"|[\p{Default_Ignorable_Code_Point}\p{Cf}\x80-\x84\x86-\x9f]+"
)
_ACCENTED = regex.compile(r"[\p{Latin} -~][\p{Mn}\p{Me}](?<![\ufe0f\u20e3])\p{M}*+")
_STYLED = regex.compile(
    r"[ᴀ-ᴢꜰꜱꞯɢɪɴʀʏʙʜʟ⒜-ⓩ🄐-🆉！-～ﬀ-ﬆℂ-ⅉ\U0001d400-\U0001d7ff\u2800]"
    r"|(?<![🇦-🇿])(?:[🇦-🇿]{2})*+[🇦-🇿]"  # An even number of these are flags.
)
_LETTER_NAME = re.compile(r"(?:LATIN|INDICATOR SYMBOL) (.*) ([A-Z])$")
_SUSPECT = regex.compile(r"(?V1)[\p{L}--[\0-\xf7\xf9-\u0130\u0132-\u0140\u0143-\u017f]]")
_WORD = regex.compile(r"\p{L}+")
_CLAUSE = re.compile(r"(?:[^\n\x07.!?]|[.!?](?! ))++")
_ASCII_LETTER = re.compile(r"[a-zA-Z]")


def as_seen(prose: Prose) -> Prose:
    if not prose.text.isascii() and _UNUSUAL.search(prose.text):
        for step in (_mojibake, _invisible, _accents, _styled, _look_alikes):
            prose = prose.changed(step(prose.text))
    return prose


def _mojibake(text: str) -> Iterator[Change]:
    for run in _MOJIBAKE.finditer(text):
        start, end = run.span()
        mended = _mended(text[max(start - 1, 0) : start], run[0], text[end : end + 1])
        sizes = [len(character.encode(errors="replace")) for character in mended]
        if sum(sizes) == end - start:
            for character, size in zip(mended, sizes, strict=True):
                yield start, (start := start + size), character
        elif mended != run[0]:
            yield start, end, mended


@lru_cache(maxsize=4096)
def _mended(before: str, run: str, after: str) -> str:
    from ftfy import fix_encoding

    before, after = (side if side.isascii() else "" for side in (before, after))
    mended = fix_encoding(before + run + after)
    whole = mended.startswith(before) and mended.endswith(after)
    return mended[len(before) : len(mended) - len(after)] if whole else run


def _invisible(text: str) -> Iterator[Change]:
    """Where they are all that separates words, they are read as spaces."""
    for run in _INVISIBLE.finditer(text):
        start, end = run.span()
        sides = text[max(start - 3, 0) : start] + text[end : end + 3]
        blank = run[0] in "\u3164\uffa0" or (
            run[0] == "\u200b" and len(sides) == 6 and sides.isalpha() and _is_spaced(text, start)
        )
        yield start, end, " " * blank


def _is_spaced(text: str, place: int) -> bool:
    before = text[max(place - 20, 0) : place].rpartition(" ")[2]
    return "\u200b" in before or "\u200b" in text[place + 1 : place + 20].partition(" ")[0]


def _accents(text: str) -> Iterator[Change]:
    """Accents that make a letter join it. The rest are decoration."""
    for letter in _ACCENTED.finditer(text):
        composed = unicodedata.normalize("NFC", letter[0][:4])
        yield letter.start(), letter.end(), composed if len(composed) == 1 else letter[0][0]


def _styled(text: str) -> Iterator[Change]:
    for run in _STYLED.finditer(text):
        for place, character in enumerate(run[0], run.start()):
            yield place, place + 1, _unstyled(character)


@lru_cache(maxsize=4096)
def _unstyled(character: str) -> str:
    """A boxed, wide, mathematical or small capital letter as the plain one."""
    if name := _LETTER_NAME.search(unicodedata.name(character, "")):
        return name[2].lower() if "SMALL" in name[1] else name[2]
    plain = unicodedata.normalize("NFKC", character).replace("\u2800", " ")
    return plain if plain.isascii() else character


def _look_alikes(text: str) -> Iterator[Change]:
    """In words with Latin letters, or in a Latin sentence whose other letters all look Latin."""
    if not _SUSPECT.search(text):
        return
    for clause in _CLAUSE.finditer(text):
        latin = len(_ASCII_LETTER.findall(clause[0]))
        others = _SUSPECT.findall(clause[0]) if latin else []
        if not others:
            continue
        disguised = latin >= len(others) and all(map(_latin, others))
        for word in _WORD.finditer(text, *clause.span()):
            if not word[0].isascii() and (disguised or _ASCII_LETTER.search(word[0])):
                folded = _SUSPECT.sub(lambda letter: _latin(letter[0]), word[0])
                if len(folded) == len(word[0]):
                    yield word.start(), word.end(), folded


@lru_cache(maxsize=4096)
def _latin(letter: str) -> str:
    """The ASCII letter that Unicode lists as confusable with this one in either case, or ""."""
    from confusable_homoglyphs.confusables import confusables_data

    for form in (letter, letter.swapcase()):
        for entry in confusables_data.get(form, ()):
            bare = "".join(c for c in entry["c"] if unicodedata.category(c) not in ("Mn", "Cf"))
            if len(bare) == 1 and bare.isascii() and bare.isalpha():
                if bare == "l" and form.isupper():  # Unicode files "I" under "l".
                    bare = "I"
                return bare.upper() if letter.isupper() else bare.lower()
    return ""
