"""Simple systems to compare with."""

import re
from collections.abc import Callable, Sequence

import torch
from transformers import AutoModelForMaskedLM

from unbarb.corpora.unpaired import load_unpaired
from unbarb.errors import InputError
from unbarb.evaluation.condbert import CondBert, word_toxicity
from unbarb.evaluation.listed_words import LISTED, listed_runs
from unbarb.evaluation.systems import System
from unbarb.files.pairs import Example
from unbarb.pretrained import load_model, load_tokenizer
from unbarb.runtime.hub import locate
from unbarb.write.articles import article_ending

MASKED_LM = "FacebookAI/roberta-base"
_FILLS = 50
_SEPARATORS = " \t\xa0,;:.!?…-–—"
_PAIRS = ('""', "''", "()", "[]", "“”", "‘’", "**", "__", "~~")
_CONTEXT = 250  # Characters on each side of a mask, which keeps it inside the model's window.


def from_baseline(name: str, examples: Sequence[Example]) -> System:
    sources = [example.source for example in examples]
    if name == "copy":
        return System(name, sources)
    if name == "delete":
        return System(name, [_replace_listed(source, lambda *_: "") for source in sources])
    if name == "infill":
        return System(name, infill(sources))
    if name == "condbert":
        texts = load_unpaired("comments-2", 0).train
        editor = CondBert(word_toxicity(texts["toxic"], texts["civil"]))
        return System(name, list(map(editor, sources)))
    if name != "references":
        raise InputError(
            f"Unknown baseline '{name}'. Choose from: copy, delete, infill, condbert, references."
        )
    if not all(example.references for example in examples):
        raise InputError("The baseline 'references' needs a reference for every source.")
    return System(name, [example.references[0] for example in examples])


def infill(sources: Sequence[str], masked_lm: str = MASKED_LM) -> list[str]:
    """Put a masked language model's likeliest unlisted word in place of each listed run."""
    folder = locate(masked_lm)
    model, tokenizer = load_model(AutoModelForMaskedLM, folder).eval(), load_tokenizer(folder)

    @torch.no_grad()
    def fill(before: str, after: str) -> str:
        text = before[-_CONTEXT:] + tokenizer.mask_token + after[:_CONTEXT]
        inputs = tokenizer(text, truncation=True, return_tensors="pt")
        logits = model(**inputs).logits[inputs.input_ids == tokenizer.mask_token_id]
        best = logits[0].argsort(descending=True)[:_FILLS].tolist() if len(logits) else []
        words = (tokenizer.decode([token]).strip() for token in best)
        return next((word for word in words if word.isalpha() and word.lower() not in LISTED), "")

    return [_replace_listed(source, fill) for source in sources]


def _replace_listed(source: str, fill: Callable[[str, str], str]) -> str:
    """`fill` gets the source's text before and after a run, and gives a word or nothing."""
    text, done = "", 0
    for start, end in listed_runs(source):
        text += source[done:start]
        word, rest = fill(source[:start], source[end:]).lower(), source[end:]
        text = _with_article(text, word or rest.lstrip(_SEPARATORS))
        if not word:
            text, rest = _closed(text, rest)
        done = len(source) - len(rest)
        if source.isupper():
            word = word.upper()
        elif word == "i" or (source[start].isupper() and re.search(r"(^|[.!?…\n])\W*$", text)):
            if not word and re.match(r"[a-z]+\b", rest) and not source[done:].startswith("http"):
                word, done = rest[0], done + 1
            word = word.capitalize()
        text += word
    return text + source[done:]


def _with_article(before: str, following: str) -> str:
    """`before`, with a last "a" or "an" made to suit what follows."""
    article = re.search(r"(?<![\w'’])(an?|^An?) +$", before)
    if not article or not following[:1].isalpha() or following[:2].isupper():
        return before
    return before[: article.start() + 1] + article_ending(following) + before[article.end(1) :]


def _closed(before: str, after: str) -> tuple[str, str]:
    """The two sides of a deletion, less the spaces and marks that are no longer needed."""
    while before[-1:] + after[:1] in _PAIRS:
        before, after = before[:-1], after[1:]
    head, tail = before.rstrip(_SEPARATORS), after.lstrip(_SEPARATORS)
    left, right = before[len(head) :], after[: len(after) - len(tail)]
    if not left or not head or re.search(r"[.!?…]", left):
        return before if tail or not head else before.rstrip(), tail
    if right != "-" and (not tail or right.strip() or not right or left == "-"):
        return head, after
    return before, tail
