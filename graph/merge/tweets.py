"""Deciding which tweets are the same, so that the same posts from different formats become one set.

Two kinds of id stand in for a real one. A placeholder is a tweet known only through a response to it, and a derived id
was made up for a tweet whose file gave it none.
"""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.keys import flag_repeats
from groundswell.graph.mapped import spill
from groundswell.graph.merge.edges import redirect_relationships, successor
from groundswell.graph.merge.sightings import CUT_OFF, RANK, combine_sightings
from groundswell.graph.schema import End, GraphTable

# A copy is compared only with the tweets that start with the same characters, up to this many.
_PREFIX_LENGTH = 30
_IS_SHORT_LINK = pl.col("target").str.contains(r"^https?://t\.co/")


def resolve_tweets(dataset: Dataset) -> tuple[Dataset, pl.DataFrame]:
    """Replace stand-in tweets with real ones where those are known, and remove copied and deleted content.

    Args:
        dataset: Stacked data, whose users have been resolved.

    Returns:
        The dataset, and a table of each derived id, as `old`, that was replaced by another id, as `new`.
    """
    sightings = dataset.tweets
    dataset = dataset.with_tables({model.TWEET: combine_sightings(sightings, model.TWEET)})
    dataset = _keep_one_author_and_parent(dataset)
    dataset = _link_retweets_to_originals(dataset)
    successors = _find_duplicates(dataset)
    if not successors.is_empty():
        # Merged tweets may now have two authors or parents, and their retweets may have become duplicates.
        dataset = dataset.with_tables({model.TWEET: sightings.with_columns(successor("id", successors))})
        dataset, later = resolve_tweets(redirect_relationships(dataset, model.TWEET, successors))
        return dataset, pl.concat([successors.with_columns(successor("new", later)), later])
    dataset = _strip_copied_content(dataset)
    dataset = _drop_deleted(dataset)
    dataset = _drop_unused_placeholders(dataset)
    return dataset, successors


def _keep_one_author_and_parent(dataset: Dataset) -> Dataset:
    """Leave each tweet with at most one author, and one parent for each kind of response."""
    tables: dict[GraphTable, pl.DataFrame] = {
        model.POSTS: _keep_best(dataset.posts, per="target", choice="source", stand_in_prefix=model.HANDLE)
    }
    for relationship in model.RESPONSES.values():
        responses = dataset[relationship]
        tables[relationship] = _keep_best(responses, per="source", choice="target", stand_in_prefix=model.PLACEHOLDER)
    return dataset.with_tables(tables)


def _keep_best(frame: pl.DataFrame, *, per: End, choice: End, stand_in_prefix: str) -> pl.DataFrame:
    """Keep one relationship for each node at the end `per`.

    One that was stated beats one that was assumed. Then, at the end `choice`, a real id beats a stand-in, and then the
    later command wins. Within a command, an author who was given by id beats one who was found through a handle, and
    then the id that sorts first wins.
    """
    is_repeated = flag_repeats(frame.select(per))
    if not is_repeated.any():
        return frame
    is_stand_in = pl.col(choice).str.starts_with(stand_in_prefix)
    later_first = -pl.col(RANK).cast(pl.Int64)
    worst_last = [is_stand_in, later_first, pl.col(choice)]
    if "assumed" in frame.columns:
        is_assumed = pl.col("assumed").is_not_null()
        worst_last = [is_assumed, is_stand_in, later_first, pl.col("source_handle"), pl.col(choice)]
    best = frame.filter(is_repeated).sort(worst_last).unique(per, keep="first")
    return spill(pl.concat([frame.filter(~is_repeated), best]))


def _add_authors(dataset: Dataset, tweets: pl.DataFrame) -> pl.DataFrame:
    """Add the column `author`, and drop the tweets that have none."""
    return tweets.join(dataset.posts.select(id="target", author="source"), on="id")


def _link_retweets_to_originals(dataset: Dataset) -> Dataset:
    """Point a retweet known only as `RT @name: text` at that author's latest earlier tweet with that text."""
    unresolved = dataset.retweets.filter(pl.col("target").str.starts_with(model.PLACEHOLDER))
    if unresolved.is_empty():
        return dataset
    matches = _match_placeholders(dataset, unresolved["target"])
    is_earlier = (pl.col("posted_at") <= pl.col("retweeted_at")).fill_null(True)
    resolved = (
        unresolved.join(dataset.tweets.select(source="id", retweeted_at="created_at"), on="source")
        .join(matches.select(target="id", original="id_original", posted_at="created_at_original"), on="target")
        .filter(is_earlier & (pl.col("original") != pl.col("source")))
        .group_by("source")
        .agg(pl.col("original").sort_by("posted_at", "original").last().alias("target"), pl.col(RANK).max())
    )
    unchanged = dataset.retweets.join(resolved, on="source", how="anti")
    return dataset.with_tables({model.RETWEETS: pl.concat([unchanged, resolved])})


def _match_placeholders(dataset: Dataset, placeholder_ids: pl.Series) -> pl.DataFrame:
    """Pair placeholders with the real tweets of the same author and text, whose columns end in `_original`."""
    tweets = _add_authors(dataset, dataset.tweets.select("id", "text", "created_at").drop_nulls("text"))
    copies = _add_possible_authors(dataset, tweets.filter(among("id", placeholder_ids)))
    originals = tweets.filter(among("author", copies["author"]) & ~pl.col("id").str.starts_with(model.PLACEHOLDER))
    candidates = add_normalised_text(copies).join(
        add_normalised_text(originals), on=["author", "prefix"], suffix="_original"
    )
    copy = pl.col("normalised")
    original = pl.col("normalised_original")
    is_cut_off = pl.col("text").str.contains(CUT_OFF)
    same_words = pl.when(is_cut_off).then(original.str.starts_with(copy)).otherwise(original == copy)
    # Nothing is left of a text that is only links, so it must match exactly.
    same_text = pl.when(copy == "").then(pl.col("text") == pl.col("text_original")).otherwise(same_words)
    return candidates.filter(same_text)


def _add_possible_authors(dataset: Dataset, tweets: pl.DataFrame) -> pl.DataFrame:
    """Repeat each tweet whose author is a handle under every id that has used it. The text will tell who wrote it."""
    owners = dataset.users.select(owner="id", author="handles").explode("author").drop_nulls()
    by_owner = tweets.join(owners.with_columns(author=model.HANDLE + pl.col("author")), on="author")
    return pl.concat([tweets, by_owner.with_columns(author="owner").drop("owner")])


def add_normalised_text(tweets: pl.DataFrame) -> pl.DataFrame:
    """Add `normalised` and its `prefix`: the text without links, spaces and a cut-off last word, which vary by copy."""
    whole_words = pl.col("text").str.replace(r"\S*" + CUT_OFF, "")
    tweets = tweets.with_columns(normalised=whole_words.str.replace_all(r"https?://\S+|\s+", ""))
    return tweets.with_columns(prefix=pl.col("normalised").str.head(_PREFIX_LENGTH))


def _find_duplicates(dataset: Dataset) -> pl.DataFrame:
    """Pair each derived id, as `old`, with the best id that has the same author, time and content, as `new`."""
    is_derived = pl.col("id").str.starts_with(model.DERIVED)
    tweets = dataset.tweets.select("id", "created_at", "text")
    tweets = tweets.filter(among("created_at", tweets.filter(is_derived)["created_at"]))
    if tweets.is_empty():
        return tweets.select(old="id", new="id")
    tweets = _add_authors(dataset, tweets)
    tweets = tweets.join(dataset.retweets.select(id="source", original="target"), on="id", how="left")
    tweets = tweets.with_columns(content=pl.coalesce("original", "text"))
    best_id = pl.col("id").sort_by(is_derived, "id").first().over("author", "created_at", "content")
    return (
        tweets.drop_nulls("content")
        .select(old="id", new=best_id)
        .filter(pl.col("old").str.starts_with(model.DERIVED) & (pl.col("old") != pl.col("new")))
    )


def _strip_copied_content(dataset: Dataset) -> Dataset:
    """Remove what belongs to another tweet, or repeats a link.

    A retweet keeps only its id, time, author and original. A reply loses the mentions that open it. A tweet with any
    expanded link loses its t.co links.
    """
    retweet_ids = dataset.retweets["source"]
    tables: dict[GraphTable, pl.DataFrame] = {model.TWEET: _strip_retweets(dataset.tweets, retweet_ids)}
    for relationship in (model.REPLY_TO, model.QUOTES, model.MENTIONS, model.TAGS, model.CONTAINS, model.SHARES):
        frame = dataset[relationship]
        tables[relationship] = spill(frame.filter(~among("source", retweet_ids))) if frame.height else frame

    opens_reply = pl.col("leading").fill_null(False) & among("source", tables[model.REPLY_TO]["source"])
    tables[model.MENTIONS] = tables[model.MENTIONS].filter(~opens_reply)

    has_expanded_link = among("source", tables[model.CONTAINS].filter(~_IS_SHORT_LINK)["source"])
    tables[model.CONTAINS] = tables[model.CONTAINS].filter(~(_IS_SHORT_LINK & has_expanded_link))
    return dataset.with_tables(tables)


def _strip_retweets(tweets: pl.DataFrame, retweet_ids: pl.Series) -> pl.DataFrame:
    is_own = tweets.select(~among("id", retweet_ids)).to_series()
    copied = [column.name for column in tweets.drop("id", "created_at") if (column.is_not_null() & ~is_own).any()]
    return spill(tweets.with_columns(pl.when(is_own).then(name).alias(name) for name in copied))


def _drop_deleted(dataset: Dataset) -> Dataset:
    """Remove each deleted tweet with its retweets, as the platform does."""
    deleted = dataset.deleted["id"]
    if deleted.is_empty():
        return dataset
    retweets = dataset.retweets.filter(among("target", deleted))["source"]
    return dataset.without(model.TWEET, pl.concat([deleted, retweets])).spill()


def _drop_unused_placeholders(dataset: Dataset) -> Dataset:
    """Remove the placeholders that no tweet responds to any more."""
    ids = pl.concat([dataset.tweets["id"], dataset.posts["target"]])
    placeholders = ids.filter(ids.str.starts_with(model.PLACEHOLDER))
    if placeholders.is_empty():
        return dataset
    parents = pl.concat([dataset[relationship]["target"] for relationship in model.RESPONSES.values()])
    return dataset.without(model.TWEET, placeholders.filter(~placeholders.is_in(parents.implode())))
