"""The cases at a series of cutoffs, with their features and outcomes."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np

from groundswell.analytics.churn.activity_features import compute_activity_features
from groundswell.analytics.churn.labels import Cases, Labels
from groundswell.analytics.churn.network_features import NetworkAtCutoff
from groundswell.analytics.churn.text_features import TextFeatures
from groundswell.analytics.compiled import THREADS, Floats, Ints
from groundswell.analytics.parallel import map_on_workers
from groundswell.analytics.silence import is_covered

_MOST_CUTOFFS = 32
_MOST_CASES = 80_000
_FEWEST_CUTOFFS = 4


@dataclass(frozen=True)
class Feature:
    family: str
    theme: str
    name: str


@dataclass(frozen=True)
class CutoffSample:
    cutoff: int
    cases: Cases
    features: list[Feature]
    columns: Floats
    # Whether each case left, as that could be told at each later time asked for; empty while it can't.
    churned: dict[int, Ints]


def plan_cutoffs(labels: Labels) -> tuple[list[int], int]:
    """Cutoffs whose outcomes the data covers, oldest first, and the step between them. A small data set gets more."""
    history, horizon = labels.history, labels.horizon
    last = history.end - horizon
    usual = int(np.count_nonzero(labels.acts.count(np.arange(history.activity.user_count), last - horizon, last))) or 1
    most = int(np.clip(_MOST_CASES // usual, _FEWEST_CUTOFFS, _MOST_CUTOFFS))
    own_clock = labels.settings.clock != "calendar"
    span = last - history.start - (0 if own_clock else horizon // 2)
    step = next((horizon // parts for parts in (4, 2) if span // (horizon // parts) < most), horizon)
    cutoffs = [last - step * back for back in range(own_clock, min(span // step + 1 + own_clock, most))]
    times = history.activity.actions["at"]
    return [
        cutoff for cutoff in reversed(cutoffs) if is_covered(times, to_datetime(cutoff), to_datetime(cutoff + horizon))
    ], step


def to_datetime(time: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=int(time))


def sample_cutoffs(
    labels: Labels, language: TextFeatures | None, spans: list[tuple[int, int]], known_at: list[int], seed: int
) -> list[CutoffSample]:
    """`spans` holds each cutoff with the next."""
    return list(map_on_workers(partial(_sample_cutoff, labels, language, known_at, seed), spans, threads=THREADS))


def _sample_cutoff(
    labels: Labels, language: TextFeatures | None, known_at: list[int], seed: int, span: tuple[int, int]
) -> CutoffSample:
    history, cutoff = labels.history, span[0]
    network_at_cutoff = NetworkAtCutoff(history, cutoff, seed)
    cases = labels.cases(network_at_cutoff, span[1])
    families = {
        "activity": compute_activity_features(history, cases.users, cases.at),
        "text": language.features(cases.users, cases.at, cutoff, network_at_cutoff.communities) if language else {},
        "network": network_at_cutoff.features(cases.users) if history.events.height else {},
    }
    named = {
        Feature(family, theme, name): values
        for family, themes in families.items()
        for theme, group in themes.items()
        for name, values in group.items()
    }
    settled = cases.at.max(initial=cutoff) + history.horizon
    churned = {
        time: labels.churned(cases, network_at_cutoff, time)
        for time in known_at
        if time >= settled and (labels.settings.unbounded or time == known_at[-1])
    }
    churned |= {time: churned[known_at[-1]] for time in known_at if time >= settled and time not in churned}
    return CutoffSample(cutoff, cases, list(named), np.array(list(named.values()), np.float32).T, churned)
