"""Grouping the terms that trend in one bin, so that each group stands for one event."""

import numpy as np
from scipy.special import entr

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events.stream import Stream
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.text.topics import learn_topics

_MAX_POSTS = 300
_MAX_TOPICS = 8
_NEIGHBOURS = 4
_MAX_NEIGHBOUR_DISTANCE = 0.45
_MIN_SHARED_NEIGHBOURS = 2
# Two terms are linked whatever their topics if this share of the rarer one's posts has both.
_MIN_OVERLAP = 0.3


def jensen_shannon(one: Floats, other: Floats) -> Floats:
    """Compute the Jensen-Shannon distance, from 0 to 1, between each pair of distributions.

    The distance between p and q is sqrt(H((p + q) / 2) - (H(p) + H(q)) / 2), where H is entropy in bits.

    Args:
        one: A distribution in each row.
        other: A distribution over the same outcomes in each row.

    Returns:
        The rows of `one` by the rows of `other`.

    Example:
        >>> jensen_shannon(np.array([[1.0, 0.0]]), np.array([[1.0, 0.0], [0.0, 1.0]])).tolist()
        [[0.0, 1.0]]
    """
    entropy_of_mean = entr((one[:, None] + other[None]) / 2).sum(axis=2)
    mean_entropy = (entr(one).sum(axis=1)[:, None] + entr(other).sum(axis=1)) / 2
    return np.sqrt(np.maximum(entropy_of_mean - mean_entropy, 0) / np.log(2))


def group_terms(stream: Stream, posts: slice, terms: Ints, seed: int) -> Ints:
    """Group a bin's trending terms by shared nearest neighbours among their topic distributions, as DeMA does.

    Args:
        stream: The posts and their terms.
        posts: The stream's posts that are in the bin.
        terms: The trending terms, as indexes in the stream's vocabulary.
        seed: The seed for learning the bin's topics.

    Returns:
        A label for each term, which is the same for the terms of one group.
    """
    if len(terms) == 1:
        return np.zeros(1, np.int64)
    texts, has_term = _sample_posts(stream, posts, terms)
    distances = _compute_topic_distances(texts, has_term, seed)
    co_occurrences = has_term.T @ has_term
    frequencies = np.maximum(np.diag(co_occurrences), 1)
    is_linked = (_count_shared_neighbours(distances) >= _MIN_SHARED_NEIGHBOURS) & (co_occurrences > 0)
    # Topics may split one event, so terms that often come in the same posts are linked regardless.
    is_linked |= co_occurrences >= _MIN_OVERLAP * np.minimum.outer(frequencies, frequencies)
    return _assign_groups(co_occurrences * is_linked, frequencies)


def _sample_posts(stream: Stream, posts: slice, terms: Ints) -> tuple[Corpus, Floats]:
    """Sample the posts that have any of the terms. Return their texts, and posts by terms: 1 where one has it."""
    has_term = stream.present[posts][:, terms]
    rows = np.flatnonzero(np.diff(has_term.indptr))
    rows = rows[:: len(rows) // _MAX_POSTS + 1]
    return stream.terms.take(posts.start + rows).compact(), has_term[rows].toarray()


def _compute_topic_distances(texts: Corpus, has_term: Floats, seed: int) -> Floats:
    """Compute terms by terms: the distance between the mean topic mixtures of the posts that have each."""
    term_count = has_term.shape[1]
    topic_count = min(2 + term_count // 4, _MAX_TOPICS)
    topics = learn_topics(texts, topic_count, seed, min_texts=2, max_share=1, sweeps=30)
    if topics.count == 0:
        return np.zeros((term_count, term_count))
    topic_weights = has_term.T @ topics.infer_mixtures(texts) + 1e-9
    distributions = topic_weights / topic_weights.sum(axis=1, keepdims=True)
    return jensen_shannon(distributions, distributions)


def _count_shared_neighbours(distances: Floats) -> Ints:
    """Count the nearest neighbours that each pair of terms has in common. A term is a neighbour of itself."""
    neighbour_count = min(_NEIGHBOURS, len(distances) - 1)
    radius = np.sort(distances, axis=1)[:, [neighbour_count]]
    is_neighbour = (distances <= radius) & (distances < _MAX_NEIGHBOUR_DISTANCE)
    return is_neighbour.astype(int) @ is_neighbour.T


def _assign_groups(link_weights: Floats, frequencies: Floats) -> Ints:
    """Put each term in the group of the more frequent term to which it has the strongest link, if there is one.

    Unlike with connected components, a stray word can't then join two events into one.
    """
    groups = np.arange(len(frequencies))
    order = np.argsort(-frequencies, kind="stable")
    for rank, term in enumerate(order[1:], 1):
        more_frequent = order[:rank]
        weights = link_weights[term, more_frequent]
        if weights.any():
            groups[term] = groups[more_frequent[weights.argmax()]]
    return groups
