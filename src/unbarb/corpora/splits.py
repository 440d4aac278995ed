"""Split by source, so that no spelling of a sentence is on both sides."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from unbarb.files.pairs import Example, merge_sources


@dataclass(frozen=True)
class Splits:
    train: list[Example]
    validation: list[Example]
    test: list[Example]


@dataclass(frozen=True)
class Corpora:
    """Each attribute's texts."""

    train: dict[str, list[str]]
    validation: dict[str, list[str]]


def overlap_key(text: str) -> str:
    """What two texts share if they differ only in case, spacing and punctuation."""
    return "".join(filter(str.isalnum, text.lower())) or text


def hash_fraction(text: str) -> float:
    """A fixed number in [0, 1) for a text. The lowest fractions make up the validation split.

    So a split needs no seed, survives new rows, and a larger one holds every smaller one.
    """
    digest = hashlib.sha256(overlap_key(text).encode()).digest()
    return int.from_bytes(digest[:6]) / 2**48


def make_splits(
    examples: Iterable[Example],
    *,
    share: float,
    validation: Sequence[Example] | None = None,
    test: Sequence[Example] = (),
) -> Splits:
    """Hold out about `share` of the sources, unless `validation` is given."""
    pool = _without(merge_sources(examples), test)
    if validation is None:
        validation = [example for example in pool if hash_fraction(example.source) < share]
    held_out = _without(validation, test)
    return Splits(_without(pool, held_out), held_out, list(test))


def split_corpora(texts: Mapping[str, Sequence[str]], share: float) -> Corpora:
    """Hold out about `share` of each attribute's texts."""
    # Salted: the named corpora have already given up their lowest fractions to other splits.
    held_out = {
        text for found in texts.values() for text in found if hash_fraction(f"text {text}") < share
    }
    return Corpora(
        {name: [text for text in found if text not in held_out] for name, found in texts.items()},
        {name: [text for text in found if text in held_out] for name, found in texts.items()},
    )


def _without(examples: Iterable[Example], others: Iterable[Example]) -> list[Example]:
    keys = {overlap_key(other.source) for other in others}
    return [example for example in examples if overlap_key(example.source) not in keys]
