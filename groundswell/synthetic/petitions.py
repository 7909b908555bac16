"""The campaign's petitions, whose success follows their wording, their updates and how widely they are shared."""

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints
from groundswell.synthetic.language import MOODS, THEME_TAGS, THEMES, pick, sentences
from groundswell.synthetic.people import DAYS, People

_OPEN_DAYS = 30
_GOAL = 1000
_ASKS = ("Please consider", "We think about", "Fund by June", "Publish the evidence on")


def invent_petitions(random: np.random.Generator, count: int) -> pl.DataFrame:
    theme, day, ask = (
        random.integers(len(THEMES), size=count),
        np.sort(random.uniform(-5, DAYS - 2, count)),
        random.integers(len(_ASKS), size=count),
    )
    number = pl.int_range(1, count + 1, eager=True).cast(pl.String)
    return pl.DataFrame(
        {
            "id": "demo-" + number,
            "url": "https://petitions.example.org/" + number,
            "title": pick(list(_ASKS), ask) + " " + sentences(random, theme, 6),
            "text": sentences(random, theme, 50) + ".",
            "tags": pick(THEME_TAGS, theme * 3),
            "goal": np.full(count, _GOAL),
            "theme": theme,
            "day": day,
            "closes": day + _OPEN_DAYS,
            "merit": random.normal(0, 0.6, count) + 1.2 * (ask >= 2) + 0.5 * (theme < 2),
        }
    )


def petition_links(random: np.random.Generator, petitions: pl.DataFrame, theme: Ints, day: Floats) -> Ints:
    """For each post, an open petition that it might share; -1 if none suits."""
    opened, themes, merit = (petitions[name].to_numpy() for name in ("day", "theme", "merit"))
    first, last = np.searchsorted(opened, day - _OPEN_DAYS), np.searchsorted(opened, day)
    best, best_pull = np.full(len(day), -1), np.full(len(day), -np.inf)
    for _ in range(8):
        drawn = np.minimum(first + (random.random(len(day)) * (last - first)).astype(int), len(opened) - 1)
        pull = np.where(
            last > first,
            3.0 * (themes[drawn] == theme) + merit[drawn] - (day - opened[drawn]) / 10 + random.gumbel(size=len(day)),
            -np.inf,
        )
        best, best_pull = np.where(pull > best_pull, drawn, best), np.maximum(pull, best_pull)
    return best


def supporters(
    random: np.random.Generator, people: People, petitions: pl.DataFrame, posts: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame, pl.DataFrame]:
    """The petitions with their final counts, the signatures of sharers' friends, and the updates."""
    count, merit, opened = petitions.height, petitions["merit"].to_numpy(), petitions["day"].to_numpy()
    shared = posts.drop_nulls("petition")
    petition = shared["petition"].to_numpy()
    signer, day = (
        people.friends[shared["user"].to_numpy(), 0],
        shared["day"].to_numpy() + random.exponential(0.5, shared.height),
    )
    glad = random.random(shared.height) < 1 / (1 + np.exp(-merit[petition]))
    signatures = pl.DataFrame(
        {
            "user": signer,
            "petition_id": petitions["id"].gather(petition),
            "day": day,
            "comment": pick([words[0] for words in MOODS], glad.astype(int))
            + " "
            + sentences(random, people.theme[signer], 8),
            "likes": random.poisson(2, shared.height),
        }
    ).filter((people.joins[signer] <= day) & (day < people.leaves[signer]))
    updated = np.repeat(np.arange(count), random.poisson(np.exp(merit / 2)))
    updates = pl.DataFrame(
        {
            "petition_id": petitions["id"].gather(updated),
            "text": sentences(random, petitions["theme"].to_numpy()[updated]),
            "day": opened[updated] + random.uniform(0, _OPEN_DAYS, len(updated)),
        }
    ).filter(pl.col("day") < DAYS)
    reach = np.log1p(np.bincount(petition, minlength=count))
    elapsed = np.minimum((DAYS - opened) / _OPEN_DAYS, 1)
    total = _GOAL * np.exp(merit - 1.1 + 0.6 * (reach - reach.mean()) + random.normal(0, 0.4, count)) * elapsed
    final = petitions.with_columns(
        signatures=total.astype(int), status=pick(["open", "closed"], (elapsed == 1).astype(int))
    )
    return final.drop("theme", "merit"), signatures, updates
