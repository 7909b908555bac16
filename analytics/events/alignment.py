"""A transcript and its tweets, or the stream alone, as segments with the tweets that refer to each."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import numpy as np
import polars as pl

from groundswell.analytics.activity import Activity
from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events import checks, etlda
from groundswell.analytics.events.segmenting import segment_of
from groundswell.analytics.result import Result
from groundswell.analytics.text.tokens import Corpus, find_usual_spellings
from groundswell.analytics.text.weighting import sum_rows_by_group
from groundswell.analytics.timeline import UNKNOWN_TIME, to_epoch_ms
from groundswell.graph.dtypes import TIME
from groundswell.graph.errors import NotEnoughDataError

_SLICES, _PER_SLICE, _FEWEST_PER_SLICE = 100, 40, 5
# With a timed transcript, only tweets this near the event are about it.
_AROUND = timedelta(hours=6)
_LAG = 120_000
_TIMING = ("past", "current", "coming")


@dataclass(frozen=True)
class Alignment:
    paragraphs: pl.DataFrame
    tweets: pl.DataFrame
    event: etlda.EventTexts
    fit: etlda.Fit
    specific: Floats
    about: Floats
    spellings: dict[str, str]

    @classmethod
    def of(cls, activity: Activity, transcript: pl.DataFrame | None, topics: int | None, seed: int) -> "Alignment":
        """`transcript` holds each paragraph's `text` and `at`."""
        tweets = activity.posts.filter(pl.col("kind") != "retweet").drop_nulls("text")
        if transcript is not None and not transcript["at"].has_nulls():
            near = tweets.filter(
                pl.col("at").is_between(transcript["at"][0] - _AROUND, transcript["at"][-1] + _AROUND).fill_null(True)
            )
            if tweets.height and near.is_empty():
                raise NotEnoughDataError(
                    f"No tweet is within six hours of the transcript, which begins at {transcript['at'][0]}. "
                    "Check --starts-at and --timezone."
                )
            tweets = near
        paragraphs = _slices(tweets) if transcript is None else transcript
        # A hashtag counts as its word.
        corpus = Corpus.from_texts(pl.concat([paragraphs["text"], tweets["text"]]).str.replace_all(r"(^|\s)#", "$1"))
        stems, size = corpus.stems, paragraphs.height
        if not stems.lengths[:size].any():
            raise NotEnoughDataError("The transcript has no words to segment.")
        # A word that one tweet alone has ties it to nothing.
        uses, spoken = (
            np.bincount(ids, minlength=len(stems.vocabulary)) for ids in (stems.ids, stems.ids[: stems.offsets[size]])
        )
        stems = stems.replace_words(
            [
                stem if count > 1 or said else None
                for stem, count, said in zip(stems.vocabulary, uses, spoken, strict=True)
            ]
        )
        event = etlda.EventTexts(
            stems.take(np.arange(size)),
            stems.take(np.arange(size, stems.size)),
            to_epoch_ms(paragraphs["at"]),
            to_epoch_ms(tweets["at"]),
        )
        fit = etlda.fit(event, topics, seed)
        return cls(paragraphs, tweets, event, fit, *fit.align(event), find_usual_spellings(corpus))

    def segment_terms(self) -> list[list[str]]:
        paragraphs = self.event.paragraphs
        counts = sum_rows_by_group(
            paragraphs.count_terms(),
            segment_of(self.fit.firsts, paragraphs.size),
            len(self.fit.firsts),
        ).toarray()
        telling = counts * counts / (counts.sum(axis=0) + 2)
        return [
            [self.spellings[paragraphs.vocabulary[term]] for term in np.argsort(-row, kind="stable")[:6] if row[term]]
            for row in telling
        ]

    def starts(self) -> Ints | None:
        """When each segment began, if the transcript has times. Tweets trail too far behind to tell."""
        times = self.event.paragraph_times
        return times[self.fit.firsts] if (times != UNKNOWN_TIME).all() else None

    def result(self, seed: int) -> Result:
        firsts, best, starts, times = self.fit.firsts, self.about.argmax(axis=1), self.starts(), self.event.tweet_times
        aligned = self.tweets.select("id", "at").with_columns(
            segment=best, p_specific=self.specific, timing=pl.lit(None, pl.String)
        )
        is_specific = pl.col("p_specific") > 0.5
        segments = pl.DataFrame(
            {
                "id": np.arange(len(firsts)),
                "first_paragraph": firsts,
                "last_paragraph": np.r_[firsts[1:], self.paragraphs.height] - 1,
            }
            | {
                "terms": pl.Series(self.segment_terms(), dtype=pl.List(pl.String)),
                "opening": self.paragraphs["text"].gather(firsts).str.head(200),
            }
            | {"tweets": np.bincount(best[self.specific > 0.5], minlength=len(firsts))}
        )
        if starts is not None:
            ends = np.r_[starts[1:], self.event.paragraph_times[-1]]
            timing = pl.Series(_TIMING).gather(
                np.select([times >= ends[best] + _LAG, times >= starts[best]], [0, 1], 2)
            )
            aligned = aligned.with_columns(timing=pl.when(is_specific & pl.col("at").is_not_null()).then(timing))
            segments = segments.with_columns(start=pl.Series(starts).cast(TIME), end=pl.Series(ends).cast(TIME))
        tables = {
            "segments": segments,
            "tweets": aligned.drop("at", "timing"),
            "alignment": aligned.drop("at"),
            "segment_tweets": aligned.filter(is_specific).select(source="id", target="segment"),
        }
        return Result(tables, self._details(aligned) | {"checks": checks.check(self.event, self.fit, seed)})

    def _details(self, aligned: pl.DataFrame) -> dict[str, Any]:
        timed, timing = aligned.drop_nulls("at"), aligned["timing"].drop_nulls()
        stretches = timed.group_by(
            pl.int_range(pl.len()) * min(24, timed.height // 20 + 1) // pl.len(), maintain_order=True
        )
        share = (
            f"; {(self.specific > 0.5).mean():.0%} of {aligned.height:,} tweets are about one of them"
            if aligned.height
            else ""
        )
        return {
            "topics": [{"terms": terms} for terms in self.fit.topics.list_top_terms(6, self.spellings)],
            "specific_over_time": stretches.agg(pl.col("at").first(), share=(pl.col("p_specific") > 0.5).mean())
            .select("at", "share")
            .to_dicts()
            if timed.height
            else [],
            "references": {name: (timing == name).mean() for name in _TIMING} if len(timing) else None,
            "says": [
                f"Alignment: {self.paragraphs.height:,} paragraphs fall into {len(self.fit.firsts)} segments{share}.",
                *["They have no times; --starts-at gives them some."] * (self.starts() is None and aligned.height > 0),
            ],
            "method": (
                f"The event was segmented and aligned with tweets by ET-LDA, with {self.fit.topics.count} topics, "
                "by collapsed Gibbs sampling."
            ),
        }


def _slices(tweets: pl.DataFrame) -> pl.DataFrame:
    """The stream as paragraphs: runs of equally many tweets, each standing for its run by a sample."""
    timed = tweets.drop_nulls("at")
    if timed.height < 2 * _FEWEST_PER_SLICE:
        raise NotEnoughDataError(
            f"Without --transcript, segments need at least {2 * _FEWEST_PER_SLICE} tweets with text and a time."
        )
    count = min(_SLICES, timed.height // _FEWEST_PER_SLICE)
    sample = pl.col("text").gather_every(timed.height // count // _PER_SLICE + 1).str.join(" ")
    return timed.group_by(slice=pl.int_range(pl.len()) * count // pl.len(), maintain_order=True).agg(
        sample, pl.col("at").first()
    )
