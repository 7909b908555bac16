"""What can be said of an alignment without knowing the truth: its topics beside LDA's, its stability, its forecast."""

from itertools import combinations
from typing import Any

import numpy as np

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events import etlda
from groundswell.analytics.events.grouping import jensen_shannon
from groundswell.analytics.events.segmenting import pk_error, segment_by_cohesion, segment_equally
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.text.topics import Topics, learn_topics
from groundswell.analytics.timeline import UNKNOWN_TIME

_FEWEST_TWEETS, _MOST_TWEETS = 100, 4000
_TOP_TERMS = 8


def by_lda(event: etlda.EventTexts, lda: Topics, firsts: Ints) -> Ints:
    """The paper's baseline: each tweet's segment is the nearest in Jensen-Shannon distance of LDA mixtures."""
    segments = Corpus(
        event.paragraphs.offsets[np.r_[firsts, event.paragraphs.size]],
        event.paragraphs.ids,
        event.paragraphs.vocabulary,
    )
    return jensen_shannon(lda.infer_mixtures(event.tweets), lda.infer_mixtures(segments)).argmin(axis=1)


def coherence(topics: Topics, texts: Corpus) -> float | None:
    """The mean normalised pointwise mutual information of each topic's top terms."""
    places, present = {term: place for place, term in enumerate(texts.vocabulary)}, texts.count_terms().tocsc()
    values = []
    for terms in topics.list_top_terms(_TOP_TERMS):
        holders = [
            set(present.indices[present.indptr[places[term]] : present.indptr[places[term] + 1]]) for term in terms
        ]
        for one, other in combinations(holders, 2):
            both = len(one & other) / texts.size
            values.append(
                np.log(both * texts.size**2 / len(one) / len(other)) / -np.log(both) if 0 < both < 1 else 2 * both - 1
            )
    return float(np.mean(values)) if values else None


def check(event: etlda.EventTexts, fit: etlda.Fit, seed: int) -> dict[str, Any]:
    size, count = event.paragraphs.size, fit.topics.count
    event = event.part(np.arange(size), np.arange(event.tweets.size)[:: event.tweets.size // _MOST_TWEETS + 1])
    texts = event.everything
    lda = learn_topics(texts, count, seed)
    found: dict[str, Any] = {
        "coherence": {"ET-LDA": coherence(fit.topics, texts), "LDA": coherence(lda, texts)},
        "pk_from_ours": {
            "equal windows": float(pk_error(fit.firsts, segment_equally(size, len(fit.firsts)), size)),
            "lexical cohesion": float(pk_error(fit.firsts, segment_by_cohesion(event.paragraphs), size)),
        },
    }
    if event.tweets.size < _FEWEST_TWEETS or size < 4:
        return found
    specific, about = fit.align(event)
    paragraphs, tweets, sure = np.arange(size), np.arange(event.tweets.size), specific > 0.5
    fewer, shorter = etlda.fit(event.part(paragraphs, tweets[::4]), count, seed), event.part(paragraphs[::2], tweets)
    return found | {
        "agreement_with_lda": float((by_lda(event, lda, fit.firsts) == about.argmax(axis=1))[sure].mean())
        if sure.any() and lda.count
        else None,
        "pk_with_a_quarter_of_the_tweets": float(pk_error(fit.firsts, fewer.firsts, size)),
        "same_kind_with_half_the_transcript": float(
            ((etlda.fit(shorter, count, seed).align(shorter)[0] > 0.5) == sure).mean()
        ),
        "forecast": _forecast(event, count, seed),
    }


def _forecast(event: etlda.EventTexts, count: int, seed: int) -> dict[str, Any] | None:
    """Fitted halfway through, the topics and volume of the next twentieth of the event, beside the mean so far."""
    times, starts = event.tweet_times, event.paragraph_times
    if (starts == UNKNOWN_TIME).any() or starts[-1] == starts[0]:
        return None
    half, step = len(starts) // 2, (starts[-1] - starts[0]) / 20
    now = starts[half]
    past, recent, coming = (
        np.flatnonzero((times >= low) & (times < high))
        for low, high in ((starts[0], now), (now - step, now), (now, now + step))
    )
    if min(len(recent), len(coming)) < 5:
        return None
    fit = etlda.fit(event.part(np.arange(half), past), count, seed)

    def topics_of(rows: Ints) -> Floats:
        total = fit.topics.infer_mixtures(event.tweets.take(rows)).sum(axis=0) + 1e-9
        return total / total.sum()

    forecast = 0.2 * fit.segments[-1] + 0.4 * topics_of(recent) + 0.4 * topics_of(past)
    errors = jensen_shannon(np.array([forecast, topics_of(past)]), topics_of(coming)[None])[:, 0]
    volumes = {"forecast": len(recent), "mean so far": len(past) * step / (now - starts[0]), "actual": len(coming)}
    return {
        "terms": fit.topics.list_top_terms(5)[int(forecast.argmax())],
        "topic_distance": dict(zip(("forecast", "mean so far"), errors.tolist(), strict=True)),
        "tweets": volumes,
    }
