import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbarb.text.language import is_foreign
from unbarb.text.sentences import split_clauses, split_sentences

PIECES = [
    *"\n\r\t .,!?*`_>-@/()[]\"'\u200d\xa0\u3000B\ud800🙂🖕é字",
    "darn",
    "s h i t",
    "Word",
    "```",
    "a.io",
    "12",
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=80).map("".join)


def sentences(text):
    return [text[sentence.start : sentence.end] for sentence in split_sentences(text)]


def plain(text):
    return " ".join(sentence.plain() for sentence in split_sentences(text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Mr. Wu owes 🙂 $4.20.  Pay up!", ["Mr. Wu owes 🙂 $4.20.", "Pay up!"]),
        ("# Title\r\n\r\n> - [x] one\r\n2. two", ["Title", "one", "two"]),
        ("a line that is\nwrapped\nNew line", ["a line that is\nwrapped", "New line"]),
        ("Look:\n```sh\necho darn\n```\nDone.", ["Look:", "Done."]),
        ("See https://example.org/a.B?c. Then go.", ["See https://example.org/a.B?c.", "Then go."]),
        ("Plan B\xa0. It hurt me. Go", ["Plan B\xa0.", "It hurt me.", "Go"]),
        ("Run: ```\nls\n```\nStill read.", ["Run: ```", "ls", "Still read."]),
        (" \n🙂 ... ", []),
    ],
)
def test_sentences_have_exact_offsets(text, expected):
    assert sentences(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("what a cr@p sh*t d4mn a$$ day", "what a crap shit damn ass day"),
        ("craaaaap, daaamn!", "crap, damn!"),
        ("it is c r a p and d.u.m.b", "it is crap and dumb"),
        ("ѕtuрid ｃｒａｐ mo\u200bron cráp", "stupid crap moron crap"),
        ("**1diot**! dumb-a$$", "idiot ! dumb-ass"),
        ("you\u200bdumb\u200bidiot", "you dumb idiot"),
        ("Dick move. I don`t care, it`s :crap:", "dick move. i don t care, it s :crap:"),
        ("thanks 🖕🏽", "thanks asshole"),
        ("c l a s s of 4th A55 in C++ for $5", "c l a s s of 4th a55 in c++ for $5"),
        ("ask Andy Dick, not a dick", "ask andy sam, not a dick"),
        ("mail a@example.org or @bob on www.example.org/darn", "mail email or sam on link"),
        ("run `rm darn` in /tmp/darn", "run code in file"),
        ("[the docs](https://example.org/darn_(x)) say so", "the docs say so"),
    ],
)
def test_models_read_through_disguises_and_not_into_protected_spans(text, expected):
    assert plain(text) == expected


def test_a_long_sentence_is_cut_at_its_pauses():
    parts = ["we tried " * 9 + "it; ", "they tried " * 9 + "it, ", "but you tried " * 6 + "it."]
    text = "".join(parts)
    [sentence] = split_sentences(text)
    assert [text[clause.start : clause.end] for clause in split_clauses(sentence)] == parts


@given(texts, st.sampled_from([1, 30]))
def test_clauses_cover_every_word_once_and_are_bounded(text, repeats):
    position = 0
    for sentence in split_sentences(text * repeats):
        clauses = split_clauses(sentence)
        assert tuple(word for clause in clauses for word in clause.words) == sentence.words
        for clause in clauses:
            assert position <= clause.start <= clause.words[0].start
            assert clause.words[-1].end <= clause.end and len(clause.plain()) <= 255
            position = clause.end


@pytest.mark.parametrize(
    ("text", "foreign"),
    [
        ("No entiendo por qué el servidor sigue caído.", True),
        ("Dat werkt helemaal niet meer, sukkel.", True),
        ("Это никогда не работает.", True),
        ("服务器又坏了", True),
        ("lol ok", False),
        ("bruh dat beat slaps fr", False),
        ("Maria de la Cruz Fernandez", False),
        ("c'est la vie, as they say", False),
        ("utter garbage, absolute morons", False),
    ],
)
def test_only_what_is_clearly_not_english_is_foreign(text, foreign):
    assert is_foreign(split_sentences(text)[0]) == foreign
