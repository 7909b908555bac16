"""SocSent, in our reading: X ≈ G T S F', drawn towards a lexicon F0, an alignment G0 and some labels R0."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from groundswell.analytics.compiled import Floats

_ROUNDS = 60
_TINY = 1e-12


@dataclass(frozen=True)
class Priors:
    """A row of zeros is unknown. The two columns of sentiment are negative and positive."""

    lexicon: Floats
    alignment: Floats
    labels: Floats
    # a, b and c: how strongly each holds.
    weights: tuple[float, ...] = (1.0, 0.01, 2.0)


@dataclass(frozen=True)
class Factors:
    tweets: Floats  # G: by segments
    segments: Floats  # T: by topics
    topics: Floats  # S: by sentiments
    terms: Floats  # F: by sentiments
    objectives: list[float]


def positive_share(sentiments: Floats) -> Floats:
    return (sentiments[:, 1] + _TINY) / (sentiments.sum(axis=1) + 2 * _TINY)


def factorise(x: csr_array, priors: Priors, segment_topics: Floats, seed: int) -> Factors:
    """Minimise |X - G T S F'|² + a |F - F0|² + b |G - G0|² + c |G T S - R0|², each prior over its known rows.

    With the others fixed, each factor faces a least-squares problem with non-negative coefficients, for which
    Lee and Seung's multiplicative update never raises the objective.
    """
    f0, g0, r0 = priors.lexicon, priors.alignment, priors.labels
    a, b, c = (
        weight * known.any(axis=1, keepdims=True) for weight, known in zip(priors.weights, (f0, g0, r0), strict=True)
    )
    g, t, f = g0 + 0.1 / g0.shape[1], segment_topics + 0.01, f0 * (priors.weights[0] > 0) + 0.01
    s = np.random.default_rng(seed).random((t.shape[1], 2)) + 0.01
    squares, objectives = x.multiply(x).sum(), []
    for _ in range(_ROUNDS):
        r = g @ (t @ s)
        f = f * (x.T @ r + a * f0) / (f @ (r.T @ r) + a * f + _TINY)
        wanted, gram = x @ f + c * r0, f.T @ f

        def given(r: Floats, gram: Floats = gram) -> Floats:
            return r @ gram + c * r

        g = g * (wanted @ (t @ s).T + b * g0) / (given(r) @ (t @ s).T + b * g + _TINY)
        t = t * (g.T @ wanted @ s.T) / (g.T @ given(g @ (t @ s)) @ s.T + _TINY)
        s = s * (t.T @ (g.T @ wanted)) / (t.T @ (g.T @ given(g @ (t @ s))) + _TINY)
        r = g @ (t @ s)
        misfit = squares - 2 * (r * (x @ f)).sum() + (r.T @ r * gram).sum()
        objectives.append(
            float(misfit + (a * (f - f0) ** 2).sum() + (b * (g - g0) ** 2).sum() + (c * (r - r0) ** 2).sum())
        )
    return Factors(g, t, s, f, objectives)
