from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from unbarb.text.changes import Change, find_changes, smallest_first
from unbarb.text.deletions import safe_deletions
from unbarb.text.edits import to_edits
from unbarb.text.faults import find_fault
from unbarb.text.lexicon import SUSPECT
from unbarb.text.sentences import split_sentences
from unbarb.text.spans import apply_edits


def compare(source, output):
    [passage] = split_sentences(source)
    return passage, find_changes(passage, output)


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("the  damn bus is  late 🙂", "The bus is late.", "the  bus is  late 🙂"),
        ("WHAT THE HELL HAPPENED?!", "What happened?", "WHAT HAPPENED?!"),
        ("THIS IS CRAP", "this is bad", "THIS IS BAD"),
        ("Damn, the bus left.", "the bus left", "The bus left."),
        ("Shut up and listen", "be quiet and listen", "Be quiet and listen"),
        ("try again, you idiot! 🙂", "Try again.", "try again! 🙂"),
        ("look, idiot, it works", "Look, it works.", "look, it works"),
        ("it is **damn** slow", "it is slow", "it is slow"),
        ("Damn, -20 again", "-20 again", "-20 again"),
        ("Damn, --force broke it", "force broke it", "--force broke it"),
        ("Idiot :) nice one", "nice one", ":) Nice one"),
        ("Plan A damn exploded", "plan a exploded", "Plan A exploded"),
        ("it is a damn URL", "it is a url", "it is a URL"),
        ("a big-ass truck", "a big truck", "a big truck"),
        ("an idiotic plan", "an bad plan", "a bad plan"),
        ("a damn awful plan", "a awful plan", "an awful plan"),
        ("the damn 🙂 stupid bus", "the bus", "the 🙂 bus"),
        ("@ann damn it works", "it works", "@ann it works"),
        ("i dont like ur crap", "I don't like your work.", "i dont like your work"),
        ("the damn\nbus is late", "the bus is late", "the\nbus is late"),
    ],
)
def test_only_the_changed_words_are_edited(source, output, expected):
    assert apply_edits(source, to_edits(*compare(source, output))) == expected


def test_changes_far_from_the_rude_word_are_tried_last():
    source = "we gonna miss the last damn bus"
    passage, changes = compare(source, "We will miss the last bus.")
    rude = [word for word in passage.words if word.reading in SUSPECT]
    tried = [
        apply_edits(source, to_edits(passage, c)) for c in smallest_first(passage, changes, rude)
    ]
    assert tried == ["we gonna miss the last bus", "we will miss the last bus"]


@pytest.mark.parametrize(
    ("source", "output", "fault"),
    [
        ("the damn bus is late", "the bus is late", None),
        ("that idea is stupid", "that idea is not smart", None),
        ("the idiot who left it", "the person who left it", None),
        ("the only idiot here left", "the only person here left", None),
        ("you idiot", "", "nothing is left"),
        ("I paid 40 damn dollars", "I paid fifty dollars", "number"),
        ("tell damn Priya to call", "tell her to call", "name"),
        ("do not touch the damn switch", "do touch the switch", "negation is lost"),
        ("it is damn good", "it is not good", "negation is invented"),
        ("that idea is stupid", "that idea is great", "praise"),
        ("it is crap", "it is broken since Monday morning sadly", "invented"),
        ("that is bullshit", "that is bull", "broken"),
        ("that is crap", "that is crxq", "broken"),
        ("this crap lost my files and wiped the disk", "this lost my files", "dropped"),
        ("she is such an idiot", "she is such an", "unfinished"),
        ("you are an idiot if you go", "you are if you go", "unfinished"),
        ("go shoot that idiot", "go ask that guy", "could be hidden"),
        ("typical dumb immigrants", "typical people", "could be hidden"),
        ("screw the rules", "the rules", "unfinished"),
        ("really stupid people voted", "really people voted", "unfinished"),
        ("no shit", "no", "nothing is left"),
        ("Bob broke the damn build", "he broke the build", "name"),
        ("fix the damn GitHub page", "fix the web page", "name"),
        ("it took two damn days", "it took three days", "number"),
        ("it is damn impossible", "it is possible", "negation is lost"),
        ("click this [damn](https://example.org) thing", "click this thing", "no label"),
        ("what a loser", "what a person", "stand-in"),
        ("he is a stupid man", "he is a man", "stand-in"),
        ("only an idiot skips backups", "only a person skips backups", "dropped"),
        ("what an ass", "what a person", "stand-in"),
    ],
)
def test_faults(source, output, fault):
    found = find_fault(*compare(source, output), is_word=lambda word: word != "crxq")
    assert found is None if fault is None else fault in found


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("Who the hell moved my damn chair, you idiots?", "Who moved my chair?"),
        ("Stop freaking out about it", "Stop freaking out about it"),
        ("Nice work 🖕", "Nice work"),
        ("I don't give a damn.", "I don't give a damn."),
    ],
)
def test_safe_deletions(source, expected):
    [passage] = split_sentences(source)
    assert apply_edits(source, to_edits(passage, safe_deletions(passage))) == expected


WORDS = st.lists(st.sampled_from(["a", "An", "darn", "Bus", "egg", "I", "fuckin'"]), max_size=8)


@given(WORDS, WORDS, st.randoms())
def test_edits_are_ordered_and_spare_emoji_markup_and_line_ends(old, new, rng):
    gaps = [" ", "  ", ", ", " 🙂 ", " (", ") ", "-", "**", " &amp; ", "! ", ",\n"]
    source = "".join(word + rng.choice(gaps) for word in old)
    for passage in split_sentences(source):
        edits = to_edits(passage, find_changes(passage, " ".join(new)))
        assert all(passage.start <= edit.start <= edit.end <= passage.end for edit in edits)
        assert all(one.end <= other.start for one, other in pairwise(edits))
        text = apply_edits(source, edits)
        assert all(text.count(kept) == source.count(kept) for kept in ("🙂", "&amp;", "\n"))


@pytest.mark.parametrize("source", ["Why the hell did it change?", "How the hell you doing?"])
def test_an_article_may_not_be_left_before_a_verb_or_pronoun(source):
    [passage] = split_sentences(source)
    assert find_fault(passage, [Change(2, 3)], bool) == "the sentence is left unfinished"
    assert find_fault(passage, [Change(1, 3)], bool) is None


@pytest.mark.parametrize(
    ("source", "output", "expected"),
    [
        ("Go to bed you jerk.", "go to bed , you are rude .", "Go to bed, you are rude."),
        ("Go to bed jerk.", "go to bed , please .", "Go to bed, please."),
        ("It broke damn I am sad", "it broke, i am sad", "It broke, I am sad"),
        ("It broke, damn I am sad", "it broke, i am sad", "It broke, I am sad"),
        ("This sucks we lost", "this is awful, we lost", "This is awful, we lost"),
        ("is it crap ? damn i hope not", "is it poor ? i hope not", "is it poor? i hope not"),
        ("Well the damn bus left", "well, the bus left", "Well the bus left"),
    ],
)
def test_the_models_comma_is_kept_only_beside_a_change(source, output, expected):
    [passage] = split_sentences(source)
    assert apply_edits(source, to_edits(passage, find_changes(passage, output))) == expected


@pytest.mark.parametrize(
    ("source", "output", "fault"),
    [
        ("So many idiots here", "so many people here", "the complaint is dropped"),
        ("Ask this idiot", "ask this person", None),
        ("Tom is a coward", "tom is not honest", "an accusation is invented"),
        ("Tom is a liar", "tom is not honest", None),
        ("It is dumb or stupid", "it is unwise or unwise", "a word is doubled"),
        ("He drives like an idiot", "he drives recklessly", None),
    ],
)
def test_a_stock_phrase_may_not_change_the_complaint(source, output, fault):
    [passage] = split_sentences(source)
    assert find_fault(passage, find_changes(passage, output), lambda _: True) == fault
