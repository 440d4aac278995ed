"""Read through disguised spellings: symbols, stretching, spacing, look-alikes and emoji."""

import unicodedata
from functools import lru_cache

import regex

from unbarb.text.lexicon import DISGUISABLE
from unbarb.text.spans import Word

_KNOWN = frozenset(DISGUISABLE)
_KNOWN_LINES = "\n".join(DISGUISABLE)
_LOOK_ALIKES = str.maketrans(
    "авсԁеһніјкморԛгѕтυхуѡпαβεηικνορτχγςϲıɑɡłøƒᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏ",
    "abcdehhijkmopqrstuxywnabenikvoptxyccia" + "glofabcdefghijklmnoprstuvwy",
)
_STANDS_FOR = {
    **dict.fromkeys("*#%_-", "[a-z]"),
    **dict.fromkeys("1!|", "[il]"),
    **dict.fromkeys("5$", "s"),
    **dict.fromkeys("7+", "t"),
    **{"0": "[ou]", "3": "e", "4": "a", "8": "b", "9": "g", "@": "[aeiou]", "v": "[uv]"},
}
_EMOJI = {"🖕": "asshole", "💩": "shit"}

_RUDE_EMOJI = regex.compile(rf"(?:([{''.join(_EMOJI)}])[\p{{Emoji_Modifier}}\ufe0f]?)+")
_TOKEN = regex.compile(r"[\p{L}\p{N}@$Ⓐ-ⓩ][\p{L}\p{N}\p{M}\p{Cf}Ⓐ-ⓩ*@$!#%|+_-]*")
_SPACED = regex.compile(
    r"(?<![\w'’])[\p{L}\d$@!](?P<gap>[ .*_/-]|\. )[\p{L}\d$@!]"
    r"(?:(?P=gap)[\p{L}\d$@!]){1,30}(?![\w'’])"
)
_INVISIBLE = regex.compile(r"[\p{Cf}\p{Mn}\p{Me}]")
_STRETCH = regex.compile(r"(\p{L})\1{2,}")
# A55, 5s, $5k, C++
_CODE_NAME = regex.compile(r"[A-Z]{1,2}\d+|\d+[a-zA-Z]{1,2}|[$\d]+\w?|(?![aA]\*\*)\w[+#*-]{1,2}\d?")
_FILLERS = frozenset(["a", "i", "u", "an", "you", "are", "off", "up", "this", "it", "the", "will"])


def fold(word: str) -> str:
    """Lower-case, without accents, invisible characters, or look-alikes among Latin letters."""
    if word.isascii():
        return word.lower()
    parts = (unicodedata.normalize("NFKD", character) for character in word)
    plain = _INVISIBLE.sub("", "".join(part[:3] for part in parts)).lower().replace("’", "'")
    latin = plain.translate(_LOOK_ALIKES)
    return latin if regex.search(r"\p{Latin}", plain) and latin.isascii() else plain


def unstretch(word: str) -> str:
    return str(_STRETCH.sub(r"\1\1", word))


def find_emoji(text: str) -> list[Word]:
    return [Word(m.start(), m.end(), _EMOJI[m[1]]) for m in _RUDE_EMOJI.finditer(text)]


def find_spaced(text: str) -> list[Word]:
    """Known words spelled out letter by letter, perhaps among short ordinary ones."""
    return [word for run in _SPACED.finditer(text) for word in _spelled_out(run)]


def find_misspelled(text: str) -> list[Word]:
    """Known words written with symbols, digits, look-alikes or stretched letters."""
    found = []
    for token in _TOKEN.finditer(text):
        if word := _token_word(token[0], token.start()):
            found.append(word)
        elif not token[0].isalnum():
            for part in regex.finditer(r"[^_\p{Cf}-]+", token[0]):
                start = token.start() + part.start()
                if word := _token_word(part[0], start):
                    found.append(word)
                elif part[0].lower() in _KNOWN:  # Joined to its neighbours by invisible spaces.
                    found.append(Word(start, start + len(part[0]), part[0].lower()))
    return found


def _token_word(token: str, start: int) -> Word | None:
    # "idiot!" and "**idiot**" end in punctuation, but "f***" does not.
    for spelling in dict.fromkeys([token.rstrip("!*_-|+#%"), token.rstrip("!_-|+")]):
        if spelling.isascii() and spelling.lower() in _KNOWN:
            return None
        if reading := _reveal(spelling):
            return Word(start, start + len(spelling), reading)
    return None


def _reveal(spelling: str) -> str | None:
    folded = fold(spelling)
    if folded in _KNOWN:
        return folded
    if folded.isalpha() and not _STRETCH.search(folded) and "v" not in folded[1:2]:
        return None
    if _CODE_NAME.fullmatch(spelling):
        return None
    short = _STRETCH.sub(r"\1\1\1", folded)
    return _match(short) if 3 <= len(short) <= 30 and regex.search(r"[a-z]", short) else None


@lru_cache(maxsize=4096)
def _match(spelling: str) -> str | None:
    if "-" in spelling and len(spelling) < 4:
        return None
    stretched = _STRETCH.search(spelling)
    pattern = ""
    for run in regex.finditer(r"(\p{L})\1+|.", spelling):
        letter = _STANDS_FOR.get(run[0][0]) or regex.escape(run[0][0])
        pattern += letter + ("" if len(run[0]) == 1 else "{1,2}" if stretched else "{2}")
    match = regex.search(rf"(?m)^{pattern}$", _KNOWN_LINES)
    return str(match[0]) if match else None


def _spelled_out(run: regex.Match) -> list[Word]:
    """The run as known words and fillers, or nothing: "c l a s s" hides no word."""
    stride = 1 + len(run["gap"])
    letters = run[0][::stride]
    parses: dict[int, list[Word]] = {0: []}
    for last in range(1, len(letters) + 1):
        for first in parses:
            part = letters[first:last]
            if reading := part.lower() if part.lower() in _FILLERS else _reveal(part):
                span = run.start() + first * stride, run.start() + (last - 1) * stride + 1
                parses[last] = [*parses[first], Word(*span, reading)]
                break
    words = parses.get(len(letters), [])
    return words if any(len(word.reading) > 2 and word.reading in _KNOWN for word in words) else []
