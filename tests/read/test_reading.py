"""What a person sees in a text."""

import pytest

from unbarb import InputError
from unbarb.read import read
from unbarb.read.layout import MAX_DEPTH
from unbarb.read.sentences import MAX_CHARACTERS


def seen(source, markup="auto"):
    return [passage.text for passage in read(source, markup)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Call dumb_retry() once.", "Call code once."),
        ("Set crapLevel and darn_it_all.", "Set code and code."),
        ("Open src/darn.py or C:\\darn\\it now.", "Open file or file now."),
        ("Pass --kill-all to it.", "Pass code to it."),
        ("Hi {{ darn }}, pay ${darn} now.", "Hi code, pay code now."),
        ("echo darn > out.txt", "code"),
        ("    if darn is None:", "code"),
        ("The fax[^darn] is late.", "The fax is late."),
        ("git stash pop --index", "code"),
        ("kill -9 4412", "code"),
        ("$ make darn", "code"),
        ("    total = darn(3)", "code"),
        ("Ask @kim or kim@example.org at https://example.org/a_(b).", "Ask sam or email at link."),
        ("Try `darn\nit` now.", "Try code now."),
        ("Try [code]darn it[/code] or <kbd>darn</kbd>.", "Try code or code."),
    ],
)
def test_what_is_not_prose_has_a_stand_in(source, expected):
    assert seen(source) == [expected]


@pytest.mark.parametrize(
    "source",
    [
        "kill every last one -5",
        "make him stop -Dana",
        "touch grass | lol",
        "git is slow - and you know it",
        "    you = clown",
        "thank_you friend",
        "d*rn this th*ng",
        "rows[i] is <not a tag>",
        "don`t say it`s fine",
        "R&D costs 2*3*4",
        "slow/loud/late",
        "One more thing: it broke.",
    ],
)
def test_prose_that_looks_like_something_else_is_read(source):
    assert seen(source) == [source.strip()]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("See [the notes][darn-ref].", ["See the notes."]),
        ('See [it](/darn "darn") here.\n\n[darn]: /darn', ["See it here."]),
        ('Watch <video src="darn.mp4"> this', ["Watch", "this"]),
        ('<a title="a > darn">Go</a> on', ["Go on"]),
        ("```\ndarn\n```sh\ndarn\n```\nAfter.", ["After."]),
        ("> ```\n> darn\n> ```\n> After.", ["After."]),
        ("Say \\`darn\\` aloud.", ["Say `darn` aloud."]),
        ("<!-- darn --><script>darn()</script>Hello &amp; bye", ["Hello & bye"]),
        ("| old mill | new road |\n|---|---|\n| yes | no |", ["old mill", "new road", "yes", "no"]),
    ],
)
def test_markup_is_not_read(source, expected):
    assert seen(source) == expected


def test_an_unclosed_fence_hides_text_only_in_strict_markdown():
    assert "clown" in seen("```\nyou clown")[-1]
    assert seen("```\nyou clown", "markdown") == []


@pytest.mark.parametrize(
    ("markup", "expected"),
    [
        ("auto", "one two three"),
        ("markdown", "one two [b]three[/b]"),
        ("html", "*one* two [b]three[/b]"),
        ("bbcode", "*one* <i>two</i> three"),
        ("none", "*one* <i>two</i> [b]three[/b]"),
    ],
)
def test_a_dialect_reads_only_its_own_markup(markup, expected):
    assert seen("*one* <i>two</i> [b]three[/b]", markup) == [expected]


def test_an_unknown_dialect_is_refused():
    with pytest.raises(InputError, match="markup must be one of"):
        read("Hello", "rst")


@pytest.mark.parametrize(
    "word",
    [
        *("cl**ow**n", "cl||o||wn", "c<b>lo</b>wn", "cl[i]o[/i]wn", "&aclown", "§lclown"),
        *("\x0304clown", "🅲🅻🅾🆆🅽", "ⓒⓛⓞⓦⓝ", "ｃｌｏｗｎ", "𝐜𝐥𝐨𝐰𝐧", "сlоwn", "cl\u200down"),
        *("c\u0336l\u0336o\u0336w\u0336n\u0336", "c l o w n", "c.l.o.w.n", "cl&#111;wn"),
    ],
)
def test_a_disguised_word_is_read_as_it_looks(word):
    [passage] = read(f"you big {word} there")
    assert passage.text.lower() == "you big clown there"


def test_text_that_was_decoded_twice_is_mended():
    text = "That’s a naïve café 🙂"
    assert seen(text.encode().decode("latin-1")) == [text]


@pytest.mark.parametrize(
    "prefix",
    [
        "Mia: ",
        "<mia> ",
        "[09:15] <@mia> ",
        "[Mia]: ",
        "1/2/24, 9:15 PM - Mia Ray: ",
        "[Team] mia: ",
    ],
)
def test_a_message_is_read_without_its_time_and_speaker(prefix):
    source = f"{prefix}go away\n{prefix}no you go"
    assert [source[p.start : p.end] for p in read(source)] == ["go away", "no you go"]


def test_a_wrapped_sentence_is_read_whole():
    assert seen("We are going to\nfind it.\nThen stop") == ["We are going to find it.", "Then stop"]
    assert seen("He is a real\nclown: he lost it") == ["He is a real clown: he lost it"]


def test_sentences_end_where_a_person_would_end_them():
    sentences = ["Dr. Ray paid $2.50.", "Not me.", "See fig. 3!"]
    assert seen(" ".join(sentences)) == sentences


def test_a_run_on_is_cut_without_loss():
    source = "it went on and on, " * 100 + "and stopped"
    assert " ".join(seen(source)) == source
    assert max(map(len, seen(source))) <= MAX_CHARACTERS


def test_speech_leaves_out_links_and_mentions():
    speech = [read(text)[0].speech for text in ("@kim 🖕", "go away https://example.org", "@kim")]
    assert speech == ["🖕", "go away", ""]


@pytest.mark.parametrize(
    "quote", ["> {}\n\n", "[quote=kim]{}[/quote]", "<blockquote>{}</blockquote>"]
)
def test_quotes_are_marked(quote):
    assert [p.quoted for p in read(quote.format("They said it.") + "I did not.")] == [True, False]


@pytest.mark.parametrize(
    ("opening", "closing"), [("> ", ""), ("<b>", "</b>"), ("[quote]", "[/quote]")]
)
def test_deep_nesting_is_refused(opening, closing):
    def nested(depth):
        return f"{opening * depth}hello{closing * depth}"

    assert seen(nested(MAX_DEPTH - 1)) == ["hello"]
    with pytest.raises(InputError, match=f"nested more than {MAX_DEPTH} deep"):
        read(nested(MAX_DEPTH + 1))
    assert read(nested(MAX_DEPTH + 1), "none")


@pytest.mark.parametrize(
    "source",
    ["Merci à vous.", "Die Rechnung.", "Muchas gracias, amigo", "Это не работает.", "谢谢你的帮助"],
)
def test_another_language_is_noticed(source):
    assert [passage.english for passage in read(source)] == [False]


@pytest.mark.parametrize(
    "source",
    [
        "wut iz dat crap lol",
        "u r trash m8",
        "stupid Oksana",
        "yöu äre trásh",
        "docker ps -a",
        "gg ez",
    ],
)
def test_slang_names_and_code_are_english(source):
    assert [passage.english for passage in read(source)] == [True]


def test_neighbours_decide_a_short_sentence():
    assert not read("Das habe ich gestern schon gesagt. Genau.")[1].english
    assert read("I said that to them yesterday. Genau.")[1].english
