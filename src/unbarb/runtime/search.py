"""Greedy and beam search over a `Decoder`."""

from collections.abc import Sequence

import numpy as np

from unbarb.runtime.decoder import Decoder

_DRAFT_TOKENS = 7


def greedy(decoder: Decoder, start: list[int], end: int, limits: list[int]) -> list[list[int]]:
    """Each row's tokens after `start`, through `end`, or its limit of them if it never ends."""
    outputs: list[list[int]] = [[] for _ in limits]
    active, going = np.arange(len(limits)), np.ones(len(limits), bool)
    tokens, left = np.tile(start, (len(limits), 1)), np.array(limits)
    while going.any():
        if going.mean() < 0.9:  # Dropping rows copies the cache, so a few ride along.
            decoder.select(np.flatnonzero(going))
            active, tokens, going = active[going], tokens[going], going[going]
        tokens = decoder.tokens(decoder.step(tokens).argmax(axis=2))
        for row, token in zip(active[going], tokens[going, 0].tolist(), strict=True):
            outputs[row].append(token)
        left -= 1
        going &= (tokens[:, 0] != end) & (left[active] > 0)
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
        logits = decoder.step(np.array([new + draft]), 1 + len(draft))
        [chosen] = decoder.tokens(logits.argmax(axis=2)).tolist()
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
    columns = decoder.columns([sequence[-1] for sequence in banned])
    bans = [
        (s[:-1], column) for s, column in zip(banned, columns, strict=True) if column is not None
    ]
    for _ in range(limit):
        logits = decoder.step(tokens)[:, 0]
        logits -= logits.max(axis=1, keepdims=True)
        totals = logits + (scores - np.log(np.exp(logits).sum(axis=1)))[:, None]
        for row, sequence in enumerate(alive):
            for before, column in bans:
                if not before or sequence[-len(before) :] == before:
                    totals[row, column] = -np.inf
        flat = totals.ravel()
        count = min(2 * width, flat.size)
        best = np.argpartition(flat, -count)[-count:]
        best = best[np.argsort(-flat[best], kind="stable")]
        rows, places = np.divmod(best, totals.shape[1])
        [chosen] = decoder.tokens(places[None]).tolist()
        kept: list[tuple[float, int, int]] = []
        for total, row, token in zip(flat[best].tolist(), rows.tolist(), chosen, strict=True):
            if len(kept) == width or total == -np.inf or token < 0:
                break
            if token == end:
                finished.append((total, [*alive[row], end]))
            else:
                kept.append((total, row, token))
        finished.sort(key=lambda item: -item[0])
        scores = np.array([total for total, _, _ in kept], np.float32)
        if not kept or (len(finished) >= width and finished[width - 1][0] >= scores[0]):
            break
        alive = [[*alive[row], token] for _, row, token in kept]
        decoder.select(np.array([row for _, row, _ in kept]))
        tokens = np.array([[token] for _, _, token in kept])
    return [sequence for _, sequence in finished[:width]]
