"""Plain functions for the pipeline's stages."""

from unbarb import Rewriter

SCORES = {
    "darn": {"profanity": 0.9},
    "clown": {"insult": 0.9},
    "meh": {"insult": 0.6},
    "stab": {"threat": 0.9},
    "poke": {"threat": 0.6},
    "prod": {"threat": 0.3},
    "vanish": {"self_harm": 0.9},
    "obviously": {"condescension": 0.9},
}


def detector(sentences):
    return [
        {k: v for word, scores in SCORES.items() if word in s.lower() for k, v in scores.items()}
        for s in sentences
    ]


def deleter(sentences):
    return [[sentence.replace("darn ", "")] for sentence in sentences]


def lenient(pairs):
    return [0.9] * len(pairs)


def offering(*candidates):
    return lambda sentences: [list(candidates) for _ in sentences]


def load(**changes):
    return Rewriter.load(
        **{"detector": detector, "writers": [deleter], "critic": lenient} | changes
    )
