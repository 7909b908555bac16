"""What can be said of an alignment without knowing the truth: its topics beside LDA's, its stability, its forecast."""

from itertools import combinations

import numpy as np

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events import etlda
from groundswell.analytics.events.grouping import jensen_shannon
from groundswell.analytics.events.segmenting import pk_error, segment_by_cohesion, segment_equally
from groundswell.analytics.events.summary import AlignmentChecks, Forecast
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.text.topics import Topics, learn_topics
from groundswell.analytics.timeline import UNKNOWN_TIME

_FEWEST_TWEETS = 100
_MOST_TWEETS = 4000
_FEWEST_PARAGRAPHS = 4
_TERMS_FOR_COHERENCE = 8
_FORECAST_STEPS = 20
_FEWEST_TWEETS_PER_STEP = 5


def check_alignment(texts: etlda.EventTexts, fit: etlda.Fit, seed: int) -> AlignmentChecks:
    """Compare a fit with simpler methods, and with fits to part of the data.

    Args:
        texts: The paragraphs and tweets.
        fit: The model fitted to them.
        seed: The seed of the other fits.
    """
    size = texts.paragraphs.size
    paragraphs = np.arange(size)
    texts = texts.part(paragraphs, np.arange(texts.tweets.size)[:: texts.tweets.size // _MOST_TWEETS + 1])
    corpus = texts.everything
    lda = learn_topics(corpus, fit.topics.count, seed)
    checks: AlignmentChecks = {
        "coherence": {"et_lda": measure_coherence(fit.topics, corpus), "lda": measure_coherence(lda, corpus)},
        "pk_from_ours": {
            "equal_windows": float(pk_error(fit.firsts, segment_equally(size, len(fit.firsts)), size)),
            "lexical_cohesion": float(pk_error(fit.firsts, segment_by_cohesion(texts.paragraphs), size)),
        },
    }
    if texts.tweets.size < _FEWEST_TWEETS or size < _FEWEST_PARAGRAPHS:
        return checks
    p_specific, segment_shares = fit.align(texts)
    is_specific = p_specific > 0.5
    checks["agreement_with_lda"] = None
    if is_specific.any() and lda.count:
        agrees = align_by_lda(texts, lda, fit.firsts) == segment_shares.argmax(axis=1)
        checks["agreement_with_lda"] = float(agrees[is_specific].mean())

    tweets = np.arange(texts.tweets.size)
    with_fewer_tweets = etlda.fit(texts.part(paragraphs, tweets[::4]), fit.topics.count, seed)
    checks["pk_with_a_quarter_of_the_tweets"] = float(pk_error(fit.firsts, with_fewer_tweets.firsts, size))
    half_transcript = texts.part(paragraphs[::2], tweets)
    p_specific_with_half, _ = etlda.fit(half_transcript, fit.topics.count, seed).align(half_transcript)
    checks["same_kind_with_half_the_transcript"] = float(((p_specific_with_half > 0.5) == is_specific).mean())
    checks["forecast"] = _forecast_from_halfway(texts, fit.topics.count, seed)
    return checks


def align_by_lda(texts: etlda.EventTexts, lda: Topics, firsts: Ints) -> Ints:
    """The paper's baseline: return each tweet's nearest segment, by the Jensen-Shannon distance of LDA mixtures."""
    paragraphs = texts.paragraphs
    segments = Corpus(paragraphs.offsets[np.r_[firsts, paragraphs.size]], paragraphs.ids, paragraphs.vocabulary)
    return jensen_shannon(lda.infer_mixtures(texts.tweets), lda.infer_mixtures(segments)).argmin(axis=1)


def measure_coherence(topics: Topics, corpus: Corpus) -> float | None:
    """Return the mean normalised pointwise mutual information of the pairs of each topic's top terms."""
    by_term = corpus.count_terms().tocsc()
    term_numbers = {term: number for number, term in enumerate(corpus.vocabulary)}

    def find_texts_with(term: str) -> set[int]:
        number = term_numbers[term]
        return set(by_term.indices[by_term.indptr[number] : by_term.indptr[number + 1]])

    values = []
    for terms in topics.list_top_terms(_TERMS_FOR_COHERENCE):
        for one, other in combinations(map(find_texts_with, terms), 2):
            joint = len(one & other) / corpus.size
            independent = len(one) * len(other) / corpus.size**2
            if 0 < joint < 1:
                values.append(np.log(joint / independent) / -np.log(joint))
            else:
                values.append(1.0 if joint else -1.0)
    return float(np.mean(values)) if values else None


def _forecast_from_halfway(texts: etlda.EventTexts, topic_count: int, seed: int) -> Forecast | None:
    starts = texts.paragraph_times
    if (starts == UNKNOWN_TIME).any() or starts[-1] == starts[0]:
        return None
    half = len(starts) // 2
    now = starts[half]
    step = (starts[-1] - starts[0]) / _FORECAST_STEPS

    def find_tweets(start: float, end: float) -> Ints:
        return np.flatnonzero((texts.tweet_times >= start) & (texts.tweet_times < end))

    past = find_tweets(starts[0], now)
    recent = find_tweets(now - step, now)
    coming = find_tweets(now, now + step)
    if min(len(recent), len(coming)) < _FEWEST_TWEETS_PER_STEP:
        return None
    fit = etlda.fit(texts.part(np.arange(half), past), topic_count, seed)

    def mix_topics(tweets: Ints) -> Floats:
        total = fit.topics.infer_mixtures(texts.tweets.take(tweets)).sum(axis=0) + 1e-9
        return total / total.sum()

    forecast = 0.2 * fit.segments[-1] + 0.4 * mix_topics(recent) + 0.4 * mix_topics(past)
    distances = jensen_shannon(np.array([forecast, mix_topics(past)]), mix_topics(coming)[None])[:, 0]
    mean_per_step = float(len(past) * step / (now - starts[0]))
    return {
        "terms": fit.topics.list_top_terms(5)[int(forecast.argmax())],
        "topic_distance": {"forecast": float(distances[0]), "mean_so_far": float(distances[1])},
        "tweets": {"forecast": len(recent), "mean_so_far": mean_per_step, "actual": len(coming)},
    }
