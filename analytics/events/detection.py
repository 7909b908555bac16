"""DeMA: an event is a group of related terms that trend together, and more than they usually do at that time."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events.grouping import group_terms
from groundswell.analytics.events.stream import Stream
from groundswell.analytics.events.trends import trending
from groundswell.analytics.result import Result
from groundswell.analytics.settings import format_duration
from groundswell.graph.dtypes import TIME
from groundswell.graph.predictions import EVENT

# The novelty at which a group of terms opens an event.
NOVEL = 7.0
_TERMS, KEY_TERMS, _MOST_TRENDING = 12, 3, 60
_PAUSE = 2
_NEAR_KM, _EARTH_KM, _FEWEST_LOCATED = 25, 6371, 3


@dataclass
class Event:
    first: int
    last: int
    novelty: float = 0.0
    excess: Counter[int] = field(default_factory=Counter)

    def leading(self, count: int) -> list[int]:
        return [term for term, _ in self.excess.most_common(count)]


def find_events(stream: Stream, width: int, seed: int) -> list[Event]:
    """Bins count from the epoch, so that more data moves none."""
    origin = int(stream.times[0] // width)
    bins = stream.times // width - origin
    trends = trending(stream.voices(bins), np.bincount(bins), width).sort(
        "bin", "novelty", "term", descending=[False, True, False]
    )
    events: list[Event] = []
    for (number,), rows in trends.group_by("bin", maintain_order=True):
        now, rows = origin + number, rows.head(_MOST_TRENDING)
        terms, novelty, excess = (rows[name].to_numpy() for name in ("term", "novelty", "excess"))
        running = [event for event in events[-50:] if now - event.last <= _PAUSE]
        if novelty[0] < NOVEL and not any(set(event.leading(KEY_TERMS)) & set(terms) for event in running):
            continue
        groups = group_terms(stream, stream.between(now * width, (now + 1) * width), terms, seed)
        for members in (np.flatnonzero(groups == group) for group in dict.fromkeys(groups.tolist())):
            key = set(terms[members[np.argsort(-excess[members], kind="stable")[:1]]].tolist())
            event = next((event for event in running if key & set(event.leading(_TERMS // 2))), None)
            if event is None and novelty[members[0]] >= NOVEL:
                events.append(event := Event(now, now))
            if event:
                event.last, event.novelty = now, max(event.novelty, float(novelty[members[0]]))
                event.excess.update(dict(zip(terms[members].tolist(), excess[members].tolist(), strict=True)))
    return events


def posts_about(stream: Stream, terms: list[int], start: int, end: int) -> Ints:
    span = stream.between(start, end)
    return span.start + np.flatnonzero(np.diff(stream.present[span][:, terms].indptr))


def detect(stream: Stream, given: timedelta | None, seed: int) -> Result:
    width, posts = stream.bin_width(given), stream.posts
    rows, about, openings = [], [pl.DataFrame(schema={"tweet": pl.UInt32, "target": pl.Int64})], []
    for number, event in enumerate(find_events(stream, width, seed)):
        start, end = event.first * width, (event.last + 1) * width
        own = posts_about(stream, event.leading(KEY_TERMS), start, end)
        openings.append(int((stream.times[own] < start + width).sum()))
        about.append(posts[own].select("tweet", target=pl.lit(number, pl.Int64)))
        terms = [stream.terms.vocabulary[term] for term in event.leading(_TERMS)]
        found = {
            "id": number,
            "start": start,
            "end": end,
            "terms": terms,
            "novelty": event.novelty,
            "tweets": len(own),
            "users": len(set(stream.authors[own])),
        }
        rows.append(found | _place(posts[own].select("latitude", "longitude").drop_nulls().to_numpy()))
    events = pl.DataFrame(rows, EVENT.schema | {"start": pl.Int64, "end": pl.Int64})
    events = events.with_columns(
        pl.col("start", "end").cast(TIME),
        growth=pl.Series(_growth(events, np.array(openings), width), nan_to_null=True),
    )
    links = pl.concat(about)
    step = format_duration(timedelta(milliseconds=width))
    details = {
        "bin": step,
        "count": events.height,
        "says": [f"Events: found {events.height:,}, in bins of {step}."],
        "method": (
            f"Events are groups of terms whose MACD histogram, in bins of {step}, "
            f"had a z-score of {NOVEL:g} or more against its own past (DeMA)."
        ),
    }
    return Result(
        {
            "events": events,
            "event_tweets": links.select("target", source=stream.activity.tweets["id"].gather(links["tweet"])),
        },
        details,
    )


def _place(points: Floats) -> dict[str, float]:
    if len(points) < _FEWEST_LOCATED:
        return {}
    latitude, longitude = np.radians(points[:: len(points) // 500 + 1]).T
    spots = np.c_[np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    near = spots @ spots.T >= np.cos(_NEAR_KM / _EARTH_KM)
    crowd = near[near.sum(axis=1).argmax()]
    x, y, z = spots[crowd].mean(axis=0)
    gathered = crowd.mean() >= 0.5
    return {"density": float(crowd.mean())} | (
        {"latitude": float(np.degrees(np.arctan2(z, np.hypot(x, y)))), "longitude": float(np.degrees(np.arctan2(y, x)))}
        if gathered
        else {}
    )


def _growth(events: pl.DataFrame, openings: Ints, width: int) -> Floats:
    """Posts expected after each event's first bin, by a power law fitted to the events that were over when it began."""
    later, expected = np.log1p(events["tweets"].to_numpy() - openings), np.full(events.height, np.nan)
    size, starts, ends = np.log1p(openings), events["start"].to_numpy(), events["end"].to_numpy()
    for number in range(events.height):
        if (over := ends + _PAUSE * width <= starts[number]).any():
            deviation = size[over] - size[over].mean()
            # With few events, growth is taken to be in proportion to the opening.
            slope = (deviation @ later[over] + 2) / (deviation @ deviation + 2)
            expected[number] = max(np.expm1(later[over].mean() + slope * (size[number] - size[over].mean())), 0)
    return expected
