"""A transcript and its tweets, or the stream alone, as segments with the tweets that refer to each."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events import etlda
from groundswell.analytics.events.segmenting import segment_of
from groundswell.analytics.events.summary import AlignmentChecks, AlignmentSummary, SpecificShare
from groundswell.analytics.text.tokens import Corpus, find_usual_spellings
from groundswell.analytics.text.weighting import sum_rows_by_group
from groundswell.analytics.timeline import MINUTE, UNKNOWN_TIME, to_epoch_ms
from groundswell.graph.dtypes import TEXT, TEXTS, TIME
from groundswell.graph.errors import NotEnoughDataError

_MOST_SLICES = 100
_TWEETS_SAMPLED_PER_SLICE = 40
_FEWEST_TWEETS_PER_SLICE = 5
# With a timed transcript, only tweets this near the event are about it.
_MAX_DISTANCE_FROM_EVENT = timedelta(hours=6)
# A tweet that comes this soon after a segment's end still counts as during it.
_TYPING_LAG = 2 * MINUTE
_TIMINGS = ("past", "current", "coming")
_TERMS_SHOWN = 6
_OPENING_LENGTH = 200
_MOST_STRETCHES = 24
_TWEETS_PER_STRETCH = 20


@dataclass(frozen=True)
class Alignment:
    """A fitted ET-LDA model with the texts that it was fitted to.

    Attributes:
        paragraphs: The transcript's paragraphs, or slices of the stream.
        tweets: The tweets.
        texts: The stems and times of both.
        fit: The topics and the segments.
        p_specific: Each tweet's probability of being about a segment, rather than the event at large.
        segment_shares: Tweets by segments: the probability that the tweet refers to each.
        spellings: The usual spelling of each stem.
    """

    paragraphs: pl.DataFrame
    tweets: pl.DataFrame
    texts: etlda.EventTexts
    fit: etlda.Fit
    p_specific: Floats
    segment_shares: Floats
    spellings: dict[str, str]

    @cached_property
    def likeliest_segments(self) -> Ints:
        """The segment to which each tweet most likely refers."""
        return self.segment_shares.argmax(axis=1)

    @property
    def segment_starts(self) -> Ints | None:
        """When each segment began, if the transcript has times. Tweets trail too far behind to tell."""
        times = self.texts.paragraph_times
        return times[self.fit.firsts] if (times != UNKNOWN_TIME).all() else None

    def list_segment_terms(self) -> list[list[str]]:
        """Return the terms that are both frequent in each segment and particular to it."""
        paragraphs = self.texts.paragraphs
        segments = segment_of(self.fit.firsts, paragraphs.size)
        counts = sum_rows_by_group(paragraphs.count_terms(), segments, len(self.fit.firsts)).toarray()
        weights = counts * counts / (counts.sum(axis=0) + 2)
        terms = []
        for row in weights:
            best = np.argsort(-row, kind="stable")[:_TERMS_SHOWN]
            terms.append([self.spellings[paragraphs.vocabulary[term]] for term in best if row[term]])
        return terms

    def list_topic_terms(self) -> list[list[str]]:
        """Return each topic's top terms."""
        return self.fit.topics.list_top_terms(_TERMS_SHOWN, self.spellings)


def fit_alignment(activity: Activity, transcript: pl.DataFrame | None, topics: int | None, seed: int) -> Alignment:
    """Segment an event, and align the tweets with its segments.

    Args:
        activity: The data.
        transcript: Each paragraph's `text` and time `at`, or None to segment the tweets themselves.
        topics: The number of topics, or None to choose it by likelihood.
        seed: The seed of the sampler.
    """
    tweets = activity.posts.filter(pl.col("kind") != "retweet").drop_nulls("text")
    if transcript is not None and not transcript["at"].has_nulls():
        tweets = _keep_tweets_near(transcript, tweets)
    paragraphs = _slice_stream(tweets) if transcript is None else transcript
    without_hash_signs = pl.concat([paragraphs["text"], tweets["text"]]).str.replace_all(r"(^|\s)#", "$1")
    corpus = Corpus.from_texts(without_hash_signs)
    if not corpus.stems.lengths[: paragraphs.height].any():
        raise NotEnoughDataError("The transcript has no words to segment.")
    stems = _drop_lone_stems(corpus.stems, paragraphs.height)
    texts = etlda.EventTexts(
        stems.take(np.arange(paragraphs.height)),
        stems.take(np.arange(paragraphs.height, stems.size)),
        to_epoch_ms(paragraphs["at"]),
        to_epoch_ms(tweets["at"]),
    )
    fit = etlda.fit(texts, topics, seed)
    p_specific, segment_shares = fit.align(texts)
    return Alignment(paragraphs, tweets, texts, fit, p_specific, segment_shares, find_usual_spellings(corpus))


def build_alignment_tables(alignment: Alignment) -> dict[str, pl.DataFrame]:
    """Return the tables `segments`, `alignment` and `segment_tweets`."""
    firsts = alignment.fit.firsts
    likeliest = alignment.likeliest_segments
    is_specific = alignment.p_specific > 0.5
    segments = pl.DataFrame(
        {
            "id": np.arange(len(firsts)),
            "first_paragraph": firsts,
            "last_paragraph": np.r_[firsts[1:], alignment.paragraphs.height] - 1,
            "terms": pl.Series(alignment.list_segment_terms(), dtype=TEXTS),
            "opening": alignment.paragraphs["text"].gather(firsts).str.head(_OPENING_LENGTH),
            "tweets": np.bincount(likeliest[is_specific], minlength=len(firsts)),
        }
    )
    tweets = alignment.tweets.select("id").with_columns(
        segment=likeliest, p_specific=alignment.p_specific, timing=pl.lit(None, TEXT)
    )
    starts = alignment.segment_starts
    if starts is not None:
        ends = np.r_[starts[1:], alignment.texts.paragraph_times[-1]]
        segments = segments.with_columns(start=pl.Series(starts).cast(TIME), end=pl.Series(ends).cast(TIME))
        times = alignment.texts.tweet_times
        timings = np.select(
            [times >= ends[likeliest] + _TYPING_LAG, times >= starts[likeliest]], _TIMINGS[:2], "coming"
        )
        has_timing = pl.Series(is_specific & (times != UNKNOWN_TIME))
        tweets = tweets.with_columns(timing=pl.when(has_timing).then(pl.Series(timings, dtype=TEXT)))
    links = tweets.filter(pl.Series(is_specific)).select("segment", tweet="id")
    return {"segments": segments, "alignment": tweets, "segment_tweets": links}


def summarise_alignment(alignment: Alignment, timings: pl.Series, checks: AlignmentChecks | None) -> AlignmentSummary:
    """Summarise an alignment.

    Args:
        alignment: The fitted model.
        timings: The column `timing` of the table `alignment`.
        checks: The comparisons with other methods, if they were run.
    """
    known = timings.drop_nulls().to_numpy()
    return {
        "paragraphs": alignment.paragraphs.height,
        "segments": len(alignment.fit.firsts),
        "tweets": alignment.tweets.height,
        "has_times": alignment.segment_starts is not None,
        "specific_share": float((alignment.p_specific > 0.5).mean()) if alignment.tweets.height else None,
        "topics": [{"terms": terms} for terms in alignment.list_topic_terms()],
        "specific_over_time": _measure_specific_over_time(alignment),
        "references": {name: float((known == name).mean()) for name in _TIMINGS} if len(known) else None,
        "checks": checks,
    }


def _keep_tweets_near(transcript: pl.DataFrame, tweets: pl.DataFrame) -> pl.DataFrame:
    start = transcript["at"][0]
    end = transcript["at"][-1]
    is_near = pl.col("at").is_between(start - _MAX_DISTANCE_FROM_EVENT, end + _MAX_DISTANCE_FROM_EVENT)
    near = tweets.filter(is_near.fill_null(True))
    if tweets.height and near.is_empty():
        raise NotEnoughDataError(
            f"No tweet is within six hours of the transcript, which begins at {start}. "
            "Check --starts-at and --timezone."
        )
    return near


def _slice_stream(tweets: pl.DataFrame) -> pl.DataFrame:
    """Turn the stream into paragraphs: runs of equally many tweets, each represented by a sample."""
    timed = tweets.drop_nulls("at")
    if timed.height < 2 * _FEWEST_TWEETS_PER_SLICE:
        raise NotEnoughDataError(
            f"Without --transcript, segments need at least {2 * _FEWEST_TWEETS_PER_SLICE} tweets with text and a time."
        )
    count = min(_MOST_SLICES, timed.height // _FEWEST_TWEETS_PER_SLICE)
    sample = pl.col("text").gather_every(timed.height // count // _TWEETS_SAMPLED_PER_SLICE + 1)
    slices = timed.group_by(slice=_number_runs(count), maintain_order=True)
    return slices.agg(sample.str.join(" "), pl.col("at").first())


def _drop_lone_stems(stems: Corpus, paragraph_count: int) -> Corpus:
    """Drop the stems that occur just once, in a tweet: they tie it to nothing."""
    size = len(stems.vocabulary)
    in_transcript = np.bincount(stems.ids[: stems.offsets[paragraph_count]], minlength=size) > 0
    is_kept = in_transcript | (np.bincount(stems.ids, minlength=size) > 1)
    return stems.replace_words([stem if kept else None for stem, kept in zip(stems.vocabulary, is_kept, strict=True)])


def _measure_specific_over_time(alignment: Alignment) -> list[SpecificShare]:
    timed = alignment.tweets.select("at").with_columns(is_specific=alignment.p_specific > 0.5).drop_nulls("at")
    if timed.is_empty():
        return []
    count = min(_MOST_STRETCHES, timed.height // _TWEETS_PER_STRETCH + 1)
    stretches = timed.group_by(stretch=_number_runs(count), maintain_order=True)
    shares = stretches.agg(pl.col("at").first(), pl.col("is_specific").mean()).drop("stretch")
    return [{"at": at.isoformat(), "share": share} for at, share in shares.rows()]


def _number_runs(count: int) -> pl.Expr:
    """Number the rows so that they fall into `count` runs of equal length."""
    return pl.int_range(pl.len()) * count // pl.len()
