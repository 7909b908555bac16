"""Who takes part, whom they follow, and when they leave."""

from dataclasses import dataclass

import numpy as np

from groundswell.analytics.compiled import Floats, Ints
from groundswell.synthetic.language import THEMES
from groundswell.synthetic.sampling import draw_flags, draw_zipf
from groundswell.synthetic.timeline import DAYS

FRIENDS = 6
_SHARE_OF_FRIENDS_IN_COMMUNITY = 0.88
_SHARE_THERE_FROM_THE_START = 0.45
_WEEKLY_HAZARD = 0.035


@dataclass(frozen=True)
class People:
    """The hidden traits that drive the campaign. Each array has an entry for each person.

    Attributes:
        community: The person's community. People are sorted by it.
        popularity: How strongly the person attracts followers and likes. It has a heavy tail.
        posting_rate: How often the person posts, relative to others.
        friends: A row of the `FRIENDS` people whom the person follows. It can repeat someone, or hold the person.
        join_day: When the person becomes active.
        leave_day: When the person stops, or `DAYS` if they never do.
    """

    community: Ints
    popularity: Floats
    posting_rate: Floats
    friends: Ints
    join_day: Floats
    leave_day: Floats

    @property
    def theme(self) -> Ints:
        """The theme that each person's community cares about, as an index into `THEMES`."""
        return self.community % len(THEMES)


def generate_people(random: np.random.Generator, size: int, contagion: float) -> People:
    """Generate the campaign's participants.

    Args:
        random: The source of randomness.
        size: The number of people.
        contagion: Each friend who left recently adds this multiple of the base hazard to a person's own.
    """
    community = _draw_communities(random, size)
    popularity = np.minimum(random.pareto(1.3, size) + 1, size)
    friends = _draw_friends(random, community, popularity)
    is_founder = draw_flags(random, _SHARE_THERE_FROM_THE_START, size)
    join_day = np.where(is_founder, 0, random.random(size) * (DAYS - 5))
    leave_day = _simulate_churn(random, popularity, friends, join_day, contagion)
    posting_rate = random.lognormal(0, 0.8, size) * popularity**0.35
    return People(community, popularity, posting_rate, friends, join_day, leave_day)


def _draw_communities(random: np.random.Generator, size: int) -> Ints:
    """Mix a uniform draw with a Zipf draw, so that communities differ in size but none is tiny."""
    communities = max(len(THEMES), int(size**0.33))
    is_uniform = draw_flags(random, 0.6, size)
    return np.sort(np.where(is_uniform, random.integers(communities, size=size), draw_zipf(random, communities, size)))


def _draw_friends(random: np.random.Generator, community: Ints, popularity: Floats) -> Ints:
    """Draw friends in proportion to their popularity, mostly from a person's own community."""
    size = len(community)
    # Each person owns a stretch of a line as long as their popularity. A community's stretches are adjacent.
    bounds = np.r_[0, np.cumsum(popularity)]
    community_start = bounds[np.searchsorted(community, community, "left")][:, None]
    community_end = bounds[np.searchsorted(community, community, "right")][:, None]
    fraction = random.random((size, FRIENDS))
    is_in_community = random.random((size, FRIENDS)) < _SHARE_OF_FRIENDS_IN_COMMUNITY
    point_in_community = community_start + fraction * (community_end - community_start)
    point = np.where(is_in_community, point_in_community, fraction * bounds[-1])
    return np.clip(np.searchsorted(bounds, point) - 1, 0, size - 1)


def _simulate_churn(
    random: np.random.Generator, popularity: Floats, friends: Ints, join_day: Floats, contagion: float
) -> Floats:
    """Decide week by week who leaves, and return each person's last day. Popular people stay longer."""
    size = len(popularity)
    leave_day = np.full(size, float(DAYS))
    frailty = random.lognormal(0, 0.5, size) / popularity**0.3
    for day in range(0, DAYS, 7):
        # An absence is felt after one week, and forgotten after five.
        left_recently = (leave_day < day - 7) & (leave_day >= day - 35)
        share_of_friends_gone = left_recently[friends].mean(axis=1)
        hazard = _WEEKLY_HAZARD * frailty * (1 + contagion * FRIENDS * share_of_friends_gone)
        is_active = (join_day < day) & (leave_day == DAYS)
        is_leaving = is_active & draw_flags(random, hazard, size)
        leave_day[is_leaving] = day + 6.9 * random.random(is_leaving.sum())
    return leave_day
