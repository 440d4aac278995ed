"""Find what must survive byte for byte: code, links, addresses, mentions and markup."""

import regex

from unbarb.text.lexicon import RUDE
from unbarb.text.spans import Word

# Each group's name is the ordinary word that the models read in its place; markup is not read.
# Every pattern is anchored or bounded, so that a search takes linear time.
_INLINE = regex.compile(
    r"""
    (?P<code>(?<![`\p{L}])(?P<ticks>`{1,3})(?!`)[^\n]{1,2000}?(?<!`)(?P=ticks)(?!`))
    | (?P<markup>
        (?<=\])\((?:[^\s()]|\([^\s()]{0,200}\)){1,2000}(?:\ "[^"\n]{0,200}")?\)
        | </?(?:a|b|i|u|s|p|br|em|strong|del|sub|sup|div|span|img|code|pre|li|ul|ol|blockquote)
          (?:\s[\w-]{1,40}=[^<>\n]{0,500})?\s?/?>
        | &(?:[a-z]{2,8}|\#\d{2,6});
        | (?<!\w):[a-z][a-z0-9_+-]{1,30}:(?!\w)
      )
    | (?P<link>
        \b(?:[a-z][a-z0-9+]{1,15}://|www\.)[^\s<>"`]*[^\s<>"`.,;:!?'\])*]
        | (?<![\w.@-])(?:[a-z0-9-]{1,63}\.){1,5}(?:com|org|net|edu|gov|io|dev|co\.uk)\b(?!@)
          (?:/(?:[^\s<>"`]*[^\s<>"`.,;:!?'\])*])?)?
      )
    | (?P<email>(?<![\w.+-])[\w.+-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,5})
    | (?P<file>(?<![\w/.~])(?:~|\.\.?)?(?:/[\w.-]{0,99}\w){2,30} | \b[a-z]:\\[\w\\.-]{0,250}\w)
    | (?P<sam>(?<![\w@*$])@\w(?:[\w.@-]{0,80}\w)? | <[@\#][!&]?\w{1,30}>
        | (?<![\w/])/?[ur]/\w{2,30})
    """,
    regex.VERBOSE | regex.IGNORECASE,
)
_FENCE = regex.compile(r"[ \t>]*+(?:[-*+] +|\d{1,3}[.)] +)?(`{3,}+(?!.*`)|~{3,}+(?!.*~))")
_DISGUISED_AT = regex.compile(r"@ss(?:es|holes?|hat)?", regex.IGNORECASE)


def find_protected(text: str) -> list[Word]:
    """The protected spans inside lines, in order. Markup has an empty reading."""
    found = []
    for match in _INLINE.finditer(text):
        kind = next(k for k in ("code", "markup", "link", "email", "file", "sam") if match[k])
        if not _DISGUISED_AT.fullmatch(match[0]) and match[0].strip(":").lower() not in RUDE:
            reading = "" if kind == "markup" else kind
            found.append(Word(match.start(), match.end(), reading, protected=True))
    return found


def find_fences(text: str) -> list[Word]:
    """Fenced code blocks. One that is never closed is prose, or it would hide all that follows."""
    blocks, start, fence = [], 0, ""
    for line in regex.finditer(r"[^\r\n]+", text):
        match = _FENCE.match(line[0])
        if match and not fence:
            start, fence = line.start() + match.start(1), match[1]
        elif fence and ((match and match[1].startswith(fence)) or line[0].rstrip().endswith(fence)):
            end = line.start() + match.end() if match else line.end()
            blocks.append(Word(start, end, "", protected=True))
            fence = ""
    return blocks
