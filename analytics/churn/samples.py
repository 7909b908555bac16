"""Choosing a series of cutoffs, and collecting the cases at each with their features and outcomes."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np

from groundswell.analytics.churn.activity_features import compute_activity_features
from groundswell.analytics.churn.labels import Cases, Labels
from groundswell.analytics.churn.network_features import NetworkAtCutoff
from groundswell.analytics.churn.text_features import TextFeatures
from groundswell.analytics.compiled import THREADS, Floats, Ints
from groundswell.analytics.silence import is_covered
from groundswell.graph.parallel import map_on_workers

_MIN_CUTOFFS = 4
_MAX_CUTOFFS = 32
# Within those limits, there are as many cutoffs as give about this many cases in all.
_TARGET_CASES = 80_000


@dataclass(frozen=True)
class Feature:
    """What one column of a sample measures.

    Attributes:
        family: `activity`, `text` or `network`. Models are compared by the families that they use.
        theme: The group, such as `recency`, under which it counts as a reason for a risk.
        name: Its own name.
    """

    family: str
    theme: str
    name: str


@dataclass(frozen=True)
class CutoffSample:
    """The cases at one cutoff, with their features and outcomes.

    Attributes:
        cutoff: The time in milliseconds.
        cases: The users who could leave then.
        features: What each column measures.
        columns: A row for each case and a column for each feature.
        churned: For each later time that was asked for, whether each case had left as far as could be told then.
            A time is missing if some case's horizon had not yet passed.
    """

    cutoff: int
    cases: Cases
    features: list[Feature]
    columns: Floats
    churned: dict[int, Ints]


def plan_cutoffs(labels: Labels) -> tuple[list[int], int]:
    """Choose evenly spaced past cutoffs whose outcomes the data covers. A small dataset gets more of them.

    Args:
        labels: The definition of leaving, with its history.

    Returns:
        The cutoffs, oldest first, and the step between them, all in milliseconds.
    """
    history = labels.history
    horizon = labels.horizon
    latest = history.end - horizon
    max_cutoffs = _choose_max_cutoffs(labels, latest)
    if labels.settings.clock == "calendar":
        # The earliest cutoff needs half a horizon of history before it.
        span = latest - history.start - horizon // 2
        min_steps_back = 0
    else:
        # These cases are observed for up to a step after their cutoff, and need a whole horizon after that.
        span = latest - history.start
        min_steps_back = 1
    step = _choose_step(horizon, span, max_cutoffs)
    steps_back = range(min_steps_back, min(min_steps_back + span // step + 1, max_cutoffs))
    cutoffs = [latest - step * back for back in reversed(steps_back)]
    times = history.activity.actions["at"]
    covered = [cutoff for cutoff in cutoffs if is_covered(times, to_datetime(cutoff), to_datetime(cutoff + horizon))]
    return covered, step


def _choose_max_cutoffs(labels: Labels, latest: int) -> int:
    """Limit the number of cutoffs, by the number of users who were active before the latest."""
    everyone = np.arange(labels.history.activity.user_count)
    active_users = int(np.count_nonzero(labels.acts.count(everyone, latest - labels.horizon, latest)))
    return int(np.clip(_TARGET_CASES // max(active_users, 1), _MIN_CUTOFFS, _MAX_CUTOFFS))


def _choose_step(horizon: int, span: int, max_cutoffs: int) -> int:
    """Return a quarter or half of the horizon if so short a step can cover the span, or else the whole horizon."""
    for step in (horizon // 4, horizon // 2):
        if span // step < max_cutoffs:
            return step
    return horizon


def to_datetime(time: int) -> datetime:
    """Convert milliseconds since the epoch to a time in UTC."""
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=int(time))


def sample_cutoffs(
    labels: Labels, text_features: TextFeatures | None, spans: list[tuple[int, int]], known_at: list[int], seed: int
) -> list[CutoffSample]:
    """Collect the cases, features and outcomes at each cutoff, in parallel.

    Args:
        labels: The definition of leaving, with its history.
        text_features: The measures of the posts' text, or None if no post has any.
        spans: Each cutoff, paired with the next.
        known_at: The times at which the outcomes are wanted, in ascending order.
        seed: The seed for finding communities and sampling centralities.

    Returns:
        A sample for each of `spans`.
    """
    return list(map_on_workers(partial(_sample_cutoff, labels, text_features, known_at, seed), spans, threads=THREADS))


def _sample_cutoff(
    labels: Labels, text_features: TextFeatures | None, known_at: list[int], seed: int, span: tuple[int, int]
) -> CutoffSample:
    cutoff, next_cutoff = span
    network_at_cutoff = NetworkAtCutoff(labels.history, cutoff, seed)
    cases = labels.cases(network_at_cutoff, next_cutoff)
    features = _compute_features(cases, network_at_cutoff, text_features)
    columns = np.array(list(features.values()), np.float32).T
    churned = _find_outcomes(labels, cases, network_at_cutoff, known_at)
    return CutoffSample(cutoff, cases, list(features), columns, churned)


def _compute_features(
    cases: Cases, network_at_cutoff: NetworkAtCutoff, text_features: TextFeatures | None
) -> dict[Feature, Floats]:
    history = network_at_cutoff.history
    families = {"activity": compute_activity_features(history, cases.users, cases.at)}
    if text_features:
        families["text"] = text_features.features(
            cases.users, cases.at, network_at_cutoff.cutoff, network_at_cutoff.communities
        )
    if history.interactions.height:
        families["network"] = network_at_cutoff.features(cases.users)
    return {
        Feature(family, theme, name): values
        for family, themes in families.items()
        for theme, features in themes.items()
        for name, values in features.items()
    }


def _find_outcomes(
    labels: Labels, cases: Cases, network_at_cutoff: NetworkAtCutoff, known_at: list[int]
) -> dict[int, Ints]:
    """Return whether each case left, for each of the times by which every case's horizon has passed."""
    settled_at = cases.at.max(initial=network_at_cutoff.cutoff) + labels.horizon
    times = [time for time in known_at if time >= settled_at]
    if not times:
        return {}
    if labels.settings.unbounded:
        return {time: labels.churned(cases, network_at_cutoff, time) for time in times}
    # An outcome that depends on one horizon is the same at every later time.
    return dict.fromkeys(times, labels.churned(cases, network_at_cutoff, times[-1]))
