"""ET-LDA's collapsed Gibbs sampler.

Each paragraph keeps the topic mixture of the one before or starts a new segment. Each tweet refers to one paragraph,
and each of its words is either specific, drawn from that paragraph's segment, or general, drawn from the tweet's own
mixture.
"""

from math import lgamma
from typing import NamedTuple

import numpy as np

from groundswell.analytics.compiled import Floats, Ints, kernel

SEGMENT_PRIOR, WORD_PRIOR, OWN_PRIOR, SWITCH_PRIOR = 0.1, 0.05, 2.0, 0.3
UNSEEN = -1


class Texts(NamedTuple):
    """The paragraphs come first, then the tweets."""

    offsets: Ints
    words: Ints
    paragraphs: int
    # Tweets by paragraphs: how likely each reference is before its words are read.
    references: Floats


class Chain(NamedTuple):
    topics: Ints  # of each word; `UNSEEN` for one that is held out
    specific: Ints  # whether each word is
    anchors: Ints  # each text's paragraph
    opens: Ints  # whether each paragraph starts a segment
    by_word: Floats  # words by topics
    by_paragraph: Floats  # paragraphs by topics, with the specific words of the tweets that refer to them
    general: Floats  # general words in each topic


@kernel
def sweep(texts: Texts, chain: Chain, cost: float, random: np.random.Generator) -> None:
    segment = np.cumsum(chain.opens) - 1
    by_segment = np.zeros((segment[-1] + 1, len(chain.general)))
    for paragraph in range(texts.paragraphs):
        by_segment[segment[paragraph]] += chain.by_paragraph[paragraph]
    totals, sizes = chain.by_word.sum(axis=0), by_segment.sum(axis=1)
    for text in range(len(texts.offsets) - 1):
        if text >= texts.paragraphs:
            _draw_anchor(texts, chain, text, segment, by_segment, sizes, random)
        _draw_words(texts, chain, text, segment[chain.anchors[text]], by_segment, sizes, totals, random)
    _draw_boundaries(chain, cost, random)


@kernel
def _pick(running: Floats, random: np.random.Generator) -> int:
    return min(np.searchsorted(running, random.random() * running[-1]), len(running) - 1)


@kernel
def _draw_words(
    texts: Texts,
    chain: Chain,
    text: int,
    segment: int,
    by_segment: Floats,
    sizes: Floats,
    totals: Floats,
    random: np.random.Generator,
) -> None:
    count, anchor, is_tweet = len(totals), chain.anchors[text], text >= texts.paragraphs
    running, own, specific = np.empty(count * (1 + is_tweet)), np.zeros(count), 0.0
    base = OWN_PRIOR * (chain.general + 1) / (chain.general.sum() + count)
    for place in range(texts.offsets[text], texts.offsets[text + 1]):
        if chain.topics[place] != UNSEEN:
            specific += chain.specific[place]
            own[chain.topics[place]] += not chain.specific[place]
    general = own.sum()
    for place in range(texts.offsets[text], texts.offsets[text + 1]):
        if chain.topics[place] == UNSEEN:
            continue
        word = texts.words[place]
        for change in (-1, 1):
            topic = chain.topics[place]
            chain.by_word[word, topic] += change
            totals[topic] += change
            if chain.specific[place]:
                chain.by_paragraph[anchor, topic] += change
                by_segment[segment, topic] += change
                sizes[segment] += change
                specific += change
            else:
                chain.general[topic] += change
                own[topic] += change
                general += change
            if change < 0:
                total, lean = 0.0, (specific + SWITCH_PRIOR) / (sizes[segment] + count * SEGMENT_PRIOR)
                for option in range(len(running)):
                    topic = option % count
                    mixture = (
                        lean * (by_segment[segment, topic] + SEGMENT_PRIOR)
                        if option < count
                        else (general + SWITCH_PRIOR) * (own[topic] + base[topic]) / (general + OWN_PRIOR)
                    )
                    total += (
                        mixture
                        * (chain.by_word[word, topic] + WORD_PRIOR)
                        / (totals[topic] + len(chain.by_word) * WORD_PRIOR)
                    )
                    running[option] = total
                drawn = _pick(running, random)
                chain.topics[place], chain.specific[place] = drawn % count, drawn < count


@kernel
def _draw_anchor(
    texts: Texts, chain: Chain, text: int, segment: Ints, by_segment: Floats, sizes: Floats, random: np.random.Generator
) -> None:
    span = slice(texts.offsets[text], texts.offsets[text + 1])
    topics = chain.topics[span][chain.specific[span] & (chain.topics[span] != UNSEEN)]
    for change in (-1, 1):
        anchor = chain.anchors[text]
        for topic in topics:
            chain.by_paragraph[anchor, topic] += change
            by_segment[segment[anchor], topic] += change
        sizes[segment[anchor]] += change * len(topics)
        if change < 0:
            fit = np.ones(len(sizes))
            for before, topic in enumerate(topics):
                fit *= (by_segment[:, topic] + SEGMENT_PRIOR + (topics[:before] == topic).sum()) / (
                    sizes + len(chain.general) * SEGMENT_PRIOR + before
                )
                fit /= fit.max()
            chain.anchors[text] = _pick(np.cumsum(fit[segment] * texts.references[text - texts.paragraphs]), random)


@kernel
def _evidence(counts: Floats) -> float:
    """The log probability of topic counts under one mixture."""
    total = lgamma(len(counts) * SEGMENT_PRIOR) - lgamma(len(counts) * SEGMENT_PRIOR + counts.sum())
    for count in counts:
        total += lgamma(count + SEGMENT_PRIOR) - lgamma(SEGMENT_PRIOR) if count else 0.0
    return total


@kernel
def _draw_boundaries(chain: Chain, cost: float, random: np.random.Generator) -> None:
    size, counts = len(chain.opens), chain.by_paragraph
    left, right = counts[0].copy(), np.zeros(counts.shape[1])
    end = 1
    for paragraph in range(1, size):
        while end <= paragraph or (end < size and not chain.opens[end]):
            right += counts[end]
            end += 1
        odds = _evidence(left) + _evidence(right) - _evidence(left + right) - cost
        chain.opens[paragraph] = random.random() * (1 + np.exp(-odds)) < 1
        left = counts[paragraph] + left * (not chain.opens[paragraph])
        right -= counts[paragraph]
