"""Find what stands in prose without being prose: links, addresses, mentions, files and code."""

import re
from collections.abc import Iterator

from unbarb.read.prose import CODE, EMAIL, FILE, LINK, MENTION, Change, at_line_starts

_EXTENSIONS = """bak bat bin c cc cfg conf cpp cs css csv dat db dll doc docx env exe gif go gz h
hpp htm html ini ipynb iso jar java jpeg jpg js json jsx kt lock log lua md mkv mov mp3 mp4 pdf php
png ppt pptx py rar rb rs sh sql svg swift tar tex tgz tmp toml ts tsv tsx txt vue wav webm webp xls
xlsx xml yaml yml zip"""
_URL_REST = r"""[^\s<>"`\0-\x07]*[^\s<>"`\0-\x07.,;:!?'\])*…”’]"""
_CAMEL = r"[a-z]{2,}+(?:[A-Z][a-z\d]{2,}+)++"
# Each pattern starts only where a word does, or is bounded, so that a search takes linear time.
_THING = re.compile(
    rf"""
    (?P<emoji>(?<!\w):[a-z][a-z\d_+-]{{1,30}}:(?!\w) | <a?(?P<name>:\w{{2,32}}:)\d++>)
    | (?P<email>(?<![\w.+-])[\w.+-]{{1,64}}+@[\w-]{{1,63}}+(?:\.[\w-]{{1,63}}+){{1,5}})
    | (?P<link>(?i:
        (?:https?://|\b(?:[a-z][a-z\d+]{{1,15}}+://|www\.)){_URL_REST}
        | (?<![\w.@-])(?:[a-z\d-]{{1,63}}+\.){{1,5}}(?:com|org|net|edu|gov|io|dev|gg|co\.uk)\b
          (?:/(?:{_URL_REST})?)?
      ))
    | (?P<mention>(?<![\w@*$])@(?![sS$]{{2}})\w(?:[\w.@-]{{0,80}}\w)? | <[@\#][!&]?\w{{1,30}}>
        | (?<![\w/])/?[ur]/\w[\w-]{{1,30}})
    | (?P<file>(?<![\w/.~\\-])(?:
        (?:~|\.\.?)(?:/[\w.-]{{0,99}}\w)++/? | (?:/[\w.-]{{0,99}}\w){{2,}}+/?
        | [a-zA-Z]:\\[\w\\.-]{{0,250}}\w
        | (?!(?:\w\.){{2}})/?(?:[\w-]++[./]){{1,12}}(?<=\.)
          (?:{"|".join(_EXTENSIONS.split())})(?![\w']|\.\w)(?::\d++)*+
      ))
    | (?P<code>(?<![\w.-])(?:
        \$\{{[\w.]{{1,60}}\}} | \{{\{{\ ?[\w.]{{1,60}}\ ?\}}\}}
        | --[a-z]{{2}}[a-z\d-]*+(?:=[^\s\0-\x07]*\w)?
        | (?:[a-zA-Z_]\w*+(?:\.|::|->)){{0,8}}[a-zA-Z_]\w*+
          \((?!e?s\))(?:[\w.=*"'-]++(?:,\ ?[\w.=*"'-]++){{0,8}})?\)(?!\w)
      ))
    | (?P<identifier>(?<![\w.$@*-])(?:[a-zA-Z_]\w*+\.){{0,8}}
        (?:_*+[a-zA-Z][a-zA-Z\d]*+(?:_++[a-zA-Z\d]++)++_*+|{_CAMEL})(?!\w))
    """,
    re.VERBOSE,
)
_READINGS = {"email": EMAIL, "link": LINK, "mention": MENTION, "file": FILE}
_HINT = re.compile(r"[@/_\\{]|--\w|[.:(](?:[^\s.]|(?<=\())|[A-Z](?<=[a-z].)")
_CHUNK = re.compile(r"(?:[^\s\x07]|(?<=,) (?=[^\s(]{1,30}[,)])|(?<=\{\{) | (?=\}\}))+")
_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|\d+")
_ADDRESSING = frozenset(["you", "your", "youre", "yourself", "u", "ur"])

_PROGRAMS = """apt apt-get awk brew cargo cat cd chmod chown cmake conda cp curl docker echo gcc git
grep helm kill killall kubectl ls make mkdir mv node npm npx pip pip3 pkill pnpm pytest python
python3 rm rsync scp sed ssh sudo systemctl tar touch uv wget yarn"""
PROGRAM = rf"(?:{'|'.join(_PROGRAMS.split())})"
_COMMAND = re.compile(rf"[ \t]*+((?:\$ |>>> |{PROGRAM} )[^\n\x07]++)")
_SHELL_SIGN = re.compile(
    rf"\$ {PROGRAM}\b|.*?(?: --?[a-zA-Z\d]| [~.]*/\w| [|>] | && |\w[=(]| = )"
    r"|\w+ (?:add|branch|checkout|clone|commit|install|merge|pull|push|rebase|run) [\w./:@-]+$"
)
# These programs' names also start sentences.
_VERB_AND_WORD = re.compile(r"(?:cat|echo|kill|make|touch) +[a-zA-Z']+(?!\S| >>? \S*[./]\w)")
_QUOTED = re.compile(r""""[^"]*+"|(?<!\w)'[^']*+'""")
_SENTENCE_SIGN = re.compile(
    r"(?i)[,!?.] \w|[a-z][.!?]$|(?<!\S)(?:an?|the|is|are|was|you|your|u|ur|i|it|and|but|for|to|this"
    r"|that|yourself|them|him|her|me|my)(?![^\s,.!?'])"
)
_INDENTED = re.compile(r"(?: {4}|\t)[ \t]*+([^\n\x07]++)")
_CODE_SIGN = re.compile(
    r"(?!(?i:your?|ur?) )[\w.\[\] ]{1,60}? [-+:]?= \S"
    r"|(?:\w+ ){0,3}[\w.]++\(.*\)[;:]?\s*+$|.*[{}]\s*+$"
    r"|(?:if|elif|while|for) (?=.{0,80}(?: is | in |[=<>(])).*+(?<=:)"
    r"|(?:import|return|from [\w.]+ import) [\w.]+;?\s*+$"
)


def find_code_lines(text: str) -> Iterator[Change]:
    """Shell commands, and indented lines that are plainly code."""
    found = [
        line.span(1) for line in at_line_starts(_COMMAND, text) if _is_command(line[1].rstrip())
    ]
    if "    " in text or "\t" in text:
        found += [
            line.span(1) for line in at_line_starts(_INDENTED, text) if _CODE_SIGN.match(line[1])
        ]
    for end, start in sorted({end: start for start, end in found}.items()):
        yield start, start + len(text[start:end].rstrip()), CODE


def _is_command(line: str) -> bool:
    if _VERB_AND_WORD.match(line):
        return False
    return bool(_SHELL_SIGN.match(line)) and not _SENTENCE_SIGN.search(_QUOTED.sub("''", line))


def find_things(text: str) -> Iterator[Change]:
    if not _HINT.search(text):
        return
    for chunk in _CHUNK.finditer(text):
        if (chunk[0].islower() and chunk[0].isalpha()) or not _HINT.search(chunk[0]):
            continue
        for thing in _THING.finditer(text, *chunk.span()):
            kind, (start, end) = thing.lastgroup or "", thing.span()
            if kind == "link" and thing[0].count("(") > thing[0].count(")"):
                end += text.startswith(")", end)
            if kind == "emoji":
                yield start, end, thing["name"] or thing[0]
            elif kind != "identifier" or _is_identifier(thing[0]):
                yield start, end, _READINGS.get(kind, CODE)


def _is_identifier(name: str) -> bool:
    """Not "d_rn", "d_a_r_n" or "thank_you", which are speech."""
    parts = [part.lower() for part in _PARTS.findall(name)]
    return sum(len(part) > 1 for part in parts) > 1 and _ADDRESSING.isdisjoint(parts)
