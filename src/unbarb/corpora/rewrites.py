"""Model-written civil rewrites of public toxic sentences.

rewrites.tsv holds no corpus text. Each line is a sentence's hash and then its edits, each as
`start end replacement` in characters. A line without edits marks a sentence that is civil already.
"""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from unbarb.corpora import comments
from unbarb.corpora.held_out import held_out_keys
from unbarb.corpora.paired import load_paired
from unbarb.corpora.splits import overlap_key
from unbarb.text.canonical import canonical
from unbarb.text.spans import Edit, apply_edits


def written_rewrites() -> dict[str, str]:
    """Each sentence that has a rewrite, with it."""
    lines = Path(__file__).with_suffix(".tsv").read_text(encoding="utf-8").splitlines()
    edits = {key: cells for key, *cells in (line.split("\t") for line in lines)}
    return {
        source: apply_edits(source, map(_edit, edits[key]))
        for source in toxic_sentences()
        if (key := sentence_key(source)) in edits
    }


def toxic_sentences() -> Iterator[str]:
    """From ParaDetox's training split, Jigsaw and toxic spans, as prose, less any held out."""
    held_out = held_out_keys()
    sources = [canonical(example.source) for example in load_paired("paradetox").train]
    sources += [canonical(text.replace("DIGIT", "2")) for text in comments.jigsaw("toxic")]
    clauses, _ = comments.span_clauses(cased=True)
    return (text for text in sources + clauses if overlap_key(text) not in held_out)


def sentence_key(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:10]


def _edit(cell: str) -> Edit:
    start, end, text = cell.split(" ", 2)
    return Edit(int(start), int(end), text)
