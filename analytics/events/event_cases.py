"""Who could have joined each event, with their features and what they then did."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.events.candidates import Candidates, TargetEvent
from groundswell.analytics.events.detection import KEY_TERMS, find_posts_about
from groundswell.analytics.events.stream import Stream
from groundswell.analytics.text.lexicon import Lexicon
from groundswell.analytics.timeline import HOUR, to_epoch_ms
from groundswell.graph.errors import NotEnoughDataError
from groundswell.graph.progress import log

_TRAINING_SHARE = 0.7
_FEWEST_FINISHED_EVENTS = 3
_FEWEST_OF_A_CLASS = 10
# Every event costs a pass over the posts and follows, so large data gets fewer events.
_FEWEST_EVENTS_KEPT = 12
_MOST_EVENTS_KEPT = 100
_MOST_ROWS_TIMES_EVENTS = 20_000_000
# Of those who stayed away from an earlier event, about so many are sampled.
_ABSENT_USERS_KEPT = 500
_LATEST_TIME_TO_ASK = 2 * HOUR


@dataclass(frozen=True)
class EventCases:
    """Pairs of an event and a user.

    Attributes:
        events: The event's number.
        users: The user's number.
        columns: The features, as known when the prediction is made.
        posts: How many posts the user then made about the event; NaN while it isn't over.
        weights: How many users the case stands for.
        features: The group and name of each column.
    """

    events: Ints
    users: Ints
    columns: Floats
    posts: Floats
    weights: Floats
    features: list[tuple[str, str]]


def target_detected_events(stream: Stream, events: pl.DataFrame, bin_width: int) -> list[TargetEvent]:
    """Choose the largest of the detected events, and the latest, which is the one that can be acted on."""
    rows_per_event = len(stream.times) + stream.activity.follows["at"].count()
    count = int(np.clip(_MOST_ROWS_TIMES_EVENTS // rows_per_event, _FEWEST_EVENTS_KEPT, _MOST_EVENTS_KEPT))
    is_latest = pl.col("id") == pl.col("id").max()
    chosen = events.sort(is_latest, "users", "id", descending=True).head(count).sort("id")
    return _to_targets(stream, chosen, bin_width)


def target_listed_events(stream: Stream, events: pl.DataFrame) -> list[TargetEvent]:
    """Take the events of a user's table of `hashtag`, `start` and `end`."""
    unused = events["hashtag"].filter(~events["hashtag"].is_in(stream.terms.vocabulary)).unique(maintain_order=True)
    if len(unused):
        log.warning("No post has #%s, so nobody has joined that event.", ", #".join(unused))
    return _to_targets(stream, events.with_row_index("id").with_columns(terms=pl.concat_list("hashtag")), None)


def split_cases(
    stream: Stream, events: list[TargetEvent], lexicon: Lexicon, seed: int
) -> tuple[EventCases, EventCases]:
    """Return the cases of the earlier events, to learn from, and of the later ones, to predict.

    Args:
        stream: The posts.
        events: The events, in order of start.
        lexicon: The word lists of the features.
        seed: The seed of the sampling of absent users.
    """
    if not stream.posts["user"].count():
        raise NotEnoughDataError("Who joins an event is learned from the posts' authors, and the data names none.")
    data_end = int(stream.times[-1]) + 1
    finished = [event for event in events if event.end <= data_end]
    if len(finished) < _FEWEST_FINISHED_EVENTS:
        raise NotEnoughDataError(
            f"Who joins an event is learned from at least {_FEWEST_FINISHED_EVENTS} that are over, "
            f"and there are {len(finished)}."
        )
    split_time = finished[int(len(finished) * _TRAINING_SHARE)].start
    candidates = Candidates(stream, lexicon)
    random = np.random.default_rng(seed)
    earlier: list[EventCases] = []
    later: list[EventCases] = []
    for event in events:
        preceding = [other for other in events if other.start < event.start]
        if event.start >= split_time:
            later.append(_describe_cases(candidates, event, preceding, event.end if event.end <= data_end else None))
        elif event.end <= data_end:
            # An earlier event that runs on teaches only what had happened when the first later one began.
            cases = _describe_cases(candidates, event, preceding, min(event.end, split_time))
            earlier.append(_sample_absent_users(cases, random))
    joined = sum((cases.posts > 0).sum() for cases in earlier)
    absent = sum((cases.posts == 0).sum() for cases in earlier)
    if min(joined, absent) < _FEWEST_OF_A_CLASS or not any(len(cases.users) for cases in later):
        raise NotEnoughDataError(
            f"Fewer than {_FEWEST_OF_A_CLASS} known users joined the earlier events, or stayed away, "
            "so there is nothing to learn from."
        )
    return _concatenate(earlier), _concatenate(later)


def _to_targets(stream: Stream, events: pl.DataFrame, bin_width: int | None) -> list[TargetEvent]:
    term_numbers = {term: number for number, term in enumerate(stream.terms.vocabulary)}
    starts = to_epoch_ms(events["start"]).tolist()
    ends = to_epoch_ms(events["end"]).tolist()
    targets = []
    for number, names, start, end in zip(events["id"], events["terms"], starts, ends, strict=True):
        terms = [term_numbers[name] for name in names[:KEY_TERMS] if name in term_numbers]
        asked_at = start + min((bin_width or end - start) // 4, _LATEST_TIME_TO_ASK)
        posts = find_posts_about(stream, terms, start, end)
        targets.append(TargetEvent(number, start, asked_at, end, terms, posts, bin_width is None))
    return targets


def _describe_cases(
    candidates: Candidates, event: TargetEvent, preceding: list[TargetEvent], until: int | None
) -> EventCases:
    """Describe everyone who could join, and count their posts until a time. Without one, the counts are unknown."""
    users, groups = candidates.describe(event, preceding)
    posts = np.full(len(users), np.nan) if until is None else candidates.posts_by(event, event.asked, until)[users]
    return EventCases(
        events=np.full(len(users), event.number),
        users=users,
        columns=np.array([values for features in groups.values() for values in features.values()], np.float32).T,
        posts=posts.astype(np.float64),
        weights=np.ones(len(users)),
        features=[(group, name) for group, features in groups.items() for name in features],
    )


def _sample_absent_users(cases: EventCases, random: np.random.Generator) -> EventCases:
    chance_if_absent = min(_ABSENT_USERS_KEPT / max(len(cases.users), 1), 1)
    chances = np.where(cases.posts > 0, 1, chance_if_absent)
    kept = random.random(len(chances)) < chances
    return EventCases(
        cases.events[kept], cases.users[kept], cases.columns[kept], cases.posts[kept], 1 / chances[kept], cases.features
    )


def _concatenate(parts: list[EventCases]) -> EventCases:
    return EventCases(
        events=np.concatenate([part.events for part in parts]),
        users=np.concatenate([part.users for part in parts]),
        columns=np.concatenate([part.columns for part in parts]),
        posts=np.concatenate([part.posts for part in parts]),
        weights=np.concatenate([part.weights for part in parts]),
        features=parts[0].features,
    )
