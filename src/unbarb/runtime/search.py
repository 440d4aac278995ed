"""Greedy search, its near variants, and beam search over a `Decoder`."""

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush

import numpy as np
from rapidfuzz.distance import Prefix

from unbarb.runtime.decoder import Decoder

_DRAFT_TOKENS = 7
_BRANCHES = 4
_MAX_REGRET = 7.0  # In nats. Less likely branches are mostly garbled.
_MOST_RUNAWAYS = 3  # Outputs that never end. A model that loops may have no others.

_Bans = list[tuple[list[int], int]]  # The tokens before a banned one, and its column.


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
    return [token for token, _ in _continued(decoder, source, start, start, end, limit, [])]


def variants(
    decoder: Decoder,
    source: list[int],
    start: list[int],
    end: int,
    limit: int,
    *,
    banned: Sequence[list[int]] = (),
) -> Iterator[tuple[list[int], float]]:
    """The greedy output without any `banned` sequence, then those that part from an earlier one.

    Each comes with its log-probability. It takes another token at the closest call not yet tried,
    and goes on greedily. With a draft, one costs two or three passes, and none is made before it
    is asked for.
    """
    bans = _bans(decoder, banned)
    waiting: list[tuple[float, list[int], float]] = [(0.0, start, 0.0)]
    cached: list[int] = []
    runaways = 0
    while waiting and runaways < _MOST_RUNAWAYS:
        regret, written, total = heappop(waiting)
        shared = Prefix.similarity(cached, written[:-1])
        decoder.cut_back(shared)
        new, room = written[shared:], limit - len(written) + len(start)
        for token, logits in _continued(decoder, source, written, new, end, room, bans):
            columns = np.argpartition(logits, -_BRANCHES)[-_BRANCHES:]
            [others] = decoder.tokens(columns[None]).tolist()
            gaps = logits.max() - logits
            total -= float(np.log(np.exp(-gaps).sum()))
            for other, gap in zip(others, gaps[columns].tolist(), strict=True):
                if other != token and regret + gap < _MAX_REGRET:
                    heappush(waiting, (regret + gap, [*written, other], total - gap))
            written = [*written, token]
        if written[-1] == end:
            yield written[len(start) :], total
        else:
            runaways += 1
        cached = written[: decoder.length]


def _continued(
    decoder: Decoder,
    source: list[int],
    written: list[int],
    new: list[int],
    end: int,
    room: int,
    bans: _Bans,
) -> Iterator[tuple[int, np.ndarray]]:
    """Each greedy token after `written`, with its logits. The cache lacks the last, `new` ones."""
    written, most = list(written), len(written) + room
    # BART's start holds its end token.
    while len(written) < most and (written[-1] != end or len(written) == 1):
        draft = _draft(source, written)[: min(_DRAFT_TOKENS, most - len(written) - 1)]
        [rows] = decoder.step(np.array([new + draft]), 1 + len(draft))
        for logits, guess in zip(rows, [*draft, None], strict=True):
            _forbid(logits, written, bans)
            written.append(token := int(decoder.tokens(logits.argmax(keepdims=True)[None])[0, 0]))
            yield token, logits
            if token != guess or token == end:
                break
        decoder.cut_back(len(written) - 1)
        new = written[-1:]


def _bans(decoder: Decoder, banned: Sequence[list[int]]) -> _Bans:
    columns = decoder.columns([sequence[-1] for sequence in banned])
    return [(s[:-1], c) for s, c in zip(banned, columns, strict=True) if c is not None]


def _forbid(logits: np.ndarray, written: list[int], bans: _Bans) -> None:
    for before, column in bans:
        if not before or written[-len(before) :] == before:
            logits[column] = -np.inf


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
    bans = _bans(decoder, banned)
    for _ in range(limit):
        logits = decoder.step(tokens)[:, 0]
        logits -= logits.max(axis=1, keepdims=True)
        totals = logits + (scores - np.log(np.exp(logits).sum(axis=1)))[:, None]
        for row_totals, sequence in zip(totals, alive, strict=True):
            _forbid(row_totals, sequence, bans)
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
