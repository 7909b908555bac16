"""A dataset as the analyses see it: who did what, to whom and when, with users and tweets numbered.

The numbers follow ids and times, never the order of rows, so the same data gives the same answer.
"""

from datetime import datetime, timedelta
from functools import cached_property

import polars as pl

from groundswell.graph import model
from groundswell.graph.dataset import Dataset, among
from groundswell.graph.schema import ENDS
from groundswell.graph.user_index import UserIndex

PARENT = {"retweet": "retweet_of", "reply": "reply_to", "quote": "quote_of"}
TICK = timedelta(milliseconds=1)


class Activity:
    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.users = dataset.users.sort(_first_known_ids(dataset)).with_row_index("user")
        self.user_count = self.users.height

    def with_user_numbers(self, frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """The frame with users' numbers in place of their ids."""
        for column in columns:
            frame = _recoded(frame, column, self.users.select("id", "user"))
        return frame

    def with_user_ids(self, frame: pl.DataFrame, *columns: str) -> pl.DataFrame:
        """The frame with users' ids in place of their numbers."""
        return frame.with_columns(self.users["id"].gather(frame[column]).alias(column) for column in columns)

    @cached_property
    def user_index(self) -> UserIndex:
        """The index that finds a user's id from an id or handle."""
        return UserIndex.from_table(self.users)

    def find_users(self, names: pl.Series) -> pl.Series:
        """Return the number of the user whom each id or handle names, or null where it names nobody."""
        ids = pl.Series([self.user_index.find(name) for name in names.cast(pl.String)], dtype=pl.String)
        return ids.replace_strict(self.users["id"], self.users["user"], default=None, return_dtype=pl.UInt32)

    def align_to_users(self, frame: pl.DataFrame) -> pl.DataFrame:
        """The frame's row for each user, in order, with nulls for those it lacks."""
        return self.users.select("user").join(frame, on="user", how="left", maintain_order="left").drop("user")

    def with_tweet_numbers(self, frame: pl.DataFrame) -> pl.DataFrame:
        """A table of tweets' relationships, with the tweet's number as `tweet`."""
        return _recoded(frame, "source", self._ordered.select("id", "tweet")).rename({"source": "tweet"})

    @cached_property
    def _ordered(self) -> pl.DataFrame:
        return self.dataset.tweets.sort("created_at", "id").with_row_index("tweet").rename({"created_at": "at"})

    @cached_property
    def tweets(self) -> pl.DataFrame:
        """Every tweet in order of time, with its `user`, `kind` and parents, and the tweet that holds its `content`."""
        numbers = self._ordered.select("id", "tweet")
        authors = self.with_tweet_numbers(
            self.with_user_numbers(self.dataset.posts, "source").select(user="source", source="target")
        )
        links = {"user": authors.rename({"user": "target"})}
        links |= {
            PARENT[kind]: _recoded(self.with_tweet_numbers(self.dataset[rel]), "target", numbers)
            for kind, rel in model.RESPONSES.items()
        }
        tweets = self._ordered
        for name, link in links.items():
            # A user's own Cypher may have given a tweet two authors or parents.
            link = link.group_by("tweet").agg(pl.col("target").min())
            tweets = tweets.with_columns(
                pl.repeat(None, tweets.height, dtype=pl.UInt32, eager=True)
                .scatter(link["tweet"], link["target"])
                .alias(name)
            )
        kind = pl.coalesce(
            *(pl.when(pl.col(parent).is_not_null()).then(pl.lit(kind)) for kind, parent in PARENT.items()),
            pl.lit("original"),
        )
        return tweets.with_columns(
            kind=kind, content=pl.coalesce("retweet_of", "tweet"), own=among("id", self.dataset.own_tweets["id"])
        )

    @cached_property
    def posts(self) -> pl.DataFrame:
        """The tweets that happened in the window."""
        return self.tweets.filter("own")

    @cached_property
    def responses(self) -> pl.DataFrame:
        """Each retweet, reply and quote, with its `parent` and the parent's author as `target`."""
        stacked = pl.concat(
            self.posts.select("tweet", "at", source="user", parent=parent, kind=pl.lit(kind)).drop_nulls("parent")
            for kind, parent in PARENT.items()
        )
        return stacked.with_columns(target=self.tweets["user"].gather(stacked["parent"]))

    @cached_property
    def responses_by_others(self) -> pl.DataFrame:
        return self.responses.filter((pl.col("source") != pl.col("target")).fill_null(True))

    @cached_property
    def hashtags(self) -> pl.DataFrame:
        return self.dataset.hashtags.sort("name").with_row_index("hashtag")

    @cached_property
    def tags(self) -> pl.DataFrame:
        """`tweet` and `hashtag`, on the tweets that hold the content."""
        tags = _recoded(self.with_tweet_numbers(self.dataset.tags), "target", self.hashtags.select("name", "hashtag"))
        return tags.select("tweet", hashtag="target")

    @cached_property
    def tag_uses(self) -> pl.DataFrame:
        """Each user's number of posts, retweets included, with each hashtag."""
        uses = self.posts.select("user", tweet="content").drop_nulls().join(self.tags, on="tweet")
        return uses.group_by("user", "hashtag").len("uses")

    @cached_property
    def mentions(self) -> pl.DataFrame:
        return self.with_user_numbers(self.with_tweet_numbers(self.dataset.mentions.select(ENDS)), "target")

    @cached_property
    def shares(self) -> pl.DataFrame:
        """The posts, retweets included, that share each `petition`."""
        shares = self.with_tweet_numbers(self.dataset.shares).select(content="tweet", petition="target")
        return self.posts.select("tweet", "content", "user", "at").join(shares, on="content")

    @cached_property
    def signatures(self) -> pl.DataFrame:
        return self.with_user_numbers(self.dataset.signatures, "source").select(
            "at", "comment", "likes", user="source", petition="target"
        )

    @cached_property
    def follows(self) -> pl.DataFrame:
        return self.with_user_numbers(self.dataset.follows.select(*ENDS, "at"), *ENDS).filter(
            pl.col("source") != pl.col("target")
        )

    @cached_property
    def listed_interactions(self) -> pl.DataFrame:
        edges = self.with_user_numbers(self.dataset.interactions.select(*ENDS, "at", "kind", "weight"), *ENDS)
        back = edges.filter(pl.col("kind") == model.UNDIRECTED).with_columns(source="target", target="source")
        return pl.concat([edges, back]).with_columns(pl.col("weight").fill_null(1.0), kind=pl.lit("interaction"))

    @cached_property
    def interactions(self) -> pl.DataFrame:
        """Every interaction from one user to another."""
        mentions = self.mentions.join(self.posts.select("tweet", "at", source="user"), on="tweet").with_columns(
            kind=pl.lit("mention")
        )
        spoken = [frame.select(*ENDS, "at", "kind", weight=pl.lit(1.0)) for frame in (self.responses, mentions)]
        return pl.concat([*spoken, self.listed_interactions]).filter(
            pl.col("source") != pl.col("target"), pl.col("weight") > 0
        )

    @cached_property
    def actions(self) -> pl.DataFrame:
        """When each user posted, interacted or signed, in order of time."""
        frames = [
            self.posts.select("user", "at"),
            self.listed_interactions.select(user="source", at="at"),
            self.signatures.select("user", "at"),
        ]
        return pl.concat(frames).drop_nulls().sort("at", "user")

    @cached_property
    def end(self) -> datetime | None:
        """`as_of`, else just after the last thing that happened; None if nothing has a time."""
        last = pl.concat([self.actions["at"], self.posts["at"]]).max()
        return self.dataset.as_of or (last + TICK if isinstance(last, datetime) else None)

    @cached_property
    def start(self) -> datetime | None:
        """When the collection began. Tweets that came along with a response to them may be years older."""
        leaves = self.posts.filter(~among("tweet", self.responses["parent"]))
        first = pl.concat([leaves["at"], self.listed_interactions["at"], self.signatures["at"]]).min()
        # In a collection of threads, most posts have been answered and are no strays.
        if first is None or (self.posts["at"] < first).sum() > self.posts["at"].count() / 2:
            first = self.posts["at"].min()
        return first if isinstance(first, datetime) else None


def _first_known_ids(dataset: Dataset) -> pl.Expr:
    """Give each user's id as the window knew it, so that an id which was learned later changes nobody's number."""
    if dataset.as_of is None:
        return pl.col("id")
    references = pl.concat(
        dataset[relationship].select(id=end, handle=f"{end}_handle")
        for relationship in model.RELATIONSHIPS
        for end, node in relationship.ends.items()
        if node is model.USER
    )
    only_by_handle = references.filter(pl.col("handle").is_not_null().all().over("id"))
    handles = only_by_handle.group_by("id").agg(pl.col("handle").min())
    return pl.col("id").replace(handles["id"], model.HANDLE + handles["handle"])


def _recoded(frame: pl.DataFrame, column: str, codes: pl.DataFrame) -> pl.DataFrame:
    codes = codes.rename(dict(zip(codes.columns, (column, "_code"), strict=True)))
    return frame.join(codes, on=column).with_columns(pl.col("_code").alias(column)).drop("_code")
