"""Greedy and beam search over a `Decoder`."""

from collections.abc import Sequence

import numpy as np

from unbarb.runtime.decoder import Decoder


def greedy(decoder: Decoder, rows: int, start: list[int], end: int, limit: int) -> list[list[int]]:
    """Each row's tokens after `start`, through `end`, or `limit` of them if it never ends."""
    outputs: list[list[int]] = [[] for _ in range(rows)]
    active = np.arange(rows)
    tokens = np.tile(start, (rows, 1))
    for _ in range(limit):
        tokens = decoder.step(tokens).argmax(axis=-1)
        for row, token in zip(active, tokens[:, 0].tolist(), strict=True):
            outputs[row].append(token)
        going = np.flatnonzero(tokens[:, 0] != end)
        if not len(going):
            break
        if len(going) < len(active):
            decoder.select(going)
            active, tokens = active[going], tokens[going]
    return outputs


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
