"""Telling a copy of a post's text from a changed one. Hashtags, mentions and links follow the text that wins."""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import among
from groundswell.graph.dtypes import conform
from groundswell.graph.keys import flag_repeats
from groundswell.graph.merge.sightings import CUT_OFF, RANK, combine_sightings
from groundswell.graph.merge.stacking import PART
from groundswell.graph.schema import Relationship

TEXT_RELATIONSHIPS: tuple[Relationship, ...] = (model.MENTIONS, model.TAGS, model.CONTAINS)


def is_copy_of(copy: pl.Expr, text: pl.Expr) -> pl.Expr:
    """Say whether one text repeats another, or its start if it is cut off. Spaces and t.co links vary by collector.

    Args:
        copy: The texts that may be copies.
        text: The texts to compare them with.
    """
    return (
        pl.when(copy.str.contains(CUT_OFF))
        .then(_normalise(text).str.starts_with(_normalise(copy)))
        .otherwise(_normalise(text) == _normalise(copy))
    )


def _normalise(text: pl.Expr) -> pl.Expr:
    whole_words = text.str.replace(r"\S*" + CUT_OFF, "")
    return whole_words.str.replace_all(r"https?://t\.co/\w*|\s+", "")


def find_superseded(sightings: pl.DataFrame) -> pl.DataFrame:
    """Find the sightings of tweets whose text has lost to a different one.

    Args:
        sightings: Rows with `id`, `text`, `observed_at`, `field_times`, `RANK` and `PART`.

    Returns:
        The `id` and `PART` of each.
    """
    texts = sightings.select("id", "text", "observed_at", "field_times", RANK, PART)
    texts = texts.filter(flag_repeats(texts.select("id")), pl.col("text").is_not_null())
    versions = texts.unique(["id", "text"])
    contested = texts.filter(among("id", versions.filter(pl.col("id").is_duplicated())["id"]))
    if contested.is_empty():
        return contested.select("id", PART)
    winners = combine_sightings(conform(contested.drop(PART), model.TWEET.schema), model.TWEET)
    compared = contested.join(winners.select("id", winner="text"), on="id")
    return compared.filter(~is_copy_of(pl.col("text"), pl.col("winner"))).select("id", PART)
