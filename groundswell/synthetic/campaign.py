"""The whole campaign as tables."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from groundswell.graph.dtypes import TIME
from groundswell.synthetic.language import generate_sentences
from groundswell.synthetic.people import FRIENDS, People, generate_people
from groundswell.synthetic.petitions import add_outcomes, generate_petitions, generate_signatures, generate_updates
from groundswell.synthetic.posts import generate_posts
from groundswell.synthetic.timeline import MEETING_DAY, MEETING_MINUTES, MEETING_THEMES, MINUTES_PER_DAY, START

_FIRST_USER_ID = 9_000_000_001
_PARAGRAPHS_PER_THEME = 8
_SECONDS_PER_DAY = 86_400


@dataclass(frozen=True)
class Campaign:
    """The tables of a synthetic campaign.

    Attributes:
        users: The profiles, each with the `community` that was planted.
        posts: The posts, as `generate_posts` describes them, with `created_at` in place of `day`.
        follows: The ids of each `follower` and the user `followed`.
        petitions: The petitions, with their final counts.
        signatures: The signatures that come with a comment. A petition's count is larger.
        updates: What the petitions' starters posted.
        transcript: The `start` and `text` of each paragraph spoken at the meeting.
    """

    users: pl.DataFrame
    posts: pl.DataFrame
    follows: pl.DataFrame
    petitions: pl.DataFrame
    signatures: pl.DataFrame
    updates: pl.DataFrame
    transcript: pl.DataFrame


def generate_campaign(
    tweets: int, seed: int = 0, *, contagion: float = 1.5, posts_per_user: float | None = None
) -> Campaign:
    """Generate a campaign. The same arguments always give the same one.

    Args:
        tweets: The number of posts, including retweets. The numbers of users and petitions follow from it.
        seed: The seed of the random generator.
        contagion: How much a friend's recent leaving raises a user's own chance of leaving. At 0 it has no effect.
        posts_per_user: The mean number of posts by a user. The default is 10, or 5 from 50,000 posts up.
    """
    random = np.random.default_rng(seed)
    if not posts_per_user:
        # A small campaign needs talkative people to show anything.
        posts_per_user = 5 if tweets >= 50_000 else 10
    people = generate_people(random, max(20, int(tweets / posts_per_user)), contagion)
    users = _generate_profiles(random, people)
    petitions = generate_petitions(random, int(np.clip(tweets / 80, 12, 5000)))
    posts = generate_posts(random, people, users["screen_name"], petitions, tweets)
    shares = posts.drop_nulls("petition")
    signatures = _convert_days(generate_signatures(random, people, petitions, shares), day="signed_at")
    updates = generate_updates(random, petitions)
    petitions = add_outcomes(random, petitions, shares).drop("theme", "merit")
    transcript = _generate_transcript(random)
    return Campaign(
        users=users,
        posts=_convert_days(posts, day="created_at"),
        follows=_list_follows(people, users["id"]),
        petitions=_convert_days(petitions, day="created_at", closing_day="deadline"),
        signatures=signatures.with_columns(user_id=users["id"].gather(signatures["user"])).drop("user"),
        updates=_convert_days(updates, day="created_at"),
        transcript=_convert_days(transcript, day="start"),
    )


def _generate_profiles(random: np.random.Generator, people: People) -> pl.DataFrame:
    size = len(people.community)
    number = pl.int_range(size, eager=True)
    return pl.DataFrame(
        {
            "id": (number + _FIRST_USER_ID).cast(pl.String),
            "screen_name": "demo_" + number.cast(pl.String),
            "name": "Demo user " + number.cast(pl.String),
            "description": generate_sentences(random, people.theme, max_words=6),
            "followers": (people.popularity * random.lognormal(4, 0.5, size)).astype(int),
            "following": random.lognormal(5, 0.8, size).astype(int),
            "statuses": (people.posting_rate * random.lognormal(6, 0.8, size)).astype(int),
            "verified": people.popularity > 25,
            "community": people.community,
        }
    )


def _list_follows(people: People, user_ids: pl.Series) -> pl.DataFrame:
    follows = pl.DataFrame(
        {
            "follower": user_ids.gather(np.repeat(np.arange(len(user_ids)), FRIENDS)),
            "followed": user_ids.gather(people.friends.ravel()),
        }
    )
    return follows.filter(pl.col("follower") != pl.col("followed")).unique(maintain_order=True)


def _generate_transcript(random: np.random.Generator) -> pl.DataFrame:
    themes = np.repeat(MEETING_THEMES, _PARAGRAPHS_PER_THEME)
    progress = np.arange(len(themes)) / len(themes)
    return pl.DataFrame(
        {
            "day": MEETING_DAY + progress * MEETING_MINUTES / MINUTES_PER_DAY,
            "text": generate_sentences(random, themes, max_words=60),
        }
    )


def _convert_days(frame: pl.DataFrame, **new_names: str) -> pl.DataFrame:
    """Replace columns of days since the start with columns of times, in whole seconds, under new names."""
    times = {}
    for old_name, new_name in new_names.items():
        seconds = (pl.col(old_name) * _SECONDS_PER_DAY + START.timestamp()).cast(pl.Int64)
        times[new_name] = (seconds * 1000).cast(TIME)
    return frame.with_columns(**times).drop(list(new_names))
