"""Which of a bin's trending terms belong together."""

import numpy as np
from scipy.special import entr

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events.stream import Stream
from groundswell.analytics.text.topics import learn_topics

_NEIGHBOURS = 4
_FURTHEST = 0.45
_MOST_POSTS = 300
_SHARED_POSTS = 0.3


def jensen_shannon(one: Floats, other: Floats) -> Floats:
    """The distance, from 0 to 1, between each row of one and each row of the other."""
    mixed = entr((one[:, None] + other[None]) / 2).sum(axis=2)
    return np.sqrt(np.maximum(mixed - (entr(one).sum(axis=1)[:, None] + entr(other).sum(axis=1)) / 2, 0) / np.log(2))


def group_terms(stream: Stream, posts: slice, terms: Ints, seed: int) -> Ints:
    """A group for each term, by shared nearest neighbours among their distributions over this bin's topics."""
    if len(terms) == 1:
        return np.zeros(1, np.int64)
    carried = stream.present[posts][:, terms]
    rows = np.flatnonzero(np.diff(carried.indptr))
    rows = rows[:: len(rows) // _MOST_POSTS + 1]
    texts, carried = stream.terms.take(posts.start + rows).compact(), carried[rows].toarray()
    mixtures = learn_topics(
        texts, min(2 + len(terms) // 4, 8), seed, min_texts=2, max_share=1, sweeps=30
    ).infer_mixtures(texts)
    spread = carried.T @ mixtures + 1e-9
    distance = (
        jensen_shannon(*[spread / spread.sum(axis=1, keepdims=True)] * 2)
        if mixtures.shape[1]
        else np.zeros((len(terms), len(terms)))
    )
    near = (distance <= np.sort(distance, axis=1)[:, [min(_NEIGHBOURS, len(terms) - 1)]]) & (distance < _FURTHEST)
    together = carried.T @ carried
    linked = (near.astype(int) @ near.T >= 2) & (together > 0)
    # Topics may split one event, so terms that mostly come in the same posts are joined regardless.
    uses = np.maximum(np.diag(together), 1)
    linked |= together >= _SHARED_POSTS * np.minimum.outer(uses, uses)
    # Each term follows one more common than itself, so a stray word can't bridge two events.
    groups, order = np.arange(len(terms)), np.argsort(-uses, kind="stable")
    for place, term in enumerate(order[1:], 1):
        if (shared := (together[term] * linked[term])[order[:place]]).any():
            groups[term] = groups[order[shared.argmax()]]
    return groups
