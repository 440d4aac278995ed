"""What a release offered is still offered. Additions are free."""

from pathlib import Path

import pytest
from released_interface import facts, signature

STORED = Path(__file__).with_name("stored")


@pytest.mark.parametrize("release", ["1"])
def test_nothing_released_is_lost_or_changed(release):
    released = (STORED / release / "interface.txt").read_text(encoding="utf-8").splitlines()
    assert sorted(set(released) - set(facts())) == []


@pytest.mark.parametrize(
    ("later", "compatible"),
    [
        (lambda text, width=1, depth=2, *, fast=False, new=None: None, True),
        (lambda text, width=1, fast=False: None, True),
        (lambda text, width=1: None, False),
        (lambda text, width=2, *, fast=False: None, False),
        (lambda text, depth=2, width=1, *, fast=False: None, False),
        (lambda text, *, width=1, fast=False: None, False),
        (lambda source, width=1, *, fast=False: None, False),
        (lambda text, width=1, *, fast=False, new: None, False),
    ],
)
def test_a_signature_keeps_its_facts_only_if_every_old_call_works(later, compatible):
    released = set(signature("f", lambda text, width=1, *, fast=False: None))
    assert (released <= set(signature("f", later))) == compatible
