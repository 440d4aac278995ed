import openpyxl
import pytest
from stand_ins import load, offering

import unbarb
from unbarb.policy.loading import load_policy
from unbarb.rules import PRESETS


@pytest.fixture
def policy(tmp_path):
    def policy(text, name="policy.toml"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return policy


def outcome(result):
    return result.text, result.status, result.flags


@pytest.mark.parametrize(
    ("action", "expected"),
    [
        ('"allow"', ("The darn bus.", "clean", ())),
        ('"flag"', ("The darn bus.", "clean", ("profanity",))),
        ('"rewrite"', ("The bus.", "rewritten", ("profanity",))),
        ('"remove"', ("[removed]", "unresolved", ("profanity",))),
        ("{ threshold = 0.95 }", ("The darn bus.", "clean", ())),
        ('{ action = "remove", threshold = 0.85 }', ("[removed]", "unresolved", ("profanity",))),
        ('{ action = "remove", remove_from = 0.95 }', ("The darn bus.", "clean", ("profanity",))),
    ],
)
def test_each_action(policy, action, expected):
    rewriter = load(policy=policy(f"[categories]\nprofanity = {action}"))
    result = rewriter.rewrite("The darn bus.")
    assert outcome(result) == expected
    assert result.toxicity == (0 if action in ('"allow"', '"flag"') else 0.9)
    assert result.sentences[0].reason in (None, "no_acceptable_rewrite")


def test_condescension_is_rewritten_or_flagged_and_never_removed():
    text = "Obviously it is port 80."
    for candidates, expected in [(["It is port 80."], "It is port 80."), ([""], text), ([], text)]:
        result = load(writers=[offering(*candidates)], policy="workplace").rewrite(f"Hi. {text}")
        assert (result.text, result.flags) == (f"Hi. {expected}", ("condescension",))


def test_the_presets_with_the_shipped_models(rewriter):
    assert rewriter.rewrite("that was fucking brilliant", policy="gaming").status == "clean"
    assert rewriter.rewrite("you fucking moron", policy="gaming").status != "clean"
    jibe = "Do you need me to read it out to you slowly?"
    assert rewriter.score(jibe, policy="workplace").flags == ("condescension",)
    assert not rewriter.score(jibe).flags


def test_arguments_go_over_the_file_and_the_file_over_the_environment(policy, monkeypatch):
    file = policy('[categories]\nprofanity = { threshold = 0.95 }\n[words]\nblock = ["a1", "b2"]')
    monkeypatch.setenv("UNBARB_POLICY", str(file))
    assert load().rewrite("The darn bus.").status == "clean"
    assert load(threshold=0.5).rewrite("The darn bus.").status == "rewritten"
    assert load(policy="default").rewrite("The darn bus.").status == "rewritten"
    own = load(allow=["a1"], block=["c3"])
    assert [own.score(word).toxic for word in ("a1", "b2", "c3")] == [False, True, True]


def test_quotes_can_be_reported_and_left(policy):
    rewriter = load(policy=policy('quotes = "flag"\n[words]\nreplace = { bus = "tram" }'))
    result = rewriter.rewrite("> The darn bus.\n\nThe darn bus.")
    assert result.text == "> The darn bus.\n\nThe tram."
    assert (result.sentences[0].status, result.sentences[0].flags) == ("clean", ("profanity",))


def test_an_allowed_word_never_excuses_a_threat():
    assert load(allow=["stab"]).rewrite("I will stab you.").sentences[0].reason == "threat"
    assert load(allow=["darn"]).rewrite("I will darn poke you.").text == "[removed]"
    assert load(allow=["clown"]).rewrite("A cl0wn, a Clown.").status == "clean"


@pytest.mark.parametrize(
    ("entry", "hits", "misses"),
    [
        ("18+", ["It is 18+ only.", "(18+)"], ["I am 18.", "118+"]),
        ("c++", ["I like C++."], ["Plan c."]),
        ("🍆", ["hi 🍆🍆", "hi🍆"], ["hi 🍅"]),
        ("#ad", ["Buy it #AD"], ["An ad."]),
        (
            "noob",
            ["n00b", "N O O B", "nooooob", "nооb", "n*ob", "no\u200bob", "ｎｏｏｂ's"],
            ["nob", "noobs"],
        ),
        ("god", ["goooood"], ["good"]),
        ("lass", ["la$$!", "1ass"], ["las", "class"]),
        ("big deal", ["Big-deal", "b1g   de4l"], ["big. Deal", "a big, fair deal"]),
        ("spam.example", ["See https://www.spam.example/x"], ["See https://example.org"]),
    ],
)
def test_an_entry_matches_through_disguises(entry, hits, misses):
    scores = load(block=[entry]).score_many(hits + misses)
    assert [score.source for score in scores if score.toxic] == hits


def test_a_fixed_wording_keeps_the_case_and_needs_no_writer(policy):
    file = policy('[words.replace]\nwhitelist = "allowlist"\ndarn = "very"\nacme = "Acme Ltd"')
    result = load(policy=file, writers=[]).rewrite(
        "Whitelist the *whitelist's* WHITELIST. A darn big acme."
    )
    assert result.text == "Allowlist the *allowlist's* ALLOWLIST. A very big Acme Ltd."
    assert (result.status, result.toxicity) == ("rewritten", 1)
    both = load(policy=file, writers=[offering("Who made the whitelist?")])
    assert both.rewrite("What clown made the whitelist?").text == "Who made the allowlist?"


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("a.txt", "# Ours\n\nzorb\ncafé noir \n".encode()),
        ("a.txt", "zorb\r\ncafé noir".encode("utf-16")),
        ("a.txt", "zorb, café noir,\r\n".encode("cp1252")),
        ("a.csv", '\ufeffWord;Why\r\nzorb;rude\r\n"café noir";spam\r\n'.encode()),
        ("a.csv", "zorb,café noir".encode()),
        ("a.txt", '- "zorb"  # New\n- café noir'.encode()),
        ("a.txt", "zorb; café noir".encode()),
        ("a.csv", "id,word\n1,zorb\n2,café noir".encode()),
        ("a.json", b'["zorb", "caf\\u00e9 noir"]'),
        ("a.xlsx", None),
    ],
)
def test_a_list_opens_as_it_was_saved(policy, tmp_path, name, data):
    book = openpyxl.Workbook()
    for row in (["zorb", "rude"], ["café noir"]):
        book.active.append(row)
    (tmp_path / name).write_bytes(data) if data else book.save(tmp_path / name)
    assert load_policy(policy(f'[words]\nblock_files = ["{name}"]')).block == {"zorb", "café noir"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[categories]\nprofanty = "allow"', "'categories.profanty'. Did you mean 'profanity'?"),
        (
            '[categories]\ninsult = "remvoe"',
            "'categories.insult' cannot be 'remvoe'. Did you mean 'remove'?",
        ),
        ('[categories]\nself_harm = "remove"', "Choose from: allow, flag."),
        ("[categories]\ninsult = { threshold = 60 }", "'categories.insult.threshold' must be"),
        ('[words]\nquotes = "flag"', "above the first"),
        ('[words]\nblock = "a"', "'words.block' must be a list"),
        ('[words]\nblock_files = ["none.txt"]', "none.txt"),
        ('extends = "gamin"', "Did you mean 'gaming'?"),
        ('extends = "policy.toml"', "extends itself"),
        ("quotes = “flag”", "curly quotes"),
    ],
)
def test_a_mistake_is_named(policy, text, message):
    with pytest.raises(unbarb.InputError) as raised:
        load_policy(policy(text))
    assert message in str(raised.value)


def test_a_printed_policy_is_the_same_policy(run, policy):
    for name, preset in PRESETS.items():
        assert load_policy(policy(run("policy", name).out)) == preset
    policy(
        'extends = "gaming"\n[words]\nblock = ["a", "b\\"\\\\"]\nreplace = { c = "d" }', "base.toml"
    )
    own = policy('extends = "base.toml"\n[words]\nallow = ["A"]')
    assert load_policy(policy(run("policy", own).out, "again.toml")) == load_policy(own)
    assert load_policy(own).block == {'b"\\'}


def test_a_file_or_commas_in_place_of_a_word_get_a_warning(run, policy):
    assert "block_files" in run("score", "--block", policy(""), "Hello").err
    assert "repeat --allow" in run("score", "--allow", "a,b", "Hello").err


def test_the_flag_overrides_the_file_only_when_it_is_given(run, policy):
    flags = "score", "--check", "--policy", policy("threshold = 1"), "You are a bit of a fool."
    assert [run(*flags).code, run(*flags, "--threshold=0.5").code] == [0, 1]
