"""Ways to tell each tweet's sentiment: our default, SocSent, and the paper's three baselines."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.csgraph import breadth_first_order, maximum_flow
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.naive_bayes import MultinomialNB
from sklearn.neighbors import kneighbors_graph

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events import socsent
from groundswell.analytics.events.alignment import Alignment
from groundswell.analytics.text.lexicon import look_up_valences, score_sentiment
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.text.weighting import compute_idf, hash_character_ngrams, hash_terms, normalise_rows

FEWEST_OF_A_CLASS = 5
PRIORS = ("lexicon", "alignment", "labels")
# Everyday words such as "like" and "well" make neutral text score a little above zero.
_NEUTRAL_SCORE = 0.15
_LOGITS_PER_SCORE = 2.5
_FOLDS = 5
_FEWEST_SCORED_TWEETS = 50
_MOST_TRAINING_TWEETS = 30_000
# The weights of the blocks of features: words with their pairs, stems, and runs of letters; then the others.
_TERM_WEIGHTS = (1, 0.6, 1.4)
_AUTHOR_WEIGHT = 0.7
_SEGMENT_WEIGHT = 0.3
_SCORE_WEIGHT = 1.5
_MOST_TWEETS_IN_CUT = 8000
_NEIGHBOURS_IN_CUT = 5
_CAPACITY_SCALE = 1000


class SentimentMethods:
    """Each `predict` method takes a label for every tweet, 1 or 0 or NaN, and returns probabilities of being positive.

    Args:
        alignment: The tweets and their segments.
        seed: The seed of the factorisations.
    """

    def __init__(self, alignment: Alignment, seed: int) -> None:
        self.alignment = alignment
        self.seed = seed
        self._corpus = Corpus.from_texts(alignment.tweets["text"])
        self._valences = look_up_valences(self._corpus)
        self._lexicon_scores = score_sentiment(self._corpus)
        # Zero stands for an unknown author.
        self._authors = alignment.tweets["user"].rank("dense").fill_null(0).to_numpy().astype(np.int64)

    def predict_default(self, labels: Floats) -> Floats:
        """Use the lexicon, and the words, authors and segments that go with it here; with labels, refit to those.

        Without labels, a tweet of which neither says anything is NaN.
        """
        all_rows = np.arange(self._corpus.size)
        is_labelled = ~np.isnan(labels)
        sample = all_rows[is_labelled | (all_rows % (len(all_rows) // _MOST_TRAINING_TWEETS + 1) == 0)]
        sample_terms = self._hash_terms(sample)
        idfs = [compute_idf(terms) for terms in sample_terms]
        sample_features = self._build_features(sample, sample_terms, idfs)
        ridges = self._fit_lexicon_models(sample, sample_features)

        def iterate_batches() -> Iterator[tuple[Ints, csr_array]]:
            if len(sample) == len(all_rows):
                yield sample, sample_features
                return
            for rows in np.array_split(all_rows, len(all_rows) // _MOST_TRAINING_TWEETS + 1):
                yield rows, self._build_features(rows, self._hash_terms(rows), idfs)

        if min((labels == 0).sum(), (labels == 1).sum()) < FEWEST_OF_A_CLASS:
            inferred = [_predict_lexicon_scores(ridges, rows, features) for rows, features in iterate_batches()]
            scores = self._lexicon_scores + np.concatenate(inferred)
            return np.where(scores == 0, np.nan, expit(_LOGITS_PER_SCORE * (scores - _NEUTRAL_SCORE)))

        socsent_scores = self.predict_by_socsent(np.full(len(labels), np.nan)) - 0.5

        def add_scores(rows: Ints, features: csr_array) -> csr_array:
            inferred = _predict_lexicon_scores(ridges, rows, features)
            scores = np.c_[self._lexicon_scores[rows], inferred, socsent_scores[rows]]
            return hstack([features, csr_array(scores * _SCORE_WEIGHT)], format="csr")

        classifier = LogisticRegression(alpha=0.25, max_iter=500)
        classifier.fit(add_scores(sample, sample_features)[is_labelled[sample]], labels[is_labelled])
        return np.concatenate([classifier.predict_proba(add_scores(*batch))[:, 1] for batch in iterate_batches()])

    def factorise(self, labels: Floats, without: str | None = None) -> socsent.Factors:
        """Fit SocSent's factors. `without` names one of `PRIORS` to leave out."""
        priors = self._make_priors(labels)
        weights = tuple(0.0 if name == without else weight for name, weight in zip(PRIORS, priors.weights, strict=True))
        return socsent.factorise(self._tf_idf, replace(priors, weights=weights), self.alignment.fit.segments, self.seed)

    def predict_by_socsent(self, labels: Floats, without: str | None = None) -> Floats:
        """Use SocSent's factors alone. `without` names one of `PRIORS` to leave out."""
        return _read_tweet_sentiment(self.factorise(labels, without))

    def predict_by_lexicon_ratio(self, _labels: Floats) -> Floats:
        """Use the share of positive words among a tweet's positive and negative words."""
        positive = self._corpus.sum_per_text(self._valences > 0)
        negative = self._corpus.sum_per_text(self._valences < 0)
        return (positive + 0.5) / (positive + negative + 1)

    def predict_by_mflk(self, labels: Floats) -> Floats:
        """Use MFLK: the same factorisation with the lexicon and labels, and no segments or topics."""
        priors = replace(self._make_priors(labels), alignment=np.zeros((len(labels), 2)))
        return _read_tweet_sentiment(socsent.factorise(self._tf_idf, priors, np.eye(2), self.seed))

    def predict_by_minimum_cut(self, labels: Floats) -> Floats:
        """Use Pang and Lee's cut: naive Bayes says how much each tweet leans, and like tweets pay for being parted."""
        is_labelled = ~np.isnan(labels)
        bayes = MultinomialNB(alpha=0.3).fit(self._tf_idf[is_labelled], labels[is_labelled])
        leanings = np.where(is_labelled, labels, bayes.predict_proba(self._tf_idf)[:, 1])
        size = min(len(labels), _MOST_TWEETS_IN_CUT)
        neighbour_count = min(_NEIGHBOURS_IN_CUT, size - 1)
        near = kneighbors_graph(self._tf_idf[:size], neighbour_count, mode="distance", metric="cosine").tocoo()

        tweets = np.arange(size)
        source = size
        sink = size + 1
        starts = np.r_[near.row, near.col, np.full(size, source), tweets].astype(np.int32)
        ends = np.r_[near.col, near.row, tweets, np.full(size, sink)].astype(np.int32)
        costs = np.r_[np.tile(0.1 * (1 - near.data), 2), leanings[:size], 1 - leanings[:size]]
        capacities = csr_array(((_CAPACITY_SCALE * costs).astype(np.int32), (starts, ends)), shape=(size + 2, size + 2))
        has_room = (capacities - maximum_flow(capacities, source, sink).flow) > 0
        source_side = breadth_first_order(has_room, source, return_predecessors=False)
        return np.r_[np.isin(tweets, source_side), leanings[size:]]

    @cached_property
    def _tf_idf(self) -> csr_array:
        counts = self._corpus.count_terms()
        counts.sum_duplicates()
        return normalise_rows(counts, compute_idf(counts))

    def _make_priors(self, labels: Floats) -> socsent.Priors:
        by_word = np.c_[self._valences < 0, self._valences > 0].astype(np.float64)
        by_tweet = np.c_[labels == 0, labels == 1].astype(np.float64)
        return socsent.Priors(by_word, self.alignment.segment_shares, by_tweet)

    def _hash_terms(self, rows: Ints) -> list[csr_array]:
        corpus = self._corpus.take(rows).compact()
        return [hash_terms(corpus), hash_terms(corpus.stems, bigrams=False), hash_character_ngrams(corpus)]

    def _build_features(self, rows: Ints, term_blocks: list[csr_array], idfs: list[Floats]) -> csr_array:
        """Return the tweets' terms as TF-IDF, with their authors and segments."""
        blocks = [
            weight * normalise_rows(terms, idf)[:, np.flatnonzero(idf)]
            for weight, terms, idf in zip(_TERM_WEIGHTS, term_blocks, idfs, strict=True)
        ]
        authors = self._authors[rows]
        shape = (len(rows), self._authors.max() + 1)
        blocks.append(csr_array((_AUTHOR_WEIGHT * (authors > 0), (np.arange(len(rows)), authors)), shape=shape))
        blocks.append(csr_array(_SEGMENT_WEIGHT * self.alignment.segment_shares[rows]))
        return hstack(blocks, format="csr", dtype=np.float64)

    def _fit_lexicon_models(self, rows: Ints, features: csr_array) -> list[Ridge]:
        """Learn the lexicon's scores from the features, once for each fold, so that no tweet teaches its own score."""
        scores = self._lexicon_scores[rows]
        if np.count_nonzero(scores) < _FEWEST_SCORED_TWEETS:
            return []
        masks = [(scores != 0) & (rows % _FOLDS != fold) for fold in range(_FOLDS)]
        return [Ridge(2.0, solver="lsqr").fit(features[mask], scores[mask]) for mask in masks]


def _predict_lexicon_scores(ridges: list[Ridge], rows: Ints, features: csr_array) -> Floats:
    scores = np.zeros(len(rows))
    for fold, ridge in enumerate(ridges):
        scores = np.where(rows % _FOLDS == fold, ridge.predict(features), scores)
    return scores


def _read_tweet_sentiment(factors: socsent.Factors) -> Floats:
    return socsent.positive_share(factors.tweets @ factors.segments @ factors.topics)
