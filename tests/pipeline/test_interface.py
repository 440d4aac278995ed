from concurrent.futures import ThreadPoolExecutor
from itertools import count, islice, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import unbarb

MIXED = "The damn bus is late. I'm going to stab you. Bye."
TEXTS = ["Fix the damn door.", "Lovely day.", MIXED, "", "what a stupid rule this is"]
PIECES = ["damn", "you idiot", "the bus", "Is Late", "`x`", "7", *" \n.,!*(🙂🖕\ud800\0", " ", " "]


@settings(max_examples=60)
@given(
    st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=14).map("".join),
    st.sampled_from(["mask", "keep", "drop", "redact"]),
)
def test_any_text_gives_edits_that_make_the_result(rewriter, source, policy):
    result = rewriter.rewrite(source, unresolved=policy)
    text = source
    for edit in reversed(result.edits):
        text = text[: edit.start] + edit.replacement + text[edit.end :]
    assert (result.source, result.text) == (source, text)
    assert all(one.end <= other.start for one, other in pairwise(result.edits))
    if result.status in ("clean", "unsupported"):
        assert result.text == source and not result.edits
    for sentence in result.sentences:
        assert (sentence.reason is not None) == (sentence.status == "unresolved")


@pytest.mark.parametrize(
    ("policy", "text"),
    [
        ("mask", "The bus is late. [removed] Bye."),
        ("keep", "The bus is late. I'm going to stab you. Bye."),
        ("drop", "The bus is late. Bye."),
    ],
)
def test_policies_for_an_unresolved_sentence(rewriter, policy, text):
    result = rewriter.rewrite(MIXED, unresolved=policy)
    assert (result.text, result.status) == (text, "unresolved")
    assert (result.toxicity_after > 0.5) == (policy == "keep")


def test_allowed_and_blocked_words(rewriter):
    assert rewriter.rewrite("The damn bus is late.", allow=["Damn"]).status == "clean"
    partly = rewriter.rewrite("The damn bus is late, you idiot.", allow=["damn"])
    assert partly.text == "The damn bus is late."
    blocked = rewriter.rewrite("The ZORBLY bus is late.", block=["zorbly"])
    assert (blocked.toxicity, blocked.status) == (
        1,
        "rewritten",
    ) and "zorb" not in blocked.text.lower()
    assert rewriter.rewrite("Visit spam.com now.", block=["spam.com"]).status == "unresolved"
    assert rewriter.score("Acme's bus", block=["acme"]).toxic
    assert rewriter.score("big deal", block=["big deal"]).toxic
    assert not rewriter.score("a big bus, a fair deal", block=["big deal"]).toxic


def test_alternatives_are_different_and_checked(rewriter):
    texts = ["This is a stupid way to store files.", "What a crappy idea that was.", "Damn bug."]
    results = unbarb.Rewriter.load("large").rewrite_many(texts, alternatives=2)
    offers = [[r.text, *r.sentences[0].alternatives] for r in results if r.status == "rewritten"]
    assert max(map(len, offers)) == 3 and all(len(set(own)) == len(own) for own in offers)
    options = [option for own in offers for option in own]
    assert not any(rewriter.score(option).toxic for option in options)


def test_a_score_has_each_sentence(rewriter):
    score = rewriter.score(MIXED)
    assert [MIXED[s.start : s.end] for s in score.sentences if s.threat > 0.5] == [
        "I'm going to stab you."
    ]
    assert score.toxic and score.toxicity == rewriter.rewrite(MIXED).toxicity


def test_many_texts_and_many_threads_give_the_results_of_one_at_a_time(rewriter):
    alone = [rewriter.rewrite(text) for text in TEXTS]
    assert list(rewriter.rewrite_many(iter(TEXTS))) == alone
    with ThreadPoolExecutor(4) as pool:
        other = unbarb.Rewriter.load(threads=3)
        assert list(pool.map(other.rewrite, TEXTS * 2)) == alone * 2
    assert list(other.rewrite_many(TEXTS)) == alone


def test_an_endless_input_is_taken_lazily(rewriter):
    results = islice(rewriter.rewrite_many(f"note {number % 3}" for number in count()), 2)
    assert [result.text for result in results] == ["note 0", "note 1"]


def test_the_limit_is_named_and_earlier_results_are_not_lost(rewriter):
    results = rewriter.rewrite_many(["Hello.", "a" * 100_001])
    assert next(results).text == "Hello."
    with pytest.raises(unbarb.InputError, match="limit is 100,000"):
        next(results)


@pytest.mark.parametrize("unit", ["a", "!?", "字", "ﷺ", "한", "🙂", "a."])
def test_a_wall_of_one_thing_is_not_cut_short(rewriter, unit):
    result = rewriter.rewrite(unit * 2000 + "\nFix the damn door.")
    assert result.text.endswith("\nFix the door.")


@pytest.mark.parametrize(
    "call",
    [
        lambda r: r.rewrite(None),
        lambda r: r.rewrite("a", threshold=50),
        lambda r: r.rewrite("a", unresolved="hide"),
        lambda r: r.rewrite("a", allow="damn"),
        lambda r: r.rewrite("a", block=[7]),
        lambda r: r.generate("one string"),
        lambda r: r.load(device="tpu"),
    ],
)
def test_bad_arguments_are_input_errors(rewriter, call):
    with pytest.raises(unbarb.InputError):
        call(rewriter)


def test_a_users_model_is_checked_too(bases):
    """An untrained model writes nonsense, and none of it reaches the result."""
    rewriter = unbarb.Rewriter.load(bases["bart"])
    assert rewriter.rewrite("Hello. Fix the damn door.").text == "Hello. [removed]"
