"""ET-LDA: an event's segments and topics, and which segment each tweet is about."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from groundswell.analytics.compiled import THREADS, Floats, Ints
from groundswell.analytics.events import gibbs
from groundswell.analytics.events.segmenting import segment_by_cohesion, segment_of
from groundswell.analytics.parallel import map_on_threads
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.text.topics import Topics
from groundswell.analytics.timeline import DAY, UNKNOWN_TIME

_BURN_IN, _SAMPLES, _TRIAL_SWEEPS = 60, 40, 25
_MOST_TWEETS, _MOST_REFERENCES = 6000, 3_000_000
_HELD_OUT = 0.1
_GENERAL_TOPICS = (2, 6, 14)
_MOST_TOPICS = 60
# Most tweets react within minutes; the rest may be about any part.
_REACTION, _PROMPT = DAY / 1440 * 2, 0.8
# The shares of specific words that a general tweet and a specific one are taken to have.
_MIXES = (0.02, 0.5, 0.9)
_MIX_PRIORS = np.log([0.5, 0.3, 0.2])
_BOUNDARY_COST = 3.0


@dataclass(frozen=True)
class EventTexts:
    """Paragraphs and tweets over one vocabulary. A paragraph's time is `UNKNOWN_TIME` if it isn't known."""

    paragraphs: Corpus
    tweets: Corpus
    paragraph_times: Ints
    tweet_times: Ints

    @property
    def everything(self) -> Corpus:
        """The paragraphs, then the tweets."""
        offsets = np.r_[self.paragraphs.offsets, self.paragraphs.offsets[-1] + self.tweets.offsets[1:]]
        return Corpus(offsets, np.r_[self.paragraphs.ids, self.tweets.ids], self.paragraphs.vocabulary)

    def references(self, tweets: Ints, firsts: Ints | None = None) -> Floats:
        """Tweets by paragraphs: how likely each is to be about each, by length and, where known, by time.

        With the `firsts` of segments, tweets by segments.
        """
        firsts = np.arange(self.paragraphs.size) if firsts is None else firsts
        by_length = np.add.reduceat(self.paragraphs.lengths + 1, firsts) / (self.paragraphs.lengths + 1).sum()
        if (self.paragraph_times == UNKNOWN_TIME).any():
            return np.tile(by_length, (len(tweets), 1))
        starts = self.paragraph_times[firsts]
        ends = np.r_[starts[1:], self.paragraph_times[-1] + _REACTION]
        times = np.where(self.tweet_times[tweets] == UNKNOWN_TIME, starts[0], self.tweet_times[tweets])[:, None]
        prompt = np.exp(-np.maximum(times - ends, 0) / _REACTION) - np.exp(-np.maximum(times - starts, 0) / _REACTION)
        return _PROMPT * np.maximum(prompt, 0) + (1 - _PROMPT) * by_length

    def part(self, paragraphs: Ints, tweets: Ints) -> "EventTexts":
        return EventTexts(
            self.paragraphs.take(paragraphs),
            self.tweets.take(tweets),
            self.paragraph_times[paragraphs],
            self.tweet_times[tweets],
        )


@dataclass(frozen=True)
class Fit:
    firsts: Ints
    topics: Topics
    segments: Floats  # by topics
    general: Floats  # the topics of general words

    def align(self, event: EventTexts) -> tuple[Floats, Floats]:
        """For each tweet: the probability that it is specific; and tweets by segments, which it is about if so."""
        parts = [
            self._align(event, rows)
            for rows in np.array_split(
                np.arange(event.tweets.size), event.tweets.size * len(self.firsts) * len(_MIXES) // _MOST_REFERENCES + 1
            )
        ]
        return np.concatenate([specific for specific, _ in parts]), np.vstack([about for _, about in parts])

    def _align(self, event: EventTexts, rows: Ints) -> tuple[Floats, Floats]:
        counts, ratios = (
            event.tweets.take(rows).count_terms(),
            (self.topics.weights @ self.segments.T) / (self.topics.weights @ self.general)[:, None],
        )
        prior = np.log(event.references(rows, self.firsts))
        prior -= logsumexp(prior, axis=1, keepdims=True)
        joint = np.array(
            [
                counts @ np.log(mix * ratios + 1 - mix) + prior + weight
                for mix, weight in zip(_MIXES, _MIX_PRIORS, strict=True)
            ]
        )
        return 1 - softmax(logsumexp(joint, axis=2), axis=0)[0], softmax(logsumexp(joint[1:], axis=0), axis=1)


def fit(event: EventTexts, topics: int | None, seed: int) -> Fit:
    """The chain starts from the cut that lexical cohesion gives: from a random one it would mix far more slowly."""
    start = segment_by_cohesion(event.paragraphs)
    most = min(_MOST_TWEETS, _MOST_REFERENCES // event.paragraphs.size)
    event = event.part(np.arange(event.paragraphs.size), np.arange(event.tweets.size)[:: event.tweets.size // most + 1])
    if topics is None:
        tried = [min(len(start), _MOST_TOPICS) + more for more in _GENERAL_TOPICS]
        topics = tried[
            int(
                np.argmax(
                    list(map_on_threads(lambda count: _held_out_likelihood(event, start, count, seed), tried, THREADS))
                )
            )
        ]
    texts, chain, random = _begin(event, start, topics, seed, held_out=0)
    cost, means = (
        _cost(event),
        [
            np.zeros_like(counts, np.float64)
            for counts in (chain.opens, chain.by_word, chain.by_paragraph, chain.general)
        ],
    )
    for step in range(_BURN_IN + _SAMPLES):
        gibbs.sweep(texts, chain, cost, random)
        for mean, counts in zip(means, (chain.opens, chain.by_word, chain.by_paragraph, chain.general), strict=True):
            mean += counts * (step >= _BURN_IN) / _SAMPLES
    return _estimates(event, _likeliest_cut(means[0]), *means[1:])


def _cost(event: EventTexts) -> float:
    return _BOUNDARY_COST * np.log(len(event.paragraphs.ids) + 2)


def _likeliest_cut(opens: Floats) -> Ints:
    """A boundary that the chain moves between neighbours counts once: each is at a median of their running total."""
    return np.unique(np.searchsorted(np.cumsum(opens), np.arange(round(opens.sum())) + 0.5))


def _estimates(event: EventTexts, firsts: Ints, by_word: Floats, by_paragraph: Floats, general: Floats) -> Fit:
    words, segments = by_word + gibbs.WORD_PRIOR, np.add.reduceat(by_paragraph, firsts) + gibbs.SEGMENT_PRIOR
    return Fit(
        firsts,
        Topics(event.paragraphs.vocabulary, words / words.sum(axis=0)),
        segments / segments.sum(axis=1, keepdims=True),
        (general + 1) / (general + 1).sum(),
    )


def _begin(
    event: EventTexts, firsts: Ints, count: int, seed: int, held_out: float
) -> tuple[gibbs.Texts, gibbs.Chain, np.random.Generator]:
    random, paragraphs, tweets = np.random.default_rng(seed), event.paragraphs, event.tweets
    references = event.references(np.arange(tweets.size))
    words = event.everything
    texts = gibbs.Texts(words.offsets, words.ids.astype(np.int64), paragraphs.size, references)
    # Each segment starts with a topic of its own, and the tweets' words in the others.
    own = max(min(len(firsts), count - 1), 1)
    topics = np.r_[
        segment_of(firsts, paragraphs.size)[paragraphs.owners] % own,
        random.integers(min(own, count - 1), count, len(tweets.ids)),
    ]
    topics[random.random(len(topics)) < held_out] = gibbs.UNSEEN
    specific, seen = np.arange(len(topics)) < len(paragraphs.ids), topics != gibbs.UNSEEN
    by_word, by_paragraph = np.zeros((len(paragraphs.vocabulary), count)), np.zeros((paragraphs.size, count))
    np.add.at(by_word, (texts.words[seen], topics[seen]), 1)
    np.add.at(by_paragraph, (paragraphs.owners[seen[specific]], topics[seen & specific]), 1)
    anchors, opens = (
        np.r_[np.arange(paragraphs.size), references.argmax(axis=1)],
        np.isin(np.arange(paragraphs.size), firsts),
    )
    return (
        texts,
        gibbs.Chain(
            topics,
            specific,
            anchors,
            opens,
            by_word,
            by_paragraph,
            np.bincount(topics[seen & ~specific], minlength=count).astype(np.float64),
        ),
        random,
    )


def _held_out_likelihood(event: EventTexts, firsts: Ints, count: int, seed: int) -> float:
    texts, chain, random = _begin(event, firsts, count, seed, _HELD_OUT)
    for _ in range(_TRIAL_SWEEPS):
        gibbs.sweep(texts, chain, _cost(event), random)
    found = _estimates(event, np.flatnonzero(chain.opens), chain.by_word, chain.by_paragraph, chain.general)
    owners, unseen = np.repeat(np.arange(len(chain.anchors)), np.diff(texts.offsets)), chain.topics == gibbs.UNSEEN
    mixtures = found.segments[segment_of(found.firsts, texts.paragraphs)[chain.anchors]]
    mixtures[texts.paragraphs :] = mixtures[texts.paragraphs :] * gibbs.SWITCH_PRIOR + found.general * gibbs.OWN_PRIOR
    said = ~unseen & (owners >= texts.paragraphs)
    np.add.at(mixtures, (owners[said], chain.topics[said]), 1)
    mixtures /= mixtures.sum(axis=1, keepdims=True)
    return float(np.log((mixtures[owners[unseen]] * found.topics.weights[texts.words[unseen]]).sum(axis=1)).sum())
