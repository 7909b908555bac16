"""DeMA: an event is a group of related terms that trend together, and more than they usually do at that time."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import timedelta

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events.grouping import group_terms
from groundswell.analytics.events.stream import Stream
from groundswell.analytics.events.summary import EventSummary
from groundswell.analytics.events.trends import trending
from groundswell.analytics.result import Result
from groundswell.analytics.settings import format_duration
from groundswell.graph.dtypes import INTEGER, NUMBER, TEXTS, TIME

# The novelty at which a group of terms opens an event.
_MIN_NOVELTY = 7.0
_TERMS_PER_EVENT = 12
# A post is about an event if it has one of so many leading terms.
KEY_TERMS = 3
_MOST_TERMS_PER_BIN = 60
# An event goes on if its terms trend again within so many bins.
_MAX_PAUSE = 2
_MOST_RUNNING_EVENTS = 50
_NEAR_KM = 25
_EARTH_RADIUS_KM = 6371
_FEWEST_LOCATED_POSTS = 3
_MOST_LOCATED_POSTS = 500
_EVENT_SCHEMA = {
    **dict.fromkeys(("id", "start", "end", "tweets", "users"), INTEGER),
    **dict.fromkeys(("novelty", "latitude", "longitude", "density"), NUMBER),
    "terms": TEXTS,
}


@dataclass
class Event:
    """An event's first and last bins, its highest novelty, and how far each term's uses exceeded the usual."""

    first_bin: int
    last_bin: int
    novelty: float = 0.0
    excess: Counter[int] = field(default_factory=Counter)

    def list_leading_terms(self, count: int) -> list[int]:
        """Return the numbers of the terms with the greatest excess."""
        return [term for term, _ in self.excess.most_common(count)]


def detect_events(stream: Stream, bin_width: timedelta | None, seed: int) -> Result:
    """Find the events in a stream.

    Args:
        stream: The posts.
        bin_width: The step of time, or None to choose one from the rate of posts.
        seed: The seed of the grouping of terms.

    Returns:
        The tables `events` and `event_tweets`, an `EventSummary`, and the stream as the model.
    """
    width = stream.bin_width(bin_width)
    rows = []
    posts_in_first_bin = []
    links = [pl.DataFrame(schema={"tweet": pl.String, "event": pl.Int64})]
    for number, event in enumerate(find_events(stream, width, seed)):
        start = event.first_bin * width
        end = (event.last_bin + 1) * width
        about = find_posts_about(stream, event.list_leading_terms(KEY_TERMS), start, end)
        posts = stream.posts[about]
        posts_in_first_bin.append(int((stream.times[about] < start + width).sum()))
        links.append(posts.select(tweet="id", event=pl.lit(number, pl.Int64)))
        row = {
            "id": number,
            "start": start,
            "end": end,
            "terms": [stream.terms.vocabulary[term] for term in event.list_leading_terms(_TERMS_PER_EVENT)],
            "novelty": event.novelty,
            "tweets": len(about),
            "users": len(set(stream.authors[about])),
        }
        rows.append(row | _locate(posts.select("latitude", "longitude").drop_nulls().to_numpy()))
    events = pl.DataFrame(rows, _EVENT_SCHEMA)
    growth = pl.Series("growth", _predict_growth(events, np.array(posts_in_first_bin), width), nan_to_null=True)
    events = events.with_columns(pl.col("start", "end").cast(TIME), growth)
    summary: EventSummary = {
        "bin": format_duration(timedelta(milliseconds=width)),
        "count": events.height,
        "min_novelty": _MIN_NOVELTY,
    }
    return Result({"events": events, "event_tweets": pl.concat(links)}, summary, stream, learned=events.height > 0)


def find_events(stream: Stream, width: int, seed: int) -> list[Event]:
    """Go through the bins, opening and continuing events. Bins count from the epoch, so that more data moves none."""
    first_bin = int(stream.times[0] // width)
    bins = stream.times // width - first_bin
    trends = trending(stream.voices(bins), np.bincount(bins), width)
    trends = trends.sort("bin", "novelty", "term", descending=[False, True, False])
    events: list[Event] = []
    for (number,), trends_of_bin in trends.group_by("bin", maintain_order=True):
        now = first_bin + number
        strongest = trends_of_bin.head(_MOST_TERMS_PER_BIN)
        terms, novelty, excess = (strongest[name].to_numpy() for name in ("term", "novelty", "excess"))
        running = [event for event in events[-_MOST_RUNNING_EVENTS:] if now - event.last_bin <= _MAX_PAUSE]
        continues_one = any(set(event.list_leading_terms(KEY_TERMS)) & set(terms) for event in running)
        if novelty[0] < _MIN_NOVELTY and not continues_one:
            continue
        groups = group_terms(stream, stream.between(now * width, (now + 1) * width), terms, seed)
        for group in dict.fromkeys(groups.tolist()):
            members = np.flatnonzero(groups == group)
            group_novelty = float(novelty[members[0]])
            event = _find_event_led_by(running, terms[members[excess[members].argmax()]])
            if event is None and group_novelty >= _MIN_NOVELTY:
                event = Event(now, now)
                events.append(event)
            if event:
                event.last_bin = now
                event.novelty = max(event.novelty, group_novelty)
                event.excess.update(dict(zip(terms[members].tolist(), excess[members].tolist(), strict=True)))
    return events


def find_posts_about(stream: Stream, terms: list[int], start: int, end: int) -> Ints:
    """Return the stream's rows in `[start, end)` that have any of the terms."""
    span = stream.between(start, end)
    terms_per_post = np.diff(stream.present[span][:, terms].indptr)
    return span.start + np.flatnonzero(terms_per_post)


def _find_event_led_by(events: list[Event], term: int) -> Event | None:
    return next((event for event in events if term in event.list_leading_terms(_TERMS_PER_EVENT // 2)), None)


def _locate(coordinates: Floats) -> dict[str, float]:
    """Return the share of points in their densest spot and, if that holds half of them, its centre."""
    if len(coordinates) < _FEWEST_LOCATED_POSTS:
        return {}
    latitude, longitude = np.radians(coordinates[:: len(coordinates) // _MOST_LOCATED_POSTS + 1]).T
    on_sphere = np.c_[np.cos(latitude) * np.cos(longitude), np.cos(latitude) * np.sin(longitude), np.sin(latitude)]
    are_near = on_sphere @ on_sphere.T >= np.cos(_NEAR_KM / _EARTH_RADIUS_KM)
    in_spot = are_near[are_near.sum(axis=1).argmax()]
    place = {"density": float(in_spot.mean())}
    if place["density"] >= 0.5:
        x, y, z = on_sphere[in_spot].mean(axis=0)
        place["latitude"] = float(np.degrees(np.arctan2(z, np.hypot(x, y))))
        place["longitude"] = float(np.degrees(np.arctan2(y, x)))
    return place


def _predict_growth(events: pl.DataFrame, posts_in_first_bin: Ints, width: int) -> Floats:
    """Predict each event's posts after its first bin, by a power law fitted to the events that were over by then."""
    log_opening = np.log1p(posts_in_first_bin)
    log_later = np.log1p(events["tweets"].to_numpy() - posts_in_first_bin)
    known_over_at = events["end"].to_numpy() + _MAX_PAUSE * width
    expected = np.full(events.height, np.nan)
    for number, start in enumerate(events["start"]):
        is_over = known_over_at <= start
        if not is_over.any():
            continue
        mean_opening = log_opening[is_over].mean()
        deviations = log_opening[is_over] - mean_opening
        # With few events, growth is taken to be in proportion to the opening.
        slope = (deviations @ log_later[is_over] + 2) / (deviations @ deviations + 2)
        log_expected = log_later[is_over].mean() + slope * (log_opening[number] - mean_opening)
        expected[number] = max(np.expm1(log_expected), 0)
    return expected
