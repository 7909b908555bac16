"""ET-LDA: an event's segments and topics, and which segment each tweet is about.

After Hu, "Event Analytics on Social Media". A specific tweet is about one segment; a general one is about the event
as a whole. A segmentation is given as `firsts`, the index of each segment's first paragraph. `gibbs` has the sampler.
"""

from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, softmax

from groundswell.analytics.compiled import THREADS, Floats, Ints
from groundswell.analytics.events import gibbs
from groundswell.analytics.events.segmenting import segment_by_cohesion, segment_of
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.text.topics import Topics
from groundswell.analytics.timeline import MINUTE, UNKNOWN_TIME
from groundswell.graph.parallel import map_on_threads

_BURN_IN_SWEEPS = 60
_SAMPLED_SWEEPS = 40
_MAX_TWEETS = 6000
# The most cells in an array of tweets by paragraphs or segments.
_MAX_CELLS = 3_000_000
# The prior log odds against a boundary are this many times the log of the transcript's length.
_BOUNDARY_PENALTY = 3.0

# The numbers of topics to try are one for each segment, up to a limit, plus each of these for general words.
_GENERAL_TOPIC_COUNTS = (2, 6, 14)
_MAX_SEGMENT_TOPICS = 60
_TRIAL_SWEEPS = 25
_HELD_OUT_SHARE = 0.1

# Most tweets react to what was just said, after an exponential delay with this mean. The rest may be about any part.
_MEAN_REACTION_TIME = 2.0 * MINUTE
_REACTING_SHARE = 0.8

# The share of a tweet's words that are specific: in a general tweet, then in a partly and a mostly specific one.
_SPECIFIC_WORD_SHARES = (0.02, 0.5, 0.9)
_TWEET_KIND_LOG_PRIORS = np.log([0.5, 0.3, 0.2])
_GENERAL_KIND = 0
_SPECIFIC_KINDS = slice(1, None)


@dataclass(frozen=True)
class EventTexts:
    """An event's transcript and tweets, over one vocabulary.

    Attributes:
        paragraphs: The transcript's paragraphs, in order.
        tweets: The tweets.
        paragraph_times: When each paragraph began, in milliseconds; `UNKNOWN_TIME` if that is unknown.
        tweet_times: When each tweet was posted, in milliseconds; `UNKNOWN_TIME` if that is unknown.
    """

    paragraphs: Corpus
    tweets: Corpus
    paragraph_times: Ints
    tweet_times: Ints

    @property
    def everything(self) -> Corpus:
        """The paragraphs, then the tweets, as one corpus."""
        offsets = np.r_[self.paragraphs.offsets, self.paragraphs.offsets[-1] + self.tweets.offsets[1:]]
        return Corpus(offsets, np.r_[self.paragraphs.ids, self.tweets.ids], self.paragraphs.vocabulary)

    def compute_reference_prior(self, tweets: Ints, firsts: Ints) -> Floats:
        """Compute how likely each tweet is to refer to each segment, before its words are read.

        A longer segment is likelier. If every paragraph has a time, so is one that was spoken just before the tweet.

        Args:
            tweets: The indexes of the tweets.
            firsts: The first paragraph of each segment.

        Returns:
            Tweets by segments. A row's sum may be less than 1.
        """
        lengths = self.paragraphs.lengths + 1
        length_shares = np.add.reduceat(lengths, firsts) / lengths.sum()
        if (self.paragraph_times == UNKNOWN_TIME).any():
            return np.tile(length_shares, (len(tweets), 1))
        starts = self.paragraph_times[firsts]
        ends = np.r_[starts[1:], self.paragraph_times[-1] + _MEAN_REACTION_TIME]
        times = np.where(self.tweet_times[tweets] == UNKNOWN_TIME, starts[0], self.tweet_times[tweets])[:, None]
        # The probabilities that the moment to which the tweet reacts came before the segment's end, and its start.
        before_end = np.exp(-np.maximum(times - ends, 0) / _MEAN_REACTION_TIME)
        before_start = np.exp(-np.maximum(times - starts, 0) / _MEAN_REACTION_TIME)
        return _REACTING_SHARE * np.maximum(before_end - before_start, 0) + (1 - _REACTING_SHARE) * length_shares

    def part(self, paragraphs: Ints, tweets: Ints) -> EventTexts:
        """Select some of the paragraphs and tweets.

        Args:
            paragraphs: The indexes of the paragraphs to keep.
            tweets: The indexes of the tweets to keep.
        """
        return EventTexts(
            self.paragraphs.take(paragraphs),
            self.tweets.take(tweets),
            self.paragraph_times[paragraphs],
            self.tweet_times[tweets],
        )


@dataclass(frozen=True)
class Fit:
    """A fitted ET-LDA model.

    Attributes:
        firsts: The first paragraph of each segment.
        topics: Each topic's distribution over words.
        segments: Segments by topics: each segment's topic mixture.
        general: The topic mixture of the tweets' general words.
    """

    firsts: Ints
    topics: Topics
    segments: Floats
    general: Floats

    def align(self, event: EventTexts) -> tuple[Floats, Floats]:
        """Infer whether each tweet is specific, and which segment it is about.

        Args:
            event: The paragraphs that the model was fitted to, with any tweets over the same vocabulary.

        Returns:
            Each tweet's probability of being specific; and tweets by segments, the probability of each segment given
            that the tweet is specific.
        """
        cells = event.tweets.size * len(self.firsts) * len(_SPECIFIC_WORD_SHARES)
        batches = np.array_split(np.arange(event.tweets.size), cells // _MAX_CELLS + 1)
        specific, by_segment = zip(*(self._align_batch(event, rows) for rows in batches), strict=True)
        return np.concatenate(specific), np.vstack(by_segment)

    def _align_batch(self, event: EventTexts, rows: Ints) -> tuple[Floats, Floats]:
        word_counts = event.tweets.take(rows).count_terms()
        # Words by segments: how many times likelier the word is in the segment than as a general word.
        likelihood_ratios = (self.topics.weights @ self.segments.T) / (self.topics.weights @ self.general)[:, None]
        segment_log_prior = np.log(event.compute_reference_prior(rows, self.firsts))
        segment_log_prior -= logsumexp(segment_log_prior, axis=1, keepdims=True)
        # Kinds of tweet by tweets by segments.
        log_joint = np.array(
            [
                word_counts @ np.log(share * likelihood_ratios + 1 - share) + segment_log_prior + kind_log_prior
                for share, kind_log_prior in zip(_SPECIFIC_WORD_SHARES, _TWEET_KIND_LOG_PRIORS, strict=True)
            ]
        )
        kind_posterior = softmax(logsumexp(log_joint, axis=2), axis=0)
        segment_posterior = softmax(logsumexp(log_joint[_SPECIFIC_KINDS], axis=0), axis=1)
        return 1 - kind_posterior[_GENERAL_KIND], segment_posterior


def fit(event: EventTexts, topics: int | None, seed: int) -> Fit:
    """Fit ET-LDA by collapsed Gibbs sampling, and average the samples that follow the burn-in.

    The chain starts from the segmentation that lexical cohesion gives, as it would mix far more slowly from a random
    one.

    Args:
        event: The paragraphs and tweets. If there are many tweets, an evenly spaced sample is used.
        topics: The number of topics, or None to choose it by held-out likelihood.
        seed: The sampler's seed.
    """
    initial_firsts = segment_by_cohesion(event.paragraphs)
    event = _thin_tweets(event)
    topic_count = _choose_topic_count(event, initial_firsts, seed) if topics is None else topics
    random = np.random.default_rng(seed)
    texts = _prepare_texts(event)
    chain = _initialise_chain(event, texts, initial_firsts, topic_count, random, held_out_share=0)
    boundary_cost = _compute_boundary_cost(event)
    for _ in range(_BURN_IN_SWEEPS):
        gibbs.run_sweep(texts, chain, boundary_cost, random)

    boundary_probabilities = np.zeros(event.paragraphs.size)
    word_topic_means = np.zeros_like(chain.word_topic_counts)
    paragraph_topic_means = np.zeros_like(chain.paragraph_topic_counts)
    general_topic_means = np.zeros_like(chain.general_topic_counts)
    for _ in range(_SAMPLED_SWEEPS):
        gibbs.run_sweep(texts, chain, boundary_cost, random)
        boundary_probabilities += chain.starts_segment / _SAMPLED_SWEEPS
        word_topic_means += chain.word_topic_counts / _SAMPLED_SWEEPS
        paragraph_topic_means += chain.paragraph_topic_counts / _SAMPLED_SWEEPS
        general_topic_means += chain.general_topic_counts / _SAMPLED_SWEEPS
    firsts = _choose_boundaries(boundary_probabilities)
    return _estimate_model(event, firsts, word_topic_means, paragraph_topic_means, general_topic_means)


def _thin_tweets(event: EventTexts) -> EventTexts:
    """Keep every nth tweet, so that the sampler's time and memory are bounded."""
    max_tweets = min(_MAX_TWEETS, _MAX_CELLS // event.paragraphs.size)
    stride = event.tweets.size // max_tweets + 1
    return event.part(np.arange(event.paragraphs.size), np.arange(event.tweets.size)[::stride])


def _choose_topic_count(event: EventTexts, firsts: Ints, seed: int) -> int:
    """Try a few numbers of topics, and return the one with the highest held-out likelihood."""
    segment_topics = min(len(firsts), _MAX_SEGMENT_TOPICS)
    topic_counts = [segment_topics + general_topics for general_topics in _GENERAL_TOPIC_COUNTS]

    def score(topic_count: int) -> float:
        return _compute_held_out_likelihood(event, firsts, topic_count, seed)

    likelihoods = list(map_on_threads(score, topic_counts, THREADS))
    return topic_counts[int(np.argmax(likelihoods))]


def _compute_boundary_cost(event: EventTexts) -> float:
    return _BOUNDARY_PENALTY * np.log(len(event.paragraphs.ids) + 2)


def _choose_boundaries(probabilities: Floats) -> Ints:
    """Choose the segments' first paragraphs from each paragraph's probability of being one.

    The chain may move one boundary between neighbouring paragraphs, so that none of them is likely by itself. Hence a
    boundary is placed wherever the cumulative probability passes 0.5, 1.5, 2.5 and so on.
    """
    segment_count = round(probabilities.sum())
    return np.unique(np.searchsorted(np.cumsum(probabilities), np.arange(segment_count) + 0.5))


def _estimate_model(
    event: EventTexts,
    firsts: Ints,
    word_topic_counts: Floats,
    paragraph_topic_counts: Floats,
    general_topic_counts: Floats,
) -> Fit:
    """Turn the sampler's counts into distributions, smoothed by the priors."""
    words = word_topic_counts + gibbs.WORD_PRIOR
    segments = np.add.reduceat(paragraph_topic_counts, firsts) + gibbs.SEGMENT_PRIOR
    general = general_topic_counts + 1
    return Fit(
        firsts=firsts,
        topics=Topics(event.paragraphs.vocabulary, words / words.sum(axis=0)),
        segments=segments / segments.sum(axis=1, keepdims=True),
        general=general / general.sum(),
    )


def _prepare_texts(event: EventTexts) -> gibbs.Texts:
    corpus = event.everything
    # An anchor is one paragraph, so here each paragraph is a segment of its own.
    anchor_prior = event.compute_reference_prior(np.arange(event.tweets.size), np.arange(event.paragraphs.size))
    return gibbs.Texts(corpus.offsets, corpus.ids.astype(np.int64), event.paragraphs.size, anchor_prior)


def _initialise_chain(
    event: EventTexts,
    texts: gibbs.Texts,
    firsts: Ints,
    topic_count: int,
    random: np.random.Generator,
    held_out_share: float,
) -> gibbs.Chain:
    """Start each segment with a topic of its own, and the tweets' tokens as general, at random in the other topics."""
    paragraphs = event.paragraphs
    segment_topic_count = max(min(len(firsts), topic_count - 1), 1)
    first_general_topic = min(segment_topic_count, topic_count - 1)
    paragraph_topics = segment_of(firsts, paragraphs.size)[paragraphs.owners] % segment_topic_count
    tweet_topics = random.integers(first_general_topic, topic_count, len(event.tweets.ids))
    topics = np.r_[paragraph_topics, tweet_topics]
    topics[random.random(len(topics)) < held_out_share] = gibbs.HELD_OUT

    is_specific = np.arange(len(topics)) < len(paragraphs.ids)
    is_seen = topics != gibbs.HELD_OUT
    word_topic_counts = np.zeros((len(paragraphs.vocabulary), topic_count))
    np.add.at(word_topic_counts, (texts.words[is_seen], topics[is_seen]), 1)
    paragraph_topic_counts = np.zeros((paragraphs.size, topic_count))
    np.add.at(paragraph_topic_counts, (paragraphs.owners[is_seen[is_specific]], topics[is_seen & is_specific]), 1)
    return gibbs.Chain(
        topics=topics,
        is_specific=is_specific,
        anchors=np.r_[np.arange(paragraphs.size), texts.anchor_prior.argmax(axis=1)],
        starts_segment=np.isin(np.arange(paragraphs.size), firsts),
        word_topic_counts=word_topic_counts,
        paragraph_topic_counts=paragraph_topic_counts,
        general_topic_counts=np.bincount(topics[is_seen & ~is_specific], minlength=topic_count).astype(np.float64),
    )


def _compute_held_out_likelihood(event: EventTexts, firsts: Ints, topic_count: int, seed: int) -> float:
    """Run a short chain without some of the tokens, and return the log likelihood of those tokens."""
    random = np.random.default_rng(seed)
    texts = _prepare_texts(event)
    chain = _initialise_chain(event, texts, firsts, topic_count, random, _HELD_OUT_SHARE)
    boundary_cost = _compute_boundary_cost(event)
    for _ in range(_TRIAL_SWEEPS):
        gibbs.run_sweep(texts, chain, boundary_cost, random)
    model = _estimate_model(
        event,
        np.flatnonzero(chain.starts_segment),
        chain.word_topic_counts,
        chain.paragraph_topic_counts,
        chain.general_topic_counts,
    )
    text_of_token = np.repeat(np.arange(len(chain.anchors)), np.diff(texts.offsets))
    is_held_out = chain.topics == gibbs.HELD_OUT

    # A paragraph has its segment's topic mixture. A tweet's blends that with the general one and its own seen tokens.
    mixtures = model.segments[segment_of(model.firsts, texts.paragraph_count)[chain.anchors]]
    tweets = slice(texts.paragraph_count, None)
    mixtures[tweets] = mixtures[tweets] * gibbs.SWITCH_PRIOR + model.general * gibbs.TWEET_PRIOR
    is_seen_in_tweet = ~is_held_out & (text_of_token >= texts.paragraph_count)
    np.add.at(mixtures, (text_of_token[is_seen_in_tweet], chain.topics[is_seen_in_tweet]), 1)
    mixtures /= mixtures.sum(axis=1, keepdims=True)

    by_topic = mixtures[text_of_token[is_held_out]] * model.topics.weights[texts.words[is_held_out]]
    return float(np.log(by_topic.sum(axis=1)).sum())
