"""The petitions that can be recommended, and what the users did about them."""

from datetime import datetime

import numpy as np
import polars as pl

from groundswell.analytics.compiled import Floats, Ints
from groundswell.analytics.petitions.outcomes import is_open
from groundswell.analytics.petitions.scoring import PetitionModel
from groundswell.analytics.petitions.signals import POST, SHARE, SIGNATURE, Actions, Pool
from groundswell.analytics.text.tokens import Corpus
from groundswell.analytics.text.topics import pick_likeliest_topic
from groundswell.analytics.text.weighting import compute_idf, hash_terms, normalise_rows
from groundswell.analytics.timeline import MAX_TIME, UNKNOWN_TIME, to_epoch_ms
from groundswell.graph import urls
from groundswell.graph.errors import NotEnoughDataError, UsageError

# Pairs of petitions are held in memory, so beyond this many only the most shared and most promising are recommended.
MOST_PETITIONS = 6000
_ROWS_PER_BATCH = 500


def choose_candidates(model: PetitionModel, now: datetime, wanted: str | None) -> pl.DataFrame:
    """Choose the petitions to rank.

    Args:
        model: What is known of all petitions.
        now: The time of recommending.
        wanted: The id or address of a petition that must be among them.

    Returns:
        The petitions, with their `row` in the model, whether each is `open` and `wanted`, and its `success`.
    """
    table = model.petitions.with_row_index("row").with_columns(
        open=is_open(now, in_the_past=model.activity.dataset.as_of is not None),
        wanted=_match_petition(model.petitions, wanted),
        mentions=model.social["mentions"] + model.case["comment_count"],
        success=model.probabilities.get("full", np.zeros(model.petitions.height)),
    )
    if not table["open"].any():
        raise NotEnoughDataError("Every petition is closed, so there is none to recommend.")
    table = table.sort("mentions", "success", descending=True, maintain_order=True)
    # Closed petitions teach what goes with what, but half of the room is reserved for open ones.
    is_reserved = pl.col("open") & (pl.col("open").cum_sum() <= MOST_PETITIONS // 2)
    table = table.sort("wanted", is_reserved, pl.col("mentions") > 0, "open", descending=True, maintain_order=True)
    return table.head(MOST_PETITIONS).sort("row")


def build_pool(model: PetitionModel, candidates: pl.DataFrame) -> Pool:
    """Return the candidates as the arrays that the ranking reads."""
    rows = candidates["row"].to_numpy()
    terms = hash_terms(model.corpus.stems.take(rows), bigrams=False)
    vectors = normalise_rows(terms, compute_idf(terms))
    similarities = [
        (vectors[start : start + _ROWS_PER_BATCH] @ vectors.T).toarray()
        for start in range(0, len(rows), _ROWS_PER_BATCH)
    ]
    deadlines = to_epoch_ms(candidates["deadline"])
    # The full model knows of later shares, which a replay must not.
    success = model.probabilities.get("wording", np.zeros(model.petitions.height))
    return Pool(
        model.likeliest_issues[rows].astype(np.int64),
        to_epoch_ms(candidates["created_at"]),
        np.where(deadlines == UNKNOWN_TIME, MAX_TIME, deadlines),
        success[rows],
        np.vstack(similarities).astype(np.float32),
    )


def list_actions(model: PetitionModel, candidates: pl.DataFrame) -> Actions:
    """List every share, signature and other post in order of time, each with its issue."""
    activity = model.activity
    places = candidates.select(petition="id").with_row_index("place")
    petitions = model.petitions.select(petition="id", issue=model.likeliest_issues)
    petitions = petitions.join(places, on="petition", how="left")
    shares = activity.shares.join(petitions, on="petition").select("at", "user", "place", "issue", kind=SHARE)
    signed = activity.signatures.join(petitions, on="petition").select("at", "user", "place", "issue", kind=SIGNATURE)
    posts = activity.posts.join(activity.shares, on="tweet", how="anti")
    post_issues = _infer_issues(model, activity.tweets["text"])[posts["content"].to_numpy()]
    table = (
        pl.concat([shares, signed, posts.select("at", "user", issue=post_issues, kind=POST)], how="diagonal_relaxed")
        .drop_nulls("user")
        .sort("at", "user", "place", "kind", "issue")
    )
    numbers = table.select("user", "place", "issue", "kind").cast(pl.Int64).fill_null(-1)
    return Actions(to_epoch_ms(table["at"]).copy(), *(column.to_numpy().copy() for column in numbers))


def encode_profile_issues(model: PetitionModel) -> Floats:
    """Return users by issues: 1 for the issue of each user's profile text. One more row stands for a stranger."""
    issues = np.r_[_infer_issues(model, model.activity.users["description"]), -1]
    return (issues[:, None] == np.arange(max(model.issues.count, 1))).astype(np.float64)


def _infer_issues(model: PetitionModel, texts: pl.Series) -> Ints:
    return pick_likeliest_topic(model.issues.infer_mixtures(Corpus.from_texts(texts).stems))


def _match_petition(petitions: pl.DataFrame, wanted: str | None) -> pl.Series:
    name = pl.lit(wanted, pl.String)
    is_match = (pl.col("id") == name) | (urls.canonical(pl.col("url")) == urls.canonical(name))
    matches = petitions.select(is_match.fill_null(False)).to_series()
    if wanted and not matches.any():
        raise UsageError(f"--petition {wanted} is the id or address of no loaded petition.")
    return matches
