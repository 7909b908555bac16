"""TF-IDF over hashed terms, which needs no vocabulary to be saved with a model."""

import numpy as np
from scipy.sparse import csr_array
lazy from sklearn.feature_extraction.text import HashingVectorizer

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.text.tokens import Corpus

BUCKETS = 1 << 18


def hash_terms(corpus: Corpus, *, bigrams: bool = True) -> csr_array:
    """Hash each text's terms into buckets.

    Args:
        corpus: The texts.
        bigrams: Whether pairs of adjacent tokens are terms too.

    Returns:
        A matrix of texts by buckets that holds the sublinear term frequency, 1 + ln(count).
    """
    owners = corpus.owners
    hashes = corpus.hashes[corpus.ids]
    if bigrams:
        bigram_owners, bigram_hashes = corpus.hash_bigrams()
        owners = np.r_[owners, bigram_owners]
        hashes = np.r_[hashes, bigram_hashes]
    buckets = (hashes % BUCKETS).astype(np.int32)
    frequencies = csr_array((np.ones(len(owners), np.float32), (owners, buckets)), shape=(corpus.size, BUCKETS))
    frequencies.data = 1 + np.log(frequencies.data)
    return frequencies


def hash_character_ngrams(corpus: Corpus) -> csr_array:
    """Hash each token's runs of two to five characters, which survive slang and misspelling, into buckets.

    Args:
        corpus: The texts.

    Returns:
        A matrix of texts by buckets that holds 1 + ln(count).
    """
    vectorizer = HashingVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), n_features=BUCKETS, norm=None, alternate_sign=False
    )
    # The vectorizer refuses an empty list, so an empty vocabulary gets a row that is then cut off.
    ngrams_by_token = vectorizer.transform(corpus.vocabulary or [""])[: len(corpus.vocabulary)]
    frequencies = csr_array(corpus.count_terms() @ ngrams_by_token)
    frequencies.data = 1 + np.log(frequencies.data)
    return frequencies


def compute_idf(terms: csr_array, min_texts: int = 2) -> Floats:
    """Compute each term's smoothed inverse document frequency, as scikit-learn does.

        idf = 1 + ln((1 + texts) / (1 + texts with the term))

    Args:
        terms: A matrix of texts by terms, without duplicate entries.
        min_texts: A term that is in fewer texts than this gets 0.

    Example:
        >>> compute_idf(csr_array([[1, 1], [1, 0]])).tolist()
        [1.0, 0.0]
    """
    text_count, term_count = terms.shape
    document_frequencies = np.bincount(terms.indices, minlength=term_count)
    idf = 1 + np.log((1 + text_count) / (1 + document_frequencies))
    return np.where(document_frequencies >= min_texts, idf, 0).astype(np.float32)


def normalise_rows(terms: csr_array, weights: Floats) -> csr_array:
    """Multiply each column by its weight, and then scale each row to length one.

    Args:
        terms: A matrix of texts by terms, without duplicate entries.
        weights: Each term's weight, such as its inverse document frequency.

    Example:
        >>> normalise_rows(csr_array([[3.0, 2.0]]), np.array([1.0, 2.0])).toarray().tolist()
        [[0.6, 0.8]]
    """
    text_count, _ = terms.shape
    values = terms.data * weights[terms.indices]
    owners = np.repeat(np.arange(text_count), np.diff(terms.indptr))
    norms = np.sqrt(np.bincount(owners, values**2, text_count)).astype(np.float32)
    return csr_array((values / np.maximum(norms, 1e-9)[owners], terms.indices, terms.indptr), shape=terms.shape)


def sum_rows_by_group(rows: csr_array, groups: Ints, size: int) -> csr_array:
    """Return a matrix with the sum of each group's rows.

    Args:
        rows: A sparse matrix.
        groups: The group of each of its rows.
        size: The number of groups.
    """
    row_count = len(groups)
    membership = csr_array((np.ones(row_count, np.float32), (groups, np.arange(row_count))), shape=(size, row_count))
    return membership @ rows
