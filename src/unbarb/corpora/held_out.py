"""The texts that results are measured on, which no shipped model may be trained on."""

from unbarb.corpora import comments
from unbarb.corpora.comments import TUNING_SHARE
from unbarb.corpora.paired import load_paired
from unbarb.corpora.splits import hash_fraction, overlap_key


def held_out_keys() -> set[str]:
    """Every text that the pipeline is tuned or tested on, and its longer sentences."""
    texts = [row["text"] for row in comments.rows("wiki-talk/gn.csv")]
    texts += [row["text"] for row in comments.rows("dynahate/db_test.csv")]
    texts += [comment.text for part in ("test", "trial") for comment in comments.toxic_spans(part)]
    texts += [c.text for c in comments.toxic_spans("train") if hash_fraction(c.text) < TUNING_SHARE]
    for name in ("paradetox", "appdia"):
        splits = load_paired(name)
        texts += [example.source for example in splits.validation + splits.test]
    clauses = [clause for clause in comments.clauses(texts) if len(clause.split()) > 3]
    return {overlap_key(text) for text in texts + clauses}
