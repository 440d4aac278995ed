"""Simple systems to compare with."""

from collections.abc import Callable, Sequence

import torch
from transformers import AutoModelForMaskedLM

from unbarb.errors import InputError
from unbarb.evaluation.systems import System
from unbarb.files.pairs import Example
from unbarb.pretrained import load_model, load_tokenizer
from unbarb.runtime.hub import locate
from unbarb.text.changes import Change, deleting
from unbarb.text.edits import to_edits
from unbarb.text.lexicon import SUSPECT
from unbarb.text.sentences import Passage, split_clauses, split_sentences
from unbarb.text.spans import Edit, apply_edits

MASKED_LM = "FacebookAI/roberta-base"
_FILLS = 50


def from_baseline(name: str, examples: Sequence[Example]) -> System:
    sources = [example.source for example in examples]
    if name == "copy":
        return System(name, sources)
    if name == "delete":
        return System(name, [_replace_listed(source, lambda *_: "") for source in sources])
    if name == "infill":
        return System(name, infill(sources))
    if name != "references":
        raise InputError(
            f"Unknown baseline '{name}'. Choose from: copy, delete, infill, references."
        )
    if not all(example.references for example in examples):
        raise InputError("The baseline 'references' needs a reference for every source.")
    return System(name, [example.references[0] for example in examples])


def infill(sources: Sequence[str], masked_lm: str = MASKED_LM) -> list[str]:
    """Put a masked language model's likeliest unlisted word in place of each listed run."""
    folder = locate(masked_lm)
    model, tokenizer = load_model(AutoModelForMaskedLM, folder).eval(), load_tokenizer(folder)

    @torch.no_grad()
    def fill(clause: Passage, run: Change) -> str:
        mask = Edit(
            clause.words[run.first].start, clause.words[run.last - 1].end, tokenizer.mask_token
        )
        text = apply_edits(clause.text, [mask], clause.start, clause.end)
        inputs = tokenizer(text, truncation=True, return_tensors="pt")
        logits = model(**inputs).logits[inputs.input_ids == tokenizer.mask_token_id]
        best = logits[0].argsort(descending=True)[:_FILLS].tolist() if len(logits) else []
        words = (tokenizer.decode([token]).strip() for token in best)
        return next((word for word in words if word.isalpha() and word.lower() not in SUSPECT), "")

    return [_replace_listed(source, fill) for source in sources]


def _replace_listed(source: str, fill: Callable[[Passage, Change], str]) -> str:
    edits = []
    for clause in (c for sentence in split_sentences(source) for c in split_clauses(sentence)):
        gaps = deleting(clause, {i for i, w in enumerate(clause.words) if w.reading in SUSPECT})
        edits += to_edits(clause, [Change(gap.first, gap.last, fill(clause, gap)) for gap in gaps])
    return apply_edits(source, edits)
