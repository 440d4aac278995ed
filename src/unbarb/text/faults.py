"""What can be wrong with a rewrite that its words alone reveal."""

from collections.abc import Callable, Sequence
from itertools import pairwise

from unbarb.text import lexicon
from unbarb.text.changes import Change, is_detail, is_number
from unbarb.text.sentences import Passage

_ARTICLES = {"a", "an"}
_NEEDS_A_NOUN = {*_ARTICLES, *lexicon.LISTS["needs_a_noun"]}
_COPULAS = set(lexicon.LISTS["copulas"])
_NEEDS_MORE = {*_COPULAS, "of", "and", "or", "so", "as", "like", "with", "for"}
_STARTS_ANEW = {"and", "but", "or", "if", "because", "who", "is", "are", "when", "would", "will"}
_NEVER_NOUNS = {
    *("am", "was", "were", "do", "does", "did", "has", "have", "had", "could", "should"),
    *("i", "you", "he", "she", "it", "we", "they", "a", "an", "the", "this"),
}
_PREPOSITIONS = {"from", "to", "of", "in", "on", "for", "with", "at"}
_PREDICATES = {*_COPULAS, "what", "such", "only", "you", "like", "of"}
_RUDE_VERBS = {"fuck", "screw"}
_OPENERS = {*_COPULAS, "i", "he", "she", "we", "they", "yes", "yeah", "no", "why", "what", "how"}
_SWEARING = {*lexicon.LISTS["swearing"], "hell", "lmao", "lmfao", "af"}
_DISPARAGING = lexicon.SUSPECT - lexicon.INTENSIFIERS - {"badass", "crazy", "insane", "af"}
_NEGATIVE_PREFIXES = ("un", "in", "im", "ir", "il", "dis", "non")
_HONESTY, _DECEIT = set(lexicon.LISTS["honesty"]), tuple(lexicon.LISTS["deceit"])
_POINTING = {"this", "that", "these", "those", "the", "you", "some"}
_MAX_ADDED = 3
_MAX_LOST_SHARE = 0.34


def find_fault(
    passage: Passage, changes: Sequence[Change], is_word: Callable[[str], bool]
) -> str | None:
    """The first thing wrong with `changes`, or None. `is_word` knows the language's words."""
    removed = [word.reading for change in changes for word in change.removed(passage)]
    added = [word for change in changes for word in change.added]
    source = [word.reading for word in passage.words]
    if (
        len(source) - len(removed) < 2
        and not added
        and len(content(source)) == len(content(removed))
    ):
        return "nothing is left"
    if any(_empties_a_link(passage, change) for change in changes):
        return "a link has no label"
    if any(is_detail(passage, i) for change in changes for i in range(change.first, change.last)):
        return "a name, number or protected span is lost"
    if (set(removed) - set(added)) & (lexicon.VIOLENCE | lexicon.IDENTITIES):
        return "a threat or an attack could be hidden"
    gained = _negations(added) - _negations(removed)
    if gained < 0 or (not gained and _reverses(removed, added)):
        return "a negation is lost"
    if _reverses(added, removed) or (gained and not _may_negate(passage, changes)):
        return "a negation is invented"
    praise = (set(added) - set(removed)) & lexicon.PRAISE
    if praise and set(removed) & _DISPARAGING and not _negations(added):
        return "an insult became praise"
    if _HONESTY.intersection(added) and not any(word.startswith(_DECEIT) for word in source):
        return "an accusation is invented"
    if any(_drops_the_complaint(passage, change) for change in changes):
        return "the complaint is dropped"

    new = [word for word in content(added) if word not in source]
    if len(new) > _MAX_ADDED or len(added) > len(removed) + 4 or any(map(is_number, added)):
        return "something is invented"
    if any(not is_word(word) for word in new) or any(_is_broken(passage, c) for c in changes):
        return "a word is broken"
    if (set(content(added)) - lexicon.STAND_INS).intersection(source).difference(removed):
        return "a word is doubled"
    if len(set(new)) < len(new) and len(set(removed)) == len(removed):  # "Unwise or unwise"
        return "a word is doubled"
    if len(_lost_words(passage, changes)) - len(new) > max(
        1, _MAX_LOST_SHARE * len(content(source))
    ):
        return "too much is dropped"
    return next(filter(None, (_grammar_fault(passage, change) for change in changes)), None)


def _lost_words(passage: Passage, changes: Sequence[Change]) -> list[str]:
    added = {word for change in changes for word in change.added}
    removed = [word.reading for change in changes for word in change.removed(passage)]
    return [word for word in content(removed) if word not in added]


def content(words: Sequence[str]) -> list[str]:
    """The words that say something, and are not rude."""
    return [
        word
        for word in words
        if word not in lexicon.FUNCTION and word not in lexicon.SUSPECT and not _negations([word])
    ]


def _negations(words: Sequence[str]) -> int:
    return sum(word in lexicon.NEGATIONS or word.endswith("n't") for word in words)


def _reverses(removed: Sequence[str], added: Sequence[str]) -> bool:
    """Whether a word turned into its opposite by a prefix: "impossible" into "possible"."""
    stems = {(old, old.removeprefix(prefix)) for old in removed for prefix in _NEGATIVE_PREFIXES}
    opposites = {stem for old, stem in stems if old != stem and len(stem) > 3}
    return any(word in opposites or word.removeprefix("en") in opposites for word in added)


def _drops_the_complaint(passage: Passage, change: Change) -> bool:
    """ "Ask this idiot" only points at someone, and so may become "ask this person"."""
    judged = any(word.reading in lexicon.VERDICTS for word in change.removed(passage))
    said = content(change.added)
    bare = bool(said) and lexicon.STAND_INS.issuperset(said) and "who" not in change.added
    return judged and bare and _POINTING.isdisjoint(_neighbours(passage, change.first, -1)[:2])


def _empties_a_link(passage: Passage, change: Change) -> bool:
    words = change.removed(passage)
    if change.text or not words:
        return False
    start, end = words[0].start, words[-1].end
    return passage.text[start - 1 : start] == "[" and passage.text[end : end + 2] == "]\0"


def _may_negate(passage: Passage, changes: Sequence[Change]) -> bool:
    """ "Stupid" may become "not smart", but a mere intensifier may not become "not"."""
    for change in changes:
        if _negations(change.added):
            near = passage.words[max(0, change.first - 3) : change.first]
            if _negations([word.reading for word in near]):
                return False
    removed = {word.reading for change in changes for word in change.removed(passage)}
    said = [word for change in changes for word in content(change.added)]
    return bool(said and removed - lexicon.INTENSIFIERS - lexicon.FUNCTION)


def _is_broken(passage: Passage, change: Change) -> bool:
    """A piece of the rude word is left: "bullshit" became "bull"."""
    rude = [word.reading for word in change.removed(passage) if word.reading in lexicon.RUDE]
    pieces = [word for word in change.added if word not in lexicon.FUNCTION]
    return any(old != new and old.startswith(new) for old in rude for new in pieces)


def _grammar_fault(passage: Passage, change: Change) -> str | None:
    """Look at the words around one change, as far as the nearest punctuation."""
    before = _neighbours(passage, change.first, -1)[::-1]
    after = _neighbours(passage, change.last, 1)
    phrase = before + change.added + after
    edge = len(before) + len(change.added)
    removed = [word.reading for word in change.removed(passage)]
    # "Totally dumb" is not "totally", but an adverb may stand for a phrase: "drives recklessly".
    adverb = bool(change.added) and change.added[-1].endswith("ly")
    adverb = adverb and change.added[-1] not in lexicon.FUNCTION
    if removed and not adverb and _is_unfinished(phrase[:edge], after, removed):
        return "the sentence is left unfinished"
    for index in range(max(0, len(before) - 1), min(edge + 1, len(phrase))):
        if phrase[index] in lexicon.STAND_INS and _is_empty(phrase, index):
            return "an empty stand-in"
    seam = phrase[max(0, len(before) - 1) : edge + 1]
    if any(one == other for one, other in pairwise(seam)):
        return "a word is doubled"
    if (
        len(seam) > 1
        and seam[0] in ("more", "most")
        and seam[1] in ("bad", "worse", "worst", "not")
    ):
        return "a comparison is broken"
    return None


def _is_unfinished(lead: list[str], after: list[str], removed: list[str]) -> bool:
    """Whether `lead`, which ends where the change does, cannot be followed by `after`."""
    if not lead:  # "Screw the rules" is not "The rules".
        return removed[-1] in _RUDE_VERBS and bool(after) and after[0] not in _OPENERS
    last, stops = lead[-1], not after or after[0] in _STARTS_ANEW
    if last == removed[-1]:
        return False
    if lead == ["you"] and not after:
        return True
    if last in (*_ARTICLES, "the") and after and after[0] in _NEVER_NOUNS:
        return True
    if last in _NEEDS_A_NOUN or (last.endswith("'s") and last not in lexicon.FUNCTION):
        return stops or after[0] in _PREPOSITIONS
    if last.endswith("ly") and removed[-1] in _DISPARAGING:
        return removed[-1] not in _SWEARING
    # A clause may end on its verb in "who you are" and "what is this for".
    asked = {"who", "what", "where", "how", "whatever"}.intersection(lead[:-1])
    return last in _NEEDS_MORE and stops and not (asked and lexicon.INSULTS.isdisjoint(removed))


def _is_empty(phrase: list[str], index: int) -> bool:
    lead = [word for word in phrase[:index] if word not in _ARTICLES]
    if not lead:
        return index + 1 == len(phrase)
    described = phrase[index + 1 : index + 2] in (["who"], ["that"], ["with"])
    ends = index + 1 == len(phrase) or phrase[index + 1] in _STARTS_ANEW
    only_a = lead[-1] == "only" and "the" not in lead[-2:]
    return only_a or (lead[-1] in _PREDICATES and ends and not described)


def _neighbours(passage: Passage, boundary: int, step: int) -> list[str]:
    """Up to four words going away from a boundary between words, stopping at punctuation."""
    found: list[str] = []
    words = passage.words
    while len(found) < 4 and 0 <= (index := boundary if step > 0 else boundary - 1) < len(words):
        if 0 < boundary < len(words) and passage.pauses_before(boundary):
            break
        found.append(words[index].reading)
        boundary += step
    return found
