"""Who posts when, on which theme, and in response to which post."""

from dataclasses import dataclass

import numpy as np

from groundswell.analytics.compiled import Floats, Ints
from groundswell.synthetic.language import THEMES
from groundswell.synthetic.people import FRIENDS, People
from groundswell.synthetic.sampling import draw_flags, draw_weighted
from groundswell.synthetic.timeline import (
    BURSTS,
    DAYS,
    MEETING_BURST,
    MEETING_DAY,
    MEETING_MINUTES,
    MEETING_THEMES,
    MINUTES_PER_DAY,
    NO_BURST,
    compute_burst_day,
)

KIND_SHARES = {"original": 0.36, "retweet": 0.44, "reply": 0.16, "quote": 0.04}
ORIGINAL, RETWEET, REPLY, QUOTE = range(len(KIND_SHARES))
NO_PARENT = -1
# How busy each hour of the day is, with a peak at 15:00.
_HOURLY_WEIGHTS = 1.1 + np.sin((np.arange(24) - 9) / 24 * 2 * np.pi)
_MEETING_SHARE_OF_POSTS = 0.05
# The chance that a post is positive runs from 20% to 85%, in an order that is unrelated to that of the themes.
_POSITIVE_SHARE_BY_THEME = np.linspace(0.2, 0.85, len(THEMES))[np.arange(len(THEMES)) * 3 % len(THEMES)]
_MOST_APPEALING_THEME = 1
_CANDIDATE_PARENTS = 3


@dataclass(frozen=True)
class PostTraits:
    """What is settled about the posts before they are written. Each array has an entry for each post, in time order.

    Attributes:
        user: The author, as an index into `People`.
        day: When it is posted.
        burst: An index into `BURSTS`, or `MEETING_BURST` or `NO_BURST`.
        theme: An index into `THEMES`. A response has its parent's theme.
        kind: `ORIGINAL`, `RETWEET`, `REPLY` or `QUOTE`.
        parent: The post that it responds to, or `NO_PARENT`.
        has_media: Whether it has a picture.
        is_question: Whether it ends in a question mark. Questions draw replies.
        is_positive: Whether its sentiment is positive, as opposed to negative.
        appeal: How strongly it draws retweets, quotes and likes, on a log scale.
    """

    user: Ints
    day: Floats
    burst: Ints
    theme: Ints
    kind: Ints
    parent: Ints
    has_media: Ints
    is_question: Ints
    is_positive: Ints
    appeal: Floats

    def __len__(self) -> int:
        return len(self.user)

    @property
    def is_in_news_burst(self) -> Ints:
        """Whether each post belongs to one of `BURSTS`. The meeting is not one of them."""
        return (self.burst != NO_BURST) & (self.burst != MEETING_BURST)

    @property
    def news_burst(self) -> Ints:
        """A valid index into `BURSTS` for each post. It means something only where `is_in_news_burst` is true."""
        return np.clip(self.burst, 0, len(BURSTS) - 1)


def draw_post_traits(random: np.random.Generator, people: People, count: int) -> PostTraits:
    """Draw the traits of `count` posts by the given people."""
    user, day, burst = _draw_schedule(random, people, count)
    theme = _draw_themes(random, people.theme[user], day, burst)
    must_be_original = (burst != NO_BURST) | draw_flags(random, 0.02, count)
    kind = np.where(must_be_original, ORIGINAL, draw_weighted(random, np.array(list(KIND_SHARES.values())), count))
    has_media = draw_flags(random, 0.25, count)
    is_question = draw_flags(random, 0.15, count)
    is_positive = draw_flags(random, _POSITIVE_SHARE_BY_THEME[theme], count)
    appeal = 1.6 * has_media + 0.6 * is_positive + 1.2 * (theme == _MOST_APPEALING_THEME)

    is_original = kind == ORIGINAL
    post_to_answer = _choose_parents(random, people, user, day, is_original, appeal=2.5 * is_question)
    post_to_share = _choose_parents(random, people, user, day, is_original, appeal)
    parent = np.where(kind == REPLY, post_to_answer, post_to_share)
    parent[is_original] = NO_PARENT
    # A response that found nothing to respond to becomes an original.
    kind[parent == NO_PARENT] = ORIGINAL
    theme = np.where(parent == NO_PARENT, theme, theme[parent])
    return PostTraits(user, day, burst, theme, kind, parent, has_media, is_question, is_positive, appeal)


def _draw_schedule(random: np.random.Generator, people: People, count: int) -> tuple[Ints, Floats, Ints]:
    """Return each post's author, day and burst, in order of time."""
    burst_shares = [*random.uniform(0.006, 0.014, len(BURSTS)), _MEETING_SHARE_OF_POSTS]
    burst_sizes = [max(1, int(count * share)) for share in burst_shares]
    parts = [_draw_everyday_schedule(random, people, count - sum(burst_sizes))]
    for burst, size in enumerate(burst_sizes):
        parts.append(_draw_burst_schedule(random, people, burst, size))
    users, days, bursts = (np.concatenate(columns) for columns in zip(*parts, strict=True))
    order = np.argsort(days, kind="stable")
    return users[order], days[order], bursts[order]


def _draw_everyday_schedule(random: np.random.Generator, people: People, size: int) -> tuple[Ints, Floats, Ints]:
    active_days = people.leave_day - people.join_day
    user = draw_weighted(random, people.posting_rate * active_days, size)
    whole_day = np.floor(random.uniform(people.join_day[user], people.leave_day[user]))
    hour = draw_weighted(random, _HOURLY_WEIGHTS, size) + random.random(size)
    return user, whole_day + hour / 24, np.full(size, NO_BURST)


def _draw_burst_schedule(
    random: np.random.Generator, people: People, burst: int, size: int
) -> tuple[Ints, Floats, Ints]:
    """Posts about the meeting are spread evenly over it. Those about news die away, and come mostly from one theme."""
    if burst == MEETING_BURST:
        start = MEETING_DAY
        interest = np.ones(len(people.community))
    else:
        start = compute_burst_day(burst)
        interest = np.where(people.theme == BURSTS[burst].theme, 12, 1)
    is_active = (people.join_day <= start) & (start < people.leave_day)
    # The small constant keeps the draw possible when nobody is active.
    user = draw_weighted(random, people.posting_rate**0.6 * interest * is_active + 1e-9, size)
    if burst == MEETING_BURST:
        delay = random.random(size) * MEETING_MINUTES / MINUTES_PER_DAY
    else:
        delay = random.exponential(0.15, size)
    return user, start + delay, np.full(size, burst)


def _draw_themes(random: np.random.Generator, author_theme: Ints, day: Floats, burst: Ints) -> Ints:
    """Most posts are on their author's theme. Most of those about the meeting are on what it is discussing."""
    count = len(day)
    is_on_own_theme = draw_flags(random, 0.8, count)
    theme = np.where(is_on_own_theme, author_theme, random.integers(len(THEMES), size=count))
    meeting_progress = (day - MEETING_DAY) * MINUTES_PER_DAY / MEETING_MINUTES
    agenda_item = np.clip(meeting_progress * len(MEETING_THEMES), 0, len(MEETING_THEMES) - 1).astype(int)
    follows_agenda = (burst == MEETING_BURST) & draw_flags(random, 0.75, count)
    return np.where(follows_agenda, np.array(MEETING_THEMES)[agenda_item], theme)


def _choose_parents(
    random: np.random.Generator, people: People, user: Ints, day: Floats, is_original: Ints, appeal: Floats
) -> Ints:
    """For each post, choose among the latest original posts of a few friends, favouring appeal and newness."""
    count = len(user)
    originals = np.flatnonzero(is_original)
    originals = originals[np.argsort(user[originals], kind="stable")]
    # One number that sorts by author and then by time, so that a binary search finds an author's latest post.
    author_stride = 2.0 * DAYS
    sort_keys = user[originals] * author_stride + day[originals]
    best = np.full(count, NO_PARENT)
    best_score = np.full(count, -np.inf)
    for _ in range(_CANDIDATE_PARENTS):
        friend = people.friends[user, random.integers(FRIENDS, size=count)]
        latest = np.searchsorted(sort_keys, friend * author_stride + day) - 1
        candidate = originals[np.maximum(latest, 0)]
        age = day - day[candidate]
        is_eligible = (user[candidate] == friend) & (friend != user) & (age > 1e-4) & (age < 10)
        # Taking the best score after Gumbel noise is a draw from the softmax of the scores.
        score = np.where(is_eligible, appeal[candidate] - age / 4 + random.gumbel(size=count), -np.inf)
        best = np.where(score > best_score, candidate, best)
        best_score = np.maximum(score, best_score)
    return best
