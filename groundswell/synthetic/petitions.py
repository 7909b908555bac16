"""The campaign's petitions. A hidden `merit` drives their updates and shares, and with the shares their success."""

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints
from groundswell.synthetic.language import (
    NEGATIVE_WORDS,
    POSITIVE_WORDS,
    TAGS_PER_THEME,
    THEME_TAGS,
    THEMES,
    generate_sentences,
)
from groundswell.synthetic.people import People
from groundswell.synthetic.sampling import draw_flags, gather_words
from groundswell.synthetic.timeline import DAYS

NO_PETITION = -1
_OPEN_DAYS = 30
_GOAL = 1000
_VAGUE_OPENINGS = ("Please consider", "We think about")
_CONCRETE_OPENINGS = ("Fund by June", "Publish the evidence on")
_CANDIDATES_PER_POST = 8


def generate_petitions(random: np.random.Generator, count: int) -> pl.DataFrame:
    """Generate petitions, as yet without signatures.

    Args:
        random: The source of randomness.
        count: The number of petitions.

    Returns:
        The petitions in order of their opening `day`, with their `closing_day`, `theme` and `merit`. Merit is higher
        for a title that makes a concrete demand, and for the first two themes.
    """
    openings = _VAGUE_OPENINGS + _CONCRETE_OPENINGS
    theme = random.integers(len(THEMES), size=count)
    day = np.sort(random.uniform(-5, DAYS - 2, count))
    opening = random.integers(len(openings), size=count)
    is_concrete = opening >= len(_VAGUE_OPENINGS)
    number = pl.int_range(1, count + 1, eager=True).cast(pl.String)
    return pl.DataFrame(
        {
            "id": "demo-" + number,
            "url": "https://petitions.example.org/" + number,
            "title": gather_words(openings, opening) + " " + generate_sentences(random, theme, max_words=6),
            "text": generate_sentences(random, theme, max_words=50) + ".",
            "tags": gather_words(THEME_TAGS, theme * TAGS_PER_THEME),
            "goal": np.full(count, _GOAL),
            "theme": theme,
            "day": day,
            "closing_day": day + _OPEN_DAYS,
            "merit": random.normal(0, 0.6, count) + 1.2 * is_concrete + 0.5 * (theme < 2),
        }
    )


def choose_petitions(random: np.random.Generator, petitions: pl.DataFrame, theme: Ints, day: Floats) -> Ints:
    """Choose an open petition that each post might share, favouring merit, newness and the post's own theme.

    Args:
        random: The source of randomness.
        petitions: The table from `generate_petitions`.
        theme: Each post's theme.
        day: Each post's time.

    Returns:
        A row of `petitions` for each post, or `NO_PETITION` if none is open.
    """
    size = len(day)
    opening_day = petitions["day"].to_numpy()
    petition_theme = petitions["theme"].to_numpy()
    merit = petitions["merit"].to_numpy()
    first_open = np.searchsorted(opening_day, day - _OPEN_DAYS)
    open_count = np.searchsorted(opening_day, day) - first_open
    best = np.full(size, NO_PETITION)
    best_score = np.full(size, -np.inf)
    for _ in range(_CANDIDATES_PER_POST):
        candidate = np.minimum(first_open + (random.random(size) * open_count).astype(int), petitions.height - 1)
        age = day - opening_day[candidate]
        # Taking the best score after Gumbel noise is a draw from the softmax of the scores.
        score = 3.0 * (petition_theme[candidate] == theme) + merit[candidate] - age / 10 + random.gumbel(size=size)
        score = np.where(open_count > 0, score, -np.inf)
        best = np.where(score > best_score, candidate, best)
        best_score = np.maximum(score, best_score)
    return best


def generate_signatures(
    random: np.random.Generator, people: People, petitions: pl.DataFrame, shares: pl.DataFrame
) -> pl.DataFrame:
    """Generate a signature for each share of a petition, by the sharer's first friend, if that friend is active.

    Args:
        random: The source of randomness.
        people: The participants.
        petitions: The table from `generate_petitions`.
        shares: The posts that link to a petition.

    Returns:
        The signatures. The more merit a petition has, the more of its comments are positive.
    """
    size = shares.height
    petition = shares["petition"].to_numpy()
    merit = petitions["merit"].to_numpy()[petition]
    signer = people.friends[shares["user"].to_numpy(), 0]
    day = shares["day"].to_numpy() + random.exponential(0.5, size)
    is_positive = draw_flags(random, 1 / (1 + np.exp(-merit)), size)
    sentiment_word = gather_words([NEGATIVE_WORDS[0], POSITIVE_WORDS[0]], is_positive.astype(int))
    signatures = pl.DataFrame(
        {
            "user": signer,
            "petition_id": petitions["id"].gather(petition),
            "day": day,
            "comment": sentiment_word + " " + generate_sentences(random, people.theme[signer], max_words=8),
            "likes": random.poisson(2, size),
        }
    )
    return signatures.filter((people.join_day[signer] <= day) & (day < people.leave_day[signer]))


def generate_updates(random: np.random.Generator, petitions: pl.DataFrame) -> pl.DataFrame:
    """Generate the updates that starters post while their petitions are open. More merit brings more updates."""
    counts = random.poisson(np.exp(petitions["merit"].to_numpy() / 2))
    petition = np.repeat(np.arange(petitions.height), counts)
    updates = pl.DataFrame(
        {
            "petition_id": petitions["id"].gather(petition),
            "text": generate_sentences(random, petitions["theme"].to_numpy()[petition]),
            "day": petitions["day"].to_numpy()[petition] + random.uniform(0, _OPEN_DAYS, len(petition)),
        }
    )
    return updates.filter(pl.col("day") < DAYS)


def add_outcomes(random: np.random.Generator, petitions: pl.DataFrame, shares: pl.DataFrame) -> pl.DataFrame:
    """Add each petition's `signatures` and `status` at the end of the campaign.

    Args:
        random: The source of randomness.
        petitions: The table from `generate_petitions`.
        shares: The posts that link to a petition.

    Returns:
        The petitions. A count rises with merit and shares, and in step with the time that the petition has been open.
    """
    count = petitions.height
    log_shares = np.log1p(np.bincount(shares["petition"].to_numpy(), minlength=count))
    noise = random.normal(0, 0.4, count)
    log_ratio_to_goal = petitions["merit"].to_numpy() - 1.1 + 0.6 * (log_shares - log_shares.mean()) + noise
    elapsed_fraction = np.minimum((DAYS - petitions["day"].to_numpy()) / _OPEN_DAYS, 1)
    signatures = _GOAL * np.exp(log_ratio_to_goal) * elapsed_fraction
    is_closed = elapsed_fraction == 1
    return petitions.with_columns(
        signatures=signatures.astype(int), status=gather_words(["open", "closed"], is_closed.astype(int))
    )
