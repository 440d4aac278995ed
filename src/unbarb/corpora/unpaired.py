"""The named corpora that have attributes and no pairs."""

from unbarb.corpora.comments import comment_sentences, jigsaw_test, with_digits
from unbarb.corpora.download import fetch
from unbarb.corpora.splits import Corpora, overlap_key, split_corpora
from unbarb.errors import InputError
from unbarb.files.pairs import Example

_SENTIMENTS = ("negative", "positive")


def load_unpaired(name: str, validation_share: float) -> Corpora:
    """The share applies where a corpus has no validation split of its own."""
    if name == "yelp":
        return _yelp()
    if name == "comments":
        return split_corpora(comment_sentences(), validation_share)
    if name == "comments-2":
        held_out = {overlap_key(with_digits(text)) for text in jigsaw_test()}
        kept = {
            attribute: [text for text in texts if overlap_key(text) not in held_out]
            for attribute, texts in comment_sentences().items()
        }
        return split_corpora(kept, validation_share)
    raise InputError(f"Unknown unpaired corpus '{name}'. Choose from: yelp, comments, comments-2.")


def yelp_examples(split: str) -> list[Example]:
    """Negative sentences to be made positive, then the reverse. Only "test" has references."""
    names = ["test", *(f"reference{n}" for n in range(4))] if split == "test" else ["dev"]
    return [
        Example(source, tuple(references), to=_SENTIMENTS[1 - side])
        for side in (0, 1)
        for source, *references in zip(*(_yelp_lines(name, side) for name in names), strict=True)
    ]


def _yelp() -> Corpora:
    held_out = {overlap_key(e.source) for s in ("test", "validation") for e in yelp_examples(s)}
    train, validation = {}, {}
    for side, name in enumerate(_SENTIMENTS):
        texts = dict.fromkeys(_yelp_lines("sentiment.test", side))
        train[name] = [text for text in texts if overlap_key(text) not in held_out]
        validation[name] = _yelp_lines("dev", side)
    return Corpora(train, validation)


def _yelp_lines(name: str, side: int) -> list[str]:
    encoding = "latin-1" if (name, side) == ("reference2", 0) else "utf-8"
    text = fetch(f"yelp/{name}.{side}").read_text(encoding=encoding)
    return [line.strip() for line in text.strip().split("\n")]
