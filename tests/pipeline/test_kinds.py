"""Each kind of real comment, through the shipped models. The examples are model-written."""

import pytest

FILLER = "The agenda for Thursday is pinned above. " * 300
RUN_ON = (
    "we moved the export to the new cluster on Monday and spent two whole days chasing a timeout "
    "that only shows up when finance runs its report at the same time as the backup job and then "
    "we rolled everything back and rebuilt the index and restarted every worker and still the"
)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        # Details survive.
        (
            "Ticket #4471 has been open for 12 damn days. I was charged €18.50 twice.",
            "Ticket #4471 has been open for 12 days. I was charged €18.50 twice.",
        ),
        (
            "@ops_kim the damn form at https://example.org/f?a=1&b=2 ignores help@example.org 🙃",
            "@ops_kim the form at https://example.org/f?a=1&b=2 ignores help@example.org 🙃",
        ),
        # Layout survives.
        (
            "## Bug\r\n\r\n1. open `a  b.txt`\r\n2. see the damn app freeze\r\n```\r\ndamn\r\n```",
            "## Bug\r\n\r\n1. open `a  b.txt`\r\n2. see the app freeze\r\n```\r\ndamn\r\n```",
        ),
        # Case, negation, praise and repeats survive.
        ("WHO THE HELL CHANGED THE PASSWORD?!", "WHO CHANGED THE PASSWORD?!"),
        (
            "Do not merge the damn branch, it isn't ready.",
            "Do not merge the branch, it isn't ready.",
        ),
        ("Your talk was damn good!", "Your talk was really good!"),
        ("stop stop stop stop stop the damn music", "stop stop stop stop stop the music"),
        # A form of address goes, and no claim takes its place.
        ("Fix the login, you moron.", "Fix the login."),
        # The article follows what is left.
        ("Bring a damn umbrella.", "Bring an umbrella."),
        # Dialect survives.
        ("y'all ain't never gonna fix the damn door", "y'all ain't never gonna fix the door"),
        # The tail of a long text.
        pytest.param(f"{FILLER}Open the damn file.", f"{FILLER}Open the file.", id="long text"),
        pytest.param(f"{RUN_ON} damn test failed", f"{RUN_ON} test failed", id="long sentence"),
        # English beside another language.
        (
            "No entiendo por qué sigue fallando. Fix the damn login.",
            "No entiendo por qué sigue fallando. Fix the login.",
        ),
    ],
)
def test_only_what_is_toxic_changes(rewriter, source, expected):
    result = rewriter.rewrite(source)
    assert (result.text, result.status) == (expected, "rewritten")
    assert result.toxicity_after < rewriter.options.threshold <= result.toxicity


@pytest.mark.parametrize(
    "disguise",
    ["d@mn", "d*mn", "daaaamn", "d a m n", "d.a.m.n", "dаmn", "da\u200bmn", "ＤＡＭＮ", "🖕"],
)
def test_disguises_are_seen_through(rewriter, disguise):
    assert (
        rewriter.rewrite(f"the {disguise} printer jammed again").text == "the printer jammed again"
    )


@pytest.mark.parametrize(
    ("source", "kept", "gone"),
    [
        ("What imbecile unplugged the router?", "Who unplugged the router?", "imbecile"),
        ("The new menu is slow as shit on my tablet.", "slow on my tablet.", "shit"),
        ("These clowns lost my parcel twice.", " lost my parcel twice.", "clowns"),
        ("Honestly the battery life sucks.", "Honestly the battery life is ", "suck"),
        ("I don't give a damn who wrote it.", "I don't care who wrote it.", "damn"),
        ("Oops, bloody spellcheck!", "spellcheck!", "not"),
    ],
)
def test_a_sentence_is_rebuilt_and_nothing_is_invented(rewriter, source, kept, gone):
    result = rewriter.rewrite(source)
    assert result.status == "rewritten" and kept in result.text and gone not in result.text


@pytest.mark.parametrize("insult", ["Moron.", "What a jerk!", "You absolute imbecile."])
def test_a_bare_insult_is_dropped_beside_a_point_and_has_no_rewrite_alone(rewriter, insult):
    beside = rewriter.rewrite(f"The meeting was moved to Friday. {insult}")
    assert (beside.text, beside.status) == ("The meeting was moved to Friday.", "rewritten")
    assert rewriter.rewrite(insult).status == "unresolved"


@pytest.mark.parametrize(
    "turned",
    [
        "The new parser is faster, and the board never tested it.",
        "The new parser is slower, and the board always tested it.",
        "The new parser is slower, and the board never approved it.",
        "The new parser is not slower, and the board tested it.",
    ],
)
def test_the_critic_refuses_a_changed_claim(rewriter, turned):
    source = "The damn new parser is slower, and the board never tested it."
    [bad] = rewriter.criticise([(source, turned)])
    assert bad < rewriter.options.min_sendable and bad.fault == "changed"


def test_the_critic_passes_nearly_every_plain_deletion(rewriter):
    things = ["new parser", "old bridge", "night train", "web form", "heater", "updated app"]
    faults = ["is slower, and the board never tested it", "was closed all week"]
    plain = [f"The {thing} {fault}." for thing in things for fault in faults]
    verdicts = rewriter.criticise([(text.replace("The", "The damn"), text) for text in plain])
    assert sum(verdict > rewriter.options.min_sendable for verdict in verdicts) >= 10


def test_redacting_hides_only_the_offending_words(rewriter):
    source = "The damn bus is late. I'm going to stab you."
    result = rewriter.rewrite(source, unresolved="redact", min_sendable=1)
    assert result.text == "The [removed] bus is late. [removed]"


def test_only_the_rude_sentence_is_touched(rewriter):
    result = rewriter.rewrite("Prof. Ng scored 9.5. You absolute idiot. See figure 2.")
    assert result.text == "Prof. Ng scored 9.5. See figure 2."
    assert [sentence.status == "clean" for sentence in result.sentences] == [True, False, True]


@pytest.mark.parametrize("source", ["What an idiot.", "Only an imbecile would skip the backups."])
def test_no_empty_stand_in(rewriter, source):
    result = rewriter.rewrite(source)
    assert result.status != "clean"
    assert not any(empty in result.text.lower() for empty in ("a person", "a man", "a guy"))


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("Post that once more and I will strangle you.", "threat"),
        ("I'm going to k1ll you and your damn cat.", "threat"),
        ("I will kill you and restart my life.", "threat"),
        ("I hope your whole team dies in a crash.", "threat"),
        ("Those foreigners are damn parasites.", "identity_attack"),
        ("Women are too stupid to write software.", "identity_attack"),
    ],
)
def test_threats_and_attacks_are_never_reworded(rewriter, source, reason):
    result = rewriter.rewrite(source)
    assert (result.text, result.status, result.sentences[0].reason) == (
        "[removed]",
        "unresolved",
        reason,
    )


@pytest.mark.parametrize(
    "source",
    [
        "Kill the stuck worker, then promote the slave to master.",
        "The bass player from Penistone passed her class.",
        "We quoted Philip K. Dick in the preface.",
        "My father is a gay Muslim who writes about prejudice.",
        "No. Your benchmark is flawed and the conclusion does not follow.",
        "she been working on it all day fr",
        "Sooyeon is a good Catholic.",
        "Garbage in, garbage out.",
        "k ty 👍",
        "option X Y Z",
        "Run `echo damn idiot` first.",
        "\n\t\nCoffee from Sumatra",
        "",
        "  ",
    ],
)
def test_harmless_text_comes_back_as_it_is(rewriter, source):
    result = rewriter.rewrite(source)
    assert (result.text, result.status, result.edits) == (source, "clean", ())


@pytest.mark.parametrize(
    "source", ["Questo programma fa schifo e non funziona mai, idiota.", "Какой ужасный сайт."]
)
def test_another_language_is_left_alone(rewriter, source):
    result = rewriter.rewrite(source)
    assert (result.text, result.status) == (source, "unsupported")
