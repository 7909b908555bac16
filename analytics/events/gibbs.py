"""ET-LDA's collapsed Gibbs sampler.

Each paragraph keeps the topic mixture of the one before or starts a new segment. Each tweet refers to one paragraph,
its anchor. Each of a tweet's tokens is either specific, drawn from the topic mixture of its anchor's segment, or
general, drawn from the tweet's own mixture. All of a paragraph's tokens are specific.
"""

from math import lgamma
from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel

# The Dirichlet pseudo-count of each topic in a segment's mixture.
SEGMENT_PRIOR = 0.1
# The Dirichlet pseudo-count of each word in a topic.
WORD_PRIOR = 0.05
# The total pseudo-count of a tweet's own mixture, which is spread over the topics as all general tokens are.
TWEET_PRIOR = 2.0
# The Beta pseudo-count of a tweet's specific tokens, and of its general ones.
SWITCH_PRIOR = 0.3
# The topic of a token that the sampler must not see.
HELD_OUT = -1

# A draw takes its subject out of the counts, samples it again, and puts it back.
_REMOVE = -1
_ADD = 1


class Texts(NamedTuple):
    """The sampler's input: the paragraphs, then the tweets.

    Attributes:
        offsets: Where each text's tokens start in `words`, then where the last one's end.
        words: Each token's index in the vocabulary.
        paragraph_count: How many of the texts are paragraphs.
        anchor_prior: Tweets by paragraphs: how likely each anchor is before the tweet's words are read.
    """

    offsets: Ints
    words: Ints
    paragraph_count: int
    anchor_prior: Floats


class Chain(NamedTuple):
    """The state of the Markov chain, which each sweep changes in place.

    Attributes:
        topics: Each token's topic, or `HELD_OUT`.
        is_specific: Whether each token is specific.
        anchors: The paragraph that each text refers to. A paragraph refers to itself.
        starts_segment: Whether each paragraph starts a segment.
        word_topic_counts: Words by topics: the number of tokens.
        paragraph_topic_counts: Paragraphs by topics: the specific tokens of the texts that refer to each.
        general_topic_counts: The number of general tokens in each topic.
    """

    topics: Ints
    is_specific: Ints
    anchors: Ints
    starts_segment: Ints
    word_topic_counts: Floats
    paragraph_topic_counts: Floats
    general_topic_counts: Floats


@kernel
def run_sweep(texts: Texts, chain: Chain, boundary_cost: float, random: np.random.Generator) -> None:
    """Sample every tweet's anchor, every token's topic and kind, and every segment boundary, once each.

    Args:
        texts: The paragraphs and tweets.
        chain: The state, which is changed in place.
        boundary_cost: The prior log odds against a paragraph's starting a segment.
        random: The source of randomness.
    """
    segments = np.cumsum(chain.starts_segment) - 1
    segment_topic_counts = np.zeros((segments[-1] + 1, len(chain.general_topic_counts)))
    for paragraph in range(texts.paragraph_count):
        segment_topic_counts[segments[paragraph]] += chain.paragraph_topic_counts[paragraph]
    topic_totals = chain.word_topic_counts.sum(axis=0)
    segment_totals = segment_topic_counts.sum(axis=1)
    for text in range(len(texts.offsets) - 1):
        if text >= texts.paragraph_count:
            _sample_anchor(texts, chain, text, segments, segment_topic_counts, segment_totals, random)
        segment = segments[chain.anchors[text]]
        _sample_tokens(texts, chain, text, segment, segment_topic_counts, segment_totals, topic_totals, random)
    _sample_boundaries(chain, boundary_cost, random)


@kernel
def _sample_index(cumulative_weights: Floats, random: np.random.Generator) -> int:
    """Draw an index with probability in proportion to its weight."""
    index = np.searchsorted(cumulative_weights, random.random() * cumulative_weights[-1])
    return min(index, len(cumulative_weights) - 1)


@kernel
def _sample_tokens(
    texts: Texts,
    chain: Chain,
    text: int,
    segment: int,
    segment_topic_counts: Floats,
    segment_totals: Floats,
    topic_totals: Floats,
    random: np.random.Generator,
) -> None:
    """Draw the topic of each of a text's tokens, jointly with whether the token is specific."""
    topic_count = len(topic_totals)
    vocabulary_size = len(chain.word_topic_counts)
    anchor = chain.anchors[text]
    # The options are each topic as specific and then, for a tweet, each topic as general.
    option_count = 2 * topic_count if text >= texts.paragraph_count else topic_count
    cumulative_weights = np.empty(option_count)
    own_prior = TWEET_PRIOR * (chain.general_topic_counts + 1) / (chain.general_topic_counts.sum() + topic_count)

    own_topic_counts = np.zeros(topic_count)  # of this text's general tokens
    specific_total = 0.0
    for token in range(texts.offsets[text], texts.offsets[text + 1]):
        if chain.topics[token] != HELD_OUT:
            specific_total += chain.is_specific[token]
            own_topic_counts[chain.topics[token]] += not chain.is_specific[token]
    general_total = own_topic_counts.sum()

    for token in range(texts.offsets[text], texts.offsets[text + 1]):
        if chain.topics[token] == HELD_OUT:
            continue
        word = texts.words[token]
        for change in (_REMOVE, _ADD):
            topic = chain.topics[token]
            chain.word_topic_counts[word, topic] += change
            topic_totals[topic] += change
            if chain.is_specific[token]:
                chain.paragraph_topic_counts[anchor, topic] += change
                segment_topic_counts[segment, topic] += change
                segment_totals[segment] += change
                specific_total += change
            else:
                chain.general_topic_counts[topic] += change
                own_topic_counts[topic] += change
                general_total += change
            if change == _ADD:
                break

            # An option's weight is P(kind) * P(topic | kind) * P(word | topic).
            total = 0.0
            specific_scale = (specific_total + SWITCH_PRIOR) / (segment_totals[segment] + topic_count * SEGMENT_PRIOR)
            for option in range(option_count):
                topic = option % topic_count
                if option < topic_count:
                    topic_weight = specific_scale * (segment_topic_counts[segment, topic] + SEGMENT_PRIOR)
                else:
                    own_count = own_topic_counts[topic] + own_prior[topic]
                    topic_weight = (general_total + SWITCH_PRIOR) * own_count / (general_total + TWEET_PRIOR)
                word_count = chain.word_topic_counts[word, topic] + WORD_PRIOR
                total += topic_weight * word_count / (topic_totals[topic] + vocabulary_size * WORD_PRIOR)
                cumulative_weights[option] = total
            drawn = _sample_index(cumulative_weights, random)
            chain.topics[token] = drawn % topic_count
            chain.is_specific[token] = drawn < topic_count


@kernel
def _sample_anchor(
    texts: Texts,
    chain: Chain,
    text: int,
    segments: Ints,
    segment_topic_counts: Floats,
    segment_totals: Floats,
    random: np.random.Generator,
) -> None:
    """Draw the paragraph that a tweet refers to, and move the tweet's specific tokens there."""
    topic_count = len(chain.general_topic_counts)
    tokens = slice(texts.offsets[text], texts.offsets[text + 1])
    specific_topics = chain.topics[tokens][chain.is_specific[tokens] & (chain.topics[tokens] != HELD_OUT)]
    for change in (_REMOVE, _ADD):
        anchor = chain.anchors[text]
        for topic in specific_topics:
            chain.paragraph_topic_counts[anchor, topic] += change
            segment_topic_counts[segments[anchor], topic] += change
        segment_totals[segments[anchor]] += change * len(specific_topics)
        if change == _ADD:
            break

        # The likelihood of the tweet's topics in each segment, each given those before it.
        likelihoods = np.ones(len(segment_totals))
        for position, topic in enumerate(specific_topics):
            repeats = (specific_topics[:position] == topic).sum()
            likelihoods *= (segment_topic_counts[:, topic] + SEGMENT_PRIOR + repeats) / (
                segment_totals + topic_count * SEGMENT_PRIOR + position
            )
            likelihoods /= likelihoods.max()  # against underflow
        prior = texts.anchor_prior[text - texts.paragraph_count]
        chain.anchors[text] = _sample_index(np.cumsum(likelihoods[segments] * prior), random)


@kernel
def _compute_log_evidence(topic_counts: Floats) -> float:
    """Compute the Dirichlet-multinomial log probability that tokens with these topics come from one segment."""
    total_prior = len(topic_counts) * SEGMENT_PRIOR
    log_evidence = lgamma(total_prior) - lgamma(total_prior + topic_counts.sum())
    for count in topic_counts:
        if count:
            log_evidence += lgamma(count + SEGMENT_PRIOR) - lgamma(SEGMENT_PRIOR)
    return log_evidence


@kernel
def _sample_boundaries(chain: Chain, boundary_cost: float, random: np.random.Generator) -> None:
    """Draw, for each paragraph after the first, whether it starts a segment."""
    paragraph_count = len(chain.starts_segment)
    counts = chain.paragraph_topic_counts
    # The topic counts from the last boundary up to the paragraph, and from the paragraph up to the next boundary.
    left = counts[0].copy()
    right = np.zeros(counts.shape[1])
    right_end = 1
    for paragraph in range(1, paragraph_count):
        while right_end <= paragraph or (right_end < paragraph_count and not chain.starts_segment[right_end]):
            right += counts[right_end]
            right_end += 1
        evidence_if_split = _compute_log_evidence(left) + _compute_log_evidence(right)
        log_odds = evidence_if_split - _compute_log_evidence(left + right) - boundary_cost
        chain.starts_segment[paragraph] = random.random() * (1 + np.exp(-log_odds)) < 1
        if chain.starts_segment[paragraph]:
            left[:] = 0
        left += counts[paragraph]
        right -= counts[paragraph]
