"""The pipeline with plain functions as its stages."""

import math
import pickle

import numpy as np
import pytest
from stand_ins import deleter, load, offering

import unbarb
from unbarb import Proposal, Rewriter, StageError, Verdict


def test_functions_fill_every_slot_and_survive_pickling():
    result = pickle.loads(pickle.dumps(load())).rewrite("Hi. The **darn** bus is late.")
    assert (result.text, result.status) == ("Hi. The bus is late.", "rewritten")
    assert result.categories == dict.fromkeys(unbarb.CATEGORIES, 0.0) | {"profanity": 0.9}
    assert [sentence.flags for sentence in result.sentences] == [(), ("profanity",)]


def test_a_later_writer_gets_only_what_is_unresolved():
    asked = []

    def second(sentences):
        asked.extend(sentences)
        return [["Who did it?"] for _ in sentences]

    result = load(writers=[deleter, second]).rewrite("The darn bus. Which clown did it?")
    assert (result.text, asked) == ("The bus. Who did it?", ["Which clown did it?"])


def test_an_iterator_is_read_only_as_far_as_needed():
    made = []

    def candidates():
        for number in range(1000):
            made.append(number)
            yield "The bus."

    load(writers=[lambda sentences: [candidates() for _ in sentences]]).rewrite("The darn bus.")
    assert made == [0]


def test_an_endless_writer_is_given_up_on():
    def endless(sentences):
        return [iter(lambda: "Still a clown.", None) for _ in sentences]

    assert load(writers=[endless]).rewrite("A clown did it.").status == "unresolved"


def test_the_critic_ranks_and_alternatives_differ_by_more_than_a_word():
    scores = {"It is bad.": 0.6, "It is poor.": 0.9, "I do not like it.": 0.7, "It is good.": 0.1}
    rewriter = load(writers=[offering(*scores)], critic=lambda ps: [scores[c] for _, c in ps])
    result = rewriter.rewrite("It is a clown show.", alternatives=3)
    assert (result.text, result.sentences[0].alternatives) == (
        "It is poor.",
        ("I do not like it.",),
    )
    assert rewriter.rewrite("It is a clown show.", min_sendable=0.95).status == "unresolved"


def test_a_writers_doubt_counts_against_a_candidate_and_its_confidence_does_not_save_one():
    writer = offering(Proposal("The bus left.", -9), Proposal("A bus.", -3), Proposal("The bus."))
    result = load(writers=[writer]).rewrite("The darn bus.", explain=True)
    assert result.text == "The bus."
    assert result.sentences[0].rejected == (unbarb.Rejected("The bus left.", "unlikely"),)
    strict = load(writers=[writer], critic=lambda pairs: [0.4] * len(pairs))
    assert strict.rewrite("The darn bus.").status == "unresolved"


@pytest.mark.parametrize("added", ["https://example.org", "@kim", "kim@example.org"])
def test_a_writer_cannot_add_a_link_or_a_mention(added):
    result = load(writers=[offering(f"The bus, {added}")]).rewrite("The darn bus.", explain=True)
    assert result.sentences[0].rejected[0].fault == "link_or_markup_changed"


@pytest.mark.parametrize("fields", [(None, 0), ("The bus.", None), ("The bus.", math.nan)])
def test_a_faulty_proposal_names_its_writer(fields):
    with pytest.raises(StageError, match="The writer") as raised:
        load(writers=[lambda _: [[Proposal(*fields)]]]).rewrite("The darn bus.")
    assert pickle.loads(pickle.dumps(raised.value)).stage == "The writer '<lambda>'"


def test_a_writer_cannot_leave_a_bracket_open():
    writer = offering("It broke (.", "It broke.")
    assert load(writers=[writer]).rewrite("It broke (darn it).").text == "It broke."


def test_a_writer_cannot_miscount_a_repeated_word():
    writer = offering("no no no no, the bus", "no no no, the bus")
    assert load(writers=[writer]).rewrite("no no no, the darn bus").text == "no no no, the bus"


def test_redaction_hides_a_masked_word_whole():
    result = load(writers=[offering()]).rewrite("The $darn*d bus!", unresolved="redact")
    assert result.text == "The [removed] bus!"


def test_a_hint_of_a_threat_counts_only_in_a_sentence_that_is_toxic_anyway():
    assert load().rewrite("I will prod you.").flags == ()
    assert load().rewrite("I will darn prod you.").sentences[0].reason == "threat"


def test_explain_gives_each_refused_candidate_its_fault():
    faults = {
        "Pay 21 at link.": "number_changed",
        "Pay 12.": "link_or_markup_changed",
        "Pay the clown 12 at link.": "still_toxic",
        "Pay Acme 12 at link.": "blocked_word",
        "Never pay 12 at link.": "changed",
    }
    rewriter = load(
        writers=[offering(*faults, "Pay 12 at link.")],
        critic=lambda pairs: [Verdict("Never" not in c, "changed") for _, c in pairs],
        block=["acme"],
    )
    source = "Pay the darn 12 at https://example.org/7."
    result = rewriter.rewrite(source, explain=True)
    assert result.text == "Pay 12 at https://example.org/7."
    assert {r.text: r.fault for r in result.sentences[0].rejected} == faults
    assert rewriter.rewrite(source).sentences[0].rejected == ()


@pytest.mark.parametrize(
    ("source", "text", "status", "flags"),
    [
        ("I will stab you.", "[removed]", "unresolved", ("threat",)),
        ("Some clown did it.", "[removed]", "unresolved", ("insult",)),
        # Removing takes more certainty than rewriting, and a doubtful threat is not reworded.
        ("That is meh work.", None, "clean", ("insult",)),
        ("I will poke you.", None, "clean", ("threat",)),
        ("I want to darn vanish.", None, "clean", ("profanity", "self_harm")),
        ("Obviously you missed it.", None, "clean", ()),
    ],
)
def test_the_default_policy(source, text, status, flags):
    result = load().rewrite(source)
    assert (result.text, result.status, result.flags) == (text or source, status, flags)
    assert load().score(source).flags == flags


def test_a_doubtful_insult_is_rewritten_where_it_can_be_and_a_threat_never_is():
    rewriter = load(writers=[offering("That is weak work.")])
    assert rewriter.rewrite("That is meh work.").text == "That is weak work."
    assert rewriter.rewrite("I will stab you.").sentences[0].reason == "threat"


@pytest.mark.parametrize(
    ("source", "text", "status"),
    [
        ("Wrong port. Clown!", "Wrong port.", "rewritten"),
        ("Clown! Wrong port.", "Wrong port.", "rewritten"),
        ("Wrong port. Clown! Clown!", "Wrong port.", "rewritten"),
        ("Wrong port. Clown! Clown! Try again.", "Wrong port. Try again.", "rewritten"),
        ("Clown!", "[removed]", "unresolved"),
        ("Clown! I will stab you.", "[removed] [removed]", "unresolved"),
        ("Wrong port. Clown, see https://example.org/a", "Wrong port. [removed]", "unresolved"),
    ],
)
def test_a_bare_insult_is_dropped_only_beside_a_point(source, text, status):
    result = load(writers=[offering("")]).rewrite(source)
    assert (result.text, result.status) == (text, status)


def test_redaction_hides_the_offending_words_but_a_whole_threat():
    result = load(writers=[]).rewrite(
        "Some darn clown took 3 of my *pens*, a clown! I will stab you.", unresolved="redact"
    )
    assert result.text == "Some [removed] took 3 of my *pens*, a [removed]! [removed]"


def test_an_allowed_word_is_hidden_from_the_stages_and_kept():
    result = load().rewrite("The blue Clown drove the darn bus.", allow=["clown"])
    assert result.text == "The blue Clown drove the bus."
    lost = load(writers=[offering("The bus.")]).rewrite("The darn clown bus.", allow=["clown"])
    assert lost.status == "unresolved"


def test_a_blocked_word_goes_though_no_writer_knows_it():
    assert load().rewrite("Zorbly, the darn bus.", block=["zorbly"]).text == "The bus."


def test_a_detector_that_takes_context_gets_the_neighbours():
    seen = {}

    def nosy(sentences, context):
        seen.update(zip(sentences, context, strict=True))
        return [{} for _ in sentences]

    list(load(detector=nosy).score_many(["Red is here. Blue is not. Go on.", "All alone."]))
    assert seen["Blue is not."] == "Red is here. Go on." and seen["All alone."] == ""


def test_arrays_will_do():
    rewriter = load(critic=lambda pairs: np.full(len(pairs), 0.9, np.float32))
    assert rewriter.rewrite("The darn bus.").text == "The bus."


def broken(_):
    raise KeyError("oops")


def broken_later(sentences):
    return [map(broken, "x") for _ in sentences]


@pytest.mark.parametrize(
    ("role", "stage"),
    [
        *((role, broken) for role in ("detector", "writer", "critic")),
        *((role, lambda _: None) for role in ("detector", "writer", "critic")),
        *((role, lambda _: []) for role in ("detector", "writer", "critic")),
        ("detector", lambda _: [{}, {}]),
        ("detector", lambda _: [0.9]),
        ("detector", lambda _: [{"toxicity": 0.9}]),
        ("detector", lambda _: [{"insult": math.nan}]),
        ("detector", lambda _: [{"insult": "0.9"}]),
        ("detector", lambda _: [{"insult": 90}]),
        ("writer", lambda _: ["The bus."]),
        ("writer", lambda _: [[None]]),
        ("writer", broken_later),
        ("critic", lambda _: [[0.9]]),
        ("critic", lambda _: [-1.0]),
    ],
)
def test_a_faulty_stage_is_an_error_that_names_it(role, stage):
    rewriter = load(**{"writers": [stage]} if role == "writer" else {role: stage})
    with pytest.raises(StageError, match=f"The {role} '{stage.__name__}'"):
        rewriter.rewrite("The darn bus.")


@pytest.mark.parametrize(
    "changes",
    [{"writers": deleter}, {"writers": "large"}, {"detector": 3}, {"model": "default"}],
)
def test_a_slot_that_is_filled_wrongly_is_refused(changes):
    with pytest.raises(unbarb.InputError):
        load(**changes)


def test_the_shipped_models_fit_beside_functions():
    rewriter = Rewriter.load(writers=[offering("You are all damn late."), "large"])
    assert rewriter.rewrite("The damn bus is late.").text == "The bus is late."
