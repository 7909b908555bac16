"""Segmenting a run of paragraphs by their words alone, and comparing two segmentations.

A segmentation is given as `firsts`: the index of each segment's first paragraph, in ascending order from 0.
"""

from math import lgamma

import numpy as np

from groundswell.analytics.compiled import Ints, kernel
from groundswell.analytics.text.tokens import Corpus

# The pseudo-count of each word in a segment.
_SMOOTHING = 0.25
# Each segment costs this many times the log of the number of words.
_SEGMENT_PENALTY = 1.5
_MAX_SEGMENT_PARAGRAPHS = 1500


def segment_by_cohesion(paragraphs: Corpus) -> Ints:
    """Segment paragraphs by lexical cohesion, after Utiyama and Isahara.

    The result maximises the sum, over segments, of the Dirichlet-multinomial log probability of the segment's words
    less a fixed cost. A word counts once in a paragraph, since a speaker who repeats it has not changed the subject.

    Args:
        paragraphs: The paragraphs, in order.

    Returns:
        The first paragraph of each segment.
    """
    counts = paragraphs.compact().count_terms()
    counts.sum_duplicates()
    offsets = counts.indptr.astype(np.int64)
    distinct_words = counts.indices.astype(np.int64)
    vocabulary_size = max(counts.shape[1], 1)
    segment_cost = _SEGMENT_PENALTY * np.log(max(counts.nnz, 2))
    return _find_best_segmentation(offsets, distinct_words, vocabulary_size, _SMOOTHING, segment_cost)


@kernel
def _find_best_segmentation(
    offsets: Ints, words: Ints, vocabulary_size: int, smoothing: float, segment_cost: float
) -> Ints:
    """Find the segmentation of highest score by dynamic programming."""
    paragraph_count = len(offsets) - 1
    total_smoothing = vocabulary_size * smoothing
    # For the paragraphs before each index: the best score, and the first paragraph of the last segment that gives it.
    best_scores = np.full(paragraph_count + 1, -np.inf)
    best_scores[0] = 0
    last_first = np.zeros(paragraph_count + 1, np.int64)
    word_counts = np.zeros(vocabulary_size)
    for first in range(paragraph_count):
        word_counts[:] = 0
        log_numerator = 0.0
        for end in range(first + 1, min(paragraph_count, first + _MAX_SEGMENT_PARAGRAPHS) + 1):
            for word in words[offsets[end - 1] : offsets[end]]:
                log_numerator += np.log(word_counts[word] + smoothing)
                word_counts[word] += 1
            score = (
                best_scores[first]
                + log_numerator
                + lgamma(total_smoothing)
                - lgamma(total_smoothing + offsets[end] - offsets[first])
                - segment_cost
            )
            if score > best_scores[end]:
                best_scores[end] = score
                last_first[end] = first
    firsts = [last_first[paragraph_count]]
    while firsts[-1] > 0:
        firsts.append(last_first[firsts[-1]])
    return np.array(firsts[::-1])


def segment_equally(size: int, count: int) -> Ints:
    """Segment paragraphs into windows of about equal length.

    Args:
        size: The number of paragraphs.
        count: The number of segments.

    Returns:
        The first paragraph of each segment.

    Example:
        >>> segment_equally(10, 3).tolist()
        [0, 3, 6]
    """
    return np.arange(count) * size // count


def segment_of(firsts: Ints, size: int) -> Ints:
    """Return the index of the segment that each paragraph is in.

    Args:
        firsts: The first paragraph of each segment.
        size: The number of paragraphs.

    Example:
        >>> segment_of(np.array([0, 2]), 5).tolist()
        [0, 0, 1, 1, 1]
    """
    return np.searchsorted(firsts, np.arange(size), "right") - 1


def pk_error(reference: Ints, found: Ints, size: int) -> float:
    """Compute Pk, the disagreement of two segmentations, from 0 to 1 (Beeferman, Berger and Lafferty).

    Pk is the share of pairs of paragraphs, k apart, that are in one segment in one segmentation but not in the other,
    where k is half the mean length of a reference segment.

    Args:
        reference: The first paragraph of each true segment.
        found: The first paragraph of each segment to be judged.
        size: The number of paragraphs.

    Example:
        >>> pk_error(np.array([0, 4]), np.array([0, 5]), 10)
        0.25
    """
    k = max(round(size / len(reference) / 2), 1)
    if size <= k:
        return 0.0
    reference_segments = segment_of(reference, size)
    found_segments = segment_of(found, size)
    together_in_reference = reference_segments[k:] == reference_segments[:-k]
    together_in_found = found_segments[k:] == found_segments[:-k]
    return float(np.mean(together_in_reference != together_in_found))
