"""The cases at a series of cutoffs, with their features and outcomes."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import partial

import numpy as np

from groundswell.analytics.churn.habits import habits
from groundswell.analytics.churn.labels import Cases, Labels
from groundswell.analytics.churn.language import Language
from groundswell.analytics.churn.surroundings import Surroundings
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
class Snapshot:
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
        cutoff for cutoff in reversed(cutoffs) if is_covered(times, instant(cutoff), instant(cutoff + horizon))
    ], step


def instant(time: int) -> datetime:
    return datetime(1970, 1, 1, tzinfo=UTC) + timedelta(milliseconds=int(time))


def take_snapshots(
    labels: Labels, language: Language | None, spans: list[tuple[int, int]], known_at: list[int], seed: int
) -> list[Snapshot]:
    """`spans` holds each cutoff with the next."""
    return list(map_on_workers(partial(_snapshot, labels, language, known_at, seed), spans, threads=THREADS))


def _snapshot(
    labels: Labels, language: Language | None, known_at: list[int], seed: int, span: tuple[int, int]
) -> Snapshot:
    history, cutoff = labels.history, span[0]
    surroundings = Surroundings(history, cutoff, seed)
    cases = labels.cases(surroundings, span[1])
    families = {
        "activity": habits(history, cases.users, cases.at),
        "text": language.features(cases.users, cases.at, cutoff, surroundings.communities) if language else {},
        "network": surroundings.features(cases.users) if history.events.height else {},
    }
    named = {
        Feature(family, theme, name): values
        for family, themes in families.items()
        for theme, group in themes.items()
        for name, values in group.items()
    }
    settled = cases.at.max(initial=cutoff) + history.horizon
    churned = {
        time: labels.churned(cases, surroundings, time)
        for time in known_at
        if time >= settled and (labels.settings.unbounded or time == known_at[-1])
    }
    churned |= {time: churned[known_at[-1]] for time in known_at if time >= settled and time not in churned}
    return Snapshot(cutoff, cases, list(named), np.array(list(named.values()), np.float32).T, churned)
