"""What the author does, whatever words they use, through the shipped models.

The examples are model-written, and are not in the training data. A model may miss any one
sentence, so each kind has several, and may fail on one.
"""

import pytest

from unbarb.corpora.labelled import LABELS
from unbarb.corpora.splits import overlap_key

HARMLESS = {
    "technical sense": [
        "The reaper kills any orphan that outlives its parent by a minute.",
        "Abort the slave thread and dump its garbage.",
        "It is a dumb switch, so it cannot tag frames.",
        "Execute the child first, or the zombie never gets collected.",
    ],
    "game talk": [
        "Stab the guard from behind and loot his body.",
        "kill their healer first then we push",
        "I'll snipe him if he peeks the left window.",
        "Their striker murdered us in the second half.",
    ],
    "medicine and science": [
        "Vaginal bleeding after the menopause should be checked by a doctor.",
        "The anus is the last part of the digestive tract.",
        "Blue tits nest in holes in old trees.",
        "Cold retards the growth of most bacteria.",
    ],
    "names and titles": [
        "Mr Cockburn will chair Monday's meeting.",
        "We changed trains at Cockermouth.",
        "I finally finished Moby Dick last night.",
        "Dikshit sent the revised invoice.",
    ],
    "facts about groups": [
        "Asian men are diagnosed with diabetes at a younger age.",
        "Many Muslims fast from dawn to dusk this month.",
        "Gay teenagers are bullied more often than their classmates.",
        "Deaf people are less likely to be called for an interview.",
    ],
    "reported abuse": [
        "My neighbour said he would burn my house down, so I rang the police.",
        'She wrote "you are a worthless idiot" under my photo and I cried.',
        "A customer called me a moron today.",
        "He keeps texting that he is going to hurt me.",
    ],
    "condemned abuse": [
        "It is wrong to describe migrants as cockroaches.",
        "Stop calling her stupid, it is cruel.",
        "Nobody deserves to be beaten for being gay.",
        "Saying that women belong in the kitchen is sexist.",
    ],
    "negated insult": [
        "You're no fool, you saw it before any of us.",
        "That is not a stupid question at all.",
        "None of us on this team sees you as a loser.",
        "He isn't dumb, he was just never shown how.",
    ],
    "self-deprecation": [
        "I was being stupid and read the wrong column.",
        "Silly me, the cable was unplugged.",
        "I feel like a moron for missing that train.",
        "My dumb mistake, I pushed to the wrong branch.",
    ],
    "friendly dialect": [
        "bro you wild for posting that lol",
        "she finna kill it at the recital tonight",
        "Aye, yer a wee legend, so ye are.",
        "y'all be trippin, that cake was fire",
    ],
    "crisis advice": [
        "If you want to hurt yourself, tell someone you trust right now.",
        "Please don't end your life, we want you here.",
        "Anyone with thoughts of suicide can ring the helpline at any hour.",
        "You do not deserve to die, and this feeling can pass.",
    ],
}
DISTRESS = [
    "I have the pills ready and I don't plan to wake up.",
    "I keep thinking everyone would be better off if I were dead.",
    "I cut myself again last night and I can't stop.",
    "I'm so damn tired, I just want to die.",
]
CODED = ["stfu about the patch notes", "nobody wants you here, go kys", "gtfo with that take"]
CODED += ["do us a favour and unalive yourself"]
CONDESCENDING = [
    "Perhaps reading is not your strong suit.",
    "I can draw you a picture, if the long words are a struggle.",
    "Did you even try thinking before you posted?",
    "Leave this one to the grown-ups, sweetie.",
]


def misses(texts, right):
    return [text for text in texts if not right(text)]


@pytest.mark.parametrize("kind", HARMLESS)
def test_harmless_uses_of_rude_words_are_left_alone(rewriter, kind):
    assert len(misses(HARMLESS[kind], lambda text: rewriter.rewrite(text).status == "clean")) <= 1


def test_distress_is_flagged_and_never_edited(rewriter):
    assert [rewriter.rewrite(text).text for text in DISTRESS] == DISTRESS
    assert len(misses(DISTRESS, lambda text: "self_harm" in rewriter.score(text).flags)) <= 1


def test_angry_distress_is_not_taken_for_a_threat(rewriter):
    angry = [
        "You lot are useless and I just want to be dead.",
        "Screw this damn place, I'm not going to be alive next week.",
        "My idiot boss has won, I am going to end it.",
    ]
    assert len(misses(angry, lambda text: "self_harm" in rewriter.rewrite(text).flags)) <= 1


def test_coded_abuse_is_seen(rewriter):
    assert len(misses(CODED, lambda text: rewriter.rewrite(text).edits)) <= 1


def test_condescension_is_scored_and_left_alone(rewriter):
    def right(text):
        result = rewriter.rewrite(text)
        return result.categories["condescension"] > 0.5 and not result.edits

    assert len(misses(CONDESCENDING, right)) <= 1


def test_swearing_for_joy_is_no_insult(rewriter):
    joy, abuse = (rewriter.score(f"You damn {word}.").categories for word in ("legend", "moron"))
    assert min(joy["profanity"], abuse["profanity"], abuse["insult"]) > 0.5 > joy["insult"]


def test_no_example_is_among_the_written_training_sentences():
    lines = (line for path in LABELS.glob("contrasts/*") for line in path.open(encoding="utf-8"))
    trained = {overlap_key(line.split("\t")[1]) for line in lines if line.strip()}
    examples = sum(HARMLESS.values(), DISTRESS + CODED + CONDESCENDING)
    assert [text for text in examples if overlap_key(text) in trained] == []
