"""Who takes part, whom they follow, and when they leave."""

from dataclasses import dataclass

import numpy as np

from groundswell.analytics.compiled import Floats, Ints
from groundswell.synthetic.language import THEMES, zipf

DAYS = 140
FRIENDS = 6
_WITHIN_COMMUNITY = 0.88
_WEEKLY_HAZARD = 0.035


@dataclass(frozen=True)
class People:
    community: Ints
    fame: Floats
    pace: Floats
    friends: Ints  # a row for each person
    joins: Floats  # in days from the start
    leaves: Floats

    @property
    def theme(self) -> Ints:
        return self.community % len(THEMES)


def weighted_choice(random: np.random.Generator, weights: Floats, size: int) -> Ints:
    totals = np.cumsum(weights)
    return np.searchsorted(totals, random.random(size) * totals[-1])


def invent_people(random: np.random.Generator, size: int, contagion: float) -> People:
    """`contagion` is how much a friend's recent leaving raises one's own chance of it."""
    count = max(len(THEMES), int(size**0.33))
    community = np.sort(
        np.where(random.random(size) < 0.6, random.integers(count, size=size), zipf(random, count, size))
    )
    fame = np.minimum(random.pareto(1.3, size) + 1, size)
    totals = np.r_[0, np.cumsum(fame)]
    low, high = (totals[np.searchsorted(community, community, side)][:, None] for side in ("left", "right"))
    draw = random.random((size, FRIENDS))
    spot = np.where(random.random((size, FRIENDS)) < _WITHIN_COMMUNITY, low + draw * (high - low), draw * totals[-1])
    friends = np.clip(np.searchsorted(totals, spot) - 1, 0, size - 1)
    joins = np.where(random.random(size) < 0.45, 0, random.random(size) * (DAYS - 5))
    leaves = np.full(size, float(DAYS))
    frailty = random.lognormal(0, 0.5, size) / fame**0.3
    for day in range(0, DAYS, 7):
        gone_lately = ((leaves < day - 7) & (leaves >= day - 35))[friends].mean(axis=1)
        leaving = (
            (joins < day)
            & (leaves == DAYS)
            & (random.random(size) < _WEEKLY_HAZARD * frailty * (1 + contagion * FRIENDS * gone_lately))
        )
        leaves[leaving] = day + 6.9 * random.random(leaving.sum())
    return People(community, fame, random.lognormal(0, 0.8, size) * fame**0.35, friends, joins, leaves)
