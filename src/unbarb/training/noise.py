"""The noise η that a CAE model learns to undo: the paper's, and one that knows the attributes."""

from collections.abc import Collection, Sequence
from random import Random

from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from unbarb.write.markers import WORD, Markers, features

REPLACED_SHARE = 0.1
_MIN_WEIGHT = 0.03
_MIN_COUNT = 3


def uniform_noise(
    tokens: list[int],
    rng: Random,
    *,
    rate: float,
    mask: int,
    vocabulary: Sequence[int],
    special: Collection[int],
) -> list[int]:
    """Pick each token at `rate`. A tenth of those become a random token, and the rest a mask."""

    def noised(token: int) -> int:
        if token in special or rng.random() >= rate:
            return token
        return rng.choice(vocabulary) if rng.random() < REPLACED_SHARE else mask

    return [noised(token) for token in tokens]


def attribute_noise(
    text: str,
    rng: Random,
    found: dict[tuple[int, int], float],
    *,
    strong: float,
    rate: float,
    empty_rate: float,
) -> list[tuple[int, int]]:
    """The spans to mask: the markers `found`, or if none is strong, random words at `rate`.

    At `empty_rate` a text also gets a mask that hides nothing, so that the model learns to delete.
    """
    words = [word.span() for word in WORD.finditer(text)]
    spans = list(found)
    if max(found.values(), default=0) < strong:
        spans = spans[:1] + [word for word in words if rng.random() < rate]
    if words and rng.random() < empty_rate:
        start, _ = rng.choice(words)
        spans.append((start, start))
    return spans


def fit_markers(texts: Sequence[str], attributes: Sequence[int], strong: float) -> Markers:
    """Logistic regression, in which a rude word explains away the topic words around it."""
    counter = CountVectorizer(
        analyzer=lambda text: (
            [part for word in WORD.findall(text) for part in features(word)] or [""]
        ),
        min_df=_MIN_COUNT if len(texts) > 100 else 1,
    )
    model = LogisticRegression(class_weight="balanced", tol=1e-3, max_iter=500)
    model.fit(counter.fit_transform(texts), attributes)
    rows = [*model.coef_.T.round(2).tolist(), model.intercept_.round(2).tolist()]
    *columns, intercepts = ([0.0, *row] if len(row) == 1 else row for row in rows)
    weights = {
        str(name): column
        for name, column in zip(counter.get_feature_names_out(), columns, strict=True)
        if max(column) - min(column) >= _MIN_WEIGHT
    }
    return Markers(intercepts, weights, strong)
