"""The whole campaign as tables."""

from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints
from groundswell.graph.dtypes import TIME
from groundswell.synthetic import language
from groundswell.synthetic.language import BURSTS, THEME_TAGS, THEMES, pick, sentences, zipf
from groundswell.synthetic.people import DAYS, FRIENDS, People, invent_people, weighted_choice
from groundswell.synthetic.petitions import invent_petitions, petition_links, supporters

START = datetime(2025, 1, 6, tzinfo=UTC)
MEETING_DAY, MEETING_MINUTES, MEETING_THEMES, PARAGRAPHS_PER_THEME = 100.79, 96, (0, 5, 1, 7, 4, 2), 8
_MEETING = len(BURSTS)
_RHYTHM = 1.1 + np.sin((np.arange(24) - 9) / 24 * 2 * np.pi)
_KINDS = {"original": 0.36, "retweet": 0.44, "reply": 0.16, "quote": 0.04}
_FIRST_TWEET_ID, _FIRST_USER_ID = 1_876_000_000_000_000_001, 9_000_000_001


@dataclass(frozen=True)
class Campaign:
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
    random = np.random.default_rng(seed)
    # A small campaign needs talkative people to show anything; large ones have five posts to a user.
    people = invent_people(
        random, max(20, int(tweets / (posts_per_user or (5 if tweets >= 50_000 else 10)))), contagion
    )
    size = len(people.fame)
    number = pl.int_range(size, eager=True)
    users = pl.DataFrame(
        {
            "id": (number + _FIRST_USER_ID).cast(pl.String),
            "screen_name": "demo_" + number.cast(pl.String),
            "name": "Demo user " + number.cast(pl.String),
            "description": sentences(random, people.theme, 6),
            "followers": (people.fame * random.lognormal(4, 0.5, size)).astype(int),
            "following": random.lognormal(5, 0.8, size).astype(int),
            "statuses": (people.pace * random.lognormal(6, 0.8, size)).astype(int),
            "verified": people.fame > 25,
            "community": people.community,
        }
    )
    petitions = invent_petitions(random, int(np.clip(tweets / 80, 12, 5000)))
    posts = _posts(random, people, users, petitions, tweets)
    petitions, signatures, updates = supporters(random, people, petitions, posts)
    follows = pl.DataFrame(
        {
            "follower": users["id"].gather(np.repeat(np.arange(size), FRIENDS)),
            "followed": users["id"].gather(people.friends.ravel()),
        }
    )
    themes = np.repeat(MEETING_THEMES, PARAGRAPHS_PER_THEME)
    transcript = pl.DataFrame(
        {
            "day": MEETING_DAY + np.arange(len(themes)) / len(themes) * MEETING_MINUTES / 1440,
            "text": sentences(random, themes, 60),
        }
    )
    return Campaign(
        users,
        _dated(posts, day="created_at"),
        follows.filter(pl.col("follower") != pl.col("followed")).unique(maintain_order=True),
        _dated(petitions, day="created_at", closes="deadline"),
        _dated(signatures, day="signed_at").with_columns(user_id=users["id"].gather(signatures["user"])).drop("user"),
        _dated(updates, day="created_at"),
        _dated(transcript, day="start"),
    )


def _dated(frame: pl.DataFrame, **names: str) -> pl.DataFrame:
    seconds = {new: (pl.col(old) * 86_400 + START.timestamp()).cast(pl.Int64) for old, new in names.items()}
    return frame.with_columns(**{name: (value * 1000).cast(TIME) for name, value in seconds.items()}).drop(list(names))


def burst_day(burst: int) -> float:
    return 22.6 + 11 * burst + 8 * (burst >= 7)


def _moments(random: np.random.Generator, people: People, count: int) -> tuple[Ints, Floats, Ints]:
    """Who posts, on which day, and in which burst (-1 for none), in order of time."""
    sizes = [max(1, int(count * share)) for share in [*random.uniform(0.006, 0.014, len(BURSTS)), 0.05]]
    user = weighted_choice(random, people.pace * (people.leaves - people.joins), count - sum(sizes))
    whole_day = np.floor(random.uniform(people.joins[user], people.leaves[user]))
    parts = [
        (
            user,
            whole_day + (weighted_choice(random, _RHYTHM, len(user)) + random.random(len(user))) / 24,
            np.full(len(user), -1),
        )
    ]
    for burst, size in enumerate(sizes):
        start = MEETING_DAY if burst == _MEETING else burst_day(burst)
        drawn = 1 if burst == _MEETING else np.where(people.theme == BURSTS[burst][2], 12, 1)
        user = weighted_choice(
            random, people.pace**0.6 * drawn * ((people.joins <= start) & (start < people.leaves)) + 1e-9, size
        )
        delay = random.random(size) * MEETING_MINUTES / 1440 if burst == _MEETING else random.exponential(0.15, size)
        parts.append((user, start + delay, np.full(size, burst)))
    user, day, bursts = (np.concatenate(columns) for columns in zip(*parts, strict=True))
    order = np.argsort(day, kind="stable")
    return user[order], day[order], bursts[order]


def _parents(
    random: np.random.Generator, people: People, user: Ints, day: Floats, is_original: Ints, appeal: Floats
) -> Ints:
    """For each post, the most appealing of three friends' latest original posts; -1 if they have none."""
    originals = np.flatnonzero(is_original)
    originals = originals[np.argsort(user[originals], kind="stable")]
    keys = user[originals] * (2.0 * DAYS) + day[originals]
    best, best_appeal = np.full(len(user), -1), np.full(len(user), -np.inf)
    for _ in range(3):
        friend = people.friends[user, random.integers(FRIENDS, size=len(user))]
        seen = originals[np.maximum(np.searchsorted(keys, friend * (2.0 * DAYS) + day) - 1, 0)]
        age = day - day[seen]
        drawn = np.where(
            (user[seen] == friend) & (friend != user) & (age > 1e-4) & (age < 10),
            appeal[seen] - age / 4 + random.gumbel(size=len(user)),
            -np.inf,
        )
        best, best_appeal = np.where(drawn > best_appeal, seen, best), np.maximum(drawn, best_appeal)
    return best


def _posts(
    random: np.random.Generator, people: People, users: pl.DataFrame, petitions: pl.DataFrame, count: int
) -> pl.DataFrame:
    user, day, burst = _moments(random, people, count)

    def chance(probability: "float | Floats") -> Ints:
        return random.random(count) < probability

    theme = np.where(chance(0.8), people.theme[user], random.integers(len(THEMES), size=count))
    on_air = np.clip(
        (day - MEETING_DAY) * 1440 / MEETING_MINUTES * len(MEETING_THEMES), 0, len(MEETING_THEMES) - 1
    ).astype(int)
    theme = np.where((burst == _MEETING) & chance(0.75), np.array(MEETING_THEMES)[on_air], theme)
    kind = np.where((burst >= 0) | chance(0.02), 0, weighted_choice(random, np.array(list(_KINDS.values())), count))
    media, asks, glad = chance(0.25), chance(0.15), chance(np.linspace(0.2, 0.85, len(THEMES))[theme * 3 % len(THEMES)])
    appeal = 1.6 * media + 0.6 * glad + 1.2 * (theme == 1)
    parent = np.where(
        kind == 2, *(_parents(random, people, user, day, kind == 0, pull) for pull in (2.5 * asks, appeal))
    )
    parent[kind == 0], kind[parent < 0] = -1, 0
    theme = np.where(parent >= 0, theme[parent], theme)

    def sometimes(applies: Ints, values: pl.Series) -> pl.Expr:
        return pl.when(pl.Series(applies)).then(values)

    bursting, special = (burst >= 0) & (burst != _MEETING), np.clip(burst, 0, _MEETING - 1)
    handles, friend = users["screen_name"], people.friends[user, random.integers(FRIENDS, size=count)]
    link = petition_links(random, petitions, theme, day)
    frame = pl.DataFrame(
        {"user": user, "day": day, "media": media.astype(int), "glad": glad, "burst": burst}
    ).with_columns(
        id=(pl.int_range(count) * 4099 + _FIRST_TWEET_ID).cast(pl.String),
        kind=pick(list(_KINDS), kind),
        parent=sometimes(parent >= 0, pl.Series(parent)),
        mention=sometimes(chance(0.2) & (friend != user), pl.Series(friend)),
        petition=sometimes(chance(0.14) & (link >= 0) & (kind == 0) & (burst < 0), pl.Series(link)),
        hashtags=pl.concat_list(
            sometimes(chance(0.5), pick([language.CAMPAIGN_TAG], np.zeros(count, int))),
            *(sometimes(chance(0.55), pick(THEME_TAGS, theme * 3 + zipf(random, 3, count))) for _ in range(2)),
            sometimes(chance(0.08), language.RARE_WORDS.gather(zipf(random, len(language.RARE_WORDS), count))),
            sometimes(
                (burst == _MEETING) | (bursting & chance(0.8)),
                pick([*(each[0] for each in BURSTS), language.MEETING_TAG], np.maximum(burst, 0)),
            ),
        )
        .list.drop_nulls()
        .list.unique(maintain_order=True),
        latitude=sometimes(
            chance(np.where(bursting, 0.3, 0.01)),
            pl.Series(52 + np.where(bursting, special / 9, random.normal(0, 1, count)) + random.normal(0, 0.02, count)),
        ),
        longitude=pl.Series(
            -1.5 + np.where(bursting, np.sin(special), random.normal(0, 1, count)) + random.normal(0, 0.02, count)
        ),
        retweets=np.bincount(parent[kind == 1], minlength=count),
        replies=np.bincount(parent[kind == 2], minlength=count),
        favorites=random.poisson(np.exp(appeal) * people.fame[user] ** 0.5 / 2),
    )
    burst_words = np.array([each[1].split() for each in BURSTS])
    words = pl.concat_str(
        sometimes(kind == 2, "@" + handles.gather(user[parent])),
        *(
            sometimes(bursting, pick(burst_words, special * 4 + (offset + random.integers(2, size=count))))
            for offset in (0, 2)
        ),
        sentences(random, theme),
        sometimes(
            chance(0.7),
            pick(
                np.array(language.MOODS),
                glad * len(language.MOODS[0]) + random.integers(len(language.MOODS[0]), size=count),
            ),
        ),
        separator=" ",
        ignore_nulls=True,
    ) + pick([".", "?"], asks.astype(int))
    url = petitions["url"].gather(frame["petition"])
    tags = pl.when(pl.col("hashtags").list.len() > 0).then("#" + pl.col("hashtags").list.join(" #"))
    text = pl.concat_str(words, "@" + handles.gather(frame["mention"]), tags, url, separator=" ", ignore_nulls=True)
    return frame.with_columns(text=text, url=url, longitude=pl.when(pl.col("latitude").is_not_null()).then("longitude"))
