"""The sentences of the sites' training comments, for a teacher to label or rewrite."""

from collections.abc import Collection

from unbarb.corpora.paired import load_paired
from unbarb.corpora.sites import site_comments
from unbarb.corpora.splits import overlap_key
from unbarb.read import Passage, read


def unlabelled_sentences(without: Collection[str] = ()) -> list[Passage]:
    """Each English sentence once, unless it is also held out. `without` names sites to skip."""
    paradetox = load_paired("paradetox")
    held_out = [example.source for example in (*paradetox.validation, *paradetox.test)]
    held_out += [c.text() for c in (*site_comments("validation"), *site_comments("test"))]
    seen = {*map(overlap_key, held_out)}
    seen |= {overlap_key(passage.text) for text in held_out for passage in read(text)}
    sentences = []
    for comment in site_comments("train"):
        for passage in read(comment.text()) if comment.site not in without else []:
            if passage.english and passage.speech and overlap_key(passage.text) not in seen:
                seen.add(overlap_key(passage.text))
                sentences.append(passage)
    return sentences
