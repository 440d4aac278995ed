"""Greedy and beam search over a `Decoder`."""

from collections.abc import Sequence

import numpy as np

from unbarb.runtime.decoder import Decoder

_DRAFT_TOKENS = 7


def greedy(decoder: Decoder, rows: int, start: list[int], end: int, limit: int) -> list[list[int]]:
    """Each row's tokens after `start`, through `end`, or `limit` of them if it never ends."""
    outputs: list[list[int]] = [[] for _ in range(rows)]
    active, going = np.arange(rows), np.ones(rows, bool)
    tokens = np.tile(start, (rows, 1))
    for _ in range(limit):
        tokens = decoder.step(tokens).argmax(axis=-1)
        for row, token in zip(active[going], tokens[going, 0].tolist(), strict=True):
            outputs[row].append(token)
        going &= tokens[:, 0] != end
        if not going.any():
            break
        if going.mean() < 0.9:  # Dropping rows copies the cache, so a few ride along.
            decoder.select(np.flatnonzero(going))
            active, tokens, going = active[going], tokens[going], going[going]
    return outputs


def drafted(
    decoder: Decoder, source: list[int], start: list[int], end: int, limit: int
) -> list[int]:
    """`greedy` for a batch of one, in fewer passes (Sun et al. 2021).

    Most of a rewrite is copied. So each pass also feeds the source's next tokens, and keeps them
    for as long as the model would have chosen them itself.
    """
    output: list[int] = []
    new = start
    while len(output) < limit and output[-1:] != [end]:
        draft = _draft(source, start + output)[: min(_DRAFT_TOKENS, limit - len(output) - 1)]
        chosen = decoder.step(np.array([new + draft]), 1 + len(draft))[0].argmax(axis=1).tolist()
        for token, guess in zip(chosen, [*draft, None], strict=True):
            output.append(token)
            if token != guess or token == end:
                break
        decoder.cut_back(len(start) + len(output) - 1)
        new = output[-1:]
    return output


def _draft(source: list[int], written: list[int]) -> list[int]:
    """What follows in the source where the last tokens written occur."""
    for size in (2, 1):
        for place in range(size, len(source)):
            if source[place - size : place] == written[-size:]:
                return source[place:-1]
    return []


def beams(
    decoder: Decoder,
    start: list[int],
    end: int,
    limit: int,
    *,
    width: int,
    banned: Sequence[list[int]] = (),
) -> list[list[int]]:
    """Finished outputs for a batch of one, likeliest first, none holding a `banned` sequence."""
    alive: list[list[int]] = [[]]
    scores = np.zeros(1, np.float32)
    finished: list[tuple[float, list[int]]] = []
    tokens = np.array([start])
    for _ in range(limit):
        logits = decoder.step(tokens)[:, 0]
        logits -= logits.max(axis=1, keepdims=True)
        totals = logits + (scores - np.log(np.exp(logits).sum(axis=1)))[:, None]
        for row, sequence in enumerate(alive):
            for *before, last in banned:
                if not before or sequence[-len(before) :] == before:
                    totals[row, last] = -np.inf
        flat = totals.ravel()
        count = min(2 * width, flat.size)
        best = np.argpartition(flat, -count)[-count:]
        kept: list[tuple[int, int]] = []
        for place in best[np.argsort(-flat[best], kind="stable")]:
            row, token = divmod(int(place), totals.shape[1])
            if len(kept) == width or flat[place] == -np.inf:
                break
            if token == end:
                finished.append((float(flat[place]), [*alive[row], end]))
            else:
                kept.append((row, token))
        finished.sort(key=lambda item: -item[0])
        scores = np.array([totals[place] for place in kept])
        if not kept or (len(finished) >= width and finished[width - 1][0] >= scores[0]):
            break
        alive = [[*alive[row], token] for row, token in kept]
        decoder.select(np.array([row for row, _ in kept]))
        tokens = np.array([[token] for _, token in kept])
    return [sequence for _, sequence in finished[:width]]
