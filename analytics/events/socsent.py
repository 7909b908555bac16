"""SocSent, in our reading of Hu: the sentiment of an event's segments and topics, by matrix factorisation.

The matrix of tweets by terms is factored as X ≈ G T S F', and the factors are drawn towards a lexicon F0, an alignment
G0 and some labels R0. Every array of sentiments has two columns: negative, then positive.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from groundswell.analytics.compiled import Floats

_SENTIMENT_COUNT = 2
_POSITIVE = 1
_ITERATIONS = 60
# Added to denominators, so that none is zero.
_EPSILON = 1e-12


@dataclass(frozen=True)
class Priors:
    """What is known before the factorisation. A row of zeros is unknown.

    Attributes:
        lexicon: F0, terms by sentiments.
        alignment: G0, tweets by segments.
        labels: R0, tweets by sentiments.
        weights: a, b and c: the strengths of the lexicon, the alignment and the labels.
    """

    lexicon: Floats
    alignment: Floats
    labels: Floats
    weights: tuple[float, ...] = (1.0, 0.01, 2.0)


@dataclass(frozen=True)
class Factors:
    """The non-negative factors. G T S is each tweet's sentiment, T S each segment's, and S each topic's.

    Attributes:
        tweets: G, tweets by segments.
        segments: T, segments by topics.
        topics: S, topics by sentiments.
        terms: F, terms by sentiments.
        objectives: The objective's value after each iteration.
    """

    tweets: Floats
    segments: Floats
    topics: Floats
    terms: Floats
    objectives: list[float]


def positive_share(sentiments: Floats) -> Floats:
    """Compute positive / (negative + positive) for each row; 0.5 for a row of zeros.

    Args:
        sentiments: Each row's negative and positive weight.

    Example:
        >>> positive_share(np.array([[1.0, 3.0], [0.0, 0.0]])).round(2).tolist()
        [0.75, 0.5]
    """
    return (sentiments[:, _POSITIVE] + _EPSILON) / (sentiments.sum(axis=1) + 2 * _EPSILON)


def factorise(x: csr_array, priors: Priors, segment_topics: Floats, seed: int) -> Factors:
    """Factor tweets by terms into segments, topics and sentiments, by alternating multiplicative updates.

    The objective is |X - G T S F'|² + a |F - F0|² + b |G - G0|² + c |G T S - R0|², each prior over its known rows.
    With the others fixed, each factor faces a least-squares problem with non-negative coefficients, for which
    Lee and Seung's multiplicative update never raises the objective. The variables are the formula's letters.

    Args:
        x: Tweets by terms.
        priors: The lexicon, the alignment and the labels, with their strengths.
        segment_topics: Segments by topics, from which T starts.
        seed: The seed from which S starts.
    """
    f0 = priors.lexicon
    g0 = priors.alignment
    r0 = priors.labels
    lexicon_weight, alignment_weight, label_weight = priors.weights
    a = _weigh_known_rows(f0, lexicon_weight)
    b = _weigh_known_rows(g0, alignment_weight)
    c = _weigh_known_rows(r0, label_weight)

    # A multiplicative update can't move a zero, so every entry starts above it.
    g = g0 + 0.1 / g0.shape[1]
    t = segment_topics + 0.01
    s = np.random.default_rng(seed).random((t.shape[1], _SENTIMENT_COUNT)) + 0.01
    f = (f0 if lexicon_weight > 0 else np.zeros_like(f0)) + 0.01

    x_squared_norm = x.multiply(x).sum()
    objectives = []
    for _ in range(_ITERATIONS):
        # Each update multiplies a factor by the negative part of its gradient over the positive part.
        r = g @ (t @ s)
        f = f * (x.T @ r + a * f0) / (f @ (r.T @ r) + a * f + _EPSILON)

        # G, T and S act through R = G T S, so by the chain rule their gradients follow from the two parts of R's.
        gram = f.T @ f
        negative = x @ f + c * r0
        positive = _compute_positive_gradient(r, gram, c)
        g = g * (negative @ (t @ s).T + b * g0) / (positive @ (t @ s).T + b * g + _EPSILON)
        positive = _compute_positive_gradient(g @ (t @ s), gram, c)
        t = t * (g.T @ negative @ s.T) / (g.T @ positive @ s.T + _EPSILON)
        positive = _compute_positive_gradient(g @ (t @ s), gram, c)
        s = s * (t.T @ (g.T @ negative)) / (t.T @ (g.T @ positive) + _EPSILON)

        r = g @ (t @ s)
        # This is |X - R F'|², expanded so that the dense R F' is never built.
        reconstruction_error = x_squared_norm - 2 * (r * (x @ f)).sum() + (r.T @ r * gram).sum()
        lexicon_penalty = (a * (f - f0) ** 2).sum()
        alignment_penalty = (b * (g - g0) ** 2).sum()
        label_penalty = (c * (r - r0) ** 2).sum()
        objectives.append(float(reconstruction_error + lexicon_penalty + alignment_penalty + label_penalty))
    return Factors(tweets=g, segments=t, topics=s, terms=f, objectives=objectives)


def _weigh_known_rows(prior: Floats, weight: float) -> Floats:
    """Return a column with the weight for each known row of a prior, and 0 for each unknown one."""
    return np.where(prior.any(axis=1, keepdims=True), weight, 0.0)


def _compute_positive_gradient(r: Floats, gram: Floats, c: Floats) -> Floats:
    """Compute R F'F + c R, the positive part of half the objective's gradient with respect to R."""
    return r @ gram + c * r
