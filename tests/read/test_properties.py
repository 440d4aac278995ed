"""What holds for any text. `UNBARB_FUZZ_SECONDS=600` turns the first two into a long run."""

import os
import random
import re
import time
from itertools import count, pairwise

import pytest
from markdown_it import MarkdownIt

from unbarb import InputError
from unbarb.edits import replacing, to_edits
from unbarb.read import language, read
from unbarb.results import apply_edits

DIALECTS = ["auto", "auto", "markdown", "html", "bbcode", "none"]
PIECES = [
    *"\n\r\t     .,!?*`_>-@/()[]<&|\\#:~\"'\0\x03\x07\u200b\u200d\u0301\xa0\x85\ud800🙂🖕é字。аﬁ🇦🅸",
    *("darn", " darn ", "the ", "Word", "d a r n", "sooo", "12", "a.io", "@kim", "a_bc_de", "link"),
    *(
        "```",
        "\n\n",
        "\r\n",
        "\n> ",
        "\n- ",
        "    ",
        "**",
        "~~",
        "||",
        "](x)",
        "![",
        "]: /u",
        "Ann: ",
    ),
    *("<b>", "</b>", "<a href='x'>", "</a>", "<br>", "<p>", "<code>", "</code>", "<!--", "-->"),
    *(
        "[b]",
        "[/b]",
        "[quote]",
        "[/quote]",
        "[url=x]",
        "[/url]",
        "&amp;",
        "&#1;",
        "&c",
        "Ã©",
        "â€™",
    ),
]
WORDS = ["the", "darn", "printer", "jammed", "again", "today", "old", "paper", "café", "don't"]
STYLES = [
    *("**{}**", "*{}*", "_{}_", "~~{}~~", "<b>{}</b>", '<span class="x">{}</span>'),
    "[{}](https://example.org/darn)",
]
THINGS = ["`darn it`", "https://example.org/darn", "@kim", "kim@example.org", "src/darn.py"]


@pytest.fixture(autouse=True)
def _no_identifier(monkeypatch):
    monkeypatch.setattr(language, "_probabilities", lambda sentence: (0.0, 1.0))


def seeds(number):
    stop = time.monotonic() + float(os.environ.get("UNBARB_FUZZ_SECONDS", 0)) / 2
    for seed in count():
        if seed >= number and time.monotonic() > stop:
            return
        yield random.Random(seed)


def reworded(text, chance):
    words = text.split(" ")
    for _ in range(chance.randint(1, 3)):
        start = chance.randrange(len(words) + 1)
        new = chance.sample(["fine", "Quite", "new,"], chance.randint(0, 2))
        words[start : start + chance.randint(0, 3)] = new
    return " ".join(words)


def phrase(chance, styles=STYLES):
    parts = []
    for _ in range(chance.randint(1, 4)):
        if (draw := chance.random()) < 0.3 and len(styles) > len(STYLES) - 2:
            style = chance.choice(styles)
            parts.append(style.format(phrase(chance, [s for s in styles if s[0] != style[0]])))
        else:
            parts.append(chance.choice(THINGS if draw > 0.9 else WORDS))
    return " ".join(parts)


def assert_ordered(edits, start, end):
    places = [start, *(place for edit in edits for place in (edit.start, edit.end)), end]
    assert places == sorted(places)


def check_noise(chance):
    source = "".join(chance.choices(PIECES, k=chance.randint(1, 30))) * chance.choice([1, 1, 1, 20])
    try:
        passages = read(source, chance.choice(DIALECTS))
    except InputError:
        return
    assert all(one.end <= other.start for one, other in pairwise(passages)), source
    for passage in passages[:3]:
        text = passage.text
        assert 0 <= passage.start <= passage.starts[0] < passage.ends[-1] <= passage.end, source
        assert len(text) == len(passage.starts) <= 500 and text == " ".join(text.split()), source
        assert not re.search(r"[\0-\x1f\x7f-\x9f\ud800-\udfff]", text + passage.speech), source
        assert {text[a:b] for a, b in passage.stand_ins} <= {"code", "link", "file", "email", "sam"}
        assert to_edits(source, passage, text) == [], (text, source)
        edits = to_edits(source, passage, reworded(text, chance))
        assert_ordered(edits or [], passage.start, passage.end)
        for replacement in ("", "[removed]"):
            assert_ordered(replacing(source, passage, replacement), 0, len(source))


def check_rewording(chance):
    margin, wrap = chance.choice([("", " "), ("", "\n"), ("> ", "\n> "), ("- ", "\r\n  ")])
    source = f"{margin}the {phrase(chance)} old{wrap}paper {phrase(chance)}."
    [passage] = read(source)
    candidate = reworded(passage.text, chance)
    edits = to_edits(source, passage, candidate)
    if edits is None or not candidate.strip("."):
        return False
    output = apply_edits(source, edits)
    seen = " ".join(passage.text for passage in read(output))
    assert seen.replace(" ", "") == candidate.replace(" ", ""), (source, candidate, output)
    before, after = map(structure, (source, output))
    remaining = iter(before)
    assert all(part in remaining for part in after), (source, output)
    return True


def structure(source, parser=MarkdownIt().enable("strikethrough")):  # noqa: B008
    tokens = [t for block in parser.parse(source) for t in [block, *(block.children or [])]]
    kept = [t for t in tokens if t.type not in ("text", "inline", "softbreak")]
    return [(token.type, token.content, token.attrs) for token in kept]


def test_any_text_gives_ordered_bounded_passages_and_edits():
    for chance in seeds(1200):
        check_noise(chance)


def test_edits_give_the_candidate_and_keep_the_structure():
    accepted = [check_rewording(chance) for chance in seeds(500)]
    assert sum(accepted) > 0.7 * len(accepted)


def test_links_mentions_and_emphasis_do_not_change_speech():
    for seed in range(200):
        chance = random.Random(seed)
        words = chance.sample(WORDS, 5)
        [plain] = read(" ".join(words))
        place = chance.randrange(5)
        added = ["{} https://example.org/a", "@kim {}", "{} kim@example.org", *STYLES]
        words[place] = chance.choice(added).format(words[place])
        assert [passage.speech for passage in read(" ".join(words))] == [plain.speech], words
