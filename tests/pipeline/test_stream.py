import asyncio
import os
import random
import re

import pytest
from stand_ins import deleter, detector, load

import unbarb
from unbarb.read import reader

SENTENCES = [
    *("The darn bus is late.", "Lovely day!", "Clown!", "I will stab you.", "Is it darn far?"),
    *("Mr. Smith paid 3.5 darn euros.", 'She said "Stop. The darn door is open." Then she left.'),
    *("Das ist ein darn schönes Haus.", "Vielen darn Dank.", "ok", "the darn", "No.", "Plan A."),
    *(
        "(It broke. A darn shame.)",
        "See https://example.org/a.b now.",
        "好的。",
        "A darn [note] here.",
    ),
    "\n\n```\n# The darn header.\n\nprint(rows)\n```\n\n",
    "\n2. The *darn* item.\n3. α is small.",
    " ".join(["and the darn line goes on"] * 25),
]
MARKUP = [
    *(
        "*",
        "**",
        "_",
        "`",
        "```",
        "\n```\n",
        "~~",
        "||",
        "[",
        "]",
        "](x)",
        "\n\n[note]: /u\n\n",
        "<",
    ),
    *("<b>", "</b>", "<code>", "</code>", "<!--", "-->", "[b]", "[/b]", "[quote]", "[/quote]", ">"),
    *(
        "\n> ",
        "\n- ",
        "\n1. ",
        "\n# ",
        "\n    ",
        "\nAnn: ",
        "\ngit push ",
        " -f",
        "\n| ",
        "&c",
        "сар",
    ),
    *("<p>", "<br>", "&amp;", "d*rn", "🙂", "\\", "\n---\n", '"', "(", "\r\n"),
]
GAPS = [" ", " ", " ", " ", "\n", "\n\n", "  ", ""]


def writer(sentences):
    return [
        [""] if s == "Clown!" else found
        for s, found in zip(sentences, deleter(sentences), strict=True)
    ]


def nosy(sentences, context):
    return [
        {} if "Lovely" in around else found
        for found, around in zip(detector(sentences), context, strict=True)
    ]


def cut(text, rng):
    start, longest = 0, rng.choice([1, 4, 12, 60])
    while start < len(text):
        yield text[start : (start := start + rng.randint(1, longest))]


@pytest.mark.parametrize("marked", [0, 0.15, 0.5])
def test_however_a_text_is_cut_the_pieces_join_to_its_rewrite(marked):
    rewriters = [load(writers=[writer], detector=each) for each in (detector, detector, nosy)]
    for seed in range(int(os.environ.get("UNBARB_FUZZ_CASES", 60))):
        rng = random.Random(seed)
        kinds = (MARKUP if rng.random() < marked else SENTENCES for _ in range(rng.randint(0, 14)))
        text = "".join(rng.choice(kind) + rng.choice(GAPS) for kind in kinds)
        options = {
            "unresolved": rng.choice(["mask", "keep", "drop", "redact"]),
            "markup": rng.choice(["auto", "auto", "auto", "markdown", "html", "bbcode", "none"]),
            "quotes": rng.choice(["check", "flag"]),
        }
        rewriter = rng.choice(rewriters)
        stream, whole = (
            rewriter.stream(cut(text, rng), **options),
            rewriter.rewrite(text, **options),
        )
        assert "".join(stream) == whole.text, (seed, text, options)
        assert stream.result == whole, (seed, text, options)


@pytest.mark.parametrize("gap", [" ", "\n", "\n\n", "\n- "])
def test_plain_prose_is_held_back_by_two_sentences_at_most(gap):
    parts = [f"Part {n} is \"darn good, isn't it (or {n}?" if n % 3 else "Yes." for n in range(40)]
    parts, given, written = [part + gap for part in parts], "", 0

    def chunks():
        nonlocal written
        for part in parts:
            for character in part:
                yield character
                assert len(re.findall(r"[?.]", given)) >= written - 1
            written += 1

    for piece in load().stream(chunks()):
        given += piece
    assert given == "".join(parts).replace("darn ", "")


@pytest.mark.parametrize(
    "unit",
    ["It is darn late. ", "It is *darn* late.\n\n", "- A **darn** item.\n", "on and ", "a `b. C "],
)
def test_the_characters_read_grow_no_faster_than_the_text(unit, monkeypatch):
    sizes, prose = [], reader._prose
    monkeypatch.setattr(
        reader, "_prose", lambda text, markup: sizes.append(len(text)) or prose(text, markup)
    )

    def work(count):
        sizes.clear()
        list(load().stream([unit] * count))
        return sum(sizes)

    assert work(1200) < 3.5 * work(400)


def test_a_bare_insult_waits_for_a_point():
    rewriter = load(writers=[writer])
    assert list(rewriter.stream(["Clown! ", "Clown! ", "Clown! "])) == ["[removed] " * 3]
    assert "".join(rewriter.stream(["Clown! ", "Clown! ", "Wrong port."])) == "Wrong port."


def test_the_shipped_models_stream_and_so_does_asyncio(rewriter):
    text = "Sure. Who moved my damn chair? I'm going to stab you.\n\n```\nkill -9 1\n```\nBye."

    async def chunks():
        for word in re.findall(r"\s*\S+", text):
            yield word

    async def pieces(stream):
        return [piece async for piece in stream], stream.result

    found, result = asyncio.run(pieces(rewriter.astream(chunks())))
    assert len(found) > 2 and "".join(found) == result.text and result == rewriter.rewrite(text)


def test_bad_pieces_and_an_early_result_are_errors():
    with pytest.raises(unbarb.InputError, match="not bytes"):
        list(load().stream([b"Hello"]))
    with pytest.raises(unbarb.InputError, match="limit is 10"):
        list(load().stream(iter(lambda: "word ", None), max_characters=10))
    with pytest.raises(unbarb.InputError, match="to the end"):
        _ = load().stream(["Hello"]).result
