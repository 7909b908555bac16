"""LDA topics. tomotopy learns them; they are then plain arrays, which score any text alone as they do in a batch."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel
from groundswell.analytics.text.tokens import Corpus

_MOST_TOKENS = 300_000
_SWEEPS = 150
_MOST_TERMS = 20_000
_COMMONEST = 0.5
_PRIOR = 0.1
_FOLD_IN_STEPS = 8
_FREQUENT = 10


@dataclass(frozen=True)
class Topics:
    vocabulary: list[str]
    # Terms by topics: each column sums to 1.
    weights: Floats

    @property
    def count(self) -> int:
        return self.weights.shape[1]

    @cached_property
    def _places(self) -> dict[str, int]:
        return {term: place for place, term in enumerate(self.vocabulary)}

    def infer_mixtures(self, corpus: Corpus) -> Floats:
        """Each text's shares of the topics; all zero for a text with no known term."""
        places = corpus.map_vocabulary(lambda term: self._places.get(term, -1), np.int32)
        return _fold_in(corpus.offsets, places[corpus.ids], np.array(self.weights, np.float64), _PRIOR)

    def list_top_terms(self, top: int = 6, spellings: dict[str, str] | None = None) -> list[list[str]]:
        """Each topic's terms that are both common in it and particular to it."""
        relevance = self.weights * (self.weights / self.weights.sum(axis=1, keepdims=True)) ** 0.5
        best = [[self.vocabulary[term] for term in np.argsort(-column, kind="stable")[:top]] for column in relevance.T]
        return [
            [" ".join((spellings or {}).get(part, part) for part in term.split()) for term in terms] for terms in best
        ]


def pick_likeliest_topic(mixtures: Floats) -> Ints:
    """Each row's largest column; -1 for a row of zeros."""
    return (
        np.where(mixtures.any(axis=1), mixtures.argmax(axis=1), -1) if mixtures.shape[1] else np.full(len(mixtures), -1)
    )


def add_bigrams(corpus: Corpus, known: "set[str] | dict[str, int] | None" = None) -> Corpus:
    """The corpus with a further term for each `known` pair of neighbours, else for each that is frequent."""
    owners, first, second = corpus.list_bigrams()
    words = corpus.vocabulary
    pairs, which, counts = np.unique(
        first.astype(np.int64) * len(words) + second, return_inverse=True, return_counts=True
    )
    candidates = np.flatnonzero(counts >= (_FREQUENT if known is None else 1))
    spelled = {
        pair: f"{words[one]} {words[other]}"
        for pair, one, other in zip(
            candidates.tolist(),
            *(part.tolist() for part in np.divmod(pairs[candidates], max(len(words), 1))),
            strict=True,
        )
    }
    spelled = {pair: term for pair, term in spelled.items() if known is None or term in known}
    number = np.full(len(pairs), -1, np.int32)
    number[list(spelled)] = len(words) + np.arange(len(spelled))
    kept = number[which] >= 0
    all_owners = np.r_[corpus.owners, owners[kept]]
    offsets = np.r_[0, np.cumsum(np.bincount(all_owners, minlength=corpus.size))]
    return Corpus(
        offsets,
        np.r_[corpus.ids, number[which][kept]][np.argsort(all_owners, kind="stable")],
        words + list(spelled.values()),
    )


def learn_topics(
    corpus: Corpus, count: int, seed: int, *, min_texts: int = 3, max_share: float = _COMMONEST, sweeps: int = _SWEEPS
) -> Topics:
    """Topics over the terms that are in `min_texts` texts and not in most. A large corpus is sampled."""
    chosen = np.random.default_rng(seed).permutation(corpus.size)
    sample = corpus.take(np.sort(chosen[np.cumsum(corpus.lengths[chosen]) <= _MOST_TOKENS]))
    present = sample.count_terms()
    present.sum_duplicates()
    texts = np.bincount(present.indices, minlength=len(corpus.vocabulary))
    usable = (texts >= min(min_texts, max(sample.size // 20, 1))) & (texts <= max(max_share * sample.size, min_texts))
    usable[np.argsort(-texts * usable, kind="stable")[_MOST_TERMS:]] = False
    sample = sample.replace_words([term if use else None for term, use in zip(corpus.vocabulary, usable, strict=True)])
    if len(sample.vocabulary) < 2:
        return Topics([], np.zeros((0, 0)))
    with warnings.catch_warnings(action="ignore"):
        import tomotopy

        model = tomotopy.LDAModel(k=min(count, len(sample.vocabulary)), alpha=_PRIOR, eta=0.01, seed=seed + 1)
        model.optim_interval = 0
        for ids in np.split(sample.ids, sample.offsets[1:-1]):
            if len(ids):
                model.add_doc([sample.vocabulary[term] for term in ids.tolist()])
        model.train(sweeps, workers=1)  # with more workers, no two runs are alike
    return Topics(
        list(model.used_vocabs), np.array([model.get_topic_word_dist(topic) for topic in range(model.k)], np.float32).T
    )


@kernel
def _fold_in(offsets: Ints, terms: Ints, weights: Floats, prior: float) -> Floats:
    count = weights.shape[1]
    mixtures, expected = np.zeros((len(offsets) - 1, count)), np.empty(count)
    for text in range(len(mixtures)):
        mixture = mixtures[text]
        for _ in range(_FOLD_IN_STEPS):
            expected[:] = 0
            for term in terms[offsets[text] : offsets[text + 1]]:
                if term >= 0:
                    total = 0.0
                    for topic in range(count):
                        total += (mixture[topic] + prior) * weights[term, topic]
                    for topic in range(count):
                        expected[topic] += (mixture[topic] + prior) * weights[term, topic] / total
            mixture[:] = expected
        mixture /= max(mixture.sum(), 1e-300)
    return mixtures
