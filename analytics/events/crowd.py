"""Ways to tell each tweet's sentiment: our default, SocSent, and the paper's three baselines."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.sparse.csgraph import breadth_first_order, maximum_flow
from scipy.special import expit

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events import socsent
from groundswell.analytics.events.alignment import Alignment
from groundswell.analytics.text.lexicon import look_up_valences, score_sentiment
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.text.weighting import (
    compute_idf,
    hash_character_ngrams,
    hash_terms,
    normalise_rows,
)

FEWEST_OF_A_CLASS = 5
# Everyday words such as "like" and "well" make neutral text score a little above zero.
_NEUTRAL, _LEXICON_WEIGHT = 0.15, 2.5
_FOLDS, _FEWEST_FELT, _MOST_TO_FIT = 5, 50, 30_000
_WORTH_OF_WORDING = (1, 0.6, 1.4)
_MOST_FOR_CUTS, _NEIGHBOURS = 8000, 5


class Crowd:
    """Each method takes `labels`, 1 or 0 or NaN for each tweet, and gives the probability that each is positive."""

    def __init__(self, alignment: Alignment, seed: int) -> None:
        self.alignment, self.seed = alignment, seed
        self.corpus = Corpus.from_texts(alignment.tweets["text"])
        self.valences, self.lexical = look_up_valences(self.corpus), score_sentiment(self.corpus)
        self._authors = alignment.tweets["user"].rank("dense").fill_null(0).to_numpy().astype(np.int64)
        counts = self.corpus.count_terms()
        counts.sum_duplicates()
        self.terms = normalise_rows(counts, compute_idf(counts))

    def priors(self, labels: Floats) -> socsent.Priors:
        return socsent.Priors(
            np.c_[self.valences < 0, self.valences > 0] * 1.0,
            self.alignment.about,
            np.c_[labels == 0, labels == 1] * 1.0,
        )

    def factors(self, labels: Floats, without: int | None = None) -> socsent.Factors:
        """`without` numbers a prior to leave out."""
        priors = self.priors(labels)
        priors = replace(
            priors, weights=tuple(weight * (number != without) for number, weight in enumerate(priors.weights))
        )
        return socsent.factorise(self.terms, priors, self.alignment.fit.segments, self.seed)

    def factorised(self, labels: Floats, without: int | None = None) -> Floats:
        found = self.factors(labels, without)
        return socsent.positive_share(found.tweets @ found.segments @ found.topics)

    def _wording(self, rows: Ints) -> list[csr_array]:
        """Words with their pairs, stems, and runs of letters."""
        corpus = self.corpus.take(rows).compact()
        return [hash_terms(corpus), hash_terms(corpus.stems, bigrams=False), hash_character_ngrams(corpus)]

    def _context(self, rows: Ints, wording: list[csr_array], weights: list[Floats]) -> csr_array:
        """The wording as TF-IDF, the author and the segment."""
        authors = self._authors[rows]
        shape = (len(rows), self._authors.max() + 1)
        return hstack(
            [
                *(
                    worth * normalise_rows(terms, weight)[:, np.flatnonzero(weight)]
                    for worth, terms, weight in zip(_WORTH_OF_WORDING, wording, weights, strict=True)
                ),
                csr_array((0.7 * (authors > 0), (np.arange(len(rows)), authors)), shape=shape),
                csr_array(0.3 * self.alignment.about[rows]),
            ],
            format="csr",
            dtype=np.float64,
        )

    def default(self, labels: Floats) -> Floats:
        """The lexicon, and what words, authors and segments go with it in this crowd; with labels, refitted to them.

        Without labels, a tweet of which neither says anything is NaN.
        """
        from sklearn.linear_model import LogisticRegression, Ridge

        everyone, known = np.arange(self.corpus.size), ~np.isnan(labels)
        sample = everyone[known | (everyone % (len(everyone) // _MOST_TO_FIT + 1) == 0)]
        wording = self._wording(sample)
        weights = [compute_idf(terms) for terms in wording]
        sampled, felt = self._context(sample, wording, weights), self.lexical[sample] != 0
        # A tweet's own score in the lexicon doesn't teach what is said of it.
        teaching = [felt & (sample % _FOLDS != fold) for fold in range(_FOLDS if felt.sum() >= _FEWEST_FELT else 0)]
        teachers = [Ridge(2.0, solver="lsqr").fit(sampled[rows], self.lexical[sample][rows]) for rows in teaching]

        def taught(rows: Ints, context: csr_array) -> Floats:
            return sum(
                ((rows % _FOLDS == fold) * each.predict(context) for fold, each in enumerate(teachers)), 0.0 * rows
            )

        def in_parts() -> Iterator[tuple[Ints, csr_array]]:
            if len(sample) == len(everyone):
                yield sample, sampled
            else:
                for rows in np.array_split(everyone, len(everyone) // _MOST_TO_FIT + 1):
                    yield rows, self._context(rows, self._wording(rows), weights)

        if min((labels == 0).sum(), (labels == 1).sum()) < FEWEST_OF_A_CLASS:
            feeling = self.lexical + np.concatenate([taught(*part) for part in in_parts()])
            return np.where(feeling == 0, np.nan, expit(_LEXICON_WEIGHT * (feeling - _NEUTRAL)))
        lean = self.factorised(np.full(len(labels), np.nan)) - 0.5

        def columns(rows: Ints, context: csr_array) -> csr_array:
            scores = np.c_[self.lexical[rows], taught(rows, context), lean[rows]]
            return hstack([context, csr_array(scores * 1.5)], format="csr")

        model = LogisticRegression(C=4, max_iter=500).fit(columns(sample, sampled)[known[sample]], labels[known])
        return np.concatenate([model.predict_proba(columns(*part))[:, 1] for part in in_parts()])

    def lexicon_ratio(self, _: Floats) -> Floats:
        positive, negative = self.corpus.sum_per_text(self.valences > 0), self.corpus.sum_per_text(self.valences < 0)
        return (positive + 0.5) / (positive + negative + 1)

    def supervised_factorisation(self, labels: Floats) -> Floats:
        """MFLK: the same factorisation with the lexicon and labels, and no segments or topics."""
        priors = self.priors(labels)
        found = socsent.factorise(
            self.terms, replace(priors, alignment=np.zeros((len(labels), 2))), np.eye(2), self.seed
        )
        return socsent.positive_share(found.tweets @ found.segments @ found.topics)

    def minimum_cut(self, labels: Floats) -> Floats:
        """Pang and Lee: naive Bayes says how much each tweet leans, and like tweets pay for being parted."""
        from sklearn.naive_bayes import MultinomialNB
        from sklearn.neighbors import kneighbors_graph

        known, size = ~np.isnan(labels), min(len(labels), _MOST_FOR_CUTS)
        leaning = np.where(
            known,
            labels,
            MultinomialNB(alpha=0.3).fit(self.terms[known], labels[known]).predict_proba(self.terms)[:, 1],
        )
        near = kneighbors_graph(self.terms[:size], min(_NEIGHBOURS, size - 1), mode="distance", metric="cosine").tocoo()
        tweets, source, sink = np.arange(size), size, size + 1
        ends = (
            np.r_[near.row, near.col, np.full(size, source), tweets].astype(np.int32),
            np.r_[near.col, near.row, tweets, np.full(size, sink)].astype(np.int32),
        )
        capacity = csr_array(
            (
                (1000 * np.r_[np.tile(0.1 * (1 - near.data), 2), leaning[:size], 1 - leaning[:size]]).astype(np.int32),
                ends,
            ),
            shape=(size + 2, size + 2),
        )
        spare = (capacity - maximum_flow(capacity, source, sink).flow) > 0
        return np.r_[np.isin(tweets, breadth_first_order(spare, source, return_predecessors=False)), leaning[size:]]
