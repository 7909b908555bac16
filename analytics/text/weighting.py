"""TF-IDF over hashed words and pairs of words, which needs no vocabulary to be saved."""

import numpy as np
from scipy.sparse import csr_array

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.text.tokens import Corpus

BUCKETS = 1 << 18


def hash_terms(corpus: Corpus, *, bigrams: bool = True) -> csr_array:
    """Texts by buckets: 1 + the log of how often each occurs."""
    owners, hashes = corpus.owners, corpus.hashes[corpus.ids]
    if bigrams:
        more_owners, more = corpus.hash_bigrams()
        owners, hashes = np.r_[owners, more_owners], np.r_[hashes, more]
    counts = csr_array(
        (np.ones(len(owners), np.float32), (owners, (hashes % BUCKETS).astype(np.int32))), shape=(corpus.size, BUCKETS)
    )
    counts.data = 1 + np.log(counts.data)
    return counts


def compute_idf(terms: csr_array, least: int = 2) -> Floats:
    """0 for a column that fewer than `least` texts have."""
    texts = np.bincount(terms.indices, minlength=terms.shape[1])
    return np.where(texts >= least, 1 + np.log((1 + terms.shape[0]) / (1 + texts)), 0).astype(np.float32)


def normalise_rows(terms: csr_array, weights: Floats) -> csr_array:
    """The terms times their column's weight, each row scaled to length one."""
    data = terms.data * weights[terms.indices]
    owners = np.repeat(np.arange(terms.shape[0]), np.diff(terms.indptr))
    lengths = np.sqrt(np.bincount(owners, data**2, terms.shape[0])).astype(np.float32)
    return csr_array((data / np.maximum(lengths, 1e-9)[owners], terms.indices, terms.indptr), shape=terms.shape)


def sum_rows_by_group(rows: csr_array, groups: Ints, size: int) -> csr_array:
    """The sum of the rows of each group."""
    return (
        csr_array((np.ones(len(groups), np.float32), (groups, np.arange(len(groups)))), shape=(size, len(groups)))
        @ rows
    )


def hash_character_ngrams(corpus: Corpus) -> csr_array:
    """Runs of two to five letters, which survive slang and misspelling. Each distinct word is cut up once."""
    from sklearn.feature_extraction.text import HashingVectorizer

    cutter = HashingVectorizer(
        analyzer="char_wb", ngram_range=(2, 5), n_features=BUCKETS, norm=None, alternate_sign=False
    )
    runs = csr_array(corpus.count_terms() @ cutter.transform(corpus.vocabulary or [""])[: len(corpus.vocabulary)])
    runs.data = 1 + np.log(runs.data)
    return runs
