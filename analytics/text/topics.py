"""Topics by latent Dirichlet allocation (LDA).

tomotopy learns the topics. They are then kept as plain arrays, which give a text the same mixture alone as in a batch.
"""

import warnings
from collections.abc import Container
from dataclasses import dataclass
from functools import cached_property

import numpy as np
lazy import tomotopy

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.text.tokens import Corpus

_MAX_TRAINING_TOKENS = 300_000
_MAX_TERMS = 20_000
_MIN_BIGRAM_COUNT = 10
# The Dirichlet priors on a text's topics and on a topic's terms.
_ALPHA = 0.1
_ETA = 0.01
_FOLD_IN_STEPS = 8


@dataclass(frozen=True)
class Topics:
    """Learned topics.

    Attributes:
        vocabulary: The terms.
        weights: A matrix of terms by topics, in which each column sums to 1.

    Example:
        >>> topics = Topics(["park", "tax"], np.array([[1.0, 0.0], [0.0, 1.0]]))
        >>> topics.infer_mixtures(Corpus.from_texts(["park park park tax", "hello"])).tolist()
        [[0.75, 0.25], [0.0, 0.0]]
        >>> topics.list_top_terms(1)
        [['park'], ['tax']]
    """

    vocabulary: list[str]
    weights: Floats

    @property
    def count(self) -> int:
        """The number of topics."""
        return self.weights.shape[1]

    @cached_property
    def _row_by_term(self) -> dict[str, int]:
        return {term: row for row, term in enumerate(self.vocabulary)}

    def infer_mixtures(self, corpus: Corpus) -> Floats:
        """Estimate each text's shares of the topics.

        Args:
            corpus: The texts, prepared as the training texts were.

        Returns:
            A matrix of texts by topics. A row sums to 1, or is all 0 if the text has no known term.
        """
        rows = corpus.map_vocabulary(lambda term: self._row_by_term.get(term, -1), np.int32)
        return _fold_in(corpus.offsets, rows[corpus.ids], np.array(self.weights, np.float64), _ALPHA)

    def list_top_terms(self, top: int = 6, spellings: dict[str, str] | None = None) -> list[list[str]]:
        """List, for each topic, the terms that are both common in it and particular to it.

        Args:
            top: How many terms to list for each topic.
            spellings: The word to show for each stem, from `find_usual_spellings`.
        """
        exclusivity = self.weights / self.weights.sum(axis=1, keepdims=True)
        relevance = self.weights * exclusivity**0.5
        top_terms = []
        for scores in relevance.T:
            best_rows = np.argsort(-scores, kind="stable")[:top]
            top_terms.append([_respell(self.vocabulary[row], spellings or {}) for row in best_rows])
        return top_terms


def _respell(term: str, spellings: dict[str, str]) -> str:
    """Replace each stem in a term, which may be a bigram, by its word."""
    return " ".join(spellings.get(stem, stem) for stem in term.split())


def pick_likeliest_topic(mixtures: Floats) -> Ints:
    """Return each text's largest topic, or -1 if it has none.

    Args:
        mixtures: A matrix of texts by topics.
    """
    text_count, topic_count = mixtures.shape
    if topic_count == 0:
        return np.full(text_count, -1)
    return np.where(mixtures.any(axis=1), mixtures.argmax(axis=1), -1)


def add_bigrams(corpus: Corpus, known: Container[str] | None = None) -> Corpus:
    """Append a term such as "climate change" to each text for each of its selected pairs of adjacent tokens.

    Args:
        corpus: The texts.
        known: The bigrams to select. By default, those that occur at least ten times are selected.

    Example:
        >>> add_bigrams(Corpus.from_texts(["stop climate change"]), {"climate change"}).vocabulary
        ['change', 'climate', 'stop', 'climate change']
    """
    owners, first, second = corpus.list_bigrams()
    pair_codes = first.astype(np.int64) * len(corpus.vocabulary) + second
    distinct_codes, pair_numbers, counts = np.unique(pair_codes, return_inverse=True, return_counts=True)

    candidates = np.flatnonzero(counts >= (_MIN_BIGRAM_COUNT if known is None else 1))
    candidate_terms = _spell_bigrams(distinct_codes[candidates], corpus.vocabulary)
    term_by_pair = {
        pair: term
        for pair, term in zip(candidates.tolist(), candidate_terms, strict=True)
        if known is None or term in known
    }

    id_by_pair = np.full(len(distinct_codes), -1, np.int32)
    id_by_pair[list(term_by_pair)] = len(corpus.vocabulary) + np.arange(len(term_by_pair))
    bigram_ids = id_by_pair[pair_numbers]
    is_selected = bigram_ids >= 0
    all_owners = np.r_[corpus.owners, owners[is_selected]]
    all_ids = np.r_[corpus.ids, bigram_ids[is_selected]]
    return Corpus(
        offsets=np.r_[0, np.cumsum(np.bincount(all_owners, minlength=corpus.size))],
        ids=all_ids[np.argsort(all_owners, kind="stable")],
        vocabulary=corpus.vocabulary + list(term_by_pair.values()),
    )


def _spell_bigrams(pair_codes: Ints, vocabulary: list[str]) -> list[str]:
    """Turn each `first * len(vocabulary) + second` into the two tokens with a space between them."""
    firsts, seconds = np.divmod(pair_codes, max(len(vocabulary), 1))
    pairs = zip(firsts.tolist(), seconds.tolist(), strict=True)
    return [f"{vocabulary[first]} {vocabulary[second]}" for first, second in pairs]


def learn_topics(
    corpus: Corpus, count: int, seed: int, *, min_texts: int = 3, max_share: float = 0.5, sweeps: int = 150
) -> Topics:
    """Learn LDA topics by collapsed Gibbs sampling, from a sample of the texts if there are many.

    See Blei, Ng and Jordan (2003), "Latent Dirichlet Allocation".

    Args:
        corpus: The texts.
        count: The number of topics, which is lowered to the number of usable terms if that is smaller.
        seed: The seed of the sample and of the Gibbs sampler.
        min_texts: A term must be in this many texts, or in a twentieth of the texts if that is fewer.
        max_share: A term must be in at most this share of the texts, or in at most `min_texts` of them.
        sweeps: The number of passes of the Gibbs sampler.

    Returns:
        The topics. There are none if fewer than two terms are usable.
    """
    sample = _filter_terms(_sample_texts(corpus, seed), min_texts, max_share)
    if len(sample.vocabulary) < 2:
        return Topics([], np.zeros((0, 0)))
    with warnings.catch_warnings(action="ignore"):
        model = tomotopy.LDAModel(k=min(count, len(sample.vocabulary)), alpha=_ALPHA, eta=_ETA, seed=seed + 1)
        model.optim_interval = 0  # keeps alpha at the value that `infer_mixtures` assumes
        for ids in np.split(sample.ids, sample.offsets[1:-1]):
            if len(ids):
                model.add_doc([sample.vocabulary[term] for term in ids.tolist()])
        model.train(sweeps, workers=1)  # with more workers, no two runs are alike
    weights = np.array([model.get_topic_word_dist(topic) for topic in range(model.k)], np.float32).T
    return Topics(list(model.used_vocabs), weights)


def _sample_texts(corpus: Corpus, seed: int) -> Corpus:
    """Take random texts, up to the limit on training tokens, and keep them in their order."""
    shuffled = np.random.default_rng(seed).permutation(corpus.size)
    within_limit = np.cumsum(corpus.lengths[shuffled]) <= _MAX_TRAINING_TOKENS
    return corpus.take(np.sort(shuffled[within_limit]))


def _filter_terms(corpus: Corpus, min_texts: int, max_share: float) -> Corpus:
    """Remove the terms that are too rare or too common, and all but the `_MAX_TERMS` most frequent of the rest."""
    counts = corpus.count_terms()
    counts.sum_duplicates()
    document_frequencies = np.bincount(counts.indices, minlength=len(corpus.vocabulary))
    lowest = min(min_texts, max(corpus.size // 20, 1))
    highest = max(max_share * corpus.size, min_texts)
    is_usable = (document_frequencies >= lowest) & (document_frequencies <= highest)
    most_frequent_first = np.argsort(-document_frequencies * is_usable, kind="stable")
    is_usable[most_frequent_first[_MAX_TERMS:]] = False
    replacements = [term if usable else None for term, usable in zip(corpus.vocabulary, is_usable, strict=True)]
    return corpus.replace_words(replacements)


@kernel
def _fold_in(offsets: Ints, terms: Ints, weights: Floats, alpha: float) -> Floats:
    """Fit each text's mixture by expectation-maximisation, with the topics held fixed. A term of -1 is unknown."""
    topic_count = weights.shape[1]
    mixtures = np.zeros((len(offsets) - 1, topic_count))
    expected_counts = np.empty(topic_count)
    for text in range(len(mixtures)):
        mixture = mixtures[text]
        for _ in range(_FOLD_IN_STEPS):
            expected_counts[:] = 0
            for term in terms[offsets[text] : offsets[text + 1]]:
                if term >= 0:
                    total = 0.0
                    for topic in range(topic_count):
                        total += (mixture[topic] + alpha) * weights[term, topic]
                    for topic in range(topic_count):
                        expected_counts[topic] += (mixture[topic] + alpha) * weights[term, topic] / total
            mixture[:] = expected_counts
        mixture /= max(mixture.sum(), 1e-300)
    return mixtures
