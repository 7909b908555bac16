"""Measures of how a user's words compare with their own earlier words, and with everyone else's.

They follow the survey "Predicting engagement in online social networks: Challenges and opportunities", which credits
the bigram measures to Danescu-Niculescu-Mizil et al. (2013) and esotericity to Hamilton et al. (2017).
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from groundswell.analytics.compiled import Floats, Ints, kernel, safe_divide
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.text.weighting import normalise_rows, sum_rows_by_group
from groundswell.analytics.timeline import DAY

MONTH = 30 * DAY
# A bigram is new for this long after its first use.
_NEW_FOR = 3 * MONTH
# How many of its author's earlier posts a post is compared with.
_RECENT_POSTS = 10
# What is added to the count of every possible bigram.
_SMOOTHING = 0.2
# A squared length that is no greater than this is only rounding error.
_ROUNDING_ERROR = 1e-4


class Bigrams(NamedTuple):
    """Every use of a pair of neighbouring words in a corpus, in order.

    Attributes:
        posts: For each use, the post that it is in.
        numbers: For each use, the number of the bigram among the distinct ones.
        first_uses: For each distinct bigram, the index of its first use.
    """

    posts: Ints
    numbers: Ints
    first_uses: Ints


def number_bigrams(corpus: Corpus) -> Bigrams:
    """List the bigrams of a corpus, with the same number for each use of the same one."""
    posts, first_words, second_words = corpus.list_bigrams()
    keys = _encode_bigrams(corpus, first_words, second_words)
    _, first_uses, numbers = np.unique(keys, return_index=True, return_inverse=True)
    return Bigrams(posts, numbers, first_uses)


def _encode_bigrams(corpus: Corpus, first_words: Ints, second_words: Ints) -> Ints:
    return first_words.astype(np.int64) * len(corpus.vocabulary) + second_words


def detect_new_bigrams(bigrams: Bigrams, authors: Ints, times: Ints) -> Ints:
    """Return whether each post has a bigram that someone else was the first to use, in the past three months.

    Args:
        bigrams: The bigrams of the posts, which are in order of time.
        authors: Each post's author.
        times: Each post's time in milliseconds.
    """
    first_posts = bigrams.posts[bigrams.first_uses][bigrams.numbers]
    is_from_another = authors[first_posts] != authors[bigrams.posts]
    is_new = times[bigrams.posts] - times[first_posts] < _NEW_FOR
    return np.bincount(bigrams.posts, weights=is_from_another & is_new, minlength=len(authors)) > 0


def measure_self_similarity(bigrams: Bigrams, authors: Ints) -> Floats:
    """Measure how alike each post is to its author's ten posts before it.

    This is the Jaccard index |A & B| / |A | B|, where A is the set of the post's bigrams and B that of the ten posts.

    Args:
        bigrams: The bigrams of the posts, which are in order of time.
        authors: Each post's author.

    Returns:
        A value for each post, or NaN where B is empty.

    Example:
        >>> bigrams = number_bigrams(Corpus.from_texts(["save the otters", "save the river"]))
        >>> measure_self_similarity(bigrams, np.array([0, 0])).round(2).tolist()
        [nan, 0.33]
    """
    offsets = np.searchsorted(bigrams.posts, np.arange(len(authors) + 1))
    by_author = np.argsort(authors, kind="stable")
    return _slide_jaccard(offsets, bigrams.numbers, by_author, authors.astype(np.int64), len(bigrams.first_uses))


@kernel
def _slide_jaccard(offsets: Ints, bigrams: Ints, by_author: Ints, authors: Ints, distinct_bigrams: int) -> Floats:
    """Slide a window over each author's posts. Post p's bigrams are `bigrams[offsets[p]:offsets[p + 1]]`."""
    similarity = np.full(len(by_author), np.nan)
    uses_in_window = np.zeros(distinct_bigrams, np.int32)
    # The latest post to use each bigram, so that a repeat within one post counts once.
    last_post = np.full(distinct_bigrams, -1)
    distinct_in_window = 0
    window_start = 0
    for position in range(len(by_author)):
        post = by_author[position]
        while window_start < position and (
            position - window_start > _RECENT_POSTS or authors[by_author[window_start]] != authors[post]
        ):
            oldest = by_author[window_start]
            for bigram in bigrams[offsets[oldest] : offsets[oldest + 1]]:
                uses_in_window[bigram] -= 1
                distinct_in_window -= uses_in_window[bigram] == 0
            window_start += 1

        has_earlier_bigrams = distinct_in_window > 0
        shared = 0
        for bigram in bigrams[offsets[post] : offsets[post + 1]]:
            shared += uses_in_window[bigram] > 0 and last_post[bigram] != post
            distinct_in_window += uses_in_window[bigram] == 0
            uses_in_window[bigram] += 1
            last_post[bigram] = post
        if has_earlier_bigrams:
            # The window now holds the post too, so its size is that of the union.
            similarity[post] = shared / distinct_in_window
    return similarity


def measure_cross_entropy(corpus: Corpus, authors: Ints, user_count: int) -> Floats:
    """Measure how surprising each user's bigrams are under a bigram model of the whole corpus.

    This is the mean of -log2 P(b | a) over their bigrams (a, b), with P(b | a) = (n(a, b) - 1 + s) / (n(a) - 1 + s V).
    Here n counts bigrams, s is the smoothing and V is the number of distinct words. Each use is left out of its own
    counts, or a rare bigram would look likely for having been used.

    Args:
        corpus: The words of the posts.
        authors: Each post's author.
        user_count: The number of users.

    Returns:
        Bits per bigram for each user, or NaN for a user without bigrams.
    """
    posts, first_words, second_words = corpus.list_bigrams()
    keys = _encode_bigrams(corpus, first_words, second_words)
    _, numbers, bigram_counts = np.unique(keys, return_inverse=True, return_counts=True)
    other_uses = bigram_counts[numbers] - 1
    other_uses_of_first_word = np.bincount(first_words, minlength=1)[first_words] - 1
    distinct_words = len(np.unique(corpus.ids))
    probabilities = (other_uses + _SMOOTHING) / (other_uses_of_first_word + _SMOOTHING * distinct_words)
    users = authors[posts]
    bits = np.bincount(users, weights=-np.log2(probabilities), minlength=user_count)
    return safe_divide(bits, np.bincount(users, minlength=user_count))


def compute_content_idf(word_counts: csr_array, is_content: Ints) -> Floats:
    """Return each content word's inverse document frequency, log(posts / posts that have it), and 0 for other words.

    Args:
        word_counts: A row for each post and a column for each word, without duplicate entries.
        is_content: Whether each word is a content word.
    """
    post_count, word_count = word_counts.shape
    posts_with_word = np.bincount(word_counts.indices, minlength=word_count)
    return np.log(max(post_count, 1) / np.maximum(posts_with_word, 1)) * is_content


def measure_esotericity(corpus: Corpus, idf: Floats, is_content: Ints, authors: Ints, user_count: int) -> Floats:
    """Measure the mean inverse document frequency of each user's content words, which stand in for noun phrases.

    Args:
        corpus: The words of the posts.
        idf: The result of `compute_content_idf`.
        is_content: Whether each word is a content word.
        authors: Each post's author.
        user_count: The number of users.

    Returns:
        A value for each user, or NaN for a user without content words.
    """
    total_idf = np.bincount(authors, weights=corpus.sum_per_text(idf), minlength=user_count)
    content_words = np.bincount(authors, weights=corpus.sum_per_text(is_content), minlength=user_count)
    return safe_divide(total_idf, content_words)


def measure_topical_coherence(word_counts: csr_array, idf: Floats, authors: Ints, communities: Ints) -> Floats:
    """Measure how alike each user's words are to those of the rest of their community.

    This is the cosine of u and c - u, where u is the user's TF-IDF vector, of length one, and c is the sum of those
    vectors over the community. It is found from dot products, so that c - u is never built for each user.

    Args:
        word_counts: A row for each post and a column for each word.
        idf: The result of `compute_content_idf`.
        authors: Each post's author.
        communities: Each user's community.

    Returns:
        A value for each user, or NaN where either vector is zero.
    """
    user_count = len(communities)
    user_vectors = normalise_rows(sum_rows_by_group(word_counts, authors, user_count), idf)
    community_vectors = sum_rows_by_group(user_vectors, communities, user_count)
    entries = user_vectors.tocoo()
    community_entries = community_vectors[communities[entries.row], entries.col] if entries.nnz else 0

    user_dot_community = np.bincount(entries.row, weights=entries.data * community_entries, minlength=user_count)
    user_squared = np.bincount(entries.row, weights=entries.data**2, minlength=user_count)
    community_squared = community_vectors.multiply(community_vectors).sum(axis=1)[communities]
    rest_squared = community_squared - 2 * user_dot_community + user_squared
    rest_squared = np.where(rest_squared > _ROUNDING_ERROR, rest_squared, 0)
    return safe_divide(user_dot_community - user_squared, np.sqrt(user_squared * rest_squared))
