"""The named corpora of toxic sentences with civil rewrites."""

from unbarb.corpora.download import fetch
from unbarb.corpora.splits import Splits, make_splits
from unbarb.errors import InputError
from unbarb.files.pairs import read_pairs

VALIDATION_SHARE = 0.1


def load_paired(name: str, validation_share: float = VALIDATION_SHARE) -> Splits:
    """A corpus's splits. The share applies where it has no validation split of its own."""
    if name not in CORPORA:
        raise InputError(f"Unknown corpus of pairs '{name}'. Choose from: {', '.join(CORPORA)}.")
    return CORPORA[name](validation_share)


def _paradetox(share: float) -> Splits:
    test = read_pairs(fetch("paradetox/paradetox_test.csv"))
    return make_splits(read_pairs(fetch("paradetox/paradetox.tsv")), share=share, test=test)


def _appdia(share: float) -> Splits:
    train, validation, test = (
        read_pairs(fetch(f"appdia/original-{part}.tsv")) for part in ("train", "dev", "test")
    )
    return make_splits(train, share=share, validation=validation, test=test)


CORPORA = {"paradetox": _paradetox, "appdia": _appdia}
