"""The shapes of the stages that a user can replace. Any callable of such a shape will do."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

CATEGORIES = ("profanity", "insult", "threat", "identity_attack", "condescension", "self_harm")
SENDABLE = "sendable"


class Detector(Protocol):
    """For each sentence, the probability of each of `CATEGORIES`. A missing one is 0.

    One that also takes `context=` gets a string of neighbouring text for each sentence.
    """

    def __call__(self, sentences: list[str], /) -> Sequence[Mapping[str, float]]: ...


class Writer(Protocol):
    """For each sentence, its candidates, best first. An empty one proposes to drop the sentence.

    A list is ranked whole. An iterator is read a few at a time, and only until one passes.
    """

    def __call__(self, sentences: list[str], /) -> Sequence[Iterable[str]]: ...


class Critic(Protocol):
    """For each source and candidate, the probability that its author would send the candidate.

    A `Verdict` in place of a plain number also names the likeliest fault.
    """

    def __call__(self, pairs: list[tuple[str, str]], /) -> Sequence[float]: ...


class Proposal(str):
    """A candidate, with its writer's log-probability of it."""

    log_probability: float

    def __new__(cls, text: str, log_probability: float = 0.0) -> "Proposal":
        if not isinstance(text, str) or not float(log_probability) <= 0:
            raise ValueError("a Proposal takes a string, and a number that is 0 or less")
        proposal = super().__new__(cls, text)
        proposal.log_probability = float(log_probability)
        return proposal


class Verdict(float):
    fault: str

    def __new__(cls, sendable: float, fault: str = "not_sendable") -> "Verdict":
        verdict = super().__new__(cls, sendable)
        verdict.fault = str(fault)
        return verdict
