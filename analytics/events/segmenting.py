"""Cutting a run of paragraphs into segments by their words alone, and comparing two cuts."""

from math import lgamma

import numpy as np

from groundswell.analytics.compiled import Ints, kernel
from groundswell.analytics.text.tokens import Corpus

_SMOOTHING, _PENALTY = 0.25, 1.5
_LONGEST = 1500


def segment_by_cohesion(paragraphs: Corpus) -> Ints:
    """The first paragraph of each segment, such that each segment's own words explain it best (Utiyama and Isahara).

    A word counts once in a paragraph, since a speaker who repeats a word has not changed the subject.
    """
    present = paragraphs.compact().count_terms()
    present.sum_duplicates()
    cost = _PENALTY * np.log(max(present.nnz, 2))
    return _best_cut(
        present.indptr.astype(np.int64), present.indices.astype(np.int64), max(present.shape[1], 1), _SMOOTHING, cost
    )


@kernel
def _best_cut(offsets: Ints, words: Ints, vocabulary: int, smoothing: float, cost: float) -> Ints:
    size = len(offsets) - 1
    best, previous, counts = np.full(size + 1, -np.inf), np.zeros(size + 1, np.int64), np.zeros(vocabulary)
    best[0] = 0
    for first in range(size):
        counts[:], fit = 0, 0.0
        for end in range(first + 1, min(size, first + _LONGEST) + 1):
            for word in words[offsets[end - 1] : offsets[end]]:
                fit += np.log(counts[word] + smoothing)
                counts[word] += 1
            total = (
                best[first]
                + fit
                + lgamma(vocabulary * smoothing)
                - lgamma(vocabulary * smoothing + offsets[end] - offsets[first])
                - cost
            )
            if total > best[end]:
                best[end], previous[end] = total, first
    firsts = [previous[size]]
    while firsts[-1] > 0:
        firsts.append(previous[firsts[-1]])
    return np.array(firsts[::-1])


def segment_equally(size: int, count: int) -> Ints:
    return np.arange(count) * size // count


def segment_of(firsts: Ints, size: int) -> Ints:
    return np.searchsorted(firsts, np.arange(size), "right") - 1


def pk_error(reference: Ints, found: Ints, size: int) -> float:
    """How often two paragraphs, half a mean segment apart, are together in one cut and apart in the other."""
    apart = max(round(size / len(reference) / 2), 1)
    one, other = segment_of(reference, size), segment_of(found, size)
    return float(np.mean((one[apart:] == one[:-apart]) != (other[apart:] == other[:-apart]))) if size > apart else 0.0
