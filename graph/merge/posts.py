"""The rules that make the same posts from different formats one set of tweets."""

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.merge.edges import redirect
from groundswell.graph.merge.sightings import CUT_OFF
from groundswell.graph.schema import GraphTable

_OPENING_CHARACTERS = 30
_IS_SHORT_LINK = pl.col("target").str.contains(r"^https?://t\.co/")


def settle(dataset: Dataset) -> tuple[Dataset, pl.DataFrame]:
    """The dataset with stand-in tweets replaced by real ones where those are known, and the replacements."""
    # One author and one original each: a real id beats a stand-in, and any other clash is settled by order.
    frames: dict[GraphTable, pl.DataFrame] = {model.POSTS: _one_each(dataset.posts, "target", "source", model.HANDLE)}
    frames |= {rel: _one_each(dataset[rel], "source", "target", model.PLACEHOLDER) for rel in model.RESPONSES.values()}
    dataset = _find_originals(dataset.with_tables(frames))
    successors = _real_twins(dataset)
    if not successors.is_empty():
        dataset, _ = settle(redirect(dataset, model.TWEET, successors))
        return dataset, successors
    return _drop_unused_placeholders(_drop_deleted(_strip_copied_content(dataset))), successors


def _one_each(frame: pl.DataFrame, owner: str, value: str, stand_in: str) -> pl.DataFrame:
    repeated = frame[owner].is_duplicated()
    assumed = [pl.col("assumed").is_not_null()] if "assumed" in frame.columns else []
    best = (
        frame.filter(repeated)
        .sort(*assumed, pl.col(value).str.starts_with(stand_in), value)
        .unique(owner, keep="first")
    )
    return pl.concat([frame.filter(~repeated), best])


def _with_authors(dataset: Dataset, tweets: pl.DataFrame) -> pl.DataFrame:
    return tweets.join(dataset.posts.select(id="target", author="source"), on="id")


def _comparable(text: pl.Expr) -> pl.Expr:
    """Text without what differs between copies of one tweet: shortened links, spacing and a cut-off last word."""
    whole_words = text.str.replace(r"\S*" + CUT_OFF, "")
    return whole_words.str.replace_all(r"https?://\S+|\s+", "")


def _find_originals(dataset: Dataset) -> Dataset:
    """Point a retweet known only as `RT @name: text` at that author's latest earlier tweet with that text."""
    unresolved = dataset.retweets.filter(pl.col("target").str.starts_with(model.PLACEHOLDER))
    if unresolved.is_empty():
        return dataset
    opening = pl.col("words").str.head(_OPENING_CHARACTERS)
    texts = _with_authors(dataset, dataset.tweets.select("id", "text", "created_at").drop_nulls("text"))
    copies = texts.filter(among("id", unresolved["target"]))
    # The words tell which of those who have used a handle wrote them.
    owners = dataset.users.select(owner="id", author="handles").explode("author").drop_nulls()
    by_owner = copies.join(owners.with_columns(author=model.HANDLE + pl.col("author")), on="author")
    copies = pl.concat([copies, by_owner.with_columns(author="owner").drop("owner")])
    originals = texts.filter(among("author", copies["author"]) & ~pl.col("id").str.starts_with(model.PLACEHOLDER))
    copies, originals = (
        frame.with_columns(words=_comparable(pl.col("text"))).with_columns(opening=opening)
        for frame in (copies, originals)
    )
    whole, copy = pl.col("words_original"), pl.col("words")
    same = pl.when(pl.col("text").str.contains(CUT_OFF)).then(whole.str.starts_with(copy)).otherwise(whole == copy)
    same = pl.when(copy == "").then(pl.col("text") == pl.col("text_original")).otherwise(same)
    candidates = copies.join(originals, on=["author", "opening"], suffix="_original").filter(same)
    found = (
        unresolved.join(dataset.tweets.select(source="id", at="created_at"), on="source")
        .join(candidates.select(target="id", original="id_original", posted="created_at_original"), on="target")
        .filter((pl.col("posted") <= pl.col("at")).fill_null(True) & (pl.col("original") != pl.col("source")))
        .group_by("source")
        .agg(target=pl.col("original").sort_by("posted", "original").last())
    )
    return dataset.with_tables(
        {model.RETWEETS: pl.concat([dataset.retweets.join(found, on="source", how="anti"), found])}
    )


def _real_twins(dataset: Dataset) -> pl.DataFrame:
    """Tweets whose file had no id, each with the tweet by the same author, at the same time, that says the same."""
    derived = pl.col("id").str.starts_with(model.DERIVED)
    tweets = dataset.tweets.select("id", "created_at", "text")
    tweets = tweets.filter(among("created_at", tweets.filter(derived)["created_at"]))
    tweets = _with_authors(dataset, tweets).join(
        dataset.retweets.select(id="source", original="target"), on="id", how="left"
    )
    tweets = tweets.with_columns(content=pl.coalesce("original", "text"))
    best = pl.col("id").sort_by(derived, "id").first().over("author", "created_at", "content")
    return (
        tweets.drop_nulls("content")
        .select(old="id", new=best)
        .filter(pl.col("old").str.starts_with(model.DERIVED) & (pl.col("old") != pl.col("new")))
    )


def _strip_copied_content(dataset: Dataset) -> Dataset:
    """Remove what belongs elsewhere: a retweet's content, a reply's opening handles, and short forms of links."""
    retweet_ids = dataset.retweets["source"]
    kept = ("id", "created_at")
    frames: dict[GraphTable, pl.DataFrame] = {
        model.TWEET: pl.concat(
            [
                dataset.tweets.filter(~among("id", retweet_ids)),
                dataset.tweets.filter(among("id", retweet_ids)).select(kept),
            ],
            how="diagonal",
        )
    }
    for rel in (model.REPLY_TO, model.QUOTES, model.MENTIONS, model.TAGS, model.CONTAINS, model.SHARES):
        frames[rel] = dataset[rel].filter(~among("source", retweet_ids))
    opens_reply = pl.col("leading").fill_null(False) & among("source", frames[model.REPLY_TO]["source"])
    frames[model.MENTIONS] = frames[model.MENTIONS].filter(~opens_reply)
    expanded = frames[model.CONTAINS].filter(~_IS_SHORT_LINK)["source"]
    frames[model.CONTAINS] = frames[model.CONTAINS].filter(~(_IS_SHORT_LINK & among("source", expanded)))
    return dataset.with_tables(frames)


def _drop_deleted(dataset: Dataset) -> Dataset:
    """A deleted tweet goes with its retweets, as it does on the platform."""
    deleted = dataset.deleted["id"]
    return dataset.without(
        model.TWEET, pl.concat([deleted, dataset.retweets.filter(among("target", deleted))["source"]])
    )


def _drop_unused_placeholders(dataset: Dataset) -> Dataset:
    ids = pl.concat([dataset.tweets["id"], dataset.posts["target"]])
    placeholders = ids.filter(ids.str.starts_with(model.PLACEHOLDER))
    if placeholders.is_empty():
        return dataset
    used = pl.concat([dataset[rel]["target"] for rel in model.RESPONSES.values()])
    return dataset.without(model.TWEET, placeholders.filter(~placeholders.is_in(used.implode())))
